package io.cdcstream.udtf.engine;

import io.cdcstream.error.CdcException;
import io.cdcstream.error.ErrorCode;
import java.lang.ref.WeakReference;
import java.util.ArrayList;
import java.util.List;

/**
 * Doris keeps the results for a whole block of driving rows, which may be thousands of splits. This fails such a query
 * before it takes the heap from all others on the backend.
 */
final class HeldResults {
    private static final int FULL_RESULTS = 8;

    private final List<Held> held = new ArrayList<>();

    private record Held(WeakReference<List<String>> rows, long bytes) {}

    synchronized <T extends List<String>> T track(T rows) {
        held.add(new Held(
                new WeakReference<>(rows),
                rows.stream().mapToLong(CallLimits::sizeOf).sum()));
        return rows;
    }

    synchronized void checkRoom(CallLimits limits) {
        if (hasRoom(limits)) {
            return;
        }
        // Only a collection shows which results Doris has let go of.
        System.gc();
        if (!hasRoom(limits)) {
            throw new CdcException(
                    ErrorCode.INVALID_STATEMENT,
                    "Doris holds %d bytes of earlier results, which leaves no room for another in the backend's heap."
                            .formatted(heldBytes()),
                    "Copy fewer splits in each statement, with a WHERE on their numbers.");
        }
    }

    /** Each parallel part of a query counts only its own results, so the heap itself is looked at too. */
    private boolean hasRoom(CallLimits limits) {
        Runtime heap = Runtime.getRuntime();
        long free = heap.maxMemory() - heap.totalMemory() + heap.freeMemory();
        long reserve = FULL_RESULTS * limits.bytes();
        long bytes = heldBytes();
        return bytes == 0 || (bytes <= reserve && free >= reserve);
    }

    private long heldBytes() {
        held.removeIf(result -> result.rows().refersTo(null));
        return held.stream().mapToLong(Held::bytes).sum();
    }
}
