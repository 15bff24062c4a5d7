package io.cdcstream.source.mysql;

import io.cdcstream.change.Checkpoint;
import io.cdcstream.change.Position;
import io.cdcstream.change.TableSchema;
import io.cdcstream.error.CdcException;
import io.cdcstream.error.ErrorCode;
import io.cdcstream.source.ReadRequest;
import io.cdcstream.source.StartOffset;
import java.io.IOException;
import java.util.List;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import org.jspecify.annotations.Nullable;

/** Finds the point in the binlog that an offset means, with the schemas that hold there. */
final class StartFinder {
    private final MySqlServer server;
    private final MySqlCatalog catalog;
    private final Set<BinlogConnection> lookAheads = ConcurrentHashMap.newKeySet();
    private volatile boolean closed;

    StartFinder(MySqlServer server, MySqlCatalog catalog) {
        this.server = server;
        this.catalog = catalog;
    }

    Checkpoint find(ReadRequest request) {
        while (true) {
            List<TableSchema> schemas = describe(request);
            Position position = position(request.offset(), schemas);
            // DDL in between would leave it open whether the schemas are from before or after the position.
            if (schemas.equals(describe(request))) {
                return Checkpoint.first(
                        server.identity(), position, schemas, request.offset().copiesTables());
            }
        }
    }

    void close() {
        closed = true;
        lookAheads.forEach(BinlogConnection::close);
    }

    private List<TableSchema> describe(ReadRequest request) {
        return request.tables().stream().map(catalog::describe).toList();
    }

    private @Nullable Position position(StartOffset offset, List<TableSchema> schemas) {
        if (offset instanceof StartOffset.At given) {
            BinlogPoint point = checked(BinlogPoint.parse(given.position().boundary()));
            return new Position(
                    lookAhead(point, new LookAhead(schemas, false)).fields(),
                    given.position().consumed());
        }
        if (offset == StartOffset.Keyword.EARLIEST) {
            BinlogPoint first = new BinlogPoint(server.logFiles().get(0).name(), BinlogPoint.FIRST_OFFSET, null);
            return new Position(lookAhead(first, new LookAhead(schemas, true)).fields(), 0);
        }
        return offset.readsLog() ? new Position(now().fields(), 0) : null;
    }

    /** With GTIDs the set alone is the start: it may trail the file offset, and everything in it is visible. */
    private BinlogPoint now() {
        BinlogPoint end = server.logEnd();
        if (!usesGtids()) {
            return end;
        }
        GtidSet executed = server.gtids("gtid_executed");
        return executed.isEmpty() ? end.withGtids(executed) : new BinlogPoint("", 0, executed);
    }

    private BinlogPoint checked(BinlogPoint point) {
        GtidSet gtids = point.gtids();
        if (gtids != null && !gtids.isEmpty() && usesGtids()) {
            if (!server.gtids("gtid_executed").containsAll(gtids)) {
                throw incorrect(
                        "the source has not executed all of its GTIDs", "Take them from this server's gtid_executed.");
            }
            if (!gtids.containsAll(server.gtids("gtid_purged"))) {
                throw incorrect(
                        "transactions after it are no longer in the binlog",
                        "Use \"initial\", or a set that includes gtid_purged.");
            }
            return new BinlogPoint("", 0, gtids, point.skipped());
        }
        if (point.file().isEmpty()) {
            throw incorrect(
                    "it is a GTID set, and the source does not have gtid_mode=ON",
                    "Give \"file\" and \"pos\" instead.");
        }
        List<MySqlServer.LogFile> files = server.logFiles();
        if (files.stream().noneMatch(file -> file.name().equals(point.file()) && point.offset() <= file.size())) {
            throw incorrect(
                    "the source has no position %d in %s".formatted(point.offset(), point.file()),
                    "Its binlog runs from %s to %s; see SHOW BINARY LOGS."
                            .formatted(
                                    files.get(0).name(),
                                    files.get(files.size() - 1).name()));
        }
        return point.withGtids(null);
    }

    private BinlogPoint lookAhead(BinlogPoint from, LookAhead lookAhead) {
        BinlogConnection connection = new BinlogConnection(server.endpoint());
        lookAheads.add(connection);
        try (connection) {
            if (closed) {
                connection.close();
            }
            return lookAhead.safeStart(connection, from);
        } catch (IOException e) {
            CdcException failure = MySqlErrors.ofBinlog(server.endpoint(), from, BinlogConnection.ONE_PASS, e);
            throw failure.code() == ErrorCode.POSITION_LOST
                    ? incorrect(
                            "MySQL cannot read its binlog from there: " + e.getMessage(),
                            "Give a position that SHOW BINLOG EVENTS lists.")
                    : failure;
        } catch (InterruptedException e) {
            throw CdcException.interrupted(e);
        } finally {
            lookAheads.remove(connection);
        }
    }

    private boolean usesGtids() {
        return "ON".equals(server.variables().get("gtid_mode"));
    }

    private static CdcException incorrect(String reason, String fix) {
        return new CdcException(ErrorCode.POSITION_LOST, "Incorrect offset: " + reason + ".", fix);
    }
}
