package io.cdcstream.source.mysql;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.cdcstream.reader.SourceConfigs;
import io.cdcstream.reader.TestReader;
import io.cdcstream.source.Findings;
import io.cdcstream.source.SourceConfig;
import io.cdcstream.source.StartOffset;
import io.cdcstream.source.Tls;
import io.cdcstream.testing.Feature;
import java.io.IOException;
import java.nio.file.Files;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.EnumSource;

/** Checks, grants and TLS. */
class AccessTest extends MySqlTestBase {
    private static final String PASSWORD = "pä'ss &word";

    private String user;

    @BeforeEach
    void createTableAndUser() {
        user = database.name();
        database.execute(
                "CREATE TABLE t (id INT PRIMARY KEY)",
                "INSERT INTO t VALUES (1)",
                "CREATE USER " + user + " IDENTIFIED BY '" + PASSWORD.replace("'", "''") + "'");
    }

    @Test
    void theLeastGrantsAreNamedAndAreEnough() {
        SourceConfig config = SourceConfigs.mysql(server, user, PASSWORD, Tls.DISABLED);
        Findings findings = check(config);
        assertThat(findings.problems().toString())
                .contains("lacks REPLICATION CLIENT", "lacks REPLICATION SLAVE", "lacks SELECT", "RDS");

        server.execute(findings.grants().toArray(String[]::new));
        assertCopiesAndFollows(config);
    }

    @Test
    void anAccountWithTheLeastGrantsIsWarnedOfCascades() {
        server.assume(Feature.UNLOGGED_CASCADES);
        database.execute(
                "CREATE TABLE parent (id INT PRIMARY KEY)",
                "INSERT INTO parent VALUES (1)",
                "ALTER TABLE t ADD CONSTRAINT kept FOREIGN KEY (id) REFERENCES parent (id) ON DELETE RESTRICT",
                "ALTER TABLE t ADD CONSTRAINT owned FOREIGN KEY (id) REFERENCES parent (id) ON DELETE CASCADE");
        SourceConfig config = SourceConfigs.mysql(server, user, PASSWORD, Tls.DISABLED);
        server.execute(check(config).grants().toArray(String[]::new));

        assertThat(check(config).warnings()).singleElement().asString().contains("foreign key owned");
    }

    @Test
    void allThatIsWrongIsReportedTogether() {
        server.assume(Feature.MYSQL_8);
        database.execute("ALTER TABLE t DROP PRIMARY KEY");
        server.execute("SET GLOBAL binlog_format = 'MIXED', GLOBAL binlog_row_image = 'MINIMAL'");
        try {
            assertThat(check(SourceConfigs.mysql(server)).problems())
                    .hasSize(3)
                    .asString()
                    .contains(
                            "binlog_format=MIXED",
                            "binlog_row_image=MINIMAL",
                            "parameter group",
                            "do not have primary key");
        } finally {
            server.execute("SET GLOBAL binlog_format = 'ROW', GLOBAL binlog_row_image = 'FULL'");
        }
    }

    @ParameterizedTest
    @CsvSource(delimiter = '|', textBlock = """
                    DO 0                                                    | Table does not exist: t
                    CREATE VIEW t AS SELECT 1 AS id                         | is a view
                    CREATE TABLE t (id INT PRIMARY KEY) ENGINE = MEMORY     | is a MEMORY table
                    """)
    void aTableThatCannotBeFollowedIsRefused(String create, String message) {
        database.execute("DROP TABLE t", create);
        assertThat(check(SourceConfigs.mysql(server)).problems())
                .singleElement()
                .asString()
                .contains(message);
    }

    @Test
    void aCascadingForeignKeyIsAWarning() {
        server.assume(Feature.UNLOGGED_CASCADES);
        database.execute(
                "CREATE TABLE parent (id INT PRIMARY KEY)",
                "ALTER TABLE t ADD p INT, ADD CONSTRAINT to_parent FOREIGN KEY (p) REFERENCES parent (id) ON DELETE CASCADE");
        Findings findings = check(SourceConfigs.mysql(server));
        assertThat(findings.problems()).isEmpty();
        assertThat(findings.warnings()).singleElement().asString().contains("to_parent");

        server.execute(findings.grants().stream()
                .map(grant -> grant.replaceAll("TO .*", "TO " + user))
                .toArray(String[]::new));
        assertThat(check(SourceConfigs.mysql(server, user, PASSWORD, Tls.DISABLED))
                        .warnings())
                .as("under the least grants")
                .isEqualTo(findings.warnings());
    }

    @Test
    void aWrongPasswordIsNamedButNotShown() {
        assertThatThrownBy(() -> check(SourceConfigs.mysql(server, user, "hunter2", Tls.DISABLED)))
                .hasMessageContainingAll("can not connect to jdbc", "Access denied for user")
                .hasMessageNotContaining("hunter2");
    }

    @ParameterizedTest
    @EnumSource(names = {"REQUIRE", "VERIFY_CA"})
    void bothConnectionsUseTls(Tls.Mode mode) throws IOException {
        server.assume(Feature.TLS)
                .execute(
                        "ALTER USER " + user + " REQUIRE SSL",
                        "GRANT SELECT, REPLICATION SLAVE, REPLICATION CLIENT ON *.* TO " + user);

        assertThatThrownBy(() -> check(SourceConfigs.mysql(server, user, PASSWORD, Tls.DISABLED)))
                .hasMessageContaining("ssl_mode");
        assertCopiesAndFollows(
                SourceConfigs.mysql(server, user, PASSWORD, new Tls(mode, Files.readString(server.caCertificate()))));
    }

    @Test
    void bothConnectionsRejectAWrongAuthority() throws IOException {
        Tls wrong = new Tls(
                Tls.Mode.VERIFY_CA, Files.readString(server.assume(Feature.TLS).wrongCaCertificate()));
        SourceConfig config = SourceConfigs.mysql(server, server.user(), server.password(), wrong);

        assertThatThrownBy(() -> check(config)).hasMessageContaining("ssl_rootcert");
        try (BinlogConnection log = new BinlogConnection(((SourceConfig.Jdbc) config).endpoint(), folder)) {
            assertThatThrownBy(() -> log.open(new BinlogPoint("", 4, null), 0))
                    .isInstanceOf(javax.net.ssl.SSLHandshakeException.class);
        }
    }

    @Test
    void aReaderThatIsDisplacedByItsServerIdStops() {
        SourceConfig config = SourceConfigs.mysql(server);
        try (TestReader first =
                        new TestReader(config, StartOffset.Keyword.LATEST, TestReader.options(folder), table());
                TestReader second =
                        new TestReader(config, StartOffset.Keyword.LATEST, TestReader.options(folder), table())) {
            database.execute("INSERT INTO t VALUES (2)");
            first.catchUp();
            second.catchUp();
            assertThatThrownBy(() -> first.readUntil(() -> false)).hasMessageContaining("uses the server_id");
        }
    }

    private void assertCopiesAndFollows(SourceConfig config) {
        try (TestReader reader =
                new TestReader(config, StartOffset.Keyword.INITIAL, TestReader.options(folder), table())) {
            assertThat(reader.catchUp()).containsExactly("r 1");
            database.execute("INSERT INTO t VALUES (2)");
            assertThat(reader.catchUp()).containsExactly("c 2");
        }
    }
}
