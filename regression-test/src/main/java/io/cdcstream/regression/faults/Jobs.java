package io.cdcstream.regression.faults;

import static java.util.Objects.requireNonNull;
import static org.awaitility.Awaitility.await;

import com.fasterxml.jackson.core.JsonProcessingException;
import com.fasterxml.jackson.databind.ObjectMapper;
import io.cdcstream.regression.SourceParameters;
import io.cdcstream.testing.SqlEndpoint;
import java.io.UncheckedIOException;
import java.sql.Connection;
import java.sql.SQLException;
import java.sql.Statement;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.function.Predicate;
import java.util.function.ToLongFunction;
import java.util.regex.Pattern;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.awaitility.core.ConditionTimeoutException;
import org.jspecify.annotations.Nullable;

/**
 * A round's jobs. One copies the accounts into a keyed and one into an appending target, each named like its target. The
 * third copies the books with the database form.
 */
final class Jobs implements AutoCloseable {
    private static final Duration PATIENCE = Duration.ofMinutes(3);
    private static final int SPLITS_FOR_A_WORKER = 40;
    private static final int ATTEMPTS = 5;
    private static final Pattern REOPENING = Pattern.compile("had to be opened again|disk .* is full");
    private static final ObjectMapper JSON = new ObjectMapper();
    private static final String STATUS = """
            SELECT Name, Health, ErrorMsg, SucceedTaskCount, FailedTaskCount, CanceledTaskCount, LoadStatistic, CurrentOffset
            FROM jobs('type' = 'insert') ORDER BY Name""";

    private final Rig rig;
    private final Accounts table;
    private final Books books;
    private final int parallelism;
    private final boolean keyedBackfill;
    private final boolean filtered;
    private @Nullable Connection connection;
    private long serverPid;

    record Status(
            String name,
            String health,
            String error,
            long commits,
            long failures,
            long pauses,
            long rows,
            boolean copying) {
        static Status of(List<@Nullable String> row) {
            List<String> text = row.stream().map(String::valueOf).toList();
            return new Status(
                    text.get(0),
                    text.get(1),
                    text.get(2),
                    Long.parseLong(text.get(3)),
                    Long.parseLong(text.get(4)),
                    Long.parseLong(text.get(5)),
                    scannedRows(text.get(6)),
                    !text.get(7).contains("binlog-split"));
        }

        private static long scannedRows(String statistics) {
            try {
                return JSON.readTree(statistics).required("scannedRows").asLong();
            } catch (JsonProcessingException e) {
                throw new UncheckedIOException(e);
            }
        }
    }

    Jobs(Rig rig, Accounts table, Books books, Random random) {
        this.books = books;
        this.rig = rig;
        this.table = table;
        this.parallelism = 1 << random.nextInt(3);
        this.keyedBackfill = random.nextInt(4) > 0;
        this.filtered = random.nextInt(3) == 0;
    }

    String keyed() {
        return table.name() + "_keyed";
    }

    String appending() {
        return table.name() + "_appending";
    }

    String database() {
        return table.name() + "_with_books";
    }

    List<String> names() {
        return books.exist() ? List.of(appending(), keyed(), database()) : List.of(appending(), keyed());
    }

    /** Those that are written all the time. */
    List<String> busyTargets() {
        return Stream.concat(
                        Stream.of(appending(), keyed()), books.funded().stream().limit(1))
                .toList();
    }

    int parallelism() {
        return parallelism;
    }

    boolean keyedBackfill() {
        return keyedBackfill;
    }

    void create() {
        String key = table.textKey() ? "VARCHAR(80)" : "INT";
        String shape =
                "CREATE TABLE %s (id %s NOT NULL, version INT, %s) %s KEY (id) DISTRIBUTED BY HASH (id) BUCKETS 1";
        // In front of Doris, a filter takes a job's rows through a staging table.
        String filter = filtered ? " WHERE id IS NOT NULL" : "";
        rig.target()
                .execute(
                        shape.formatted(keyed(), key, "balance INT", "UNIQUE"),
                        shape.formatted(appending(), key, "op CHAR(1)", "DUPLICATE"));
        create("""
                CREATE JOB %1$s ON STREAMING DO INSERT INTO %1$s (id, version, balance, __DORIS_DELETE_SIGN__)
                SELECT id, version, balance, __DORIS_DELETE_SIGN__ FROM %2$s%3$s
                """.formatted(keyed(), call("include_delete_sign", keyedBackfill), filter));
        create("CREATE JOB %1$s ON STREAMING DO INSERT INTO %1$s SELECT id, version, __CDC_OP__ FROM %2$s%3$s"
                .formatted(appending(), call("include_metadata", true), filter));
        if (books.exist()) {
            createForBooks();
        }
    }

    private void createForBooks() {
        Map<String, String> keys = SourceParameters.of(table.source());
        String type = requireNonNull(keys.remove("type"));
        keys.putAll(Map.of(
                "jdbc_url",
                rig.jdbcUrl(),
                "include_tables",
                books.pattern(),
                "offset",
                "initial",
                "snapshot_split_size",
                "" + Books.ROWS / (2 * parallelism),
                "snapshot_parallelism",
                "" + parallelism));
        create("CREATE JOB %s ON STREAMING FROM %s (%s) TO DATABASE %s"
                .formatted(database(), type, SourceParameters.asSql(keys), Rig.DATABASE));
    }

    /** On a busy machine, the run's short limit on silence can fail a sound statement. */
    private void create(String job) {
        for (int attempt = 1; ; attempt++) {
            try {
                rig.target().execute(job);
                return;
            } catch (IllegalStateException e) {
                if (attempt == ATTEMPTS) {
                    throw new Finding(
                            "CREATE JOB fails: " + requireNonNull(e.getCause()).getMessage());
                }
            }
        }
    }

    private String call(String option, boolean backfill) {
        return SourceParameters.call(
                table.source(),
                "jdbc_url",
                rig.jdbcUrl(),
                "table",
                table.name(),
                "offset",
                "initial",
                "snapshot_split_size",
                "" + Accounts.ROWS / (SPLITS_FOR_A_WORKER * parallelism),
                "snapshot_parallelism",
                "" + parallelism,
                "skip_snapshot_backfill",
                "" + !backfill,
                option,
                "true");
    }

    /** In the order of {@link #names}. */
    List<Status> status() {
        return query(STATUS).stream().map(Status::of).toList();
    }

    /** Over a connection that lasts as long as the server. */
    List<List<@Nullable String>> query(String sql) {
        return query(sql, ATTEMPTS);
    }

    private List<List<@Nullable String>> query(String sql, int attempts) {
        try {
            if (connection == null || serverPid != rig.server.pid()) {
                close();
                connection = rig.target().connect();
                serverPid = rig.server.pid();
            }
            try (Statement statement = connection.createStatement()) {
                statement.execute(sql);
                return SqlEndpoint.rows(statement.getResultSet());
            }
        } catch (SQLException e) {
            // A checkpoint that meets the full disk fails the statements that are running.
            if (attempts > 1
                    && REOPENING.matcher(String.valueOf(e.getMessage())).find()) {
                return query(sql, attempts - 1);
            }
            throw new Finding("The server fails on %s: %s".formatted(sql, e.getMessage()));
        }
    }

    /** No fault of the run may pause a job, since each passes by itself. */
    void until(String state, Predicate<List<Status>> holds) {
        try {
            await().pollInSameThread()
                    .dontCatchUncaughtExceptions()
                    .pollDelay(Duration.ZERO)
                    .pollInterval(Duration.ofMillis(120))
                    .atMost(PATIENCE)
                    .until(() -> {
                        List<Status> now = status();
                        now.forEach(job -> Finding.unless(!job.health().equals("paused"), "A job has paused: %s", job));
                        return holds.test(now);
                    });
        } catch (ConditionTimeoutException e) {
            throw new Finding("Waited %d s in vain until %s: %s".formatted(PATIENCE.toSeconds(), state, status()));
        }
    }

    void awaitProgress() {
        List<Status> before = status();
        until("all jobs write again", now -> allRose(Status::rows, before, now));
    }

    static boolean allRose(ToLongFunction<Status> count, List<Status> before, List<Status> now) {
        return IntStream.range(0, now.size())
                .allMatch(job -> count.applyAsLong(now.get(job)) > count.applyAsLong(before.get(job)));
    }

    /** With their targets. */
    void drop() {
        forEach("DROP JOB %s");
        Stream.concat(Stream.of(appending(), keyed()), books.names().stream())
                .forEach(target -> rig.target().execute("DROP TABLE " + target));
    }

    void forEach(String statement) {
        names().forEach(name -> rig.target().execute(statement.formatted(name)));
    }

    @Override
    public void close() throws SQLException {
        if (connection != null) {
            connection.abort(Runnable::run);
        }
    }

    @Override
    public String toString() {
        return "%s key, parallelism %d%s%s"
                .formatted(
                        table.textKey() ? "text" : "integer",
                        parallelism,
                        keyedBackfill ? "" : ", keyed job without backfill",
                        filtered ? ", with a WHERE" : "");
    }
}
