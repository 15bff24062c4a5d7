package io.cdcstream.reader;

import io.cdcstream.change.LogPoint;
import io.cdcstream.change.TableSchema;
import io.cdcstream.data.DataType;
import io.cdcstream.data.Rows;
import io.cdcstream.error.CdcException;
import io.cdcstream.error.ErrorCode;
import io.cdcstream.source.Source;
import io.cdcstream.source.TableScanner;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** Claims, plans and reads splits until every table is copied. All snapshot threads run the same worker. */
final class SplitWorker {
    private final Source source;
    private final Merger merger;
    private final @Nullable LogPoint start;
    private final long splitBytes;
    private final Throttle throttle;
    private boolean startVisible;

    /** @param start null if the log is not read */
    SplitWorker(Source source, Merger merger, @Nullable LogPoint start, long splitBytes, Throttle throttle) {
        this.source = source;
        this.merger = merger;
        this.start = start;
        this.splitBytes = splitBytes;
        this.throttle = throttle;
    }

    void run() throws InterruptedException {
        awaitStartVisible();
        Split split = merger.claim();
        while (split != null) {
            TableSchema schema = split.schema();
            try (TableScanner scanner = source.scanner(schema)) {
                do {
                    throttle.pay(read(plan(split, scanner), scanner));
                    split = merger.claim();
                } while (split != null && split.schema().equals(schema));
            }
        }
    }

    /** A commit before the start is not in the log that we read, so the splits must see it. */
    private synchronized void awaitStartVisible() throws InterruptedException {
        if (start != null && !startVisible) {
            source.awaitVisible(start);
            startVisible = true;
        }
    }

    private Split plan(Split claimed, TableScanner scanner) {
        List<String> bound = claimed.copy().planner().nextBound(claimed.schema(), claimed.range(), scanner);
        return bound.isEmpty() ? claimed : merger.shorten(claimed, bound);
    }

    /** Says how many rows that took from the source. */
    private int read(Split split, TableScanner scanner) throws InterruptedException {
        Rows rows = split.schema().newRows();

        TableScanner.Outcome outcome;
        try {
            outcome = scanner.read(split.range(), rows, splitBytes);
        } catch (RuntimeException e) {
            // A value may fail to read because its column was retyped, which the log has yet to bring.
            if (CdcException.from(e).code().isTransient() || !merger.outdatedAt(split, logEnd())) {
                throw e;
            }
            merger.giveBack(split);
            return rows.size();
        }
        // With no log to bring DDL, values of a retyped column would be read as if they had the old type.
        if (start == null && outcome == TableScanner.Outcome.COMPLETE && isRetyped(split.schema())) {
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
        return rows.size();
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
        return start == null ? null : source.logEnd();
    }
}
