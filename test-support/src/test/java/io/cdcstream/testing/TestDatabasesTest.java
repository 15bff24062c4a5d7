package io.cdcstream.testing;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import java.sql.DriverManager;
import java.sql.SQLException;
import java.util.List;
import org.junit.jupiter.api.Test;

class TestDatabasesTest {
    @Test
    void mysqlLogsWholeRowsInAZoneOtherThanUtc() {
        assertThat(TestDatabases.mysql().query("SELECT @@log_bin, @@binlog_format, @@binlog_row_image, @@time_zone"))
                .containsExactly(List.of("1", "ROW", "FULL", "+08:00"));
    }

    @Test
    void postgresDatabaseIsDroppedWithItsSlots() {
        SourceServer server = TestDatabases.postgres();
        try (TestDatabase database = server.newDatabase()) {
            database.execute("SELECT pg_create_logical_replication_slot('left_behind', 'pgoutput')");
        }
        assertThat(server.query("SELECT slot_name FROM pg_replication_slots")).isEmpty();
    }

    @Test
    void onlyTheRightAuthorityVouchesForTheServer() throws SQLException {
        SourceServer server = TestDatabases.postgres().assume(Feature.TLS);
        String url = "jdbc:postgresql://%s:%d/postgres?sslmode=verify-ca&sslrootcert="
                .formatted(server.host(), server.port());
        DriverManager.getConnection(url + server.caCertificate(), server.user(), server.password())
                .close();
        assertThatThrownBy(() -> DriverManager.getConnection(
                        url + server.wrongCaCertificate(), server.user(), server.password()))
                .hasMessageContaining("SSL");
    }

    @Test
    void privateServerTakesSettingsAndStopsWhenClosed() {
        SourceServer server = TestDatabases.start(Engine.POSTGRES, "wal_level=replica");
        try (server) {
            assertThat(server.queryValue("SHOW wal_level")).isEqualTo("replica");
        }
        assertThat(server.acceptsLogins()).isFalse();
    }

    @Test
    void testcontainersLoadsApartFromTheTests() throws Exception {
        Class<?> containers = DockerLauncher.isolatedLoader().loadClass(Containers.class.getName());
        assertThat(containers).isNotSameAs(Containers.class);
        assertThat(containers
                        .getClassLoader()
                        .loadClass("org.testcontainers.containers.GenericContainer")
                        .getMethods())
                .anyMatch(method -> method.getName().equals("start"));
    }
}
