package io.cdcstream.benchmark;

import static java.util.stream.Collectors.joining;

import io.cdcstream.benchmark.reader.JdbcRows;
import io.cdcstream.peer.Task;
import io.cdcstream.regression.TableDigest;
import io.cdcstream.testing.Engine;
import io.cdcstream.testing.SourceServer;
import io.cdcstream.testing.SqlEndpoint;
import io.cdcstream.testing.TestDatabase;
import java.sql.Connection;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.sql.Statement;
import java.util.List;
import java.util.Map;
import java.util.function.Function;
import java.util.stream.Stream;

/** A workload on a source: the table {@code orders}, and a backlog that fills the table {@code orders_log}. */
final class Dataset implements AutoCloseable {
    /** For so many rows of the table, the backlog has 60 inserts, 30 updates and 10 deletes. */
    static final long ROWS_FOR_100_CHANGES = 200;

    private static final long LOAD_STEP = 20_000;
    private static final int OTHER_TRANSACTIONS = 19;
    private static final String BACKLOG_SLOT = "backlog";

    final Workload workload;
    final TestDatabase source;
    private final long rows;

    /** What a reader is to read, and the checksum that it must arrive at. */
    record Goal(Task task, long checksum) {}

    Dataset(Workload workload, SourceServer server, long rows) {
        this.workload = workload;
        this.source = server.newDatabase("bench");
        this.rows = Math.max(ROWS_FOR_100_CHANGES, rows / workload.rowsDivisor);
    }

    /** For a Doris CREATE TABLE. */
    String targetColumns() {
        return each(field -> field.name() + " " + field.type().doris());
    }

    String columnNames() {
        return each(Field::name);
    }

    Goal load() throws SQLException {
        create("orders");
        if (isMysql()) {
            source.execute("ALTER INSTANCE DISABLE INNODB REDO_LOG");
            Stream.of(0L, 1L).parallel().forEach(half -> insert(half * rows / 2 + 1, (half + 1) * rows / 2));
            source.execute("ALTER INSTANCE ENABLE INNODB REDO_LOG");
        } else {
            // By one writer, so that the rows lie in the order of their keys.
            insert(1, rows);
            source.execute("CREATE PUBLICATION %s FOR TABLE orders".formatted(Task.PUBLICATION));
        }
        return goal("orders", Map.of(), rows);
    }

    Goal writeBacklog() throws SQLException {
        Map<String, String> start = beginLog();
        long groups = rows / ROWS_FOR_100_CHANGES;
        try (Connection connection = source.connect();
                Statement statement = connection.createStatement()) {
            connection.setAutoCommit(workload == Workload.SINGLE_ROW);
            for (long group = 0; group < groups; group++) {
                for (int other = 0; workload == Workload.OTHER_TABLES && other < OTHER_TRANSACTIONS; other++) {
                    change(statement, "others", group * OTHER_TRANSACTIONS + other, group);
                }
                change(statement, "orders_log", group, group);
            }
        }
        return goal("orders_log", start, groups * 100);
    }

    /** Gives the next run the source as the first one had it. */
    void rewind(Task task) {
        if (!isMysql()) {
            dropSlots("slot_name <> '%s'".formatted(BACKLOG_SLOT));
            if (task.log()) {
                source.execute(
                        "SELECT pg_copy_logical_replication_slot('%s', '%s')".formatted(BACKLOG_SLOT, Task.SLOT));
            }
        }
    }

    static long checksum(SqlEndpoint database, String table) throws SQLException {
        try (Connection connection = database.connect();
                Statement statement = connection.createStatement()) {
            ResultSet result = TableDigest.stream(statement, "SELECT * FROM " + table);
            JdbcRows hashes = new JdbcRows(result);
            long sum = 0;
            while (result.next()) {
                sum += hashes.hash();
            }
            return sum;
        }
    }

    @Override
    public void close() {
        source.close();
    }

    private void insert(long from, long to) {
        for (long first = from; first <= to; first += LOAD_STEP) {
            long last = Math.min(to, first + LOAD_STEP - 1);
            if (isMysql()) {
                source.execute(
                        "SET sql_log_bin = 0, cte_max_recursion_depth = " + LOAD_STEP,
                        ("INSERT INTO orders WITH RECURSIVE numbers (n) AS"
                                        + " (SELECT %d UNION ALL SELECT n + 1 FROM numbers WHERE n < %d) SELECT %s FROM numbers")
                                .formatted(first, last, each(Field::mysqlValue)));
            } else {
                source.execute("INSERT INTO orders SELECT %s FROM generate_series(%d::bigint, %d) AS n"
                        .formatted(each(Field::postgresValue), first, last));
            }
        }
    }

    private Map<String, String> beginLog() {
        if (isMysql()) {
            source.execute("RESET BINARY LOGS AND GTIDS");
        }
        create("orders_log");
        create("others");
        if (isMysql()) {
            List<?> end = source.query("SHOW BINARY LOG STATUS").get(0);
            return Map.of("file", String.valueOf(end.get(0)), "pos", String.valueOf(end.get(1)));
        }
        source.execute("ALTER PUBLICATION %s SET TABLE orders_log".formatted(Task.PUBLICATION));
        return Map.of(
                "lsn",
                source.queryValue("SELECT lsn - '0/0' FROM pg_create_logical_replication_slot('%s', 'pgoutput')"
                        .formatted(BACKLOG_SLOT)));
    }

    /** Inserts the rows of one group of {@code orders} as the rows of another, and changes them. */
    private void change(Statement statement, String table, long group, long copiedGroup) throws SQLException {
        long base = group * 60;
        long shift = base - copiedGroup * 60;
        String values = shift == 0 ? "*" : "id + " + shift + columnNames().substring("id".length());
        run(statement, "INSERT INTO %s SELECT %s FROM orders".formatted(table, values), base - shift, 60);
        run(statement, "UPDATE %s SET qty = qty + 1, total = total + 1, paid = NOT paid".formatted(table), base, 30);
        run(statement, "DELETE FROM " + table, base + 50, 10);
        if (workload != Workload.SINGLE_ROW) {
            statement.getConnection().commit();
        }
    }

    private void run(Statement statement, String sql, long after, int count) throws SQLException {
        int step = workload == Workload.SINGLE_ROW ? 1 : count;
        for (long from = after; from < after + count; from += step) {
            statement.execute("%s WHERE id > %s AND id <= %s"
                    .formatted(sql, workload.key(Long.toString(from)), workload.key(Long.toString(from + step))));
        }
    }

    private void create(String table) {
        source.execute("CREATE TABLE %s (%s, PRIMARY KEY (id))"
                .formatted(
                        table,
                        each(field -> field.name() + " "
                                + (isMysql()
                                        ? field.type().mysql()
                                        : field.type().postgres()))));
        if (!isMysql()) {
            source.execute("ALTER TABLE " + table + " REPLICA IDENTITY FULL");
        }
    }

    /** Also does the source's housekeeping now, so that it does not fall into a measurement. */
    private Goal goal(String table, Map<String, String> logStart, long count) throws SQLException {
        if (isMysql()) {
            source.execute("ANALYZE LOCAL TABLE " + table, "FLUSH TABLES " + table + " FOR EXPORT", "UNLOCK TABLES");
        } else {
            source.execute("VACUUM (FREEZE, ANALYZE)", "CHECKPOINT");
        }
        SourceServer server = source.server();
        return new Goal(
                new Task(
                        isMysql(),
                        server.host(),
                        server.port(),
                        server.user(),
                        server.password(),
                        source.name(),
                        table,
                        logStart,
                        count),
                checksum(source, table));
    }

    private void dropSlots(String which) {
        source.execute(
                "SELECT pg_terminate_backend(active_pid, 60000) FROM pg_replication_slots WHERE " + which,
                "SELECT pg_drop_replication_slot(slot_name) FROM pg_replication_slots WHERE " + which);
    }

    private String each(Function<Field, String> text) {
        return workload.fields().stream().map(text).collect(joining(", "));
    }

    private boolean isMysql() {
        return source.server().engine() == Engine.MYSQL;
    }
}
