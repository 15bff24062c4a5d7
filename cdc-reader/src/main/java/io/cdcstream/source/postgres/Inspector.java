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

    Inspector(Connections pool, String publication, List<CapturedTable> tables, Path workFolder) {
        this.pool = pool;
        CatalogFacts catalog = new CatalogFacts(pool, publication);
        tables.forEach(table ->
                TableWatch.open(catalog, table.schema(), workFolder).ifPresent(watch -> watches.put(table, watch)));
    }

    /** DDL moves the log too, so an idle source is inspected less often. */
    void inspectIfDue(PgOutputDecoder decoder) throws InterruptedException {
        Lsn position = decoder.position();
        if (System.nanoTime() - inspectedAt < (position.equals(inspected) ? IDLE_NANOS : BUSY_NANOS)) {
            return;
        }
        inspected = position;
        for (Map.Entry<CapturedTable, TableWatch> entry : watches.entrySet()) {
            CapturedTable table = entry.getKey();
            entry.getValue().inspect(table.schema(), position, this::logEnd);
            if (decoder.isPastResumption() && table.catchUpWithCatalog(position, this::logEnd)) {
                decoder.reportUnloggedChange(table.schema());
            }
        }
        inspectedAt = System.nanoTime();
    }

    /** Call once the TRUNCATE is visible. */
    void truncated(CapturedTable table) {
        TableWatch watch = watches.get(table);
        if (watch != null) {
            watch.truncated(table.schema());
        }
    }

    /** A verdict waits for this point, so the next inspection must come soon even if the log is there already. */
    private Lsn logEnd() {
        inspected = null;
        return pool.call(Wal::reachableEnd);
    }
}
