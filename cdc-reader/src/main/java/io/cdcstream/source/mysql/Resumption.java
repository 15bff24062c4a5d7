package io.cdcstream.source.mysql;

import io.cdcstream.error.CdcException;
import io.cdcstream.error.ErrorCode;
import java.util.List;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/**
 * Makes sure that the log at the address goes on from a point without a gap. The server itself would send any file of
 * the right name, and holds a reader's GTIDs against its own UUID alone.
 */
final class Resumption {
    private final MySqlServer server;
    private final Binlogs binlogs;

    Resumption(MySqlServer server, Binlogs binlogs) {
        this.server = server;
        this.binlogs = binlogs;
    }

    /** The same point in this server's terms. It keeps its file if reading can go on by file and offset. */
    BinlogPoint resume(BinlogPoint point, CapturedTables tables) {
        String identity = server.identity();
        GtidSet gtids = server.usesGtids() ? point.gtids() : null;
        BinlogPoint byGtids =
                new BinlogPoint("", 0, gtids, point.skipped(), new BinlogPoint.Origin(identity, 0), point.begun());
        if (!point.origin().server().equals(identity)) {
            if (gtids == null) {
                throw new CdcException(
                        ErrorCode.POSITION_LOST,
                        ("%s is now the server %s, and the position is in the binlog of %s. Only with gtid_mode=ON does"
                                        + " a position hold on another server.")
                                .formatted(address(), identity, point.origin().server()),
                        "Point the address at the first server and resume the job. Or: " + Stops.COPY_AGAIN);
            }
            requireHistory(gtids, point.begun());
            FailoverOrder.check(binlogs, point, gtids, server.gtids("gtid_purged"), tables);
            return byGtids;
        }
        if (point.file().isEmpty()) {
            if (gtids == null) {
                throw lost("The position %s is a GTID set, and %s no longer has gtid_mode=ON."
                        .formatted(point, address()));
            }
            requireHistory(gtids, null);
            return byGtids;
        }
        boolean kept = keepsFile(point);
        if (gtids == null) {
            if (!kept) {
                throw purged("The binlog file %s is no longer on %s.".formatted(point.file(), address()));
            }
            return point.withGtids(null);
        }
        GtidSet purged = server.gtids("gtid_purged");
        requireNothingMissed(gtids, purged);
        if (!kept && !purged.containsAll(gtids)) {
            throw rewritten(point);
        }
        // By GTIDs the server would pass over whole files of transactions that were logged while gtid_mode was off.
        return kept && point.offset() <= BinlogPoint.LARGEST_REQUESTABLE_OFFSET ? point : byGtids;
    }

    /** False if the point's file was purged. */
    private boolean keepsFile(BinlogPoint point) {
        List<MySqlServer.LogFile> files = server.logFiles();
        Optional<MySqlServer.LogFile> file =
                files.stream().filter(each -> each.name().equals(point.file())).findFirst();
        long created = point.origin().fileCreated();
        boolean rewritten = file.isPresent()
                ? file.get().size() < point.offset() || (created != 0 && created != binlogs.created(point.file()))
                : point.reaches(new BinlogPoint(files.get(files.size() - 1).name(), 0, null));
        if (rewritten) {
            throw rewritten(point);
        }
        return file.isPresent();
    }

    private void requireHistory(GtidSet read, @Nullable Gtid begun) {
        GtidSet lacking = (begun == null ? read : read.plus(begun)).minus(server.gtids("gtid_executed"));
        if (!lacking.isEmpty()) {
            String cause = "%s has not executed the transactions %s, which the position has passed."
                    .formatted(address(), lacking);
            throw server.connections().call(server::isReplicating)
                    ? new CdcException(ErrorCode.SOURCE_UNAVAILABLE, cause, "It is a replica, and may yet get them.")
                    : new CdcException(
                            ErrorCode.POSITION_LOST,
                            cause,
                            "Have it replicate them, or use a server that has them. If they are lost: "
                                    + Stops.COPY_AGAIN);
        }
        requireNothingMissed(read, server.gtids("gtid_purged"));
    }

    private void requireNothingMissed(GtidSet read, GtidSet purged) {
        GtidSet missed = purged.minus(read);
        if (!missed.isEmpty()) {
            throw purged(("The transactions %s come after the position and are no longer in the binlog of %s. If they"
                            + " did not change the table, the offset {\"gtids\":\"%s\"} passes over them.")
                    .formatted(missed, address(), read.plus(missed)));
        }
    }

    private CdcException rewritten(BinlogPoint point) {
        return lost(("The binlog of %s is no longer the one that holds the position %s: it was reset, restored from a"
                        + " backup, or lost its end in a crash.")
                .formatted(address(), point));
    }

    private static CdcException purged(String cause) {
        return new CdcException(ErrorCode.POSITION_LOST, cause, Stops.KEEP_LOG_LONGER + " " + Stops.COPY_AGAIN);
    }

    private static CdcException lost(String cause) {
        return new CdcException(ErrorCode.POSITION_LOST, cause, Stops.COPY_AGAIN);
    }

    private String address() {
        return server.endpoint().address();
    }
}
