package io.cdcstream.target.embedded.dialect;

import java.util.HashMap;
import java.util.Map;
import java.util.function.Supplier;

/**
 * Bounds how many queries feed one another, also by way of WITH. DuckDB's time for planning doubles with each one that
 * aggregates or is used as a value.
 */
final class PlanHeight {
    private static final int MOST_QUERIES = 128;
    private static final int MOST_COSTLY_QUERIES = 16;

    private record Height(int queries, int costly) {
        static final Height NONE = new Height(0, 0);

        Height max(Height other) {
            return new Height(Math.max(queries, other.queries), Math.max(costly, other.costly));
        }
    }

    private final Map<String, Height> named = new HashMap<>();
    private Height current = Height.NONE;
    private Height last = Height.NONE;

    /** Translates one query, which stands on all that the step translates or reads. */
    Table measure(Supplier<Table> step) {
        Height beside = current;
        current = Height.NONE;
        Table result = step.get();
        last = new Height(current.queries() + 1, current.costly());
        if (last.queries() > MOST_QUERIES || last.costly() > MOST_COSTLY_QUERIES) {
            throw Refusals.invalid(
                    "More than %d queries, or more than %d that aggregate or serve as a value, feed one another."
                            .formatted(MOST_QUERIES, MOST_COSTLY_QUERIES),
                    "Store an intermediate result in a table.");
        }
        current = beside.max(last);
        return result;
    }

    /** Marks the query being measured, once its inputs are translated. */
    void markCostly() {
        current = new Height(current.queries(), current.costly() + 1);
    }

    /** Names the query that was measured last. */
    void name(String alias) {
        named.put(alias, last);
    }

    void read(String alias) {
        current = current.max(named.getOrDefault(alias, Height.NONE));
    }
}
