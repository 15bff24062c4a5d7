package io.cdcstream.source.postgres;

import static java.util.stream.Collectors.joining;

import io.cdcstream.change.Checkpoint;
import io.cdcstream.change.Position;
import io.cdcstream.change.TableId;
import io.cdcstream.change.TableSchema;
import io.cdcstream.error.CdcException;
import io.cdcstream.error.ErrorCode;
import io.cdcstream.source.ReadRequest;
import io.cdcstream.source.SourceConfig;
import io.cdcstream.source.SourceConfig.SourceObject;
import io.cdcstream.source.StartOffset;
import io.cdcstream.source.jdbc.Connections;
import java.sql.Connection;
import java.sql.SQLException;
import java.time.Duration;
import java.util.ArrayDeque;
import java.util.Deque;
import java.util.List;
import java.util.Map;
import java.util.UUID;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** Creates and drops the slot and the publication that are ours. */
final class Provisioner implements AutoCloseable {
    private static final Logger LOG = LoggerFactory.getLogger(Provisioner.class);
    private static final String QUERY_CANCELED = "57014";

    /** A publication cannot be temporary, so its comment names the process that it should not outlive. */
    private static final String TEMPORARY_MARK = "cdc-stream: temporary, for process ";

    private static final String ABANDONED_PUBLICATIONS = """
            SELECT pubname FROM pg_publication, obj_description(oid, 'pg_publication') mark
            WHERE starts_with(mark, ?) AND pg_has_role(pubowner, 'USAGE')
                AND NOT EXISTS (SELECT FROM pg_stat_activity WHERE mark = ? || pid)""";

    /** A slot that lasts as long as the one connection that can read it. */
    record TemporarySlot(String name, Connection replication) {}

    private final SourceObject slot;
    private final SourceObject publication;
    private final Connector connector;
    private final Connections pool;
    private final OpenTransactions others;
    private final OwnPublication own;
    private final Duration patience;

    /** Removes what must not outlast this source: an ad-hoc read's objects, or those of a start that has not ended. */
    private final Deque<Consumer<Connections>> undo = new ArrayDeque<>();

    private volatile @Nullable TemporarySlot temporary;

    Provisioner(SourceConfig.Postgres config, Connector connector, Connections pool, OpenTransactions others) {
        this.slot = config.slot();
        this.publication = config.publication();
        this.connector = connector;
        this.pool = pool;
        this.others = others;
        this.own = new OwnPublication(pool, publication.name(), others);
        this.patience = connector.silenceLimit().dividedBy(2);
    }

    @Nullable
    TemporarySlot temporarySlot() {
        return temporary;
    }

    /** The publication comes first, because pgoutput looks it up as of each change. */
    synchronized Checkpoint start(ReadRequest request, List<TableSchema> tables) {
        try {
            String identity = identity();
            TemporarySlot reserved = request.adHoc() ? reserveTemporarySlot() : null;
            if (publication.ours()) {
                create("publication " + publication.name(), publicationSql(tables, reserved), this::dropPublication);
            }
            if (slot.ours()) {
                // The server would wait for them too, but without saying for whom.
                others.outwaitAllWriters(patience, "Creating a replication slot");
            } else if (!(request.offset() instanceof StartOffset.At) && isNewlyPublished(tables)) {
                // What a transaction wrote before its table was published is not in the log.
                others.outwaitWriters(patience, "Starting to use publication " + publication.name());
            }
            Map<Long, TableFacts> facts = reserved == null ? factsOf(tables) : Map.of();
            Lsn start = reserved == null ? startOfJob() : startOfStatement(reserved);
            List<TableSchema> described = request.offset() instanceof StartOffset.At
                    ? tables.stream()
                            .map(table -> ColumnFollower.describedAt(table, start))
                            .toList()
                    : tables;
            Checkpoint first = Checkpoint.first(
                    identity,
                    request.offset() instanceof StartOffset.At at
                            ? new Position(
                                    Lsn.of(at.position()).fields(),
                                    at.position().consumed())
                            : start.toPosition(),
                    reserved != null ? described : WatchFile.withBaselines(pool, described, facts),
                    request.offset().copiesTables());
            if (!request.adHoc()) {
                undo.clear();
            }
            return first;
        } catch (InterruptedException e) {
            cleanUp();
            throw CdcException.interrupted(e);
        } catch (RuntimeException e) {
            cleanUp();
            throw e;
        }
    }

    /** The tables are described before the point is fixed, so DDL in between is met again rather than missed. */
    List<Checkpoint.Table> join(List<TableSchema> tables) {
        // The job's other tables wait meanwhile.
        Duration briefly = patience.dividedBy(3);
        try {
            if (publication.ours()) {
                own.add(tables, briefly);
            }
            // What a transaction wrote before its table was published is not in the log.
            others.outwaitWritersOf(tables, briefly);
        } catch (InterruptedException e) {
            throw CdcException.interrupted(e);
        }
        Map<Long, TableFacts> facts = factsOf(tables);
        Lsn point = pool.call(Wal::reachableEnd);
        return WatchFile.withBaselines(pool, tables, facts).stream()
                .map(table -> new Checkpoint.Table(
                        CapturedTable.joinedAt(table, point), Checkpoint.Copy.NOT_STARTED, point.fields()))
                .toList();
    }

    void keepOnly(List<TableId> tables) {
        if (publication.ours()) {
            own.keepOnly(tables);
        }
    }

    void release() {
        if (slot.ours()) {
            Drops.slot(pool, slot.name());
        }
        if (publication.ours()) {
            dropPublication(pool);
        }
    }

    @Override
    public void close() {
        TemporarySlot ending = temporary;
        if (ending != null) {
            Connections.abort(ending.replication());
        }
        // Waits for a start under way, which the closed connections make fail.
        synchronized (this) {
            cleanUp();
        }
    }

    private boolean isNewlyPublished(List<TableSchema> tables) {
        return publication.ours()
                || !pool.call(connection ->
                                Catalog.publishedRecently(connection, tables, slot.name(), publication.name()))
                        .isEmpty();
    }

    /** A table that was dropped or swapped since it was described is not the one that was published. */
    private Map<Long, TableFacts> factsOf(List<TableSchema> tables) {
        Map<Long, TableFacts> facts = new CatalogFacts(pool, publication.name()).read(tables);
        for (TableSchema table : tables) {
            TableFacts now = facts.get(Catalog.oid(table));
            if (now == null || !now.id().equals(table.id()) || (publication.ours() && !isListed(now))) {
                throw new CdcException(
                        ErrorCode.TABLE_BUSY,
                        "%s has just been dropped, renamed or taken out of publication %s."
                                .formatted(table.id(), publication.name()),
                        "Try again.");
            }
        }
        return facts;
    }

    private static boolean isListed(TableFacts table) {
        return table.publishing() != null && table.publishing().listed();
    }

    private String identity() {
        try (Connection replication = connector.openReplication()) {
            return Catalog.identity(replication);
        } catch (SQLException e) {
            throw connector.explain(e);
        }
    }

    private TemporarySlot reserveTemporarySlot() {
        String name = "doris_cdc_" + UUID.randomUUID().toString().replace("-", "");
        TemporarySlot reserved = new TemporarySlot(name, connector.openReplication());
        temporary = reserved;
        undo.push(cleaner -> {
            Connections.abort(reserved.replication());
            Drops.slot(cleaner, name);
        });
        return reserved;
    }

    private Lsn startOfJob() {
        if (!slot.ours()) {
            return pool.call(Wal::reachableEnd);
        }
        String failover = pool.call(Catalog::version) >= Catalog.FAILS_OVER ? ", failover => true" : "";
        create(
                "replication slot " + slot.name(),
                "SELECT pg_create_logical_replication_slot(%s, 'pgoutput'%s)"
                        .formatted(Sql.literal(slot.name()), failover),
                cleaner -> Drops.slot(cleaner, slot.name()));
        return confirmed(slot.name());
    }

    private Lsn startOfStatement(TemporarySlot reserved) {
        String name = Sql.literal(reserved.name());
        try {
            runPatiently(
                    reserved.replication(),
                    slot.ours()
                            ? "SELECT pg_create_logical_replication_slot(%s, 'pgoutput', true)".formatted(name)
                            : "SELECT pg_copy_logical_replication_slot(%s, %s, true)"
                                    .formatted(Sql.literal(slot.name()), name));
        } catch (SQLException e) {
            throw explainCreating("a temporary replication slot", connector.explain(e));
        }
        return slot.ours() ? confirmed(reserved.name()) : pool.call(Wal::reachableEnd);
    }

    private Lsn confirmed(String name) {
        return pool.call(connection -> Catalog.slot(connection, name))
                .orElseThrow(() -> new CdcException(
                        ErrorCode.SOURCE_UNAVAILABLE,
                        "Replication slot %s vanished right after it was created.".formatted(name),
                        "Make sure that jdbc_url always leads to the same server."))
                .confirmed();
    }

    private String publicationSql(List<TableSchema> tables, @Nullable TemporarySlot reserved) {
        String name = Sql.name(publication.name());
        // With REPLICA IDENTITY FULL, version 18 refuses updates unless generated columns are published.
        String sql = "CREATE PUBLICATION %s%s WITH (publish_via_partition_root = true%s)"
                .formatted(
                        name,
                        tables.isEmpty()
                                ? ""
                                : tables.stream().map(Catalog::rowsOf).collect(joining(", ", " FOR TABLE ", "")),
                        pool.call(Catalog::version) >= Catalog.PUBLISHES_GENERATED
                                ? ", publish_generated_columns = stored"
                                : "");
        if (reserved == null) {
            return sql;
        }
        for (String abandoned :
                pool.query(ABANDONED_PUBLICATIONS, row -> row.getString(1), TEMPORARY_MARK, TEMPORARY_MARK)) {
            Drops.publication(pool, abandoned);
        }
        try {
            String process = Sql.firstRow(reserved.replication(), "SELECT pg_backend_pid()")
                    .get(0);
            return sql + "; COMMENT ON PUBLICATION " + name + " IS " + Sql.literal(TEMPORARY_MARK + process);
        } catch (SQLException e) {
            throw connector.explain(e);
        }
    }

    /** A statement whose answer is lost may still have worked, so all failures but a taken name are undone. */
    private void create(String what, String sql, Consumer<Connections> drop) {
        undo.push(drop);
        try {
            pool.call(connection -> runPatiently(connection, sql));
        } catch (CdcException e) {
            if (Connector.hasState(e.getCause(), Connector.DUPLICATE_OBJECT)) {
                undo.pop();
            }
            throw explainCreating(what, e);
        }
    }

    private Connection runPatiently(Connection connection, String sql) throws SQLException {
        Sql.execute(connection, "SET statement_timeout = " + patience.toMillis());
        Sql.execute(connection, sql);
        return Sql.execute(connection, "SET statement_timeout = 0");
    }

    private CdcException explainCreating(String what, CdcException failure) {
        return Connector.hasState(failure.getCause(), QUERY_CANCELED)
                ? others.blocking(patience, "Creating " + what)
                : failure;
    }

    /** On new connections, since closing the source may be what made the start fail. */
    private void cleanUp() {
        boolean interrupted = Thread.interrupted();
        try (Connections cleaner = connector.newPool()) {
            while (!undo.isEmpty()) {
                try {
                    undo.pop().accept(cleaner);
                } catch (CdcException e) {
                    LOG.warn(
                            "Slot {} or publication {} may be left on the source: {}",
                            slot.name(),
                            publication.name(),
                            e.getMessage());
                }
            }
        } finally {
            if (interrupted) {
                Thread.currentThread().interrupt();
            }
        }
    }

    private void dropPublication(Connections connections) {
        Drops.publication(connections, publication.name());
    }
}
