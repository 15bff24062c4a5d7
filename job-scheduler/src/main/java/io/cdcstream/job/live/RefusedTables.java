package io.cdcstream.job.live;

import io.cdcstream.change.TableId;
import java.time.Duration;
import java.util.Collection;
import java.util.LinkedHashMap;
import java.util.Map;
import java.util.Set;

/** The tables that a job selects and cannot take in. They are not stored, since a runner finds them before it reads. */
public final class RefusedTables {
    private static final long REST_NANOS = Duration.ofSeconds(20).toNanos();

    private final Map<TableId, Refusal> refused = new LinkedHashMap<>();

    /** One that no check foresees costs a new reader each time, so it always gets its rest. */
    private record Refusal(String reason, long nanos, boolean unforeseen) {}

    public synchronized void add(TableId table, String reason, boolean unforeseen) {
        refused.put(table, new Refusal(reason, System.nanoTime(), unforeseen));
    }

    public synchronized void remove(TableId table) {
        refused.remove(table);
    }

    public synchronized void keepOnly(Collection<TableId> tables) {
        refused.keySet().retainAll(Set.copyOf(tables));
    }

    public synchronized boolean has(TableId table) {
        return refused.containsKey(table);
    }

    /** Whether the table is worth checking. */
    public synchronized boolean isDue(TableId table, boolean thorough) {
        Refusal last = refused.get(table);
        return last == null || (thorough && !last.unforeseen()) || System.nanoTime() - last.nanos() >= REST_NANOS;
    }

    /** The table has passed its checks, so that the next look must not pass it over. */
    public synchronized void expire(TableId table) {
        refused.computeIfPresent(
                table, (any, last) -> new Refusal(last.reason(), last.nanos() - REST_NANOS, last.unforeseen()));
    }

    public synchronized boolean isAnyDue() {
        return refused.keySet().stream().anyMatch(table -> isDue(table, false));
    }

    synchronized Map<TableId, String> reasons() {
        Map<TableId, String> reasons = new LinkedHashMap<>();
        refused.forEach((table, refusal) -> reasons.put(table, refusal.reason()));
        return reasons;
    }
}
