package io.cdcstream.values;

import static io.cdcstream.source.StartOffset.Keyword.INITIAL;
import static java.util.stream.Collectors.joining;
import static org.assertj.core.api.Assertions.assertThat;

import io.cdcstream.change.TableChanges;
import io.cdcstream.data.Rows;
import io.cdcstream.error.Problem;
import io.cdcstream.reader.Sources;
import io.cdcstream.reader.TestReader;
import io.cdcstream.source.ReadRequest;
import io.cdcstream.source.Source;
import io.cdcstream.testing.Engine;
import io.cdcstream.testing.Feature;
import io.cdcstream.testing.TestDatabases;
import java.nio.file.Path;
import java.sql.SQLException;
import java.time.ZoneId;
import java.util.ArrayList;
import java.util.List;
import java.util.TimeZone;
import java.util.stream.IntStream;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/**
 * Values that other readers are known to get wrong, each through the snapshot and through the log. An unrepresentable
 * value is shown in angle brackets, and an ambiguous one has a {@code ~} after it.
 */
class ValueFaultsTest {
    private final TimeZone jvmZone = TimeZone.getDefault();
    private ZoneId zone = ZoneId.of("UTC");

    @TempDir
    Path folder;

    @AfterEach
    void restoreZone() {
        TimeZone.setDefault(jvmZone);
    }

    @Test
    void timestampFollowsTheJobsZoneAloneAndDatetimeNeverShifts() throws SQLException {
        TimeZone.setDefault(TimeZone.getTimeZone("America/New_York"));
        zone = ZoneId.of("Europe/Berlin");
        assertThat(arrives(
                        Engine.MYSQL,
                        "SET time_zone = '+08:00'",
                        "timestamp NULL",
                        "'2024-07-01 08:00:00'",
                        "datetime",
                        "'2024-07-01 08:00:00'",
                        "datetime",
                        "'2024-03-10 02:30:00'"))
                .containsExactly("2024-07-01 02:00:00", "2024-07-01 08:00:00", "2024-03-10 02:30:00");
    }

    @Test
    void unsignedIntegerAndTinyintOneKeepTheirNumbers() throws SQLException {
        assertThat(mysql("int unsigned", "4294967295", "tinyint(1)", "5")).containsExactly("4294967295", "5");
    }

    @Test
    void enumAndSetArriveAsLabelsWithoutRowMetadata() throws SQLException {
        assertThat(TestDatabases.mysql().query("SHOW VARIABLES LIKE 'binlog_row_metadata'"))
                .noneMatch(row -> row.contains("FULL"));
        assertThat(mysql("enum('sms','mail')", "'mail'", "set('a','b')", "'b,a'", "enum('x','a,b')", "'a,b'"))
                .containsExactly("mail", "a,b", "a,b");
    }

    @Test
    void legacyCharacterSetsArriveAsUtf8() throws SQLException {
        assertThat(mysql(
                        "text charset latin1",
                        "'café €'",
                        "text charset gbk",
                        "'汉字'",
                        "text charset ucs2",
                        "'яz'",
                        "text charset ujis",
                        "'丂ｱ語'"))
                .containsExactly("café €", "汉字", "яz", "丂ｱ語");
    }

    @Test
    void zeroDatesAreUnrepresentableAndNeverInvented() throws SQLException {
        assertThat(arrives(
                        Engine.MYSQL,
                        "SET sql_mode = ''",
                        "datetime NOT NULL",
                        "'0000-00-00 00:00:00'",
                        "date NOT NULL",
                        "'2023-00-15'",
                        "timestamp NULL",
                        "0"))
                .containsExactly("<0000-00-00 00:00:00>", "<2023-00-15>", "<0000-00-00 00:00:00>");
    }

    @Test
    void yearOneYearZeroAndANegativeFractionOfASecondAreExact() throws SQLException {
        assertThat(mysql("date", "'0001-01-01'", "year", "0", "time(1)", "'-00:00:00.5'"))
                .containsExactly("0001-01-01", "0", "-00:00:00.5");
    }

    @Test
    void jsonNumberKeepsItsShortestDigits() throws SQLException {
        assertThat(mysql("json", "'[12345678.9]'")).containsExactly("[12345678.9]");
    }

    @Test
    void invisibleColumnHasItsValue() throws SQLException {
        TestDatabases.mysql()
                .assume(TestDatabases.mysql().supports(Feature.MARIADB) ? Feature.MARIADB : Feature.MYSQL_8);
        assertThat(mysql("int INVISIBLE", "7")).containsExactly("7");
    }

    @Test
    void vectorArrivesAsAnArray() throws SQLException {
        TestDatabases.mysql().assume(Feature.MYSQL_9);
        assertThat(mysql("vector(3)", "STRING_TO_VECTOR('[0.5, 2, -0.1]')")).containsExactly("[0.5, 2, -0.1]");
    }

    @Test
    void halfOfASurrogatePairIsUnrepresentable() throws SQLException {
        assertThat(mysql("text charset ucs2", "x'0061d83d'")).containsExactly("<0x61eda0bd>");
    }

    @Test
    void jsonWithBytesThatAreNotUnicodeIsUnrepresentable() throws SQLException {
        TestDatabases.mysql().assume(Feature.MYSQL_8);
        assertThat(mysql("json", "JSON_ARRAY(_ucs2 x'dc41')")).containsExactly("<0x5b22dc41225d>");
    }

    @Test
    void oldTimestampsAreExactInAZoneWithOddOffsets() throws SQLException {
        TimeZone.setDefault(TimeZone.getTimeZone("Asia/Shanghai"));
        assertThat(postgres(
                        "timestamp",
                        "'0001-01-01'",
                        "timestamp",
                        "'1900-01-01'",
                        "timestamp",
                        "'1969-12-31 23:59:59.999123'",
                        "date",
                        "'1500-03-01'"))
                .containsExactly(
                        "0001-01-01 00:00:00.000000",
                        "1900-01-01 00:00:00.000000",
                        "1969-12-31 23:59:59.999123",
                        "1500-03-01");
    }

    @Test
    void notANumberAndInfinityAreTextOrUnrepresentable() throws SQLException {
        assertThat(postgres(
                        "numeric",
                        "'NaN'",
                        "numeric",
                        "'Infinity'",
                        "numeric(5,2)",
                        "'NaN'",
                        "timestamp",
                        "'infinity'",
                        "date",
                        "'infinity'",
                        "date",
                        "'0044-03-15 BC'"))
                .containsExactly("NaN", "Infinity", "<NaN>", "<infinity>", "<infinity>", "<0044-03-15 BC>");
    }

    @Test
    void nestedArrayAndCompositeValueArriveAsText() throws SQLException {
        assertThat(arrives(
                        Engine.POSTGRES,
                        "CREATE TYPE pair AS (a int, b text)",
                        "int[][]",
                        "'{{1,2},{3,4}}'",
                        "pair",
                        "ROW(1, 'x y')",
                        "int[]",
                        "'{{1},{2}}'"))
                .containsExactly("{{1,2},{3,4}}", "(1,\"x y\")", "<{{1},{2}}>");
    }

    @ParameterizedTest
    @CsvSource({"MYSQL, timestamp NULL", "POSTGRES, timestamptz(0)"})
    void secondPassOfAnHourThatAZoneOnceRepeatedIsAmbiguous(Engine engine, String type) throws SQLException {
        zone = ZoneId.of("America/Sao_Paulo");
        assertThat(arrives(
                        engine,
                        "SELECT 1",
                        type,
                        "'2019-02-17 01:59:59'",
                        type,
                        "'2019-02-17 02:00:00'",
                        type,
                        "'2019-02-17 02:59:59'",
                        type,
                        "'2019-02-17 03:00:00'"))
                .containsExactly(
                        "2019-02-16 23:59:59", "2019-02-16 23:00:00~", "2019-02-16 23:59:59~", "2019-02-17 00:00:00");
    }

    @Test
    void arrayThatLosesItsLowerBoundIsAmbiguous() throws SQLException {
        assertThat(postgres("int[]", "'{7,8}'", "int[]", "'[0:1]={7,8}'")).containsExactly("[7, 8]", "[7, 8]~");
    }

    @ParameterizedTest
    @CsvSource(delimiter = '|', quoteCharacter = '`', textBlock = """
            MYSQL    | timestamp      | 1
            MYSQL    | datetime       | 0
            MYSQL    | enum('','a')   | 1
            MYSQL    | set('','a')    | 1
            MYSQL    | enum('a','b')  | 0
            POSTGRES | timestamptz    | 1
            POSTGRES | timestamp      | 0
            POSTGRES | timetz         | 1
            POSTGRES | varbit         | 1
            POSTGRES | bits           | 1
            POSTGRES | bit(9)         | 0
            POSTGRES | text           | 0
            """)
    void keyWhoseValuesCanArriveAlikeGetsAWarning(Engine engine, String type, int warnings) throws SQLException {
        try (Workload workload = new Workload(engine, ZoneId.of("Europe/Berlin"), 0)) {
            workload.execute(workload.mysql ? "SELECT 1" : "CREATE DOMAIN bits AS varbit");
            workload.execute("CREATE TABLE t (k " + type + " PRIMARY KEY)");
            try (Source source = Sources.open(workload.config())) {
                List<Problem> found = source.check(new ReadRequest(List.of(workload.id("t")), INITIAL, false))
                        .warnings();
                assertThat(found)
                        .hasSize(warnings)
                        .allMatch(warning -> warning.cause().contains("key column k"));
            }
        }
    }

    private List<String> mysql(String... typesAndValues) throws SQLException {
        return arrives(Engine.MYSQL, "SELECT 1", typesAndValues);
    }

    private List<String> postgres(String... typesAndValues) throws SQLException {
        return arrives(Engine.POSTGRES, "SELECT 1", typesAndValues);
    }

    /** Copies a row, logs another like it, and gives their values, which must be the same. */
    private List<String> arrives(Engine engine, String preparation, String... typesAndValues) throws SQLException {
        int count = typesAndValues.length / 2;
        try (Workload workload = new Workload(engine, zone, 0)) {
            workload.execute(preparation);
            workload.execute(IntStream.range(0, count)
                    .mapToObj(i -> "c" + i + " " + typesAndValues[2 * i])
                    .collect(joining(", ", "CREATE TABLE t (", ", id int PRIMARY KEY)")));
            String insert =
                    IntStream.range(0, count).mapToObj(i -> "c" + i).collect(joining(", ", "INSERT INTO t (", ", id)"))
                            + IntStream.range(0, count)
                                    .mapToObj(i -> typesAndValues[2 * i + 1])
                                    .collect(joining(", ", " VALUES (", ", "));
            workload.execute(insert + "1)");
            try (TestReader reader = workload.read(INITIAL, TestReader.options(folder), List.of("t"))) {
                reader.catchUp();
                workload.execute(insert + "2)");
                reader.catchUp();
                List<TableChanges> changes = Workload.changes(reader);
                assertThat(changes).extracting(TableChanges::isSnapshot).containsExactly(true, false);
                List<String> copied = values(changes.get(0).newRows());
                assertThat(values(changes.get(1).newRows()))
                        .as("the log, against the snapshot")
                        .isEqualTo(copied);
                return copied;
            }
        }
    }

    private static List<String> values(Rows rows) {
        List<String> values = new ArrayList<>(List.of(TestReader.text(rows, 0).split("\\|")));
        values.remove(values.size() - 1);
        IntStream.range(0, values.size())
                .filter(i -> rows.vector(i).isAmbiguous(0))
                .forEach(i -> values.set(i, values.get(i) + "~"));
        return values;
    }
}
