package io.cdcstream.source.postgres;

import static java.util.stream.Collectors.joining;

import io.cdcstream.change.TableSchema;
import io.cdcstream.error.CdcException;
import io.cdcstream.error.ErrorCode;
import io.cdcstream.source.jdbc.Connections;
import java.time.Duration;
import java.util.Collection;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.TreeMap;
import org.jspecify.annotations.Nullable;

/**
 * Waits for other clients' transactions. They are found by their locks, which any account may see and which are released
 * only after a commit has become visible.
 */
final class OpenTransactions {
    private static final String HOLDERS = """
            SELECT DISTINCT %s, CASE WHEN l.pid IS NULL THEN
                    concat('prepared transaction ',
                        (SELECT quote_literal(gid) FROM pg_prepared_xacts WHERE transaction = l.transactionid))
                ELSE format('process %%s (user %%s, application %%L)', l.pid, a.usename, a.application_name) END
            FROM pg_locks l LEFT JOIN pg_stat_activity a USING (pid)
            WHERE l.granted AND %s""";
    private static final String WRITERS =
            HOLDERS.formatted("l.transactionid::text", "l.locktype = 'transactionid' AND l.mode = 'ExclusiveLock'");
    private static final String WRITERS_HERE = WRITERS + " AND (l.pid IS NULL OR a.datname = current_database())";

    private static final String WRITERS_OF_TABLES = WRITERS + """
             AND l.virtualtransaction IN (SELECT virtualtransaction FROM pg_locks
                WHERE locktype = 'relation' AND mode IN ('RowExclusiveLock', 'AccessExclusiveLock')
                    AND database = (SELECT oid FROM pg_database WHERE datname = current_database())
                    AND (ARRAY(SELECT pg_partition_ancestors(relation)::oid) || relation) && ?::oid[])""";

    /** One that is idle has not begun to commit. Its state shows only to its own role and to monitoring roles. */
    private static final String COMMITTERS = HOLDERS.formatted("l.virtualtransaction", """
            l.locktype = 'relation' AND l.mode IN ('RowExclusiveLock', 'AccessExclusiveLock')
            AND coalesce(a.state, '') NOT LIKE 'idle in transaction%'
            AND l.database = (SELECT oid FROM pg_database WHERE datname = current_database())
            AND EXISTS (SELECT FROM pg_publication_tables p
                JOIN pg_namespace n ON n.nspname = p.schemaname
                JOIN pg_class c ON c.relnamespace = n.oid AND c.relname = p.tablename
                WHERE p.pubname::text = ?
                    AND (c.oid = l.relation OR c.oid IN (SELECT pg_partition_ancestors(l.relation))))""");

    private static final long ORDINARY_WAIT_NANOS = Duration.ofMillis(500).toNanos();

    private final Connections pool;
    private volatile @Nullable String obstacle;

    OpenTransactions(Connections pool) {
        this.pool = pool;
    }

    /** The wait that is under way, as a sentence, unless it has only just begun. */
    Optional<String> obstacle() {
        return Optional.ofNullable(obstacle);
    }

    /** Outwaits those that are writing anywhere on the server. */
    void outwaitAllWriters(Duration limit, String purpose) throws InterruptedException {
        outwait(ErrorCode.SOURCE_UNAVAILABLE, limit, purpose, WRITERS);
    }

    /** Outwaits those that are writing anywhere in the database. */
    void outwaitWriters(Duration limit, String purpose) throws InterruptedException {
        outwait(ErrorCode.SOURCE_UNAVAILABLE, limit, purpose, WRITERS_HERE);
    }

    /** Outwaits those that have written to one of the tables. */
    void outwaitWritersOf(List<TableSchema> tables, Duration limit) throws InterruptedException {
        outwait(ErrorCode.TABLE_BUSY, limit, "Adding a table to the job", WRITERS_OF_TABLES, Catalog.oids(tables));
    }

    /** Outwaits those that may be committing a change to one of the publication's tables. */
    void outwaitCommits(Duration limit, String purpose, String publication) throws InterruptedException {
        outwait(ErrorCode.SOURCE_UNAVAILABLE, limit, purpose, COMMITTERS, publication);
    }

    /** Explains a statement that timed out behind the cluster's writers. */
    CdcException blocking(Duration limit, String purpose) {
        return blocked(
                ErrorCode.SOURCE_UNAVAILABLE, limit, purpose, holders(WRITERS).values());
    }

    private void outwait(ErrorCode code, Duration limit, String purpose, String sql, Object... parameters)
            throws InterruptedException {
        Map<String, String> open = holders(sql, parameters);
        long began = System.nanoTime();
        try {
            boolean ended = open.isEmpty()
                    || Polling.until(limit, () -> {
                        if (System.nanoTime() - began >= ORDINARY_WAIT_NANOS) {
                            obstacle = "%s waits for %s.".formatted(purpose, describe(open.values()));
                        }
                        open.keySet().retainAll(holders(sql, parameters).keySet());
                        return open.isEmpty();
                    });
            if (!ended) {
                throw blocked(code, limit, purpose, open.values());
            }
        } finally {
            obstacle = null;
        }
    }

    /** Oldest first, as far as the ids show it. */
    private Map<String, String> holders(String sql, Object... parameters) {
        Map<String, String> holders = new TreeMap<>();
        pool.query(sql, row -> Map.entry(row.getString(1), row.getString(2)), parameters)
                .forEach(holder -> holders.put(holder.getKey(), holder.getValue()));
        return holders;
    }

    private static CdcException blocked(ErrorCode code, Duration limit, String purpose, Collection<String> holders) {
        return new CdcException(
                code,
                "%s waited %d seconds for %s.".formatted(purpose, limit.toSeconds(), describe(holders)),
                "Let it finish, or end it with pg_terminate_backend(<process>) or ROLLBACK PREPARED, and try again.");
    }

    private static String describe(Collection<String> holders) {
        return holders.isEmpty()
                ? "a lock or a transaction of another client"
                : holders.stream().distinct().limit(5).collect(joining(", ", "the open transaction of ", ""));
    }
}
