package io.cdcstream.tvf;

import com.fasterxml.jackson.databind.ObjectMapper;
import com.fasterxml.jackson.databind.node.ObjectNode;
import com.fasterxml.jackson.databind.util.RawValue;
import io.cdcstream.change.Operation;
import io.cdcstream.change.Position;
import io.cdcstream.change.TableChanges;
import io.cdcstream.data.Column;
import io.cdcstream.data.ColumnVector;
import io.cdcstream.data.DataType;
import io.cdcstream.data.Rows;
import io.cdcstream.data.ValueText;
import java.time.Instant;
import java.time.ZoneId;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Optional;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/**
 * The columns that {@code cdc_stream} returns, and how changes become its rows.
 *
 * @param sourceColumns found in a change's schema by name, so they may be some of the table's columns; one that it lacks is absent
 * @param zone in which commit times are shown
 */
public record ResultSchema(List<Column> sourceColumns, boolean metadata, boolean deleteSign, ZoneId zone) {
    public static final String DELETE_SIGN = "__DORIS_DELETE_SIGN__";

    private static final ObjectMapper JSON = new ObjectMapper();
    private static final List<Column> METADATA = List.of(
            new Column("__CDC_OP__", DataType.varchar(1), false),
            new Column("__CDC_OFFSET__", DataType.STRING, true),
            new Column("__CDC_COMMIT_TIME__", DataType.datetime(6), true),
            new Column("__CDC_BEFORE__", DataType.STRING, true));

    public List<Column> columns() {
        List<Column> columns = new ArrayList<>(sourceColumns);
        if (metadata) {
            columns.addAll(METADATA);
        }
        if (deleteSign) {
            columns.add(new Column(DELETE_SIGN, DataType.TINYINT, false));
        }
        return columns;
    }

    /** A writer of these changes' images as result rows. */
    public Writer writer(TableChanges changes, Rows into) {
        return new Writer(this, changes, into);
    }

    /** All the old or all the new images as result rows, if the vectors of the changes can serve as they are. */
    public Optional<Rows> share(TableChanges changes, boolean old) {
        Rows images = old ? changes.oldRows() : changes.newRows();
        int[] sourceIndexes = sourceIndexes(changes);
        if (metadata || Arrays.stream(sourceIndexes).anyMatch(index -> index < 0)) {
            return Optional.empty();
        }
        List<ColumnVector> vectors = new ArrayList<>();
        for (int i = 0; i < sourceIndexes.length; i++) {
            ColumnVector vector = images.vector(sourceIndexes[i]);
            if (!vector.type().equals(sourceColumns.get(i).type())) {
                return Optional.empty();
            }
            vectors.add(vector);
        }
        if (deleteSign) {
            ColumnVector signs = new ColumnVector(DataType.TINYINT);
            signs.appendLongs(old ? 1 : 0, images.size());
            vectors.add(signs);
        }
        return Optional.of(new Rows(columns(), vectors));
    }

    private int[] sourceIndexes(TableChanges changes) {
        return sourceColumns.stream()
                .mapToInt(column -> changes.schema().indexOf(column.name()))
                .toArray();
    }

    /** Appends result rows. An absent value stays absent, and reads as NULL. */
    public static final class Writer {
        private final ResultSchema result;
        private final TableChanges changes;
        private final Rows into;
        private final int[] sourceIndexes;

        private Writer(ResultSchema result, TableChanges changes, Rows into) {
            this.result = result;
            this.changes = changes;
            this.into = into;
            this.sourceIndexes = result.sourceIndexes(changes);
        }

        /** The rows that a query sees for a change: one, or for a key change the old image and then the new. */
        public void appendChange(int change) {
            if (changes.operation(change) == Operation.DELETE || changes.changesKey(change)) {
                appendImages(change, 1, true);
            }
            if (changes.operation(change).hasNewImage()) {
                appendImages(change, 1, false);
            }
        }

        /** The old images, with the sign 1, or the new ones, with 0, of changes in a row that each have such an image. */
        public void appendImages(int firstChange, int count, boolean old) {
            Rows images = old ? changes.oldRows() : changes.newRows();
            int firstRow = old ? changes.oldRow(firstChange) : changes.newRow(firstChange);
            int column = 0;
            for (int sourceIndex : sourceIndexes) {
                ColumnVector vector = into.vector(column++);
                if (sourceIndex < 0) {
                    IntStream.range(0, count).forEach(any -> vector.appendAbsent());
                } else if (count == 1) {
                    vector.appendFrom(images.vector(sourceIndex), firstRow);
                } else {
                    vector.appendFrom(images.vector(sourceIndex), firstRow, firstRow + count);
                }
            }
            if (result.metadata) {
                for (int change = firstChange; change < firstChange + count; change++) {
                    appendMetadata(change, old, column);
                }
                column += METADATA.size();
            }
            if (result.deleteSign) {
                into.vector(column).appendLongs(old ? 1 : 0, count);
            }
        }

        private void appendMetadata(int change, boolean old, int column) {
            Operation operation = changes.operation(change);
            into.vector(column).appendText(operation.letter());

            // No offset lies between the two rows of a key change, so the first one's repeats the change.
            boolean firstOfTwo = old && operation == Operation.UPDATE;
            Position offset = firstOfTwo ? changes.positionBefore(change) : changes.positionAfter(change);
            appendText(column + 1, offset == null ? null : Offsets.format(offset));

            Instant committed = changes.commitTime(change);
            if (committed == null) {
                into.vector(column + 2).appendNull();
            } else {
                long seconds = committed.getEpochSecond()
                        + result.zone.getRules().getOffset(committed).getTotalSeconds();
                into.vector(column + 2).appendLong(seconds * ValueText.MICROS_PER_SECOND + committed.getNano() / 1000);
            }
            appendText(column + 3, operation.hasOldImage() ? oldImageJson(changes.oldRow(change)) : null);
        }

        private void appendText(int column, @Nullable String text) {
            if (text == null) {
                into.vector(column).appendNull();
            } else {
                into.vector(column).appendText(text);
            }
        }

        /** Leaves out the columns that the source did not log. */
        private String oldImageJson(int row) {
            ObjectNode image = JSON.createObjectNode();
            Rows rows = changes.oldRows();
            for (int i = 0; i < rows.columns().size(); i++) {
                ColumnVector vector = rows.vector(i);
                String name = rows.columns().get(i).name();
                String text = vector.format(row);
                if (text != null && isJsonLiteral(vector, row)) {
                    image.putRawValue(name, new RawValue(text));
                } else if (vector.state(row) != ColumnVector.State.ABSENT) {
                    image.put(name, text);
                }
            }
            return image.toString();
        }

        private static boolean isJsonLiteral(ColumnVector vector, int row) {
            return switch (vector.type().kind()) {
                case BOOLEAN, TINYINT, SMALLINT, INT, BIGINT, LARGEINT, DECIMAL -> true;
                case FLOAT, DOUBLE -> Double.isFinite(vector.getDouble(row));
                default -> false;
            };
        }
    }
}
