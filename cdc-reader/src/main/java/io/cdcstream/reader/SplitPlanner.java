package io.cdcstream.reader;

import io.cdcstream.change.KeyRange;
import io.cdcstream.change.TableSchema;
import io.cdcstream.error.CdcException;
import io.cdcstream.error.ErrorCode;
import io.cdcstream.source.Source;
import io.cdcstream.source.Splitter;
import io.cdcstream.source.TableScanner;
import java.util.List;
import java.util.Optional;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.concurrent.atomic.AtomicReference;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * Decides where a table's next split ends. Flink CDC's splitter does so where it can; otherwise, and for what it leaves
 * too large, the planner walks the key on the server.
 */
final class SplitPlanner implements AutoCloseable {
    private static final Logger LOG = LoggerFactory.getLogger(SplitPlanner.class);
    private static final String KEY_WALK = "key walk";

    private final Source source;
    private final int requestedRows;
    private final boolean fromStart;
    private final AtomicInteger splitRows;
    private final AtomicBoolean started = new AtomicBoolean();
    private final AtomicReference<@Nullable Splitter> splitter = new AtomicReference<>();
    private volatile String name = "";
    private volatile long estimatedRows;
    private volatile boolean closed;

    /** @param fromStart false for a resumed copy, since Flink CDC's splitters begin at the lowest key */
    SplitPlanner(Source source, int requestedRows, boolean fromStart) {
        this.source = source;
        this.requestedRows = requestedRows;
        this.fromStart = fromStart;
        this.splitRows = new AtomicInteger(requestedRows);
    }

    /** Where the first split of a claimed range ends; empty if the range is one split. */
    List<String> nextBound(TableSchema table, KeyRange range, TableScanner scanner) {
        if (table.splitColumns().isEmpty()) {
            throw new CdcException(
                    ErrorCode.UNSUPPORTED_CHANGE,
                    "The column by which %s is being copied was dropped.".formatted(table.id()),
                    "Create the job again.");
        }
        // Only one worker at a time can have claimed the open end, so only one uses the splitter.
        if (range.to().isEmpty()) {
            if (!started.get()) {
                estimatedRows = source.estimateRows(table.id());
            }
            try {
                Optional<List<String>> bound = askSplitter(table);
                // It compares text as Java does, and so can take most of a table for its last split.
                if (bound.isPresent() && !bound.get().isEmpty()) {
                    return bound.get();
                }
            } catch (RuntimeException e) {
                if (closed || Thread.currentThread().isInterrupted()) {
                    throw e;
                }
                LOG.warn(
                        "Flink CDC's splitter failed on {}, so its key is walked instead: {}",
                        table.id(),
                        CdcException.rootCause(e).toString());
            }
            if (name.isEmpty() || splitter.get() != null) {
                name = KEY_WALK;
            }
            closeSplitter();
        }
        return scanner.keyAfter(range, splitRows.get());
    }

    private Optional<List<String>> askSplitter(TableSchema table) {
        if (!started.getAndSet(true) && fromStart && !table.key().isEmpty() && estimatedRows > requestedRows) {
            source.splitter(table, requestedRows).ifPresent(splitter::set);
        }
        Splitter active = splitter.get();
        if (active == null || closed || splitRows.get() < requestedRows) {
            return Optional.empty();
        }
        List<String> bound = active.nextBound();
        name = active.name();
        if (bound.isEmpty()) {
            closeSplitter();
        }
        return Optional.of(bound);
    }

    /** A split outgrew its byte limit after this many rows. */
    void shrink(int rowsRead) {
        splitRows.updateAndGet(rows -> (int) Math.max(1, Math.min(rows, rowsRead * 3L / 4)));
    }

    /** For a table whose splits may hold more rows than were asked for. */
    void halve() {
        splitRows.updateAndGet(rows -> Math.max(1, rows / 2));
    }

    /** A split was far below its byte limit. */
    void grow() {
        splitRows.updateAndGet(rows -> (int) Math.min(requestedRows, rows * 2L));
    }

    String name() {
        return name;
    }

    long estimatedRows() {
        return estimatedRows;
    }

    @Override
    public void close() {
        closed = true;
        closeSplitter();
    }

    private void closeSplitter() {
        Splitter active = splitter.getAndSet(null);
        if (active != null) {
            active.close();
        }
    }
}
