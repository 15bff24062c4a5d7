package io.cdcstream.regression.suite;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import java.util.Arrays;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** The runner must be able to fail, or the suites show nothing. */
class SuiteFormatTest {
    @ParameterizedTest
    @CsvSource(delimiter = '|', textBlock = """
            statment ok~SELECT 1                    | x:1: not a record: statment ok
            query~SELECT 1                          | x:1: ---- is missing
            statement ok~SELECT 1~----~1            | x:1: ---- is out of place
            restart~~statement error~SELECT 1~----  | x:3: nothing is expected
            foreach a 1 2~restart                   | x:1: foreach without endloop
            source mysql                            | x:1: the file has no records
            """)
    void malformedFileIsRefusedWithItsLine(String text, String message) {
        assertThatThrownBy(() -> SuiteFile.parse("x", text.replace('~', '\n'))).hasMessage(message);
    }

    @Test
    void loopRepeatsItsRecords() {
        SuiteFile suite = SuiteFile.parse("x", "foreach n 1 2\n\nquery\nSELECT ${n}\n----\n${n}\n\nendloop\n");
        assertThat(suite.steps())
                .map(step -> step.sql() + step.expected())
                .containsExactly("SELECT 1[1]", "SELECT 2[2]");
    }

    @Test
    void rowsMatchOnlyInNumberOrderAndValue() {
        List<String> expected = List.of("1\tNULL", "<REGEX>:\\d\t(empty)");
        assertThat(Expectations.rowsMatch(
                        expected, Expectations.render(List.of(Arrays.asList("1", null), List.of("2", "")))))
                .isTrue();
        assertThat(List.of(
                        List.of("1\tNULL"),
                        List.of("2\t(empty)", "1\tNULL"),
                        List.of("1\tNULL", "22\t(empty)"),
                        List.of("1\tNULL", "2\t(empty)\t3")))
                .noneMatch(actual -> Expectations.rowsMatch(expected, actual));
    }

    @Test
    void textMustMeetEveryFragment() {
        List<String> fragments = List.of("cause", "<REGEX>:f.x", "<ABSENT>:secret");
        assertThat(Expectations.textMatches(fragments, "cause, fix")).isTrue();
        assertThat(List.of("cause", "fix", "cause, fix, secret"))
                .noneMatch(text -> Expectations.textMatches(fragments, text));
    }
}
