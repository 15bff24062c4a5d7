package io.cdcstream.server.protocol;

import static io.cdcstream.server.protocol.TestServer.execute;
import static io.cdcstream.server.protocol.TestServer.rows;
import static org.assertj.core.api.Assertions.assertThat;

import java.sql.Connection;
import java.sql.DatabaseMetaData;
import java.sql.SQLException;
import java.sql.Types;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.ExtendWith;
import org.junit.jupiter.params.Parameter;
import org.junit.jupiter.params.ParameterizedClass;
import org.junit.jupiter.params.provider.ValueSource;

/** What GUI clients ask. The driver answers from information_schema or from SHOW statements. */
@ExtendWith(TestServer.Shared.class)
@ParameterizedClass
@ValueSource(
        strings = {
            "useInformationSchema=true",
            "useInformationSchema=false",
            "useInformationSchema=true&useServerPrepStmts=true"
        })
class DatabaseMetaDataTest {
    @Parameter
    String options;

    private Connection connection;
    private DatabaseMetaData metadata;

    @BeforeAll
    static void createTables() throws SQLException {
        try (Connection connection = TestServer.connect("")) {
            execute(
                    connection,
                    "CREATE DATABASE shop",
                    """
                    CREATE TABLE shop.orders (region VARCHAR(8) NOT NULL, id BIGINT NOT NULL,
                      total DECIMAL(12,2) COMMENT 'gross', placed DATETIME(3), note STRING, paid BOOLEAN)
                    UNIQUE KEY (region, id)""",
                    "CREATE TABLE shop.events (id INT, what STRING) DUPLICATE KEY (id)");
        }
    }

    @BeforeEach
    void connect() throws SQLException {
        connection = TestServer.connect(options);
        metadata = connection.getMetaData();
    }

    @AfterEach
    void close() throws SQLException {
        connection.close();
    }

    @Test
    void catalogsAndTables() throws SQLException {
        assertThat(rows(metadata.getCatalogs())).contains("information_schema", "shop", "test");
        assertThat(rows(metadata.getTables("shop", null, "%", null), "TABLE_CAT", "TABLE_NAME", "TABLE_TYPE"))
                .containsExactly("shop|events|TABLE", "shop|orders|TABLE");
        assertThat(rows(metadata.getTables(null, null, "ord%", new String[] {"TABLE", "VIEW"}), "TABLE_NAME"))
                .containsExactly("orders");
    }

    @Test
    void columns() throws SQLException {
        assertThat(rows(metadata.getColumns("shop", null, "orders", "%"), "COLUMN_NAME", "DATA_TYPE", "IS_NULLABLE"))
                .containsExactly(
                        "region|" + Types.VARCHAR + "|NO",
                        "id|" + Types.BIGINT + "|NO",
                        "total|" + Types.DECIMAL + "|YES",
                        "placed|" + Types.TIMESTAMP + "|YES",
                        "note|" + Types.LONGVARCHAR + "|YES",
                        "paid|" + (options.contains("Schema=true") ? Types.BIT : Types.BOOLEAN) + "|YES");
        assertThat(rows(
                        metadata.getColumns("shop", null, "orders", "total"),
                        "COLUMN_SIZE",
                        "DECIMAL_DIGITS",
                        "REMARKS",
                        "ORDINAL_POSITION"))
                .containsExactly("12|2|gross|3");
    }

    @Test
    void keys() throws SQLException {
        assertThat(rows(metadata.getPrimaryKeys("shop", null, "orders"), "COLUMN_NAME", "KEY_SEQ"))
                .containsExactly("id|2", "region|1");
        assertThat(rows(metadata.getPrimaryKeys("shop", null, "events"))).isEmpty();
        assertThat(rows(metadata.getIndexInfo("shop", null, "orders", true, true), "INDEX_NAME", "COLUMN_NAME"))
                .containsExactly("PRIMARY|region", "PRIMARY|id");
    }

    @Test
    void whatTheServerLacksIsEmpty() throws SQLException {
        assertThat(rows(metadata.getImportedKeys("shop", null, "orders"))).isEmpty();
        assertThat(rows(metadata.getExportedKeys("shop", null, "orders"))).isEmpty();
        assertThat(rows(metadata.getCrossReference("shop", null, "orders", "shop", null, "events")))
                .isEmpty();
        // This looks for the key kind PRI, where Doris says UNI.
        assertThat(rows(metadata.getBestRowIdentifier("shop", null, "orders", DatabaseMetaData.bestRowSession, true)))
                .isEmpty();
        if (options.contains("Schema=true")) {
            assertThat(rows(metadata.getTablePrivileges("shop", null, "%"))).isEmpty();
            assertThat(rows(metadata.getColumnPrivileges("shop", null, "orders", "%")))
                    .isEmpty();
        }
        assertThat(rows(metadata.getVersionColumns("shop", null, "orders"))).isEmpty();
        assertThat(rows(metadata.getProcedures("shop", null, "%"))).isEmpty();
        assertThat(rows(metadata.getProcedureColumns("shop", null, "%", "%"))).isEmpty();
        assertThat(rows(metadata.getFunctions("shop", null, "%"))).isEmpty();
        assertThat(rows(metadata.getFunctionColumns("shop", null, "%", "%"))).isEmpty();
    }

    @Test
    void theServerItself() throws SQLException {
        assertThat(metadata.getDatabaseProductVersion()).contains("cdc-stream");
        assertThat(metadata.getUserName()).startsWith("root");
        assertThat(metadata.getIdentifierQuoteString()).isEqualTo("`");
        assertThat(metadata.getSQLKeywords()).isNotNull();
        assertThat(rows(metadata.getTypeInfo(), "TYPE_NAME")).contains("BIGINT", "DATETIME");
        assertThat(connection.getTransactionIsolation()).isEqualTo(Connection.TRANSACTION_READ_COMMITTED);
        connection.setCatalog("shop");
        assertThat(TestServer.query(connection, "SELECT database()")).containsExactly("shop");
    }
}
