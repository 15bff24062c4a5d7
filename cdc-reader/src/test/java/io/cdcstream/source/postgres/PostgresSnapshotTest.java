package io.cdcstream.source.postgres;

import static io.cdcstream.source.StartOffset.Keyword.INITIAL;
import static io.cdcstream.source.StartOffset.Keyword.SNAPSHOT;
import static io.cdcstream.source.postgres.Fixture.T;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.cdcstream.change.KeyRange;
import io.cdcstream.change.TableId;
import io.cdcstream.change.TableSchema;
import io.cdcstream.data.Rows;
import io.cdcstream.error.CdcException;
import io.cdcstream.reader.CopyStatus;
import io.cdcstream.source.Source;
import io.cdcstream.source.TableScanner;
import io.cdcstream.source.jdbc.Connections;
import java.sql.Connection;
import java.time.Duration;
import java.util.List;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;

class PostgresSnapshotTest extends PostgresTestBase {
    private static final String FLINK = "Flink CDC PostgresChunkSplitter";

    @Test
    void everyKeyShapeIsCopiedOnceInSplits() {
        db.execute(
                "CREATE EXTENSION citext",
                "CREATE TYPE letter AS ENUM ('z', 'b', 'a'); CREATE DOMAIN initial AS letter",
                "CREATE TYPE pair AS (a int, b text)");
        job.splitRows = 20;
        assertCopied(FLINK, "a int8", "g");
        assertCopied(FLINK, "a int4", "g * g * g * 100");
        assertCopied(FLINK, "a int2", "g");
        assertCopied(FLINK, "a text", "'it''s \\ ?' || md5(g::text)");
        assertCopied("key walk", "a int, b citext", "g / 90, chr(65 + g % 26 + g % 3 % 2 * 32) || g");
        assertCopied("key walk", "a initial, b float8", "(enum_range(NULL::letter))[1 + g % 3], g / 7.0");
        assertCopied("key walk", "a uuid", "md5(g::text)::uuid");
        assertCopied("key walk", "a bytea, b char(5)", "int4send(g / 30), g");
        assertCopied("key walk", "a timestamptz, b bool", "now() + g * interval '1 us', g % 2 = 0");
        assertCopied("key walk", "a pair", "(g % 5, g::text)::pair");
        assertCopied("key walk", "a bit(8), b numeric", "(g / 3)::bit(8), g / 3.0");
        assertThat(job.slotsAndPublications()).isEmpty();
        Fixture.eventually(() -> assertThat(
                        db.query(
                                "SELECT query FROM pg_stat_activity WHERE application_name = 'cdc-stream' AND datname = current_database()"))
                .isEmpty());
    }

    @Test
    void namesAreOnlyEverText() {
        TableId odd = new TableId("My \"s\"", "t'; --?%s");
        db.execute(
                "CREATE SCHEMA " + Sql.name(odd.namespace()),
                "CREATE TABLE " + Sql.name(odd) + " (\"k\"\"?\" int PRIMARY KEY, \"{fn %d}\" uuid)",
                "INSERT INTO " + Sql.name(odd) + " SELECT generate_series(1, 3)");
        job.splitRows = 2;
        Reading reading = job.start(INITIAL, odd);
        assertThat(reading.catchUp()).containsExactlyInAnyOrder("r 1|NULL", "r 2|NULL", "r 3|NULL");
        db.execute("DELETE FROM " + Sql.name(odd) + " WHERE \"k\"\"?\" = 1");
        assertThat(reading.catchUp()).containsExactly("d 1|?");
    }

    @Test
    void aScanStopsAtItsByteLimitAndNoticesOtherColumns() {
        db.execute(TABLE, "INSERT INTO t SELECT g, repeat('x', 300000) FROM generate_series(1, 5) g");
        Source source = job.source();
        TableSchema schema = source.describe(T);
        TableScanner scanner = source.scanner(schema);
        KeyRange oneRow = new KeyRange(List.of("2"), List.of("3"));

        assertThat(scanner.read(KeyRange.ALL, schema.newRows(), 1000)).isEqualTo(TableScanner.Outcome.TOO_LARGE);
        db.execute("ALTER TABLE t ADD c int");
        Rows rows = schema.newRows();
        assertThat(scanner.read(oneRow, rows, 1000)).isEqualTo(TableScanner.Outcome.COMPLETE);
        assertThat(rows.vector(1).getText(0)).isEqualTo("x".repeat(300000));
        for (String ddl : List.of("ALTER TABLE t ALTER v TYPE varchar", "DROP TABLE t", TABLE)) {
            db.execute(ddl);
            assertThat(scanner.read(oneRow, schema.newRows(), 1000)).isEqualTo(TableScanner.Outcome.SCHEMA_CHANGED);
        }
    }

    @Test
    void theSnapshotWaitsOnlyForTransactionsThatMayBeCommittingToItsTables() throws Exception {
        db.execute(TABLE, "CREATE TABLE other (id int)");
        job.paused();
        db.execute("BEGIN; INSERT INTO t VALUES (1, 'a'); PREPARE TRANSACTION '%s'".formatted(db.name()));
        try (Connection elsewhere = openTransaction("INSERT INTO other VALUES (1)");
                Connection idle = openTransaction("INSERT INTO t VALUES (2, 'b')");
                Connections pool = new Connections(db::connect, CdcException::from)) {
            assertThatThrownBy(() ->
                            new OpenTransactions(pool).outwaitCommits(Duration.ZERO, "It", job.publication.name()))
                    .hasMessageContaining("prepared transaction")
                    .hasMessageNotContaining("process 1");
            db.execute("COMMIT PREPARED '%s'".formatted(db.name()));
            Source source = job.source();
            source.awaitVisible(source.logEnd());
            elsewhere.commit();
            idle.commit();
        }
    }

    @Test
    void theEndOfTheLogIsNeverBehindAPageHeader() {
        int segment = 16 << 20;
        assertThat(Wal.lastRecordEnd(segment + 40, 8192, segment)).isEqualTo(new Lsn(segment));
        assertThat(Wal.lastRecordEnd(segment + 8192 + 24, 8192, segment)).isEqualTo(new Lsn(segment + 8192));
        assertThat(Wal.lastRecordEnd(segment + 8192 + 40, 8192, segment)).isEqualTo(new Lsn(segment + 8192 + 40));
    }

    @Test
    void theEndOfTheLogIsFlushedEvenIfNoCommitFollows() throws Exception {
        db.execute(TABLE);
        Source source = job.source();
        try (Connection open = openTransaction("INSERT INTO t VALUES (1, 'a')")) {
            long inserted = Long.parseLong(db.queryValue("SELECT pg_current_wal_insert_lsn() - '0/0'"));
            Lsn end = (Lsn) source.logEnd();
            assertThat(end.value()).isGreaterThanOrEqualTo(inserted - 40);
            assertThat(Wal.flushed(open).value()).isGreaterThanOrEqualTo(end.value());
        }
    }

    private void assertCopied(String planner, String key, String values) {
        db.execute(
                "DROP TABLE IF EXISTS t",
                "CREATE TABLE t (n int, %s, PRIMARY KEY (%s))".formatted(key, key.contains(",") ? "a, b" : "a"),
                "INSERT INTO t SELECT g, %s FROM generate_series(1, 100) g".formatted(values),
                "ANALYZE t");
        try (Reading reading = job.start(SNAPSHOT)) {
            assertThat(reading.catchUp().stream().map(line -> Integer.valueOf(line.substring(2, line.indexOf('|')))))
                    .as(key)
                    .containsExactlyInAnyOrderElementsOf(
                            IntStream.rangeClosed(1, 100).boxed().toList());
            CopyStatus status = reading.reader.copyStatus().get(0);
            assertThat(status.planner()).as(key).isEqualTo(planner);
            assertThat(status.splits()).as(key).isBetween(5L, 7L);
            assertThat(status.estimatedRows()).isEqualTo(100);
        }
    }
}
