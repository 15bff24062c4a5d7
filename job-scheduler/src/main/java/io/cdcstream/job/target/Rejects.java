package io.cdcstream.job.target;

import io.cdcstream.change.TableId;
import io.cdcstream.error.CdcException;
import io.cdcstream.error.ErrorCode;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.function.Supplier;

/** The rows of one batch that do not fit the target, and that a filter ratio lets it go without. */
public final class Rejects {
    public static final int MOST_KEYS = 20;

    private final long allowed;
    private final String limit;
    private final Map<TableId, Dropped> dropped = new LinkedHashMap<>();
    private long count;

    /** Those of one source table, with the keys of the first. */
    public record Dropped(TableId table, long count, List<String> keys, String firstFault) {}

    /** @param limit a sentence that explains why no more than {@code allowed} may go; empty if there is no ratio */
    public Rejects(long allowed, String limit) {
        this.allowed = allowed;
        this.limit = limit;
    }

    public static Rejects none() {
        return new Rejects(0, "");
    }

    public boolean hasRatio() {
        return !limit.isEmpty();
    }

    /** How many more may be dropped. */
    public long room() {
        return allowed - count;
    }

    /** Counts one row, or throws its fault if there is no room. The suppliers are asked only when needed. */
    public void drop(TableId table, Supplier<String> key, Supplier<CdcException> fault) {
        List<String> keys = drop(table, 1, fault).keys();
        if (keys.size() < MOST_KEYS) {
            keys.add(key.get());
        }
    }

    /** The same for rows whose keys are not known. */
    public void dropUnknown(TableId table, long rows, Supplier<CdcException> fault) {
        drop(table, rows, fault);
    }

    private Dropped drop(TableId table, long rows, Supplier<CdcException> fault) {
        if (rows > room()) {
            CdcException last = fault.get();
            throw limit.isEmpty() ? last : new CdcException(ErrorCode.BAD_ROW, limit, last.getMessage(), last);
        }
        count += rows;
        return dropped.compute(
                table,
                (any, before) -> before == null
                        ? new Dropped(
                                table, rows, new ArrayList<>(), fault.get().what())
                        : new Dropped(table, before.count() + rows, before.keys(), before.firstFault()));
    }

    public long count() {
        return count;
    }

    public List<Dropped> dropped() {
        return List.copyOf(dropped.values());
    }
}
