package io.cdcstream.source.postgres;

import static io.cdcstream.source.StartOffset.Keyword.INITIAL;
import static java.util.stream.Collectors.joining;
import static org.assertj.core.api.Assertions.assertThat;

import io.cdcstream.change.TableChanges;
import io.cdcstream.testing.Feature;
import java.time.ZoneId;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.assertj.core.api.SoftAssertions;
import org.junit.jupiter.api.Test;

class PostgresValuesTest extends PostgresTestBase {
    /** A source type, its Doris type, and then pairs of a literal and what arrives. {@code !} marks the unrepresentable. */
    private static final String CASES = """
            int2 ~ SMALLINT ~ -32768 ~ -32768 ~ 32767 ~ 32767
            int4 ~ INT ~ -2147483648 ~ -2147483648 ~ 0 ~ 0
            int8 ~ BIGINT ~ -9223372036854775808 ~ -9223372036854775808 ~ 9223372036854775807 ~ 9223372036854775807
            bool ~ BOOLEAN ~ t ~ 1 ~ f ~ 0
            bit(1) ~ BOOLEAN ~ 1 ~ 1 ~ 0 ~ 0
            float4 ~ FLOAT ~ 0.1 ~ 0.1 ~ NaN ~ NaN ~ -3.4028235e38 ~ -3.4028235e+38 ~ -0 ~ -0
            float8 ~ DOUBLE ~ 0.30000000000000004 ~ 0.30000000000000004 ~ -Infinity ~ -Infinity ~ 1e300 ~ 1e+300
            numeric(12,2) ~ DECIMAL(12,2) ~ -0.05 ~ -0.05 ~ 0 ~ 0.00 ~ NaN ~ !NaN ~ 100000000 ~ 100000000.00
            numeric(18,9) ~ DECIMAL(18,9) ~ 999999999.999999999 ~ 999999999.999999999 ~ 1e-9 ~ 0.000000001
            numeric(18,0) ~ DECIMAL(18,0) ~ -999999999999999999 ~ -999999999999999999 ~ 10000 ~ 10000
            numeric(38,3) ~ DECIMAL(38,3) ~ -12345678901234567890.5 ~ -12345678901234567890.500 ~ NaN ~ !NaN
            numeric(40,1) ~ STRING ~ 1 ~ 1.0
            numeric ~ STRING ~ 1.50 ~ 1.50 ~ Infinity ~ Infinity ~ NaN ~ NaN
            char(4) ~ CHAR(4) ~ é ~ é\s\s\s
            varchar(9) ~ STRING ~ 数据😀 ~ 数据😀 ~ \\N ~ \\N ~ it's? ~ it's?
            date ~ DATE ~ 0001-01-01 ~ 0001-01-01 ~ 1500-03-01 ~ 1500-03-01 ~ 9999-12-31 ~ 9999-12-31
            date ~ DATE ~ infinity ~ !infinity ~ -infinity ~ !-infinity ~ 0044-03-15 BC ~ !0044-03-15 BC ~ 10000-01-01 ~ !10000-01-01
            timestamp ~ DATETIME(6) ~ 1969-12-31 23:59:59.999123 ~ 1969-12-31 23:59:59.999123 ~ 0001-01-01 ~ 0001-01-01 00:00:00.000000
            timestamp ~ DATETIME(6) ~ 2024-03-10 02:30:00.5 ~ 2024-03-10 02:30:00.500000 ~ -infinity ~ !-infinity
            timestamp(0) ~ DATETIME ~ 294276-12-31 23:59:59 ~ !294276-12-31 23:59:59.000000 ~ 0001-01-01 01:02:03 BC ~ !0001-01-01 01:02:03.000000 BC
            timestamptz(3) ~ DATETIME(3) ~ 2024-03-10 06:59:59.999+00 ~ 2024-03-10 01:59:59.999 ~ 2024-03-10 07:00+00 ~ 2024-03-10 03:00:00.000 ~ 1800-01-01 12:00+00 ~ 1800-01-01 07:03:58.000 ~ infinity ~ !infinity
            time ~ STRING ~ 09:15 ~ 09:15 ~ 09:15:07.12 ~ 09:15:07.120 ~ 24:00 ~ 24:00:00
            timetz ~ STRING ~ 10:00:00+02 ~ 08:00:00Z ~ 23:00:00.5-05:30 ~ 04:30:00.5Z
            interval ~ STRING ~ 3 mons 1.5 s ~ P0Y3M0DT0H0M1.5S ~ -4 days ~ P0Y0M-4DT0H0M0S ~ 0 ~ P0Y0M0DT0H0M0S ~ -14 mons +3 days -100:00:06 ~ P-1Y-2M3DT-100H0M-6S
            bytea ~ STRING ~ \\x00ff10 ~ AP8Q ~ \\x ~\s
            bit(4) ~ STRING ~ 0111 ~ Bw==
            varbit ~ STRING ~ 100000010 ~ AgE=
            json ~ STRING ~ {"a":  1} ~ {"a":  1}
            jsonb ~ STRING ~ {"a":1} ~ {"a": 1} ~ null ~ null
            hstore ~ STRING ~ a=>1, "b\\""=>NULL ~ {"a":"1","b\\"":null}
            uuid ~ STRING ~ A0EEBC99-9C0B-4EF8-BB6D-6BB9BD380A11 ~ a0eebc99-9c0b-4ef8-bb6d-6bb9bd380a11
            inet ~ STRING ~ 10.0.0.1 ~ 10.0.0.1
            macaddr ~ STRING ~ 08002b010203 ~ 08:00:2b:01:02:03
            xml ~ STRING ~ <a>1</a> ~ <a>1</a>
            point ~ STRING ~ (5,6) ~ {"coordinates":[5,6],"type":"Point","srid":0}
            circle ~ STRING ~ <(1,2),3> ~ <(1,2),3>
            money ~ STRING ~ 1234.5 ~ $1,234.50
            tsvector ~ STRING ~ b a ~ 'a' 'b'
            mood ~ STRING ~ a,b ~ a,b
            price ~ DECIMAL(6,1) ~ 2.5 ~ 2.5
            pair ~ STRING ~ (,) ~ (,) ~ (2024-01-02 08:00+08,\\\\x01) ~ ("2024-01-02 00:00:00+00","\\\\x01")
            daterange ~ STRING ~ [2024-01-02,2024-01-03] ~ [2024-01-02,2024-01-04)
            seg ~ STRING ~ 1 .. 2 ~ 1 .. 2
            int[] ~ ARRAY<INT> ~ {1,NULL,3} ~ [1, null, 3] ~ {} ~ [] ~ [0:1]={7,8} ~ [7, 8] ~ {{1},{2}} ~ !{{1},{2}}
            int[][] ~ STRING ~ {{1,2},{3,4}} ~ {{1,2},{3,4}}
            text[] ~ ARRAY<STRING> ~ {a,"NULL",NULL,"","{b,\\"}"} ~ ["a", "NULL", null, "", "{b,\\"}"]
            bool[] ~ ARRAY<BOOLEAN> ~ {t,f} ~ [1, 0]
            float8[] ~ ARRAY<DOUBLE> ~ {0.5,2} ~ [0.5, 2] ~ {NaN} ~ !{NaN}
            price[] ~ ARRAY<DECIMAL(6,1)> ~ {1,2.5} ~ [1.0, 2.5]
            timestamptz(0)[] ~ ARRAY<DATETIME> ~ {2024-01-01 05:00+00} ~ ["2024-01-01 00:00:00"] ~ {infinity} ~ !{infinity}
            jsonb[] ~ ARRAY<STRING> ~ {"{\\"a\\":1}"} ~ ["{\\"a\\": 1}"]
            mood[] ~ STRING ~ {ok} ~ {ok}
            interval[] ~ STRING ~ {1 day} ~ {"1 day"}
            """;

    private static final String FROM_VERSION_15 = """
            numeric(3,-2) ~ DECIMAL(5,0) ~ 12345 ~ 12300
            numeric(2,5) ~ DECIMAL(5,5) ~ 0.00012 ~ 0.00012
            """;
    private static final int ROWS = 5;

    @Test
    void everyTypeArrivesAlikeFromSnapshotAndLogWhateverTheRolePrefers() {
        List<String[]> cases = (CASES + (db.server().supports(Feature.POSTGRES_15) ? FROM_VERSION_15 : ""))
                .lines()
                .map(line -> line.split(" ~ ", -1))
                .toList();
        db.execute(
                "CREATE EXTENSION hstore; CREATE EXTENSION seg",
                "ALTER DATABASE %s SET lc_monetary = 'C'".formatted(db.name()),
                "SET lc_monetary = 'C'",
                "CREATE TYPE mood AS ENUM ('ok', 'a,b'); CREATE DOMAIN price AS numeric(6,1)",
                "CREATE TYPE pair AS (at timestamptz, raw bytea)",
                IntStream.range(0, cases.size())
                        .mapToObj(i -> "c" + i + " " + cases.get(i)[0])
                        .collect(joining(", ", "CREATE TABLE t (", ", id int PRIMARY KEY)")),
                "ALTER TABLE t REPLICA IDENTITY FULL",
                IntStream.range(0, ROWS)
                        .mapToObj(row -> cases.stream()
                                .map(fields -> 2 + 2 * row < fields.length ? Sql.literal(fields[2 + 2 * row]) : "NULL")
                                .collect(joining(", ", "(", ", " + row + ")")))
                        .collect(joining(", ", "INSERT INTO t VALUES ", "")));
        String role = job.useRole("SUPERUSER");
        Stream.of(
                        "DateStyle = 'German'",
                        "IntervalStyle = sql_standard",
                        "bytea_output = escape",
                        "extra_float_digits = -5",
                        "TimeZone = 'Asia/Tokyo'",
                        "default_transaction_read_only = on",
                        "quote_all_identifiers = on")
                .forEach(setting -> db.execute("ALTER ROLE " + role + " SET " + setting));
        job.zone = ZoneId.of("America/New_York");

        Reading reading = job.start(INITIAL);
        reading.catchUp();
        db.execute("UPDATE t SET id = id");
        reading.catchUp();

        assertThat(reading.entries).hasSize(2);
        TableChanges logged = (TableChanges) reading.entries.get(1);
        SoftAssertions softly = new SoftAssertions();
        Map.of(
                        "snapshot",
                        ((TableChanges) reading.entries.get(0)).newRows(),
                        "old",
                        logged.oldRows(),
                        "new",
                        logged.newRows())
                .forEach((path, rows) -> {
                    assertThat(rows.size()).isEqualTo(ROWS);
                    for (int column = 0; column < cases.size(); column++) {
                        String[] fields = cases.get(column);
                        softly.assertThat(rows.vector(column).type())
                                .as(fields[0])
                                .hasToString(fields[1]);
                        for (int row = 0; row < ROWS; row++) {
                            int expected =
                                    3 + 2 * (int) rows.vector(cases.size()).getLong(row);
                            softly.assertThat(Reading.value(rows.vector(column), row))
                                    .as("%s, %s", fields[0], path)
                                    .isEqualTo(expected < fields.length ? fields[expected] : "NULL");
                        }
                    }
                });
        softly.assertAll();
    }

    @Test
    void randomNumbersAndTimesEqualTheServersOwnText() {
        String fill = """
                SELECT setseed(0.25);
                INSERT INTO t SELECT g, (random() - 0.5) * 10 ^ (g %% 14), (random() - 0.5) * 10 ^ -(g %% 12),
                    timestamptz '1880-01-01' + random() * interval '200 years'
                FROM generate_series(%d, %d) g""";
        db.execute(
                "CREATE TABLE t (id int PRIMARY KEY, a numeric(18,5), b numeric(15,15), at timestamptz)",
                fill.formatted(1, 500));
        job.zone = ZoneId.of("America/New_York");
        Reading reading = job.start(INITIAL);
        List<String> lines = new ArrayList<>(reading.catchUp());
        db.execute(fill.formatted(501, 1000));
        lines.addAll(reading.catchUp());

        assertThat(lines.stream().map(line -> List.of(line.substring(2)))).containsExactlyElementsOf(db.query("""
                        SELECT concat_ws('|', id, a, b, to_char(at AT TIME ZONE 'America/New_York', 'YYYY-MM-DD HH24:MI:SS.US'))
                        FROM t ORDER BY id"""));
    }

    @Test
    void textOfAnotherServerEncodingArrivesAsUtf8() {
        db.server()
                .execute(
                        "DROP DATABASE " + db.name(),
                        "CREATE DATABASE " + db.name() + " ENCODING 'LATIN1' LOCALE 'C' TEMPLATE template0");
        db.execute("CREATE TABLE t (id int PRIMARY KEY, \"é\" text)", "INSERT INTO t VALUES (1, 'ñ')");
        Reading reading = job.start(INITIAL);
        assertThat(reading.catchUp()).containsExactly("r 1|ñ");
        db.execute("INSERT INTO t VALUES (2, 'ü')");
        assertThat(reading.catchUp()).containsExactly("c 2|ü");
    }
}
