package io.cdcstream.source.mysql;

import io.cdcstream.source.jdbc.Connections;
import java.sql.SQLException;
import java.time.Duration;
import java.util.HashSet;
import java.util.Set;

/** Waits until queries see commits that are already in the binlog. */
final class Visibility {
    /** InnoDB refreshes {@code innodb_trx} only after 100 ms without a look. */
    private static final Duration POLL = Duration.ofMillis(200);

    private static final String COMMITTING = """
            SELECT trx_id FROM information_schema.innodb_trx
            WHERE trx_rows_modified > 0 AND (trx_query IS NOT NULL OR trx_state = 'COMMITTING')
            """;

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
        Thread.sleep(POLL.toMillis());
        for (Set<String> writers = committing(server); !writers.isEmpty(); writers.retainAll(committing(server))) {
            Thread.sleep(POLL.toMillis());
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
