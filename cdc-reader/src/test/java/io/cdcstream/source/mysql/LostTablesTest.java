package io.cdcstream.source.mysql;

import static org.assertj.core.api.Assertions.assertThat;

import io.cdcstream.reader.SourceConfigs;
import io.cdcstream.reader.TestReader;
import io.cdcstream.source.StartOffset;
import io.cdcstream.testing.Feature;
import java.sql.Connection;
import java.sql.Statement;
import java.util.concurrent.CompletableFuture;
import org.awaitility.Awaitility;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** A reader that outlives its tables says what became of each, and goes on with the others. */
class LostTablesTest extends MySqlTestBase {
    @BeforeEach
    void createTables() {
        database.execute(
                "CREATE TABLE t (id INT PRIMARY KEY, v INT) PARTITION BY RANGE (id)"
                        + " (PARTITION low VALUES LESS THAN (0), PARTITION high VALUES LESS THAN MAXVALUE)",
                "CREATE TABLE u (id INT PRIMARY KEY, v INT)",
                "CREATE TABLE kept (id INT PRIMARY KEY)");
    }

    @ParameterizedTest
    @CsvSource(delimiter = '|', textBlock = """
        DROP TABLE t, u; CREATE TABLE t (x TEXT); INSERT INTO t VALUES ('x')              | DROPPED t, DROPPED u
        RENAME TABLE t TO x, u TO t, x TO u; INSERT INTO t VALUES (1, 1)                  | RENAMED t, RENAMED u
        RENAME TABLE t TO x; CREATE TABLE y (a INT); RENAME TABLE y TO t; TRUNCATE t      | RENAMED t
        ALTER TABLE u ADD w INT, RENAME TO x; INSERT INTO x VALUES (1, 1, 1)              | RENAMED u
        ALTER TABLE t DROP PARTITION low; INSERT INTO t VALUES (1, 1)                     | CHANGED t
        ALTER TABLE t TRUNCATE PARTITION high                                             | CHANGED t
        ALTER TABLE t EXCHANGE PARTITION low WITH TABLE u                                 | CHANGED t, CHANGED u
        ALTER TABLE u CONVERT TO CHARACTER SET latin1                                     | CHANGED u
        ALTER TABLE u DROP PRIMARY KEY, ADD PRIMARY KEY (v)                               | CHANGED u
        ALTER TABLE u MODIFY v INT AS (id) STORED                                         | CHANGED u
        """)
    void eachIsReportedOnceAndHeardOfNoMore(String statements, String lost) {
        try (TestReader reader = followAll("t", "u", "kept")) {
            database.execute(statements.split("; "));
            database.execute("INSERT INTO kept VALUES (7)");

            assertThat(reader.catchUp()).containsExactly((lost + ", c 7").split(", "));
            assertThat(reader.checkpoint().tables()).hasSize(3 - lost.split(", ").length);
        }
    }

    @Test
    void aDroppedDatabaseLeavesAReaderWithoutTablesAndRepeatsItselfAfterARestart() {
        try (TestReader reader = followAll("t", "u")) {
            server.execute("DROP DATABASE " + database.name(), "CREATE DATABASE " + database.name());
            reader.readUntil(() -> !reader.allLines().isEmpty());
            reader.restart();
            reader.catchUp();
            reader.restart();
            database.execute("CREATE TABLE t (id INT PRIMARY KEY)", "INSERT INTO t VALUES (1)");
            reader.catchUp();

            assertThat(reader.allLines()).containsExactly("DROPPED t", "DROPPED t", "DROPPED u");
            assertThat(reader.checkpoint().tables()).isEmpty();
        }
    }

    @Test
    void aTableThatIsCreatedInItsPlaceIsAnotherOne() {
        server.assume(Feature.MARIADB);
        try (TestReader reader = followAll("u")) {
            database.execute("CREATE OR REPLACE TABLE u (x INT PRIMARY KEY) SELECT 1 AS x");
            assertThat(reader.catchUp()).containsExactly("DROPPED u");
        }
    }

    /** The log is behind, so the workers meet the change first. */
    @ParameterizedTest
    @CsvSource(delimiter = '|', textBlock = """
        true  | DROP TABLE u                                                     | DROPPED u
        true  | RENAME TABLE u TO x, t TO u                                      | RENAMED u
        false | RENAME TABLE u TO x, t TO u                                      | RENAMED u
        false | DROP TABLE u; CREATE TABLE u LIKE t; INSERT INTO u VALUES (5, 5) | DROPPED u
        true  | ALTER TABLE u MODIFY id VARCHAR(9)                               | CHANGED u
        """)
    void aCopyUnderWayEndsWithNoRowOfAnotherTable(boolean backfill, String statements, String lost) {
        database.execute(
                Admin.insert(1, 300, id -> id + ", 0"),
                "INSERT INTO u VALUES (1, 1)",
                "CREATE TABLE bulk (v LONGTEXT)");
        try (TestReader reader = new TestReader(
                SourceConfigs.mysql(server),
                StartOffset.Keyword.INITIAL,
                TestReader.outliving(100, backfill, folder),
                table("u"))) {
            database.execute("INSERT INTO bulk VALUES (REPEAT('x', 4000000))");
            database.execute(statements.split("; "));

            assertThat(reader.catchUp()).containsExactly(lost);
            assertThat(folder).isEmptyDirectory();
        }
    }

    @Test
    void ghOstsCutOverIsASwap() throws Exception {
        try (TestReader reader = followAll("u");
                Connection locking = database.connect();
                Statement lock = locking.createStatement()) {
            database.execute(
                    "INSERT INTO u VALUES (1, 1)",
                    "drop /* gh-ost */ table if exists `_u_ghc`",
                    "create /* gh-ost */ table `_u_ghc` (id bigint unsigned auto_increment primary key, hint varchar(64))",
                    "create /* gh-ost */ table `_u_gho` like `u`",
                    "alter /* gh-ost */ table `_u_gho` add w int default 5 after id",
                    "insert /* gh-ost */ into `_u_ghc` (hint) values ('heartbeat')",
                    "insert /* gh-ost u */ ignore into `_u_gho` (`id`, `v`) (select `id`, `v` from `u` force index (`PRIMARY`) lock in share mode)",
                    "UPDATE u SET v = 2",
                    "replace /* gh-ost `_u_gho` */ into `_u_gho` (`id`, `v`) values (1, 2)",
                    "create /* gh-ost */ table `_u_del` (id int auto_increment primary key) comment='ghost-cut-over-sentry'");
            lock.execute("lock /* gh-ost */ tables `u` write, `_u_del` write");
            String rename = "rename /* gh-ost */ table `%1$s`.`u` to `%1$s`.`_u_del`, `%1$s`.`_u_gho` to `%1$s`.`u`"
                    .formatted(database.name());
            CompletableFuture<?> renamed = CompletableFuture.runAsync(() -> server.execute(rename));
            Awaitility.await()
                    .atMost(Admin.DEADLINE)
                    .until(() -> database.query("SHOW FULL PROCESSLIST").stream()
                            .anyMatch(session ->
                                    session.contains(rename) && session.contains("Waiting for table metadata lock")));
            lock.execute("drop /* gh-ost */ table if exists `_u_del`");
            lock.execute("unlock tables");
            renamed.get();
            database.execute(
                    "drop /* gh-ost */ table if exists `_u_ghc`", "drop /* gh-ost */ table if exists `_u_del`");

            assertFollowsTheSwap(reader);
        }
    }

    @Test
    void ptOnlineSchemaChangeEndsInASwap() {
        try (TestReader reader = followAll("u")) {
            database.execute(
                    "INSERT INTO u VALUES (1, 1)",
                    "CREATE TABLE `_u_new` (`id` int NOT NULL, `v` int DEFAULT NULL, PRIMARY KEY (`id`))",
                    "ALTER TABLE `_u_new` ADD w INT DEFAULT 5 AFTER id",
                    "CREATE TRIGGER `pt_osc_u_del` AFTER DELETE ON `u` FOR EACH ROW DELETE IGNORE FROM `_u_new` WHERE `_u_new`.`id` <=> OLD.`id`",
                    "CREATE TRIGGER `pt_osc_u_upd` AFTER UPDATE ON `u` FOR EACH ROW BEGIN DELETE IGNORE FROM `_u_new` WHERE !(OLD.`id` <=> NEW.`id`)"
                            + " AND `_u_new`.`id` <=> OLD.`id`; REPLACE INTO `_u_new` (`id`, `v`) VALUES (NEW.`id`, NEW.`v`); END",
                    "CREATE TRIGGER `pt_osc_u_ins` AFTER INSERT ON `u` FOR EACH ROW REPLACE INTO `_u_new` (`id`, `v`) VALUES (NEW.`id`, NEW.`v`)",
                    "INSERT LOW_PRIORITY IGNORE INTO `_u_new` (`id`, `v`) SELECT `id`, `v` FROM `u` LOCK IN SHARE MODE",
                    "UPDATE u SET v = 2",
                    "ANALYZE TABLE `_u_new`",
                    "RENAME TABLE `u` TO `_u_old`, `_u_new` TO `u`",
                    "DROP TABLE IF EXISTS `_u_old`",
                    "DROP TRIGGER IF EXISTS `pt_osc_u_del`");

            assertFollowsTheSwap(reader);
        }
    }

    private void assertFollowsTheSwap(TestReader reader) {
        assertThat(reader.catchUp()).containsExactly("c 1|1", "u 1|2", "RENAMED u");
        reader.join(table("u"));
        assertThat(reader.catchUp()).containsExactly("r 1|5|2");
        database.execute("UPDATE u SET w = 6");
        assertThat(reader.catchUp()).containsExactly("u 1|6|2");
    }
}
