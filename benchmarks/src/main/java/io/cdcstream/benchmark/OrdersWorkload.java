package io.cdcstream.benchmark;

import io.cdcstream.testing.Engine;
import io.cdcstream.testing.TestDatabase;
import java.sql.Connection;
import java.sql.SQLException;
import java.sql.Statement;
import java.util.List;

/**
 * A table {@code orders} of 12 columns and about 200 bytes a row, and a backlog of changes to the empty table {@code
 * orders_log}: for every 200 orders, one transaction of 60 inserts, 30 updates and 10 deletes.
 */
record OrdersWorkload(TestDatabase source, long rows) {
    static final long ROWS_PER_TRANSACTION = 200;
    static final String COLUMNS =
            "id, customer_id, qty, price, total, weight, code, name, note, order_date, created_at, paid";
    private static final long LOAD_STEP = 50_000;

    private static final String DEFINITION = """
            id BIGINT, customer_id INT, qty SMALLINT, price DECIMAL(12, 2), total DECIMAL(18, 4),
            weight %s, code VARCHAR(16), name VARCHAR(40), note VARCHAR(120), order_date DATE,
            created_at %s(6), paid %s""";

    private static final String MYSQL_ROWS = """
            INSERT INTO orders
            WITH RECURSIVE numbers (n) AS (SELECT %d UNION ALL SELECT n + 1 FROM numbers WHERE n < %d)
            SELECT n, mod(n * 7919, 1000000), mod(n, 100), mod(n * 31, 1000000) / 100,
                mod(n * 104729, 1000000000) / 10000, mod(n, 100000) / 7e0,
                left(md5(n), 10), left(md5(n + 1), 30), concat_ws(' ', md5(n + 2), md5(n + 3), left(md5(n), 14)),
                adddate('2020-01-01', mod(n, 2000)), timestampadd(MICROSECOND, n * 1234567, '2024-01-01'), mod(n, 2)
            FROM numbers""";

    private static final String POSTGRES_ROWS = """
            INSERT INTO orders
            SELECT n, mod(n * 7919, 1000000), mod(n, 100), mod(n * 31, 1000000) / 100.0,
                mod(n * 104729, 1000000000) / 10000.0, mod(n, 100000)::float8 / 7,
                left(md5(n::text), 10), left(md5((n + 1)::text), 30),
                concat_ws(' ', md5((n + 2)::text), md5((n + 3)::text), left(md5(n::text), 14)),
                '2020-01-01'::date + mod(n, 2000)::int,
                '2024-01-01'::timestamp + n * interval '1.234567 seconds', mod(n, 2) = 1
            FROM generate_series(%d::bigint, %d) AS n""";

    long changes() {
        return rows / ROWS_PER_TRANSACTION * 100;
    }

    String targetDefinition() {
        return DEFINITION.formatted("DOUBLE", "DATETIME", isMysql() ? "TINYINT" : "BOOLEAN");
    }

    void load() {
        String definition =
                isMysql() ? targetDefinition() : DEFINITION.formatted("DOUBLE PRECISION", "TIMESTAMP", "BOOLEAN");
        for (String table : List.of("orders", "orders_log")) {
            source.execute("CREATE TABLE %s (%s, PRIMARY KEY (id))".formatted(table, definition));
            if (!isMysql()) {
                source.execute("ALTER TABLE " + table + " REPLICA IDENTITY FULL");
            }
        }
        for (long first = 1; first <= rows; first += LOAD_STEP) {
            long last = Math.min(rows, first + LOAD_STEP - 1);
            if (isMysql()) {
                source.execute(
                        "SET sql_log_bin = 0, cte_max_recursion_depth = " + LOAD_STEP,
                        MYSQL_ROWS.formatted(first, last));
            } else {
                source.execute(POSTGRES_ROWS.formatted(first, last));
            }
        }
        settle("orders");
    }

    void writeBacklog() throws SQLException {
        try (Connection connection = source.connect();
                Statement statement = connection.createStatement()) {
            connection.setAutoCommit(false);
            for (long base = 0; base < rows / ROWS_PER_TRANSACTION * 60; base += 60) {
                statement.execute("INSERT INTO orders_log SELECT * FROM orders" + between(base, base + 60));
                statement.execute("UPDATE orders_log SET qty = qty + 1, total = total + 1, paid = NOT paid"
                        + between(base, base + 30));
                statement.execute("DELETE FROM orders_log" + between(base + 50, base + 60));
                connection.commit();
            }
        }
        settle("orders_log");
    }

    private static String between(long after, long last) {
        return " WHERE id > " + after + " AND id <= " + last;
    }

    /** Does the source's housekeeping now, so that it does not fall into a measurement. */
    private void settle(String table) {
        if (isMysql()) {
            source.execute("ANALYZE TABLE " + table, "FLUSH TABLES " + table + " FOR EXPORT", "UNLOCK TABLES");
        } else {
            source.execute("VACUUM (FREEZE, ANALYZE) " + table, "CHECKPOINT");
        }
    }

    private boolean isMysql() {
        return source.server().engine() == Engine.MYSQL;
    }
}
