package io.cdcstream.tvf;

import static java.util.Objects.requireNonNull;

import io.cdcstream.change.Batch;
import io.cdcstream.change.Entry;
import io.cdcstream.change.Position;
import io.cdcstream.change.SourceColumn;
import io.cdcstream.change.TableChanges;
import io.cdcstream.change.TableSchema;
import io.cdcstream.data.Column;
import io.cdcstream.data.ColumnVector;
import io.cdcstream.data.Rows;
import io.cdcstream.error.CdcException;
import io.cdcstream.error.ErrorCode;
import java.time.ZoneId;
import java.util.List;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.function.Predicate;
import java.util.stream.IntStream;

/** Turns batches into the rows of a query, whose columns are those that the table has now. */
final class ResultRows {
    private final TableSchema current;
    private final ResultSchema result;
    private final OnTruncate onTruncate;
    private final CopyOnWriteArrayList<String> warnings;

    ResultRows(Arguments arguments, TableSchema current, ZoneId zone, List<String> warnings) {
        List<Column> columns =
                current.columns().stream().map(SourceColumn::toColumn).toList();
        this.current = current;
        this.result = new ResultSchema(columns, arguments.metadata(), arguments.deleteSign(), zone);
        this.onTruncate = arguments.onTruncate();
        this.warnings = new CopyOnWriteArrayList<>(warnings);
    }

    List<Column> columns() {
        return result.columns();
    }

    List<String> warnings() {
        return List.copyOf(warnings);
    }

    /** The batch's rows, up to the first transaction that starts at a position which is {@code beyondEnd}. */
    Rows of(Batch batch, Predicate<Position> beyondEnd) {
        Rows rows = new Rows(columns());
        for (Entry entry : batch.entries()) {
            if (entry instanceof TableChanges changes) {
                append(changes, beyondEnd, rows);
            } else if (entry instanceof Entry.Truncate truncate) {
                truncated(truncate);
            } else if (entry instanceof Entry.SchemaChange change) {
                warnings.addAllAbsent(change.to().warnings());
            }
        }
        for (int i = 0; i < result.sourceColumns().size(); i++) {
            ColumnVector vector = rows.vector(i);
            if (IntStream.range(0, rows.size())
                    .anyMatch(row -> vector.state(row) == ColumnVector.State.UNREPRESENTABLE)) {
                warnings.addIfAbsent(
                        "Column %s has values that %s cannot hold, such as zero dates or NaN. They read as NULL."
                                .formatted(rows.columns().get(i).name(), vector.type()));
            }
        }
        return rows;
    }

    private void append(TableChanges changes, Predicate<Position> beyondEnd, Rows rows) {
        ResultSchema.Writer writer = result.writer(changes, rows);
        for (int i = 0; i < changes.size(); i++) {
            if ((i == 0 || changes.endsTransaction(i - 1))
                    && beyondEnd.test(requireNonNull(changes.positionBefore(i)))) {
                return;
            }
            if (i == 0) {
                checkShape(changes);
            }
            writer.appendChange(i);
        }
    }

    private void checkShape(TableChanges changes) {
        for (SourceColumn wanted : current.columns()) {
            int index = changes.schema().indexOf(wanted.name());
            if (index < 0) {
                warnings.addIfAbsent("Column %s reads as NULL in the changes that were logged while %s did not have it."
                        .formatted(wanted.name(), current.id()));
                continue;
            }
            SourceColumn logged = changes.schema().columns().get(index);
            if (!logged.type().equals(wanted.type()) && !ColumnChanges.keepsValues(logged, wanted)) {
                throw new CdcException(
                        ErrorCode.UNSUPPORTED_CHANGE,
                        "Column %s of %s is %s in this query, but %s in the changes at %s."
                                .formatted(
                                        wanted.name(),
                                        current.id(),
                                        wanted.sourceType(),
                                        logged.sourceType(),
                                        Offsets.format(requireNonNull(changes.positionBefore(0)))),
                        "Read from an offset after the column was altered.");
            }
        }
    }

    private void truncated(Entry.Truncate truncate) {
        String after = Offsets.format(truncate.after());
        if (onTruncate == OnTruncate.STOP) {
            throw new CdcException(
                    ErrorCode.UNSUPPORTED_CHANGE,
                    "%s was emptied by TRUNCATE, which gives no rows with the delete sign.".formatted(truncate.table()),
                    "Set on_truncate to ignore, or read on from the offset " + after);
        }
        warnings.addIfAbsent("%s was emptied by TRUNCATE, which no row shows.".formatted(truncate.table()));
    }
}
