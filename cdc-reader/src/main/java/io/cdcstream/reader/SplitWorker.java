package io.cdcstream.reader;

import io.cdcstream.change.LogPoint;
import io.cdcstream.change.TableSchema;
import io.cdcstream.data.Capacity;
import io.cdcstream.data.DataType;
import io.cdcstream.data.Rows;
import io.cdcstream.error.CdcException;
import io.cdcstream.error.ErrorCode;
import io.cdcstream.source.Source;
import io.cdcstream.source.TableScanner;
import java.util.HashSet;
import java.util.List;
import java.util.Set;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/** Claims, plans and reads splits until every table is copied. All snapshot threads run the same worker. */
final class SplitWorker {
    private final Source source;
    private final Merger merger;
    private final boolean readsLog;
    private final long splitBytes;
    private final Throttle throttle;
    private final Set<LogPoint> visible = new HashSet<>();

    SplitWorker(Source source, Merger merger, boolean readsLog, long splitBytes, Throttle throttle) {
        this.source = source;
        this.merger = merger;
        this.readsLog = readsLog;
        this.splitBytes = splitBytes;
        this.throttle = throttle;
    }

    void run() throws InterruptedException {
        Split split = merger.claim();
        while (split != null) {
            awaitVisible(split.copy().logStart());
            split = readSplits(split);
        }
    }

    /** Reads splits with one scanner, and gives the first that needs another. */
    private @Nullable Split readSplits(Split first) throws InterruptedException {
        TableScanner opened = unlessOutdated(first, () -> source.scanner(first.schema()));
        if (opened == null) {
            return merger.claim();
        }
        try (TableScanner scanner = opened) {
            Split split = first;
            Capacity room = Capacity.NONE;
            do {
                Split planned = plan(split, scanner);
                if (planned != null) {
                    Rows rows = room.reserveIn(planned.schema().newRows());
                    read(planned, scanner, rows);
                    room = Capacity.like(rows);
                    throttle.pay(rows.size());
                }
                split = merger.claim();
            } while (split != null && split.schema().equals(first.schema()));
            return split;
        }
    }

    /**
     * A query may fail because the table is gone, or a column renamed or retyped, which the log has yet to bring. The
     * split is then given back, and the result is null.
     */
    private <T> @Nullable T unlessOutdated(Split split, Supplier<T> query) throws InterruptedException {
        try {
            return query.get();
        } catch (RuntimeException e) {
            if (!merger.outdatedAt(split, CdcException.from(e).code().isTransient() ? null : logEnd())) {
                throw e;
            }
            merger.giveBack(split);
            return null;
        }
    }

    /** A commit before the point is not in the log that we read, so the splits must see it. */
    private synchronized void awaitVisible(@Nullable LogPoint point) throws InterruptedException {
        if (point != null && !visible.contains(point)) {
            source.awaitVisible(point);
            visible.add(point);
        }
    }

    private @Nullable Split plan(Split claimed, TableScanner scanner) throws InterruptedException {
        List<String> bound = unlessOutdated(
                claimed, () -> claimed.copy().planner().nextBound(claimed.schema(), claimed.range(), scanner));
        if (bound == null) {
            return null;
        }
        return bound.isEmpty() ? claimed : merger.shorten(claimed, bound);
    }

    private void read(Split split, TableScanner scanner, Rows rows) throws InterruptedException {
        TableScanner.Outcome outcome = unlessOutdated(split, () -> scanner.read(split.range(), rows, splitBytes));
        if (outcome == null) {
            return;
        }
        // With no log to bring DDL, values of a retyped column would be read as if they had the old type.
        if (!readsLog && outcome == TableScanner.Outcome.COMPLETE && isRetyped(split.schema())) {
            outcome = TableScanner.Outcome.SCHEMA_CHANGED;
        }
        switch (outcome) {
            case COMPLETE -> {
                if (rows.byteSize() < splitBytes / 4) {
                    split.copy().planner().grow();
                }
                merger.deliver(split, rows, logEnd());
            }
            case TOO_LARGE -> {
                if (split.schema().key().isEmpty()) {
                    requireDivisible(split, scanner);
                    split.copy().planner().halve();
                }
                split.copy().planner().shrink(rows.size());
                merger.giveBack(split);
            }
            case SCHEMA_CHANGED -> {
                merger.giveBack(split);
                if (!merger.outdatedAt(split, logEnd())) {
                    throw new CdcException(
                            ErrorCode.UNSUPPORTED_CHANGE,
                            "The columns of %s changed during its snapshot."
                                    .formatted(split.copy().table()),
                            "Undo the change and resume the job, or run RESYNC JOB to copy the table again.");
                }
            }
        }
    }

    private void requireDivisible(Split split, TableScanner scanner) {
        if (scanner.keyAfter(split.range(), 1).isEmpty()) {
            throw new CdcException(
                    ErrorCode.SOURCE_MISCONFIGURED,
                    "The rows of %s whose %s is %s take more than %d kB, and cannot be cut into splits."
                            .formatted(
                                    split.copy().table(),
                                    split.schema().splitColumns().get(0).name(),
                                    String.join("", split.range().from()),
                                    splitBytes >> 10),
                    "Create the job again, with a snapshot_split_key that has more different values.");
        }
    }

    private boolean isRetyped(TableSchema schema) {
        TableSchema now = source.describe(schema.id());
        return schema.columns().stream().anyMatch(column -> {
            int index = now.indexOf(column.name());
            return index >= 0
                    && !readAlike(column.type(), now.columns().get(index).type());
        });
    }

    private static boolean readAlike(DataType before, DataType after) {
        return before.equals(after) || (before.kind() == DataType.Kind.VARCHAR && after.kind() == before.kind());
    }

    private @Nullable LogPoint logEnd() {
        return readsLog ? source.logEnd() : null;
    }
}
