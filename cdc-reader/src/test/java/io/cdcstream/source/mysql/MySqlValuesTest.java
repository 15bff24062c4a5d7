package io.cdcstream.source.mysql;

import static java.util.stream.Collectors.joining;
import static org.assertj.core.api.Assertions.assertThat;
import static org.junit.jupiter.params.provider.Arguments.arguments;

import io.cdcstream.reader.ReaderOptions;
import io.cdcstream.reader.SourceConfigs;
import io.cdcstream.reader.TestReader;
import io.cdcstream.source.StartOffset;
import io.cdcstream.testing.Feature;
import java.util.ArrayList;
import java.util.List;
import java.util.Random;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.Arguments;
import org.junit.jupiter.params.provider.MethodSource;

/** Each value is read twice, through the log and through the snapshot. */
class MySqlValuesTest extends MySqlTestBase {
    /** The column type, its Doris type, then SQL literals, each followed by {@code => text} unless that is the literal. */
    static Stream<Arguments> types() {
        return Stream.of(
                type("tinyint", "TINYINT", "-128", "127"),
                type("tinyint(1)", "TINYINT", "0", "5"),
                type("tinyint unsigned", "SMALLINT", "0", "255"),
                type("smallint", "SMALLINT", "-32768", "32767"),
                type("smallint unsigned", "INT", "1", "65535"),
                type("mediumint", "INT", "-8388608", "8388607"),
                type("mediumint unsigned", "INT", "1", "16777215"),
                type("int(5) unsigned zerofill", "BIGINT", "7", "4294967295"),
                type("int", "INT", "-2147483648", "2147483647"),
                type("bigint", "BIGINT", "-9223372036854775808", "9223372036854775807"),
                type("bigint(20) unsigned zerofill", "LARGEINT", "5", "18446744073709551614", "18446744073709551615"),
                type("float", "FLOAT", "0.1", "-1.2345678", "3e38 => 3e+38"),
                type("double", "DOUBLE", "0.1", "1.7976931348623157e308 => 1.7976931348623157e+308", "-2.5e-300"),
                type("decimal(18,4)", "DECIMAL(18,4)", "-99999999999999.9999", "0.0001", "0 => 0.0000"),
                type("decimal(5,5)", "DECIMAL(5,5)", "-0.12345", "0.00001"),
                type("decimal(18,0) zerofill", "DECIMAL(19,0)", "12", "999999999999999999"),
                type(
                        "decimal(38,10)",
                        "DECIMAL(38,10)",
                        "-1234567890123456789012345678.0123456789",
                        "1 => 1.0000000000"),
                type("decimal(65,1)", "STRING", "9".repeat(64) + ".9", "-0.1"),
                type("bit(1)", "BOOLEAN", "0", "1"),
                type("bit(6)", "STRING", "b'000111' => Bw==", "0 => AA=="),
                type("bit(64)", "STRING", "258 => AgEAAAAAAAA=", "18446744073709551615 => //////////8="),
                type("year", "SMALLINT", "0", "1901", "2155"),
                type(
                        "date",
                        "DATE",
                        "'0001-01-01'",
                        "'1582-10-10'",
                        "'9999-12-31'",
                        "'0000-00-00' => <0000-00-00>",
                        "'2023-00-15' => <2023-00-15>",
                        "'2023-02-30' => <2023-02-30>"),
                type(
                        "datetime",
                        "DATETIME",
                        "'1000-01-01 00:00:00'",
                        "'2024-03-10 02:30:00'",
                        "'0000-00-00 00:00:00' => <0000-00-00 00:00:00>"),
                type("datetime(1)", "DATETIME(1)", "'2024-01-01 00:00:00.5'", "'2024-01-01 00:00:00.6'"),
                type("datetime(3)", "DATETIME(3)", "'1969-12-31 23:59:59.999'"),
                type("datetime(6)", "DATETIME(6)", "'9999-12-31 23:59:59.999999'"),
                type(
                        "timestamp(4)",
                        "DATETIME(4)",
                        "'2024-01-01 00:00:00.1234' => 2024-01-01 05:45:00.1234",
                        "'2038-01-19 03:14:07' => 2038-01-19 08:59:07.0000",
                        "0 => <0000-00-00 00:00:00.0000>"),
                type(
                        "time",
                        "STRING",
                        "'09:15:00' => 09:15",
                        "'838:59:59'",
                        "'-838:59:59'",
                        "'24:00:00'",
                        "'-00:00:10'"),
                type("time(1)", "STRING", "'-00:00:00.5'", "'-30:00:00.5'", "'09:15:07.1' => 09:15:07.100"),
                type("time(4)", "STRING", "'-01:02:03.0004'", "'100:00:00.25'"),
                type("time(6)", "STRING", "'-00:00:00.000001'", "'23:59:59.999999'"),
                type("char(3)", "CHAR(3)", "'a ' => a", "''", "'中文😀'"),
                type("char(100)", "CHAR(100)", "'long'"),
                type("varchar(10)", "VARCHAR(10)", "'a '", "'\\\\N' => \\N", "'😀'"),
                type("varchar(300)", "VARCHAR(300)", "'two length bytes'"),
                type("varchar(9) charset latin1", "VARCHAR(9)", "'café €'", "'plain'"),
                type("varchar(9) charset gbk", "VARCHAR(9)", "'汉字a'", "'啊'"),
                type("char(9) charset ucs2", "CHAR(9)", "'汉字'", "'\uFEFFx'"),
                type("char(9) charset utf32", "CHAR(9)", "'😀 ' => 😀", "'\uFEFFx'"),
                type("tinytext", "STRING", "'t'"),
                type("longtext", "STRING", "repeat('y', 70000) => " + "y".repeat(70000)),
                type("binary(4)", "STRING", "x'0100' => AQAAAA==", "x'FF' => /wAAAA=="),
                type("varbinary(4)", "STRING", "x'00FF' => AP8=", "x'80' => gA==", "''"),
                type(
                        "geometry",
                        "STRING",
                        "POINT(5, -6.5) => {\"coordinates\":[5,-6.5],\"type\":\"Point\",\"srid\":0}",
                        "ST_GeomFromText('GEOMETRYCOLLECTION(MULTIPOINT(1 2),POLYGON((0 0,1 0,0 1,0 0)))', 3857) => {\"geometries\":[{\"coordinates\":[[1,2]],\"type\":\"MultiPoint\"},{\"coordinates\":[[[0,0],[1,0],[0,1],[0,0]]],\"type\":\"Polygon\"}],\"type\":\"GeometryCollection\",\"srid\":3857}"),
                type("mediumblob", "STRING", "x'DEADBEEF' => 3q2+7w=="),
                type(
                        "enum('z','a,b','it''s','x\\\\y')",
                        "STRING",
                        "'z'",
                        "'a,b'",
                        "3 => it's",
                        "4 => x\\y",
                        "'nope' => "),
                type("set('z','b','c')", "STRING", "'c,z' => z,c", "''", "'b'"));
    }

    @ParameterizedTest(name = "{0}")
    @MethodSource("types")
    void arrivesAsItsDorisValue(String type, String dorisType, List<String> literals, List<String> texts) {
        database.execute("CREATE TABLE t (id INT PRIMARY KEY, v " + type + " NULL, last INT DEFAULT 7)");
        List<String> rows = new ArrayList<>(List.of("0|null|7"));
        IntStream.range(0, texts.size()).forEach(i -> rows.add((i + 1) + "|" + texts.get(i) + "|7"));
        try (TestReader reader = follow()) {
            insert(Stream.concat(Stream.of("NULL"), literals.stream()).toList());

            assertThat(reader.checkpoint()
                            .tables()
                            .get(0)
                            .schema()
                            .columns()
                            .get(1)
                            .type())
                    .hasToString(dorisType);
            assertThat(images(reader.catchUp())).isEqualTo(rows);
        }
        assertThat(images(snapshot())).isEqualTo(rows);

        if (!type.matches(".*(text|blob|geometry)")) {
            database.execute(
                    "SET sql_mode = 'ALLOW_INVALID_DATES'",
                    "DELETE FROM t WHERE id = 0",
                    "ALTER TABLE t MODIFY v " + type + " NOT NULL, DROP PRIMARY KEY, ADD PRIMARY KEY (v, id)");
            ReaderOptions oneRowEach = new ReaderOptions(1, 1, true, false, 1 << 20, folder);
            try (TestReader reader =
                    new TestReader(SourceConfigs.mysql(server), StartOffset.Keyword.SNAPSHOT, oneRowEach, table())) {
                assertThat(images(reader.catchUp()))
                        .as("as a key")
                        .containsExactlyInAnyOrderElementsOf(rows.subList(1, rows.size()));
                assertThat(reader.copyStatus().splits()).isEqualTo(texts.size());
            }
        }
    }

    @Test
    void jsonIsPrintedAsTheServerPrintsIt() {
        server.assume(Feature.MYSQL_8);
        Random random = new Random(3);
        List<String> documents = new ArrayList<>(
                List.of(
                        "'null'",
                        "'{\"b\": [1, -70000, 5000000000, 18446744073709551615, true, false, null, {}, []], \"a\": {\"é\": \"😀\"}}'",
                        "JSON_ARRAY(CONCAT('q\"\\\\/', CHAR(1, 8, 9, 10, 12, 13, 31, 127 USING utf8mb4)))",
                        "'[12345678.9, 1.0, -0.0, 1e15, 1e16, 123456789012345678.0, 1e-14, 1e-15, 1e-16, 1.5e300]'",
                        "JSON_ARRAY(1.50, -0.001, DATE'2020-01-02', TIME'-100:02:03.4', TIMESTAMP'2020-01-02 03:04:05.6', x'FF00', b'101')",
                        "JSON_ARRAY(CAST(REPEAT('b', 100) AS BINARY))",
                        "JSON_OBJECT('large', REPEAT('x', 70000), 'inline', 100000, 'list', JSON_ARRAY(REPEAT('y', 70000), -5))"));
        documents.add(IntStream.range(0, 2000)
                .mapToObj(i -> random.nextInt(1_000_000)
                                * (i % 2 == 0 ? 1 : random.nextDouble())
                                * Math.pow(10, random.nextInt(50) - 25)
                        + "")
                .collect(joining(",", "'[", "]'")));
        assertBothPathsEqualTheServer("json", documents);
    }

    private void assertBothPathsEqualTheServer(String type, List<String> literals) {
        database.execute("CREATE TABLE t (id INT PRIMARY KEY, v " + type + ")");
        try (TestReader reader = follow()) {
            insert(literals);
            List<String> rows = database.query("SELECT id, CONVERT(v USING utf8mb4) FROM t").stream()
                    .map(row -> String.join("|", row))
                    .toList();

            assertThat(images(reader.catchUp())).isEqualTo(rows);
            assertThat(images(snapshot())).isEqualTo(rows);
        }
    }

    private void insert(List<String> literals) {
        database.execute(
                "SET sql_mode = 'ALLOW_INVALID_DATES', time_zone = '+00:00'",
                IntStream.range(0, literals.size())
                        .mapToObj(i -> "(" + i + ", " + literals.get(i) + ")")
                        .collect(joining(",", "INSERT INTO t (id, v) VALUES ", "")));
    }

    private static List<String> images(List<String> lines) {
        return lines.stream().map(line -> line.substring(2)).toList();
    }

    private static Arguments type(String type, String dorisType, String... values) {
        return arguments(
                type,
                dorisType,
                Stream.of(values).map(value -> value.split(" => ")[0]).toList(),
                Stream.of(values)
                        .map(value -> value.contains(" => ") ? value.split(" => ", -1)[1] : value.replace("'", ""))
                        .toList());
    }
}
