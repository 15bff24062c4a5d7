package io.cdcstream.source.mysql;

import io.cdcstream.source.jdbc.Connections;
import java.sql.SQLException;
import java.time.Duration;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;

/** Waits until queries see commits that are already in the binlog. */
final class Visibility {
    /** InnoDB refreshes {@code innodb_trx} only after 100 ms without a look. */
    private static final Duration POLL = Duration.ofMillis(200);

    private static final String COMMITTING = """
            SELECT trx_id FROM information_schema.innodb_trx
            WHERE trx_rows_modified > 0 AND (trx_query IS NOT NULL OR trx_state = 'COMMITTING')
            """;

    /** So many groups of commits can be in the binlog and on their way to the tables at once. */
    private static final int COMMIT_STAGES = 3;

    private record SemiSync(long waiting, long ended) {
        static SemiSync of(MySqlServer server) {
            List<Map.Entry<String, String>> status = server.connections()
                    .query(
                            "SHOW GLOBAL STATUS LIKE 'Rpl_semi_sync_%'",
                            row -> Map.entry(row.getString(1), row.getString(2)));
            return new SemiSync(sum(status, "_wait_sessions"), sum(status, "_yes_tx") + sum(status, "_no_tx"));
        }

        private static long sum(List<Map.Entry<String, String>> status, String suffix) {
            return status.stream()
                    .filter(variable -> variable.getKey().endsWith(suffix))
                    .mapToLong(variable -> Long.parseLong(variable.getValue()))
                    .sum();
        }
    }

    private Visibility() {}

    /** Gives all that is visible then, which includes the set. */
    static GtidSet await(MySqlServer server, GtidSet gtids) throws InterruptedException {
        for (long millis = 1; ; millis = Math.min(2 * millis, POLL.toMillis())) {
            GtidSet executed = server.gtids("gtid_executed");
            if (executed.containsAll(gtids)) {
                return executed;
            }
            Thread.sleep(millis);
        }
    }

    /** Without GTIDs: outwaits all who may be committing now. */
    static void awaitCommitting(MySqlServer server) throws InterruptedException {
        long groupingMicros = Long.parseLong(server.variables().getOrDefault("binlog_group_commit_sync_delay", "0"));
        Thread.sleep(POLL.toMillis() + 2 * groupingMicros / 1000);
        awaitAcknowledged(server);
        for (Set<String> writers = committing(server); !writers.isEmpty(); writers.retainAll(committing(server))) {
            Thread.sleep(POLL.toMillis());
        }
    }

    /** A semi-synchronous commit waits in the binlog for a replica, which any account can see. */
    private static void awaitAcknowledged(MySqlServer server) throws InterruptedException {
        SemiSync before = SemiSync.of(server);
        for (int groups = 0; before.waiting() > 0 && groups < COMMIT_STAGES; ) {
            Thread.sleep(POLL.toMillis());
            SemiSync now = SemiSync.of(server);
            groups += now.ended() == before.ended() ? 0 : 1;
            before = now;
        }
    }

    /** Writers that are inside a statement, which may be their COMMIT. None, for an account without PROCESS. */
    private static Set<String> committing(MySqlServer server) {
        return server.connections().call(connection -> {
            try {
                return new HashSet<>(Connections.query(connection, COMMITTING, row -> row.getString(1)));
            } catch (SQLException e) {
                if (!MySqlErrors.isDenied(e)) {
                    throw e;
                }
                return new HashSet<>();
            }
        });
    }
}
