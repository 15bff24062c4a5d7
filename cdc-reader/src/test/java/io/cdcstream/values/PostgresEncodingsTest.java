package io.cdcstream.values;

import static io.cdcstream.source.StartOffset.Keyword.INITIAL;
import static io.cdcstream.source.StartOffset.Keyword.LATEST;
import static io.cdcstream.source.StartOffset.Keyword.SNAPSHOT;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.cdcstream.error.CdcException;
import io.cdcstream.reader.ReaderOptions;
import io.cdcstream.reader.Sources;
import io.cdcstream.reader.TestReader;
import io.cdcstream.source.ReadRequest;
import io.cdcstream.source.Source;
import io.cdcstream.source.StartOffset;
import io.cdcstream.testing.TestDatabase;
import io.cdcstream.testing.TestDatabases;
import java.nio.file.Path;
import java.sql.SQLException;
import java.time.ZoneOffset;
import java.util.List;
import java.util.stream.Stream;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.MethodSource;
import org.junit.jupiter.params.provider.ValueSource;

/** Databases in other encodings than UTF8, with every character that has a conversion as a key. */
class PostgresEncodingsTest {
    private static final String CHARACTERS = """
            CREATE FUNCTION convertible(b bytea) RETURNS bool LANGUAGE plpgsql AS $$
            BEGIN RETURN length(convert_to(convert_from(b, getdatabaseencoding()), 'UTF8'), 'UTF8') = 1;
            EXCEPTION WHEN OTHERS THEN RETURN false; END $$;
            CREATE TABLE characters AS SELECT n::int8, convert_from(b, getdatabaseencoding()) c FROM (
                SELECT n, decode(to_hex(n), 'hex') b FROM generate_series(33, 255) n
                UNION ALL
                SELECT lead + n, decode(to_hex(lead + n), 'hex')
                FROM generate_series(x'8ea1'::int, x'fefe'::int) n, unnest(ARRAY[0, x'8f0000'::int8, x'8ea10000'::int8, x'8ea20000'::int8]) lead
                WHERE n % 256 > 127 AND (pg_encoding_max_length(pg_char_to_encoding(getdatabaseencoding())) > 1)) codes
            WHERE convertible(b)""";

    @TempDir
    Path folder;

    /** Those that can be a database's come first in the server's list. MULE_INTERNAL has no conversion to UTF8. */
    static Stream<String> encodings() {
        return TestDatabases.postgres()
                .query("SELECT pg_encoding_to_char(n) FROM generate_series(0, pg_char_to_encoding('SJIS') - 1) n")
                .stream()
                .map(row -> row.get(0))
                .filter(name -> !name.equals("MULE_INTERNAL"));
    }

    @ParameterizedTest
    @ValueSource(strings = {"WIN1251", "EUC_JP"})
    void everyCharacterArrives(String encoding) throws SQLException {
        try (Workload workload = inEncoding(encoding)) {
            workload.execute(CHARACTERS);
            workload.execute(
                    "CREATE TABLE t (k text PRIMARY KEY, n int8); INSERT INTO t SELECT c, n FROM characters; ANALYZE t");
            boolean twins = !workload.query("SELECT 1 FROM t GROUP BY convert_to(k, 'UTF8') HAVING count(*) > 1")
                    .isEmpty();
            try (Source source = Sources.open(workload.config())) {
                assertThat(source.check(new ReadRequest(List.of(workload.id("t")), INITIAL, false))
                                .warnings())
                        .as("warnings, where two keys can have the same text")
                        .hasSize(twins ? 1 : 0);
            }
            List<String> rows = workload.query("SELECT k || '|' || n FROM t").stream()
                    .map(row -> row.get(0))
                    .sorted()
                    .toList();
            assertThat(rows).hasSizeGreaterThan(90);

            try (TestReader reader = read(workload, SNAPSHOT, rows.size() / 60)) {
                assertThat(images(reader.catchUp())).isEqualTo(rows);
            }
            try (TestReader reader = read(workload, LATEST, 1)) {
                workload.execute("UPDATE t SET n = n");
                assertThat(images(reader.catchUp())).isEqualTo(rows);
            }
        }
    }

    @Tag("long")
    @ParameterizedTest
    @MethodSource("encodings")
    void everyCharacterOfEveryEncodingArrives(String encoding) throws SQLException {
        everyCharacterArrives(encoding);
    }

    @ParameterizedTest
    @CsvSource({"SQL_ASCII, e9", "WIN1252, 81"})
    void bytesThatAreNoUnicodeStopTheSnapshotAndTheLog(String encoding, String hex) throws SQLException {
        try (Workload workload = inEncoding(encoding)) {
            workload.execute("CREATE TABLE t (id int PRIMARY KEY, v text)");
            try (TestReader log = read(workload, LATEST, 1);
                    TestReader snapshot = read(workload, SNAPSHOT, 1)) {
                workload.execute("INSERT INTO t VALUES (1, convert_from('\\x%s', '%s'))".formatted(hex, encoding));
                for (TestReader reader : List.of(log, snapshot)) {
                    assertThatThrownBy(reader::catchUp)
                            .isInstanceOfSatisfying(
                                    CdcException.class,
                                    e -> assertThat(e.code().isTransient()).isFalse())
                            .hasMessageContainingAll("0x" + hex, "Correct that text at the source");
                    assertThat(reader.allLines()).isEmpty();
                }
            }
        }
    }

    private TestReader read(Workload workload, StartOffset offset, int splitRows) throws SQLException {
        return workload.read(offset, new ReaderOptions(splitRows, 2, true, false, 1 << 20, folder), List.of("t"));
    }

    private static Workload inEncoding(String encoding) throws SQLException {
        TestDatabase database = TestDatabases.postgres().newDatabase();
        database.server()
                .execute(
                        "DROP DATABASE " + database.name(),
                        "CREATE DATABASE %s ENCODING '%s' LOCALE 'C' TEMPLATE template0"
                                .formatted(database.name(), encoding));
        return new Workload(database, ZoneOffset.UTC, 0);
    }

    private static List<String> images(List<String> lines) {
        return lines.stream().map(line -> line.substring(2)).sorted().toList();
    }
}
