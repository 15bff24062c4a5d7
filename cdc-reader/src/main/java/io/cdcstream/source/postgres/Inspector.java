package io.cdcstream.source.postgres;

import io.cdcstream.source.jdbc.Connections;
import java.nio.file.Path;
import java.time.Duration;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/** Looks in the catalog, between transactions, for what the log does not say about a job's tables. */
final class Inspector {
    private static final long BUSY_NANOS = Duration.ofSeconds(1).toNanos();
    private static final long IDLE_NANOS = Duration.ofSeconds(10).toNanos();

    private final Connections pool;
    private final Map<CapturedTable, TableWatch> watches = new LinkedHashMap<>();
    private @Nullable Lsn inspected;
    private long inspectedAt = System.nanoTime() - IDLE_NANOS;

    /** The point that the log must reach before a suspicion can be judged. */
    private Lsn verdictAt = new Lsn(0);

    /** Another thread's wish for an inspection as soon as the log has reached a point. */
    static final class Request {
        private volatile @Nullable Lsn wanted;
        private volatile @Nullable Lsn met;

        boolean isMet(Lsn point) {
            Lsn last = met;
            return last != null && last.reaches(point);
        }

        /** False if an earlier one is still open, which then goes first. */
        synchronized boolean make(Lsn point) {
            if (wanted != null || isMet(point)) {
                return false;
            }
            wanted = point;
            return true;
        }

        private synchronized void meet() {
            met = wanted;
            wanted = null;
        }
    }

    Inspector(Connections pool, String publication, List<CapturedTable> tables, Path workFolder) {
        this.pool = pool;
        tables.forEach(table -> TableWatch.open(pool, publication, table.schema(), workFolder)
                .ifPresent(watch -> watches.put(table, watch)));
    }

    /** DDL moves the log too, so an idle source is inspected less often. Says whether it was. */
    boolean inspectIfDue(PgOutputDecoder decoder, Request request) throws InterruptedException {
        Lsn position = decoder.position();
        Lsn wanted = request.wanted;
        boolean asked = wanted != null && position.reaches(wanted) && position.reaches(verdictAt);
        if (!asked && System.nanoTime() - inspectedAt < (position.equals(inspected) ? IDLE_NANOS : BUSY_NANOS)) {
            return false;
        }
        inspected = position;
        for (Map.Entry<CapturedTable, TableWatch> entry : watches.entrySet()) {
            CapturedTable table = entry.getKey();
            TableWatch watch = entry.getValue();
            if (!table.hasJoined(position)) {
                continue;
            }
            watch.inspect(table.schema(), position, this::logEnd);
            if (!decoder.isPastResumption()) {
                continue;
            }
            if (table.catchUpWithCatalog(position, this::logEnd)) {
                decoder.reportUnloggedChange(table.schema());
            }
            if (table.adoptFindings(watch.state())) {
                decoder.reportUnloggedChange(table.schema());
            }
        }
        inspectedAt = System.nanoTime();
        if (asked && inspected != null) {
            request.meet();
        }
        return true;
    }

    /** Call once the TRUNCATE is visible. */
    void truncated(CapturedTable table, int transaction) {
        TableWatch watch = watches.get(table);
        if (watch != null) {
            watch.truncated(table.schema(), transaction);
        }
    }

    /** Notes that the target is about to get rows of the partition. */
    void filling(CapturedTable table, long partition, CommitVisibility visibility, int transaction)
            throws InterruptedException {
        TableWatch watch = watches.get(table);
        if (watch != null && !watch.isFilled(partition)) {
            // The next look must find the partition, which this very transaction may have created.
            visibility.await(transaction);
            watch.fill(partition);
        }
    }

    boolean isFilledPartition(long oid) {
        return watches.values().stream().anyMatch(watch -> watch.isFilled(oid));
    }

    /** A verdict waits for this point, so the next inspection must come soon even if the log is there already. */
    private Lsn logEnd() {
        inspected = null;
        verdictAt = pool.call(Wal::reachableEnd);
        return verdictAt;
    }
}
