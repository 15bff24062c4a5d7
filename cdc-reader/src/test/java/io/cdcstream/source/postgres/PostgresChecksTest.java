package io.cdcstream.source.postgres;

import static io.cdcstream.source.StartOffset.Keyword.INITIAL;
import static io.cdcstream.source.StartOffset.Keyword.SNAPSHOT;
import static io.cdcstream.source.postgres.Fixture.T;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.cdcstream.change.Checkpoint;
import io.cdcstream.change.TableId;
import io.cdcstream.error.Problem;
import io.cdcstream.source.Findings;
import io.cdcstream.source.SourceConfig.SourceObject;
import io.cdcstream.source.StartOffset;
import io.cdcstream.testing.Engine;
import io.cdcstream.testing.Feature;
import io.cdcstream.testing.SourceServer;
import io.cdcstream.testing.TestDatabases;
import java.nio.file.Path;
import java.time.ZoneId;
import java.util.List;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class PostgresChecksTest extends PostgresTestBase {
    @Test
    void allMissingGrantsAreReportedTogetherAndTheListedOnesSuffice() {
        TableId table = new TableId("app", "t");
        db.execute(
                "CREATE SCHEMA app",
                "CREATE TABLE app.t (id int PRIMARY KEY)",
                "INSERT INTO app.t VALUES (1)",
                "ALTER TABLE app.t ENABLE ROW LEVEL SECURITY");
        job.useRole("");
        Findings findings = job.check(INITIAL, table);
        assertThat(findings.problems()).hasSize(6);
        assertThat(findings.problems().toString())
                .contains(
                        "lacks REPLICATION",
                        "rds_replication",
                        "GRANT USAGE",
                        "GRANT SELECT",
                        "BYPASSRLS",
                        "Only the owner",
                        "GRANT CREATE");
        assertThat(findings.steps().toString()).contains("Create publication doris_pub_1", "max_slot_wal_keep_size");
        assertThat(job.slotsAndPublications()).isEmpty();

        db.execute(findings.grants().toArray(String[]::new));
        Reading reading = job.start(INITIAL, table);
        assertThat(reading.catchUp()).containsExactly("r 1");
        db.execute("INSERT INTO app.t VALUES (2)");
        assertThat(reading.catchUp()).containsExactly("c 2");
        reading.reader.close();
        reading.source.release();
        assertThat(job.slotsAndPublications()).isEmpty();
    }

    @Test
    void whatManyTablesLackIsSaidOnce() {
        TableId[] tables = IntStream.range(0, 30)
                .mapToObj(i -> new TableId("public", "t" + i))
                .toArray(TableId[]::new);
        db.execute("CREATE ROLE %s_owner".formatted(db.name()));
        Stream.of(tables)
                .forEach(table ->
                        db.execute("CREATE TABLE %1$s (id int PRIMARY KEY); ALTER TABLE %1$s OWNER TO %2$s_owner"
                                .formatted(table, db.name())));
        job.useRole("REPLICATION");

        Findings findings = job.check(INITIAL, tables);

        assertThat(findings.problems()).hasSize(3);
        assertThat(findings.toString())
                .contains("and 20 more", "ALL TABLES IN SCHEMA")
                .hasSizeLessThan(2500);
        db.execute(findings.grants().toArray(String[]::new));

        // More tables than one look covers, and DDL on the last.
        Reading reading = job.start(StartOffset.Keyword.LATEST, tables);
        reading.catchUpChecked();
        db.execute("ALTER TABLE t29 ADD c int");
        assertThat(reading.nextEntries()).containsExactly("v2 id INT, c INT");
    }

    @Test
    void aUniqueKeyNeedsAnIdentityInEveryPartition() {
        db.execute(
                "CREATE TABLE t (v text, id int NOT NULL UNIQUE) PARTITION BY LIST (id)",
                "CREATE TABLE p (id int NOT NULL, v text); ALTER TABLE t ATTACH PARTITION p DEFAULT",
                "INSERT INTO t VALUES ('a', 1)");
        assertThat(job.check(INITIAL).problems())
                .singleElement()
                .asString()
                .contains("ALTER TABLE public.p REPLICA IDENTITY FULL");
        assertThat(job.check(SNAPSHOT).problems()).isEmpty();

        db.execute("ALTER TABLE p REPLICA IDENTITY USING INDEX p_id_key");
        Reading reading = job.start(INITIAL);
        assertThat(reading.catchUp()).containsExactly("r a|1");
        db.execute("UPDATE t SET id = 2", "REINDEX TABLE CONCURRENTLY t");

        assertThat(reading.catchUpChecked()).containsExactly("u ?|1 > a|2");
    }

    @Test
    void aUsersPublicationNeedsOnlyReplicationAndSelect() {
        db.execute(TABLE, "INSERT INTO t VALUES (1, 'a')");
        job.useOwnPublication("FOR TABLE t");
        db.execute("GRANT SELECT ON t TO " + job.useRole("REPLICATION"));
        assertThat(job.start(INITIAL).catchUp()).containsExactly("r 1|a");
    }

    @Test
    void tablesThatCannotBeFollowedAreRefused() {
        assertRefused("CREATE TABLE \"T\" (id int)", "Table does not exist: t", "table 'T'");
        assertRefused("CREATE TABLE t (id int)", "do not have primary key defined: public.t");
        assertRefused("CREATE TABLE t (id int PRIMARY KEY DEFERRABLE)", "deferrable");
        assertRefused("CREATE UNLOGGED TABLE t (id int PRIMARY KEY)", "SET LOGGED");
        assertRefused(TABLE + "; ALTER TABLE t REPLICA IDENTITY NOTHING", "REPLICA IDENTITY DEFAULT");
        assertRefused(
                "CREATE TABLE t (id int PRIMARY KEY, v int NOT NULL UNIQUE); ALTER TABLE t REPLICA IDENTITY USING INDEX t_v_key",
                "does not hold its primary key");
        assertRefused(
                "CREATE TABLE t (id int PRIMARY KEY) PARTITION BY LIST (id); CREATE UNLOGGED TABLE p PARTITION OF t DEFAULT",
                "public.p is UNLOGGED");
        db.execute(TABLE, "ALTER TABLE t REPLICA IDENTITY USING INDEX t_pkey");
        assertThat(job.check(INITIAL).problems()).isEmpty();
        db.execute("DROP TABLE t", "CREATE VIEW t AS SELECT 1 AS id");
        assertThat(job.check(INITIAL).problems().toString()).contains("is a view");
    }

    @Test
    void aVirtualColumnIsRefusedWhereItWouldMakeUpdatesFail() {
        db.server().assume(Feature.POSTGRES_18);
        assertRefused(
                "CREATE TABLE t (id int PRIMARY KEY, v int GENERATED ALWAYS AS (id + 1) VIRTUAL); ALTER TABLE t REPLICA IDENTITY FULL",
                "refuse all updates");
    }

    @Test
    void aKeyThatCanMergeRowsIsWarnedOf() {
        db.execute("CREATE TABLE t (at timestamptz PRIMARY KEY)");
        assertThat(job.check(INITIAL).warnings()).isEmpty();
        job.zone = ZoneId.of("Europe/Berlin");
        assertThat(job.check(INITIAL).warnings().toString()).contains("timezone=UTC");
    }

    @Test
    void aUsersSlotAndPublicationMustFit() {
        db.execute(TABLE);
        job.slot = new SourceObject("unfit_" + db.name(), false);
        job.publication = new SourceObject("mine", false);
        assertThat(job.check(INITIAL).problems().toString())
                .contains("replication slot does not exist", "publication does not exist");

        db.execute(
                "SELECT pg_create_physical_replication_slot('%s')".formatted(job.slot.name()),
                "CREATE PUBLICATION mine WITH (publish = 'insert')");
        assertThat(job.check(INITIAL).problems().toString())
                .contains("physical slot", "missing required tables: public.t", "ADD TABLE", "SET (publish = ");
        db.execute(
                "SELECT pg_drop_replication_slot('%s')".formatted(job.slot.name()),
                "DROP TABLE t; CREATE TABLE t (id int PRIMARY KEY) PARTITION BY LIST (id)",
                "ALTER PUBLICATION mine ADD TABLE t");
        assertThat(job.check(INITIAL).problems().toString()).contains("publish_via_partition_root = true");
    }

    @Test
    void aTwoPhaseSlotIsRefusedAndItsCopyWillDo() {
        db.execute(TABLE);
        job.useOwnPublication("FOR TABLE t");
        job.slot = new SourceObject("mine_" + db.name(), false);
        db.execute(
                "SELECT pg_create_logical_replication_slot('%s', 'pgoutput', false, true)".formatted(job.slot.name()));
        Problem problem = job.check(INITIAL).problems().get(0);
        assertThat(problem.cause()).contains("two_phase");

        db.execute(problem.fix().replaceAll("^Run | and name.*", ""));
        job.slot = new SourceObject(job.slot.name() + "_copy", false);
        Reading reading = job.start(StartOffset.Keyword.LATEST);
        db.execute("BEGIN; INSERT INTO t VALUES (1, 'a'); PREPARE TRANSACTION 'two'", "COMMIT PREPARED 'two'");
        assertThat(reading.catchUp()).containsExactly("c 1|a");
    }

    @Test
    void rowLevelSecurityThatComesDuringTheCopyStopsIt() {
        db.execute(TABLE, "INSERT INTO t VALUES (1, 'a')");
        job.useOwnPublication("FOR TABLE t");
        db.execute("GRANT SELECT ON t TO " + job.useRole("REPLICATION"));
        Checkpoint first = job.source().start(Fixture.request(INITIAL, false));
        db.execute("ALTER TABLE t ENABLE ROW LEVEL SECURITY");
        assertThat(job.failureFrom(first)).hasMessageContaining("BYPASSRLS");
    }

    @Test
    void aPublicationMayNotFilterRowsOrColumns() {
        db.server().assume(Feature.POSTGRES_15);
        db.execute(TABLE);
        job.useOwnPublication("FOR TABLE t WHERE (id > 0)");
        assertThat(job.check(INITIAL).problems().toString()).contains("row filter");
        db.execute("ALTER PUBLICATION mine SET TABLE t (id, v)");
        List<Problem> problems = job.check(INITIAL).problems();
        assertThat(problems.toString()).contains("column list");
        db.execute(problems.get(0).fix().replaceAll("^Run |\\.$", ""));
        assertThat(job.check(INITIAL).problems()).isEmpty();
    }

    @Test
    void anUnpreparedServerIsRefusedButCanGiveASnapshot(@TempDir Path folder) throws Exception {
        try (SourceServer server = TestDatabases.start(
                        Engine.POSTGRES, "wal_level=replica", "max_replication_slots=0", "max_wal_senders=0");
                Fixture unprepared = new Fixture(server, folder)) {
            unprepared.db.execute(TABLE, "INSERT INTO t VALUES (1, 'a')");
            assertThat(unprepared.check(INITIAL).problems().toString())
                    .contains(
                            "wal_level=replica", "rds.logical_replication", "max_replication_slots", "max_wal_senders");
            assertThat(unprepared.start(SNAPSHOT).catchUp()).containsExactly("r 1|a");
        }
    }

    @Test
    void aRefusedLoginIsExplainedWithoutThePassword() {
        job.useRole("");
        job.password = "not-the-password";
        assertThatThrownBy(() -> job.source().describe(T))
                .hasMessageContainingAll("can not connect to jdbc", "Access denied for user")
                .hasMessageNotContaining(job.password);
    }

    private void assertRefused(String ddl, String... phrases) {
        db.execute(ddl);
        assertThat(job.check(INITIAL).problems()).singleElement().asString().contains(phrases);
        db.execute("DROP TABLE IF EXISTS t");
    }
}
