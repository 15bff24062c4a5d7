package io.cdcstream.server.cli;

import static org.assertj.core.api.Assertions.assertThat;

import io.cdcstream.data.Column;
import io.cdcstream.data.DataType;
import io.cdcstream.sql.Result;
import java.io.IOException;
import java.io.PrintWriter;
import java.io.StringWriter;
import java.util.Arrays;
import java.util.Collections;
import java.util.List;
import org.junit.jupiter.api.Test;

class ResultPrinterTest {
    private static final List<Column> COLUMNS =
            List.of(new Column("id", DataType.INT, true), new Column("name", DataType.STRING, true));
    private static final List<List<String>> ROWS =
            List.of(List.of("1", "中文字"), Arrays.asList("100", null), List.of("2", "a\\\nb\33"));

    @Test
    void aTableAlignsWideCharactersAndDisarmsControlCharacters() throws IOException {
        assertThat(print(ROWS, ResultPrinter.Layout.TABLE)).isEqualTo("""
                        +-----+--------+
                        | id  | name   |
                        +-----+--------+
                        |   1 | 中文字 |
                        | 100 | NULL   |
                        |   2 | a\\     |
                        |     | b\\x1B  |
                        +-----+--------+
                        3 rows
                        """);
    }

    @Test
    void tabsKeepARowOnALine() throws IOException {
        assertThat(print(ROWS, ResultPrinter.Layout.TABS)).isEqualTo("id\tname\n1\t中文字\n100\tNULL\n2\ta\\\\\\nb\33\n");
    }

    @Test
    void theVerticalLayoutHasAValueALine() throws IOException {
        assertThat(print(ROWS, ResultPrinter.Layout.VERTICAL)).contains(" 2. row ", "\n  id: 100\nname: NULL\n");
    }

    @Test
    void aTableLongerThanWhatIsMeasuredLosesNoRow() throws IOException {
        List<List<String>> rows = Collections.nCopies(3000, List.of("1", "x".repeat(500)));
        assertThat(print(rows, ResultPrinter.Layout.TABLE).lines().filter(line -> line.contains("xxx")))
                .hasSize(3000);
    }

    private static String print(List<List<String>> rows, ResultPrinter.Layout layout) throws IOException {
        StringWriter text = new StringWriter();
        ResultPrinter.print(new PrintWriter(text), Result.Table.of(COLUMNS, rows), layout);
        return text.toString();
    }
}
