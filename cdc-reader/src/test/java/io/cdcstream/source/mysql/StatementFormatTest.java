package io.cdcstream.source.mysql;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.cdcstream.change.Checkpoint;
import io.cdcstream.change.Position;
import io.cdcstream.error.ErrorCode;
import io.cdcstream.reader.ChangeReader;
import io.cdcstream.reader.SourceConfigs;
import io.cdcstream.reader.Sources;
import io.cdcstream.reader.TestReader;
import io.cdcstream.source.ReadRequest;
import io.cdcstream.source.Source;
import io.cdcstream.source.StartOffset;
import io.cdcstream.testing.Feature;
import io.cdcstream.testing.TestDatabase;
import java.util.List;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** One session with {@code binlog_format=STATEMENT}, whose writes reach the log without their rows. */
class StatementFormatTest extends MySqlTestBase {
    private static final String AS_STATEMENTS = "SET binlog_format = 'STATEMENT'";

    @BeforeEach
    void createTables() {
        database.execute(
                "CREATE TABLE t (id INT PRIMARY KEY, v INT)",
                "CREATE TABLE other (id INT PRIMARY KEY, v INT)",
                "CREATE TABLE third (id INT PRIMARY KEY, v INT)",
                "INSERT INTO t VALUES (1, 1)",
                "INSERT INTO other VALUES (1, 1)");
    }

    @ParameterizedTest
    @CsvSource(delimiter = '|', quoteCharacter = '^', textBlock = """
            DO 0                                                                        | UPDATE t SET v = v + 1
            DO 0                                                                        | UPDATE other o JOIN t a USING (id) SET a.v = 2
            DO 0                                                                        | DELETE a FROM other JOIN t a USING (id)
            DO 0                                                                        | REPLACE t SELECT id, 2 FROM other
            CREATE PROCEDURE p() UPDATE t SET v = 2                                     | CALL p
            CREATE VIEW w AS SELECT * FROM t & CREATE VIEW x AS SELECT * FROM w         | UPDATE x SET v = 2
            CREATE TRIGGER g AFTER UPDATE ON other FOR EACH ROW UPDATE t SET v = 2      | UPDATE other SET v = 2
            CREATE FUNCTION f() RETURNS INT DETERMINISTIC BEGIN DELETE FROM t; RETURN 1; END | DO f()
            CREATE FUNCTION f() RETURNS INT DETERMINISTIC BEGIN DELETE FROM t; RETURN 1; END | INSERT INTO other VALUES (2, F())
            CREATE PROCEDURE p() INSERT t VALUES (2, 2) & CREATE TRIGGER h AFTER INSERT ON third FOR EACH ROW CALL p & CREATE TRIGGER g AFTER DELETE ON other FOR EACH ROW INSERT INTO third VALUES (1, 1) | DELETE FROM other
            """)
    void aWriteThatReachesTheTableStops(String objects, String write) {
        database.execute(objects.split(" & "));
        try (TestReader reader = follow()) {
            database.execute(AS_STATEMENTS, write);

            assertThat(snapshot()).isNotEqualTo(List.of("r 1|1"));
            assertStops(reader, ErrorCode.UNSUPPORTED_CHANGE, table().toString(), "binlog_format=ROW");
        }
    }

    @Test
    void loadDataStopsOnlyForTheTable() {
        String file = server.queryValue("SELECT @@secure_file_priv") + database.name() + ".tsv";
        database.execute("SELECT 2, 2 INTO OUTFILE '" + file + "'");
        try (TestReader reader = follow()) {
            database.execute(AS_STATEMENTS, "LOAD DATA INFILE '" + file + "' INTO TABLE other");
            assertThat(reader.catchUp()).isEmpty();

            database.execute(AS_STATEMENTS, "LOAD DATA INFILE '" + file + "' REPLACE INTO TABLE t");
            assertStops(reader, ErrorCode.UNSUPPORTED_CHANGE, "binlog_format=ROW");
        }
    }

    @Test
    void writesThatOnlyReadTheTableChangeNothingUntilATriggerComes() {
        database.execute(
                "CREATE VIEW w AS SELECT * FROM t",
                "CREATE TRIGGER g BEFORE UPDATE ON other FOR EACH ROW SET NEW.v = (SELECT max(v) FROM t)");
        try (TestReader reader = follow()) {
            database.execute(
                    AS_STATEMENTS,
                    "UPDATE other SET v = (SELECT max(v) FROM t)",
                    "INSERT INTO third SELECT * FROM w",
                    "DELETE FROM third WHERE id IN (SELECT id FROM t)");
            assertThat(reader.catchUp()).isEmpty();
            assertThat(warnings(reader)).isEmpty();

            database.execute(
                    "CREATE TRIGGER h AFTER UPDATE ON other FOR EACH ROW DELETE FROM t",
                    AS_STATEMENTS,
                    "UPDATE other SET v = 5");
            assertStops(reader, ErrorCode.UNSUPPORTED_CHANGE, "through " + database.name() + ".other");
        }
    }

    @Test
    void anAccountThatCannotSeeTriggersIsWarnedOnceItsDatabaseIsInvolved() {
        try (TestDatabase elsewhere = server.newDatabase();
                TestReader reader = readInSmallSteps(leastGranted(), StartOffset.Keyword.LATEST, 100)) {
            elsewhere.execute("CREATE TABLE u (id INT PRIMARY KEY)");
            if (!server.supports(Feature.MARIADB)) {
                elsewhere.execute(AS_STATEMENTS, "INSERT INTO u VALUES (1)");
            }
            reader.catchUp();
            assertThat(warnings(reader)).isEmpty();

            elsewhere.execute(
                    "CREATE TRIGGER g AFTER INSERT ON u FOR EACH ROW DELETE FROM " + database.name() + ".t",
                    AS_STATEMENTS,
                    "INSERT INTO u VALUES (2)");
            reader.catchUp();
            assertThat(warnings(reader)).singleElement().asString().contains("binlog_format=STATEMENT", "VERIFY JOB");
        }
    }

    @Test
    void theEndOfTheTransactionThatStoppedIsWhereReadingGoesOn() {
        try (Source source = Sources.open(SourceConfigs.mysql(server))) {
            Checkpoint start = source.start(new ReadRequest(List.of(table()), StartOffset.Keyword.LATEST, false));
            database.execute(AS_STATEMENTS, "BEGIN", "UPDATE t SET v = 2", "INSERT INTO t VALUES (2, 2)", "COMMIT");
            database.execute("INSERT INTO t VALUES (3, 3)");
            Position after;
            try (ChangeReader reader = ChangeReader.open(source, start, TestReader.options(folder))) {
                assertThatThrownBy(() -> {
                            while (true) {
                                reader.poll(Admin.DEADLINE);
                            }
                        })
                        .hasMessageContaining("binlog_format=ROW");
                after = new Position(reader.endOfFailure().orElseThrow().fields(), 0);
            }
            try (TestReader reader = read(new StartOffset.At(after))) {
                assertThat(reader.catchUp()).containsExactly("c 3|3");
            }
        }
    }
}
