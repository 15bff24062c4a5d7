package io.cdcstream.source.mysql;

import io.cdcstream.change.SourceColumn;
import io.cdcstream.change.TableId;
import io.cdcstream.change.TableSchema;
import io.cdcstream.error.CdcException;
import io.cdcstream.error.ErrorCode;
import java.time.Duration;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * Looks now and then for what no event reports: that the address leads to another server, that the server has become a
 * replica which does not log, and that a table was altered or dropped with {@code sql_log_bin=0}.
 */
final class ServerWatch implements AutoCloseable {
    private static final Logger LOG = LoggerFactory.getLogger(ServerWatch.class);
    private static final Duration SOON = Duration.ofSeconds(1);
    private static final Duration INTERVAL = Duration.ofSeconds(30);

    /** The tables as the catalog showed them, to be held against the followed ones once the log has come to {@code end}. */
    private record Sighting(Map<TableId, List<String>> shapes, BinlogPoint end) {}

    private record Difference(TableSchema followed, List<String> seen) {}

    private final MySqlServer server;
    private long due = System.nanoTime() + SOON.toNanos();
    private @Nullable Sighting sighting;
    private List<Difference> suspected = List.of();
    private volatile @Nullable MySqlServer looking;
    private volatile boolean closed;

    ServerWatch(MySqlServer server) {
        this.server = server;
    }

    /** Called by the log's thread between transactions, of which heartbeats make sure at least once a second. */
    void passed(BinlogPoint point, CapturedTables tables) {
        if (System.nanoTime() - due >= 0) {
            look(point, tables.index().all());
            due = System.nanoTime() + INTERVAL.toNanos();
        }
        Sighting last = sighting;
        if (last != null && point.reaches(last.end())) {
            sighting = null;
            compare(last, tables.index().all());
        }
    }

    @Override
    public void close() {
        closed = true;
        MySqlServer open = looking;
        if (open != null) {
            open.close();
        }
    }

    /** On a new connection, since the open ones stay with the server that they reached. */
    private void look(BinlogPoint point, List<TableSchema> tables) {
        String identity = server.identity();
        boolean logged = true;
        try (MySqlServer fresh = new MySqlServer(server.endpoint())) {
            looking = fresh;
            if (closed) {
                return;
            }
            identity = fresh.identity();
            if (identity.equals(server.identity())) {
                logged = !BinlogChecks.isSilentReplica(fresh);
                // DDL is in the log before the catalog shows it.
                if (sighting == null
                        && (point.gtids() == null
                                || fresh.gtids("gtid_executed").containsAll(point.gtids()))) {
                    sighting = new Sighting(shapes(new MySqlCatalog(fresh), tables), fresh.logEnd());
                }
            }
        } catch (CdcException e) {
            // A full or slow server is no reason to give up a stream that works.
            LOG.debug("Could not look at {}", server.endpoint(), e);
        }
        server.requireSame(identity);
        if (!logged) {
            throw CdcException.of(ErrorCode.SOURCE_MISCONFIGURED, List.of(BinlogChecks.SILENT_REPLICA_OF_A_JOB));
        }
    }

    /** DDL that comes between a look and its end of the log makes a difference too, but not the same one twice. */
    private void compare(Sighting last, List<TableSchema> tables) {
        List<Difference> differences = tables.stream()
                .filter(table -> last.shapes().containsKey(table.id()))
                .map(table -> new Difference(table, last.shapes().getOrDefault(table.id(), List.of())))
                .filter(difference -> !difference.seen().equals(shape(difference.followed())))
                .toList();
        for (Difference difference : differences) {
            if (suspected.contains(difference)) {
                throw unlogged(difference);
            }
        }
        suspected = differences;
        if (!differences.isEmpty()) {
            due = System.nanoTime() + SOON.toNanos();
        }
    }

    /** Empty for a table that is gone. One with a column that cannot be read is left to the log and its table maps. */
    private static Map<TableId, List<String>> shapes(MySqlCatalog catalog, List<TableSchema> tables) {
        List<TableId> ids = tables.stream().map(TableSchema::id).toList();
        Map<TableId, MySqlCatalog.Definition> definitions = catalog.definitions(ids);
        Map<TableId, List<String>> shapes = new HashMap<>();
        for (TableSchema followed : tables) {
            TableId table = followed.id();
            MySqlCatalog.Definition definition = definitions.get(table);
            try {
                shapes.put(
                        table, definition == null ? List.of() : shape(catalog.schema(definition.keyedLike(followed))));
            } catch (CdcException e) {
                LOG.debug("Could not describe {}", table, e);
            }
        }
        return shapes;
    }

    /** What a table map may not show. */
    private static List<String> shape(TableSchema table) {
        List<String> shape = new ArrayList<>();
        for (SourceColumn column : table.columns()) {
            // The catalog and DDL may spell other characters differently.
            List<String> labels = ColumnType.of(column).labels().stream()
                    .map(label -> label.replaceAll("[^A-Za-z0-9]", ""))
                    .toList();
            shape.add(String.join(
                            " ",
                            column.name().toLowerCase(Locale.ROOT),
                            column.attributes().getOrDefault(MySqlCatalog.CHARSET, ""),
                            labels.isEmpty() ? "" : labels.toString())
                    .strip());
        }
        shape.add("a key of the columns "
                + table.key().stream().map(index -> index + 1).toList());
        return shape;
    }

    private static CdcException unlogged(Difference difference) {
        TableId table = difference.followed().id();
        if (difference.seen().isEmpty()) {
            return Stops.cannotFollow(
                    "The table %s is gone or hidden from the account, and the binlog does not say why."
                            .formatted(table));
        }
        List<String> known = shape(difference.followed());
        int index = 0;
        while (index < known.size() - 1
                && known.get(index).equals(difference.seen().get(index))) {
            index++;
        }
        return Stops.cannotFollow("The table %s was altered without logging: it has %s where the job knows %s."
                .formatted(table, difference.seen().get(index), known.get(index)));
    }
}
