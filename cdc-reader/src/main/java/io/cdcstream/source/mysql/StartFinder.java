package io.cdcstream.source.mysql;

import io.cdcstream.change.Checkpoint;
import io.cdcstream.change.Position;
import io.cdcstream.change.TableId;
import io.cdcstream.change.TableSchema;
import io.cdcstream.error.CdcException;
import io.cdcstream.error.ErrorCode;
import io.cdcstream.source.Keyless;
import io.cdcstream.source.ReadRequest;
import io.cdcstream.source.StartOffset;
import io.cdcstream.source.Timestamps;
import java.util.List;
import java.util.Map;

/** Finds the point in the binlog that an offset means, with the schemas that hold there. */
final class StartFinder {
    private final MySqlServer server;
    private final MySqlCatalog catalog;
    private final Binlogs binlogs;
    private final SteadySchemas steady;

    StartFinder(MySqlServer server, MySqlCatalog catalog) {
        this.server = server;
        this.catalog = catalog;
        this.binlogs = new Binlogs(server, Binlogs.TEMPORARY_FOLDER);
        this.steady = new SteadySchemas(server, catalog, binlogs);
    }

    static CdcException incorrect(String reason, String fix) {
        return new CdcException(ErrorCode.POSITION_LOST, "Incorrect offset: " + reason + ".", fix);
    }

    /** Refuses an offset that is wrong on any server. */
    void checkForm(Position position) {
        if (TimeOffset.isMeant(position.boundary())) {
            Timestamps.parse(position.boundary(), server.endpoint().zone());
        } else {
            BinlogPoint.parse(position.boundary());
        }
    }

    Checkpoint find(ReadRequest request) {
        return request.offset().readsLog()
                ? steady.with(request.tables(), schemas -> first(request, schemas))
                : first(request, catalog.describe(request.tables()));
    }

    /** At a file and offset, which order all transactions. On another server such tables have to join again. */
    List<Checkpoint.Table> join(List<TableId> tables) {
        return steady.with(tables, schemas -> {
            Map<String, String> point = server.logEnd().fieldsWithServer();
            return schemas.stream()
                    .map(schema -> new Checkpoint.Table(schema, Checkpoint.Copy.NOT_STARTED, point))
                    .toList();
        });
    }

    void close() {
        binlogs.close();
    }

    private Checkpoint first(ReadRequest request, List<TableSchema> described) {
        List<TableSchema> schemas = Keyless.withSplitKey(described, request.splitKey());
        StartOffset offset = request.offset();
        BinlogPoint past;
        long consumed = 0;
        if (offset instanceof StartOffset.At given) {
            Map<String, String> fields = given.position().boundary();
            past = TimeOffset.isMeant(fields)
                    ? new TimeOffset(server, binlogs).find(fields)
                    : checked(BinlogPoint.parse(fields), schemas);
            consumed = given.position().consumed();
        } else if (offset == StartOffset.Keyword.EARLIEST) {
            past = new BinlogPoint(server.logFiles().get(0).name(), BinlogPoint.FIRST_OFFSET, null);
        } else {
            Position position = offset.readsLog() ? new Position(now().fields(), 0) : null;
            return Checkpoint.first(server.identity(), position, schemas, offset.copiesTables());
        }
        LookAhead.Start start =
                lookAhead(past, new LookAhead(catalog, schemas, offset == StartOffset.Keyword.EARLIEST));
        BinlogPoint point = request.adHoc() ? start.point() : withGtids(start.point());
        return Checkpoint.first(server.identity(), new Position(point.fields(), consumed), start.schemas(), false);
    }

    /** So that a job which starts at a file and offset can fail over too. */
    private BinlogPoint withGtids(BinlogPoint point) {
        if (point.gtids() != null || !server.usesGtids()) {
            return point;
        }
        BinlogWalker walker = new BinlogWalker(
                new BinlogPoint(point.file(), BinlogPoint.FIRST_OFFSET, null), server.gtids("gtid_purged"));
        binlogs.scan(walker, BinlogWalker.Listener.DEAF, () -> walker.boundary().reaches(point));
        return point.reaches(walker.boundary())
                ? point.withGtids(walker.boundary().gtids())
                : point;
    }

    /** With GTIDs the set alone is the start: it may trail the file offset, and everything in it is visible. */
    private BinlogPoint now() {
        BinlogPoint end = server.logEnd();
        GtidSet executed = server.usesGtids() ? server.gtids("gtid_executed") : null;
        return executed == null || executed.isEmpty()
                ? stamped(end).withGtids(executed)
                : new BinlogPoint("", 0, executed).on(server.identity());
    }

    private BinlogPoint stamped(BinlogPoint point) {
        BinlogPoint.Origin origin = new BinlogPoint.Origin(server.identity(), binlogs.created(point.file()));
        return new BinlogPoint(point.file(), point.offset(), point.gtids(), point.skipped(), origin, null);
    }

    private BinlogPoint checked(BinlogPoint given, List<TableSchema> schemas) {
        BinlogPoint point = given.origin().server().isEmpty() ? given.on(server.identity()) : given;
        GtidSet gtids = point.gtids();
        boolean byGtids = gtids != null && !gtids.isEmpty() && server.usesGtids();
        if (!byGtids) {
            requireFile(point);
        }
        // The file in another tool's offset may be that of another server.
        boolean fileCounts = !byGtids || !given.origin().server().isEmpty();
        try {
            BinlogPoint resumed = new Resumption(server, binlogs)
                    .resume(
                            !byGtids ? point.withGtids(null) : fileCounts ? point : point.withoutFile(),
                            new CapturedTables(schemas, server.conventions()));
            return byGtids ? resumed.withoutFile() : resumed;
        } catch (CdcException e) {
            throw e.code() == ErrorCode.POSITION_LOST ? withoutResync(e) : e;
        }
    }

    private void requireFile(BinlogPoint point) {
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
    }

    private LookAhead.Start lookAhead(BinlogPoint from, LookAhead lookAhead) {
        try {
            return lookAhead.safeStart(binlogs, from.on(server.identity()));
        } catch (CdcException e) {
            throw e.code() == ErrorCode.POSITION_LOST && e.getCause() != null
                    ? incorrect(
                            "MySQL cannot read its binlog from there: "
                                    + e.getCause().getMessage(),
                            "Give a position that SHOW BINLOG EVENTS lists.")
                    : e;
        }
    }

    /** There is no job yet that could copy again. */
    private static CdcException withoutResync(CdcException failure) {
        return new CdcException(
                failure.code(),
                "Incorrect offset: "
                        + failure.getMessage().replace(Stops.COPY_AGAIN, "Use \"initial\" to copy the table."),
                "",
                failure);
    }
}
