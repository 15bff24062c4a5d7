package io.cdcstream.udtf.engine;

import static java.util.Objects.requireNonNull;

import io.cdcstream.change.Batch;
import io.cdcstream.change.Checkpoint;
import io.cdcstream.change.Entry;
import io.cdcstream.change.LogPoint;
import io.cdcstream.change.Position;
import io.cdcstream.change.TableChanges;
import io.cdcstream.change.TableSchema;
import io.cdcstream.data.Rows;
import io.cdcstream.error.CdcException;
import io.cdcstream.error.ErrorCode;
import io.cdcstream.reader.ChangeReader;
import io.cdcstream.reader.ReaderOptions;
import io.cdcstream.source.Source;
import io.cdcstream.source.StartOffset;
import io.cdcstream.tvf.Arguments;
import io.cdcstream.tvf.OnTruncate;
import io.cdcstream.tvf.ResultSchema;
import java.time.Duration;
import java.util.ArrayList;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/**
 * One call of {@code cdc_changes}. It reads to where the log ended when the call began, unless a limit comes first.
 *
 * <p>What it cannot pass ends the result, so that the rows before it are loaded and the next call reports it.
 */
final class ChangeRead {
    static final String COPY_AGAIN = "Print the SQL anew with cdc-stream udtf-sql, and copy the table again.";
    /** The operation of the one row of a result without changes, which only moves the offset. */
    private static final String POSITION_ONLY = "p";

    private static final String TRUNCATED = "%s was emptied by TRUNCATE, which no row shows.";
    private static final long BATCH_BYTES = 1 << 20;
    private static final Duration POLL = Duration.ofMillis(50);

    private final SourceTable table;
    private final Source source;
    private final Arguments arguments;
    private final int maxRows;
    private final TableSchema schema;
    private final ColumnsDigest shape;
    private final Checkpoint first;
    private final List<String> keys;
    private final ResultSchema columns;
    private final List<String> result = new ArrayList<>();
    private final Set<String> untold = new LinkedHashSet<>();
    private long bytes;
    private boolean full;
    private @Nullable LogPoint end;

    ChangeRead(SourceTable table, int maxRows) {
        this.table = table;
        this.source = table.source();
        this.arguments = table.arguments();
        this.maxRows = maxRows;
        table.check();
        this.end = arguments.offset() == StartOffset.Keyword.LATEST ? null : source.logEnd();
        this.first = source.start(table.request());
        this.schema = first.tables().get(0).schema();
        this.shape = ColumnsDigest.of(schema);
        this.keys = RowJson.keysOf(schema);
        this.columns = new ResultSchema(
                schema.newRows().columns(),
                arguments.metadata(),
                true,
                arguments.source().zone());
    }

    List<String> rows() throws InterruptedException {
        Position start = requireNonNull(first.position());
        checkShapeAt(start);
        try (WorkFolder folder = new WorkFolder();
                ChangeReader reader = ChangeReader.open(
                        source, first, new ReaderOptions(1, 1, false, true, BATCH_BYTES, folder.path()))) {
            try {
                read(reader, start);
            } catch (CdcException e) {
                if (result.isEmpty() || e.code() != ErrorCode.UNSUPPORTED_CHANGE) {
                    throw e;
                }
            } finally {
                // First, because that ends any query which would keep the reader's thread alive.
                source.close();
            }
        }
        return result;
    }

    private void checkShapeAt(Position start) {
        if (!(arguments.offset() instanceof StartOffset.At at)) {
            return;
        }
        String expected = at.position().boundary().getOrDefault(ColumnsDigest.FIELD, shape.digest());
        // A MySQL source starts after DDL that comes before all changes. A time is no place to compare that with.
        boolean passedDdl = !at.position().boundary().containsKey("timestamp")
                && !source.locate(at.position()).reaches(source.locate(start));
        if (passedDdl || !expected.equals(shape.digest())) {
            throw new CdcException(
                    ErrorCode.UNSUPPORTED_CHANGE,
                    "The columns of %s changed, or the table was replaced, after the offset.".formatted(schema.id()),
                    COPY_AGAIN
                            + " If the rows already loaded are still right, only bring the SQL and the target up to date, and read on from "
                            + shape.offsetAt(start));
        }
    }

    private void read(ChangeReader reader, Position start) throws InterruptedException {
        Duration halfTime = table.limits().time().dividedBy(2);
        Duration waitUntil = table.elapsed().plus(arguments.maxWait());
        Position reached = start;
        Position resumable = start;
        while (!full) {
            if (end == null && table.elapsed().compareTo(waitUntil) >= 0) {
                end = source.logEnd();
            }
            boolean progressed = end == null || !result.isEmpty() || !resumable.equals(start);
            if (isAtEnd(reached) || (progressed && table.elapsed().compareTo(halfTime) >= 0)) {
                break;
            }
            Batch batch = reader.poll(POLL);
            if (batch != null) {
                for (Entry entry : batch.entries()) {
                    add(entry);
                }
                reached = requireNonNull(batch.checkpoint().position());
                // An offset cannot hold the rows of an XA transaction that is prepared and not yet committed.
                if (batch.checkpoint().preparedTransactions().isEmpty()) {
                    resumable = reached;
                }
            }
        }
        if (result.isEmpty()) {
            result.add(finish(new RowJson().put(RowJson.OPERATION, POSITION_ONLY), 0, resumable));
        }
    }

    private boolean isAtEnd(Position position) {
        return end != null && source.locate(position).reaches(end);
    }

    private void add(Entry entry) {
        if (full) {
            return;
        }
        if (entry instanceof Entry.Truncate truncate) {
            truncated(truncate);
        } else if (entry instanceof Entry.SchemaChange change && onlyWarns(change.to())) {
            // As for a truncation.
            full = !result.isEmpty();
            untold.addAll(change.to().warnings());
        } else if (entry instanceof TableChanges changes
                && (changes.schema().version() == schema.version() || onlyWarns(changes.schema()))) {
            for (int change = 0; change < changes.size() && !full; change++) {
                add(changes, change);
            }
        } else {
            throw new CdcException(
                    ErrorCode.UNSUPPORTED_CHANGE,
                    "The log holds changes to %s from when it had other columns or another replica identity."
                            .formatted(schema.id()),
                    COPY_AGAIN);
        }
    }

    private boolean onlyWarns(TableSchema later) {
        return !later.warnings().isEmpty()
                && later.columns().equals(schema.columns())
                && later.key().equals(schema.key());
    }

    private void truncated(Entry.Truncate truncate) {
        if (arguments.onTruncate() == OnTruncate.STOP) {
            throw new CdcException(
                    ErrorCode.UNSUPPORTED_CHANGE,
                    TRUNCATED.formatted(schema.id()),
                    "Empty the target too, and read on from " + shape.offsetAt(truncate.after()));
        }
        // The warning needs a row after it, which the next call is sure to have.
        full = !result.isEmpty();
        if (!full) {
            untold.add(TRUNCATED.formatted(schema.id()));
        }
    }

    /** The two rows of a key change go together, since no offset lies between them. */
    private void add(TableChanges changes, int change) {
        Rows rows = new Rows(columns.columns());
        columns.writer(changes, rows).appendChange(change);
        List<String> added = new ArrayList<>();
        for (int row = 0; row < rows.size(); row++) {
            RowJson json = new RowJson()
                    .putAll(keys, rows, row)
                    .put(RowJson.OPERATION, changes.operation(change).letter());
            for (int i = keys.size(); i < rows.columns().size(); i++) {
                String name = rows.columns().get(i).name();
                if (!name.equals(RowJson.OPERATION) && !name.equals(RowJson.OFFSET)) {
                    json.put(name, rows.vector(i).format(row));
                }
            }
            Position after = row + 1 < rows.size() ? changes.positionBefore(change) : changes.positionAfter(change);
            added.add(finish(json, row, requireNonNull(after)));
        }
        bytes += added.stream().mapToLong(CallLimits::sizeOf).sum();
        boolean fits = bytes <= table.limits().bytes();
        if (result.isEmpty() && !fits) {
            throw table.limits().tooLarge("The next change of %s takes".formatted(schema.id()), "");
        }
        boolean taken = result.isEmpty() || (fits && result.size() + added.size() <= maxRows);
        if (taken) {
            result.addAll(added);
        }
        full = !taken || result.size() >= maxRows;
    }

    private String finish(RowJson json, int rowsPending, Position after) {
        if (!untold.isEmpty()) {
            json.warn(String.join(" ", untold));
            untold.clear();
        }
        return json.put(RowJson.NUMBER, Integer.toString(result.size() + rowsPending + 1))
                .put(RowJson.OFFSET, shape.offsetAt(after))
                .finish();
    }
}
