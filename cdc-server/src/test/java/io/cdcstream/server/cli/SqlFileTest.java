package io.cdcstream.server.cli;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import java.io.ByteArrayInputStream;
import java.io.IOException;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class SqlFileTest {
    private static final String CLEAN = "-- 注释; here\nuse db;\n\nSELECT '甲\n乙' /* ; */\n  FROM t;\n";

    @ParameterizedTest
    @CsvSource({"UTF-8, false", "UTF-8, true", "UTF-16LE, true", "UTF-16BE, true"})
    void aFileSavedOnWindowsReadsLikeACleanOne(String encoding, boolean byteOrderMark) throws IOException {
        String saved =
                (byteOrderMark ? "\uFEFF" : "") + CLEAN.replace("\n", "\r\n").replace("t;", "t");
        assertThat(read(saved, encoding).entries())
                .extracting(entry -> entry.statement().line() + ":" + entry.sql())
                .containsExactly("2:use db", "4:SELECT '甲\n乙' /* ; */\n  FROM t");
    }

    @Test
    void gbkIsNamedWithItsLine() {
        assertThatThrownBy(() -> read("SELECT 1;\r\n\r\nSELECT '中文';", "GBK"))
                .hasMessageStartingWith("job.sql:3: ")
                .hasMessageContainingAll("GBK", "UTF-8");
    }

    @Test
    void aCurlyQuoteIsNamedWithItsLine() {
        assertThatThrownBy(() -> read("SELECT '“fine”';\nSELECT\n“a”;", "UTF-8"))
                .hasMessageStartingWith("job.sql:3: ")
                .hasMessageContaining("curly quote");
    }

    @Test
    void theServersLineNumbersBecomeTheFiles() throws IOException {
        SqlFile file = read(CLEAN, "UTF-8");
        SqlFile.Entry select = file.entries().get(1);
        assertThat(file.failure(select, "Syntax error on line 3: Expected more."))
                .hasMessage("job.sql:6: Syntax error on line 6: Expected more.");
        assertThat(file.failure(select, "Unknown table t.")).hasMessage("job.sql:4: Unknown table t.");
    }

    @Test
    void backslashGEndsAStatementAndAsksForTheVerticalLayout() {
        assertThat(SqlFile.typed("SELECT '\\G'\\G\nSELECT 2; SELECT 3\\G;").entries())
                .extracting(entry -> entry.statement().line() + ":" + entry.sql() + ":" + entry.vertical())
                .containsExactly("1:SELECT '\\G':true", "2:SELECT 2:false", "2:SELECT 3:true");
    }

    @Test
    void thePromptWaitsForTheEndOfAStatement() {
        assertThat(List.of("SELECT 1", "SELECT ';", "SELECT 1 -- ;", "SELECT 1; /* ;", "SELECT 1; SELECT"))
                .noneMatch(Prompt::isComplete);
        assertThat(List.of("", "-- note", "SELECT 1; -- done", "SELECT 1\\G", "SELECT “a”"))
                .allMatch(Prompt::isComplete);
    }

    private static SqlFile read(String text, String encoding) throws IOException {
        return SqlFile.read("job.sql", new ByteArrayInputStream(text.getBytes(encoding)));
    }
}
