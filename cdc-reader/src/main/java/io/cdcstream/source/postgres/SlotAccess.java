package io.cdcstream.source.postgres;

import io.cdcstream.error.CdcException;
import io.cdcstream.error.ErrorCode;
import io.cdcstream.source.jdbc.Connections;
import java.time.Duration;
import java.util.Locale;
import java.util.function.BooleanSupplier;

/** What a log reader asks about its slot over ordinary connections. */
final class SlotAccess {
    private static final Duration PREDECESSOR_LIMIT = Duration.ofSeconds(3);

    private final Connections pool;
    private final String name;

    SlotAccess(Connections pool, String name) {
        this.pool = pool;
        this.name = name;
    }

    String name() {
        return name;
    }

    /** The slot, unless it has lost changes after the position. */
    Catalog.Slot covering(Lsn position) {
        Catalog.Slot found = pool.call(jdbc -> Catalog.slot(jdbc, name)).orElse(null);
        if (found == null) {
            throw invalidated(
                    "no longer exists: it was dropped, or the server is a promoted standby without a copy of it");
        }
        if (found.invalidated()) {
            throw invalidated("fell too far behind, and the server removed its log (see max_slot_wal_keep_size)");
        }
        if (!position.reaches(found.confirmed())) {
            throw invalidated(
                    "is at %s, past our position %s: it was advanced or created again, and the changes between are gone"
                            .formatted(found.confirmed(), position));
        }
        return found;
    }

    void awaitFree(Lsn position, BooleanSupplier cancelled) throws InterruptedException {
        if (!Polling.until(
                PREDECESSOR_LIMIT,
                () -> cancelled.getAsBoolean() || covering(position).holder() == 0)) {
            throw new CdcException(
                    ErrorCode.SOURCE_UNAVAILABLE,
                    "Replication slot %s is in use by process %d."
                            .formatted(name, covering(position).holder()),
                    "If that is an earlier connection of this job, the server ends it within a minute. Otherwise stop it.");
        }
    }

    /** Only a free slot can be moved this way. */
    void advance(Lsn point) {
        pool.query("""
                SELECT pg_replication_slot_advance(slot_name, ?::pg_lsn) FROM pg_replication_slots
                WHERE slot_name::text = ? AND confirmed_flush_lsn < ?::pg_lsn""", row -> name, point.serverForm(), name, point.serverForm());
    }

    /** Whether the server would take a connection of ours that confirms positions for a synchronous standby. */
    boolean wouldBeSynchronous() {
        return pool.query(
                        "SELECT current_setting('synchronous_standby_names'), current_setting('application_name')",
                        row -> names(row.getString(1), row.getString(2)))
                .get(0);
    }

    private static boolean names(String standbys, String application) {
        return standbys.contains("*")
                || (!standbys.isEmpty()
                        && standbys.toLowerCase(Locale.ROOT).contains(application.toLowerCase(Locale.ROOT)));
    }

    private CdcException invalidated(String what) {
        return new CdcException(
                ErrorCode.POSITION_LOST,
                "Replication slot invalidated: %s %s.".formatted(name, what),
                Advice.COPY_AGAIN);
    }
}
