package io.cdcstream.source.mysql;

import static java.util.Objects.requireNonNull;

import io.cdcstream.source.Timestamps;
import java.time.Instant;
import java.time.temporal.ChronoUnit;
import java.util.List;
import java.util.Map;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.concurrent.atomic.AtomicReference;

/** The offset {@code {"timestamp":...}}: just before the first transaction that committed at that time or later. */
final class TimeOffset {
    private final MySqlServer server;
    private final Binlogs binlogs;

    TimeOffset(MySqlServer server, Binlogs binlogs) {
        this.server = server;
        this.binlogs = binlogs;
    }

    static boolean isMeant(Map<String, String> fields) {
        return fields.containsKey(Timestamps.FIELD) && !fields.containsKey("file") && !fields.containsKey("gtids");
    }

    BinlogPoint find(Map<String, String> fields) {
        Instant time = Timestamps.parse(fields, server.endpoint().zone());
        Instant now = Instant.ofEpochSecond(server.connections()
                .query("SELECT UNIX_TIMESTAMP()", row -> row.getLong(1))
                .get(0));
        if (time.isAfter(now.plus(Timestamps.CLOCK_SKEW))) {
            throw StartFinder.incorrect(
                    "%s is in the future, as the source's clock shows %s".formatted(time, now),
                    "Check the time zone, or use \"latest\".");
        }
        BinlogPoint start = new BinlogPoint(fileAt(time), BinlogPoint.FIRST_OFFSET, null);
        BinlogWalker walker = new BinlogWalker(start, server.usesGtids() ? server.gtids("gtid_purged") : null);
        AtomicReference<BinlogPoint> before = new AtomicReference<>(start);
        AtomicBoolean found = new AtomicBoolean();
        BinlogWalker.Listener listener = new BinlogWalker.Listener() {
            @Override
            public void boundary(BinlogPoint point) {
                Instant committed = walker.group().commitTime();
                // Servers other than MySQL 8 log whole seconds.
                found.set(!committed.isBefore(time) || committed.equals(time.truncatedTo(ChronoUnit.SECONDS)));
                if (!found.get()) {
                    before.set(point);
                }
            }
        };
        binlogs.scan(walker, listener, found::get);
        return requireNonNull(before.get());
    }

    /** The last file that was surely begun before the time, or else the oldest. */
    private String fileAt(Instant time) {
        List<MySqlServer.LogFile> files = server.logFiles();
        Instant oldest = Instant.ofEpochSecond(binlogs.created(files.get(0).name()));
        if (time.isBefore(oldest)) {
            throw StartFinder.incorrect(
                    "%s is before the start of the binlog, which is %s".formatted(time, oldest),
                    "Use \"initial\", or \"earliest\" for all that the binlog still holds.");
        }
        int low = 0;
        for (int high = files.size() - 1; low < high; ) {
            int middle = (low + high + 1) / 2;
            if (binlogs.created(files.get(middle).name()) < time.getEpochSecond()) {
                low = middle;
            } else {
                high = middle - 1;
            }
        }
        return files.get(low).name();
    }
}
