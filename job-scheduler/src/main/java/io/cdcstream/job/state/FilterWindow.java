package io.cdcstream.job.state;

import io.cdcstream.job.target.Rejects;
import java.math.BigDecimal;

/**
 * The recent rows over which a filter ratio is measured: those of the stretch under way and of the one before. A stored
 * format.
 */
public record FilterWindow(long rows, long filtered, long earlierRows, long earlierFiltered, long sinceMillis) {
    static final FilterWindow EMPTY = new FilterWindow(0, 0, 0, 0, 0);

    /** Doris's window. */
    private static final int INTERVALS = 10;

    /** On a quiet table, time alone would make every bad row a ratio of 1. */
    private static final int LEAST_ROWS = 1000;

    /** The window as it is for a batch that comes now. */
    public FilterWindow at(long nowMillis, JobProperties properties) {
        if (rows == 0) {
            return new FilterWindow(0, 0, earlierRows, earlierFiltered, nowMillis);
        }
        boolean over = rows >= LEAST_ROWS
                && nowMillis - sinceMillis
                        >= INTERVALS * properties.maxInterval().toMillis();
        return over ? new FilterWindow(0, 0, rows, filtered, nowMillis) : this;
    }

    /** What may be dropped of a batch of this size. */
    public Rejects rejects(long batchRows, double ratio) {
        if (ratio == 0) {
            return Rejects.none();
        }
        long total = rows + earlierRows + batchRows;
        BigDecimal exact = BigDecimal.valueOf(ratio).stripTrailingZeros();
        long allowed = exact.multiply(BigDecimal.valueOf(total)).longValue();
        return new Rejects(
                ratio == 1 ? Integer.MAX_VALUE : Math.max(0, allowed - filtered - earlierFiltered),
                "There are too many filtered rows: the filter ratio %s allows %d of the last %d."
                        .formatted(exact.toPlainString(), allowed, total));
    }

    public FilterWindow plus(long batchRows, long batchFiltered) {
        return new FilterWindow(rows + batchRows, filtered + batchFiltered, earlierRows, earlierFiltered, sinceMillis);
    }
}
