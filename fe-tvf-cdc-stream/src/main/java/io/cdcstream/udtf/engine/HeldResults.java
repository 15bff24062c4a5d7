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
    private static final int FULL_RESULTS = 4;

    private final List<Held> held = new ArrayList<>();

    private record Held(WeakReference<List<String>> rows, long bytes) {}

    synchronized <T extends List<String>> T track(T rows) {
        held.add(new Held(new WeakReference<>(rows), rows.stream().mapToLong(Limits::sizeOf).sum()));
        return rows;
    }

    synchronized void checkRoom(Limits limits) {
        long most = FULL_RESULTS * limits.bytes();
        if (heldBytes() <= most) {
            return;
        }
        // Only a collection shows which results Doris has let go of.
        System.gc();
        if (heldBytes() > most) {
            throw new CdcException(
                    ErrorCode.INVALID_STATEMENT,
                    "Doris holds the results of %d calls at once, which take more than %d bytes of the backend's heap."
                            .formatted(held.size(), most),
                    "Copy fewer splits in each statement, with a WHERE on their numbers.");
        }
    }

    private long heldBytes() {
        held.removeIf(result -> result.rows().refersTo(null));
        return held.stream().mapToLong(Held::bytes).sum();
    }
}
