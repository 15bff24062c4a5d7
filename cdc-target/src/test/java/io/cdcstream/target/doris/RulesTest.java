package io.cdcstream.target.doris;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.cdcstream.error.ErrorCode;
import io.cdcstream.sql.TableName;
import io.cdcstream.tvf.TargetTable;
import java.util.List;
import java.util.function.Function;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** The parts that need no cluster. */
class RulesTest {
    @ParameterizedTest
    @CsvSource(
            delimiter = '|',
            value = {
                "127 | int | tinyint | 127",
                "-128 | int | tinyint | -128",
                "128 | int | tinyint |",
                "9223372036854775808 | largeint | bigint |",
                "5.00 | decimal(5,2) | int | 5",
                "5.01 | decimal(5,2) | int |",
                "999.90 | decimal(5,2) | decimalv3(4, 1) | 999.9",
                "999.90 | decimal(5,2) | decimal(5,3) |",
                "0.01 | decimal(5,2) | decimal(9,1) |",
                "1000 | int | decimal(4,1) |",
                "0 | int | decimal(2,2) | 0",
                "1e+20 | double | largeint | 100000000000000000000",
                "NaN | double | int |",
                "1e+39 | double | float |",
                "0.1 | double | float | 0.1",
                "16777217 | int | float |",
                "2 | tinyint | boolean |",
                "2024-01-02 00:00:00.000 | datetime(3) | datev2 | 2024-01-02",
                "2024-01-02 00:00:01 | datetime | date |",
                "2024-01-02 03:04:05.120 | datetime(3) | datetimev2(2) | 2024-01-02 03:04:05.120",
                "2024-01-02 03:04:05.123 | datetime(3) | datetime(2) |",
                "éé | text | varchar(3) |",
                "{} x | text | json |",
                "[1, null] | array<int> | array<tinyint> | [1, null]",
                "[1, 300] | array<int> | array<tinyint> |",
                "[\"abcd\"] | array<text> | array<varchar(3)> |"
            })
    void valueFitsOnlyIfItStaysTheSame(String value, String from, String to, String loaded) {
        assertThat(Fit.judges(DorisColumn.typeOf(from), DorisColumn.typeOf(to))).isTrue();
        assertThat(Fit.holdsAll(DorisColumn.typeOf(from), DorisColumn.typeOf(to)))
                .isFalse();
        assertThat(Fit.convert(value, DorisColumn.typeOf(from), DorisColumn.typeOf(to)))
                .isEqualTo(loaded);
    }

    @ParameterizedTest
    @CsvSource(
            delimiter = '|',
            value = {
                "[DATA_QUALITY_ERROR]too many filtered rows | BAD_ROW",
                "[E-235]failed to init rowset builder. version count: 2001, exceed limit: 2000 | TARGET_UNAVAILABLE",
                "[ANALYSIS_ERROR]errCode = 2, detailMessage = tablet 7 has few replicas: 0 | TARGET_UNAVAILABLE",
                "[ANALYSIS_ERROR]errCode = 2, detailMessage = Duplicate column: a | INVALID_STATEMENT",
                "[ANALYSIS_ERROR]errCode = 2, detailMessage = Unknown column 'master_id' in 'table list' | INVALID_STATEMENT",
                "errCode = 2, detailMessage = Table [t] does not exist in database [d]. | UNKNOWN_TABLE",
                "errCode = 7, detailMessage = unknown database, dbName=d | UNKNOWN_DATABASE",
                "Access denied; you need the LOAD privilege | INVALID_STATEMENT",
                "something never seen | TARGET_UNAVAILABLE"
            })
    void sortsFailures(String message, ErrorCode code) {
        assertThat(DorisErrors.refusal("it", message).code()).isEqualTo(code);
    }

    @Test
    void showsNoUrlOrStackTrace() {
        assertThat(DorisErrors.sentence("moved to http://root:secret@be:8040/api/x?\n\n\t0#  doris::Status"))
                .isEqualTo("moved to (URL).");
    }

    @Test
    void readsTheModelAndNotWhatCommentsSay() {
        String text = """
                CREATE TABLE `t` (
                  `id` int NULL COMMENT ") ENGINE=OLAP UNIQUE KEY"
                ) ENGINE=OLAP
                %s KEY(`id`)
                PROPERTIES (
                "replication_allocation" = "tag.location.default: 2"
                );""";
        Function<String, DorisTable> read =
                keys -> DorisTable.of(new TableName("d", "t"), text.formatted(keys), List.of());
        assertThat(read.apply("DUPLICATE").model()).isEqualTo(TargetTable.Model.DUPLICATE);
        assertThat(read.apply("UNIQUE").model()).isEqualTo(TargetTable.Model.MERGE_ON_READ);
        assertThat(read.apply("UNIQUE").replication())
                .isEqualTo("\"replication_allocation\" = \"tag.location.default: 2\"");
        assertThatThrownBy(() -> read.apply("AGGREGATE")).hasMessageContaining("AGGREGATE KEY");
        assertThatThrownBy(() -> DorisTable.of(new TableName("d", "v"), "", List.of()))
                .hasMessageContaining("a view");
    }

    @Test
    void jobsIntoOneTableShareItsTurns() {
        Pace pace = new Pace();
        long now = System.nanoTime();
        assertThat(List.of(pace.nextTurn(now) - now, pace.nextTurn(now) - now))
                .containsExactly(1_000_000_000L, 2_000_000_000L);
    }
}
