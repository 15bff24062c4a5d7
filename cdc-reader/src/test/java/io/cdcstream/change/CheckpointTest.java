package io.cdcstream.change;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.cdcstream.data.DataType;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.Test;

class CheckpointTest {
    private static final String FORMAT_1 = """
            {"formatVersion":1,"sourceIdentity":"s","position":{"boundary":{"lsn":"5"},"consumed":2},\
            "tables":[{"schema":{"id":{"namespace":"db","name":"t"},"version":1,"columns":[{"name":"id",\
            "type":{"kind":"DECIMAL","precision":9,"scale":2,"element":null},"nullable":false,\
            "sourceType":"numeric(9,2)","attributes":{"a":"b"}}],"key":[0],"logsWholeOldRow":false,"attributes":{}},\
            "copy":{"finished":[{"from":[],"to":["7"]}],"rows":6,"touchedKeys":3}}],"preparedTransactions":["x"]}\
            """;

    @Test
    void formatOneIsReadAndWrittenAsItIs() {
        SourceColumn id = new SourceColumn("id", DataType.decimal(9, 2), false, "numeric(9,2)", Map.of("a", "b"));
        Checkpoint checkpoint = new Checkpoint(
                "s",
                new Position(Map.of("lsn", "5"), 2),
                List.of(new Checkpoint.Table(
                        new TableSchema(new TableId("db", "t"), 1, List.of(id), List.of(0), false, Map.of()),
                        new Checkpoint.Copy(List.of(new KeyRange(List.of(), List.of("7"))), 6, 3))),
                List.of("x"));

        assertThat(Checkpoint.fromJson(FORMAT_1)).isEqualTo(checkpoint);
        assertThat(checkpoint.toJson()).isEqualTo(FORMAT_1);
    }

    @Test
    void aNewerFormatIsRefused() {
        assertThatThrownBy(() -> Checkpoint.fromJson(FORMAT_1.replace("\"formatVersion\":1", "\"formatVersion\":2")))
                .hasMessageContaining("has format 2");
    }
}
