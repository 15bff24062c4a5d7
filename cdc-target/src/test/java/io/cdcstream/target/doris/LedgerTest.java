package io.cdcstream.target.doris;

import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.ObjectMapper;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class LedgerTest {
    private static final String FORMAT_1 = """
            {"format":1,"state":"old","nextLabel":"l3","witness":{"database":"d","label":"l0","millis":5},
             "intent":{"state":"new","appended":true,"parts":[
              {"appends":true,"begun":true,"inDoubt":true,"asked":true,"steps":[
               {"kind":"truncate","table":TABLE,"rows":"`shard` = 'a'"},
               {"kind":"load","table":TABLE,"label":"l1","headers":{"format":"json"},"file":"f","offset":1,"length":2},
               {"kind":"insert","table":TABLE,"label":"l2","sql":"INSERT","staged":{"table":TABLE,"batch":"b","count":3}}]}]},
             "footprints":{"`s`.`a` into `d`.`t`":{"table":TABLE,"partitions":{"t":"9"},"lostColumn":"c"}},
             "turn":4,"altering":TABLE,"altered":[TABLE],"staging":[TABLE],
             "question":"UNKNOWN_LOAD","waived":["LOWER_SEQUENCE"]}
            """.replace("TABLE", "{\"database\":\"d\",\"name\":\"t\"}");

    @Test
    void theStoredFormatStaysAsItIs(@TempDir Path folder) throws IOException {
        Path file = Files.writeString(folder.resolve("ledger.json"), FORMAT_1);
        Ledger.read(folder).save(folder);
        ObjectMapper json = new ObjectMapper();
        assertThat(json.readTree(file.toFile())).isEqualTo(json.readTree(FORMAT_1));
    }
}
