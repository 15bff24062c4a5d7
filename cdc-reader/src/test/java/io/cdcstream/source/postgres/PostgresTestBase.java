package io.cdcstream.source.postgres;

import io.cdcstream.testing.TestDatabase;
import io.cdcstream.testing.TestDatabases;
import java.nio.file.Path;
import java.sql.Connection;
import java.sql.SQLException;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.io.TempDir;

/** Gives each test a database of its own on the shared server. */
abstract class PostgresTestBase {
    static final String TABLE = "CREATE TABLE t (id int PRIMARY KEY, v text)";

    Fixture job;
    TestDatabase db;

    @BeforeEach
    void createDatabase(@TempDir Path folder) {
        job = new Fixture(TestDatabases.postgres(), folder);
        db = job.db;
    }

    @AfterEach
    void dropDatabase() throws Exception {
        if (job != null) {
            job.close();
        }
    }

    /** A connection that has run the statement and not yet committed. */
    Connection openTransaction(String sql) throws SQLException {
        Connection connection = db.connect();
        connection.setAutoCommit(false);
        return Sql.execute(connection, sql);
    }
}
