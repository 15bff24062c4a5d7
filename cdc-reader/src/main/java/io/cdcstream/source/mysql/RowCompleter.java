package io.cdcstream.source.mysql;

import static java.util.Objects.requireNonNull;
import static java.util.stream.Collectors.joining;

import io.cdcstream.change.Operation;
import io.cdcstream.change.SourceColumn;
import io.cdcstream.change.TableChanges;
import io.cdcstream.change.TableSchema;
import io.cdcstream.data.ColumnVector;
import io.cdcstream.data.DataType;
import io.cdcstream.data.Rows;
import io.cdcstream.error.CdcException;
import io.cdcstream.source.jdbc.Connections;
import java.math.BigDecimal;
import java.sql.SQLException;
import java.util.Base64;
import java.util.List;
import java.util.Optional;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/**
 * Completes the changes of a session with {@code binlog_row_image=MINIMAL} or {@code NOBLOB}, by reading what they lack
 * from the table. That read may be newer than the change. A keyed target still converges, since whatever made it newer
 * is yet to come in the log.
 */
final class RowCompleter {
    private final MySqlServer server;
    private final Delivery delivery;
    private final boolean exactImages;
    private GtidSet visibleGtids = GtidSet.parse("");
    private @Nullable BinlogPoint visibleBefore;

    RowCompleter(MySqlServer server, Delivery delivery, boolean exactImages) {
        this.server = server;
        this.delivery = delivery;
        this.exactImages = exactImages;
    }

    /** @param logged holds one change, whose images have absent values */
    void complete(TableChanges logged, Operation operation) throws InterruptedException {
        TableSchema table = delivery.tables().schema(logged.table());
        if (exactImages) {
            throw incomplete(table, "Only a job with a keyed target can read them from the table instead.");
        }
        // This makes the job check that it needs no more of an old image than the key.
        delivery.changeSchema(
                new TableSchema(table.id(), table.version(), table.columns(), table.key(), false, table.attributes()),
                "");
        Optional<Rows> row = operation.hasNewImage() ? whole(table, logged.newRows()) : Optional.empty();
        // A row that has left its key since is removed here, and a later change says where it went. Leaving the change
        // out would not do: a reader that resumes inside the transaction must count the same changes.
        Operation delivered = row.isPresent() ? operation : Operation.DELETE;
        RowDecoder.Receiver receiver = delivery.rowsOf(table.id());
        TableChanges out = receiver.next();
        if (delivered.hasOldImage()) {
            Rows old = operation.hasOldImage() ? logged.oldRows() : logged.newRows();
            for (int column = 0; column < table.columns().size(); column++) {
                if (table.key().contains(column)) {
                    out.oldRows().vector(column).appendFrom(old.vector(column), 0);
                } else {
                    out.oldRows().vector(column).appendAbsent();
                }
            }
        }
        row.ifPresent(image -> out.newRows().appendFrom(image, 0));
        receiver.change(out, delivered);
    }

    /** Empty if the table has no row with the image's key any more. */
    private Optional<Rows> whole(TableSchema table, Rows image) throws InterruptedException {
        Rows row = table.newRows();
        List<Integer> absent = IntStream.range(0, table.columns().size())
                .filter(column -> image.vector(column).state(0) == ColumnVector.State.ABSENT)
                .boxed()
                .toList();
        for (int column = 0; column < table.columns().size(); column++) {
            if (image.vector(column).state(0) != ColumnVector.State.ABSENT) {
                row.vector(column).appendFrom(image.vector(column), 0);
            }
        }
        return absent.isEmpty() || read(table, absent, row) ? Optional.of(row) : Optional.empty();
    }

    private boolean read(TableSchema table, List<Integer> absent, Rows row) throws InterruptedException {
        List<SnapshotColumn> columns = absent.stream()
                .map(column -> SnapshotColumn.of(
                        table.columns().get(column), server.endpoint().zone()))
                .toList();
        String sql = "SELECT %s FROM %s WHERE %s"
                .formatted(
                        columns.stream().map(SnapshotColumn::expression).collect(joining(", ")),
                        MySqlServer.quote(table.id()),
                        table.keyColumns().stream()
                                .map(column -> MySqlServer.quote(column.name()) + " = ?")
                                .collect(joining(" AND ")));
        Object[] key = table.key().stream()
                .map(column -> parameter(table, table.columns().get(column), row.vector(column)))
                .toArray();
        Connections.RowReader<Boolean> reader = found -> {
            for (int i = 0; i < columns.size(); i++) {
                columns.get(i).reader().read(found, i + 1, row.vector(absent.get(i)));
            }
            return true;
        };
        awaitCommit();
        return server.connections().call(connection -> {
            try {
                return !Connections.query(connection, sql, reader, key).isEmpty();
            } catch (SQLException e) {
                if (e.getErrorCode() == MySqlErrors.NO_SUCH_TABLE || e.getErrorCode() == MySqlErrors.NO_SUCH_COLUMN) {
                    throw incomplete(table, "The table no longer has them.");
                }
                throw e;
            }
        });
    }

    private void awaitCommit() throws InterruptedException {
        Gtid gtid = delivery.walker().group().gtid();
        if (gtid != null) {
            if (!visibleGtids.contains(gtid)) {
                visibleGtids = Visibility.await(server, GtidSet.parse("").plus(gtid));
            }
        } else if (visibleBefore == null || delivery.walker().boundary().reaches(visibleBefore)) {
            visibleBefore = server.logEnd();
            Visibility.awaitCommitting(server);
        }
    }

    private static Object parameter(TableSchema table, SourceColumn column, ColumnVector value) {
        ColumnType.Kind kind = ColumnType.of(column).kind();
        if (value.hasValue(0) && column.type().kind() != DataType.Kind.BOOLEAN) {
            String text = requireNonNull(value.format(0));
            if (kind.isInteger() || kind == ColumnType.Kind.DECIMAL) {
                return new BigDecimal(text);
            } else if (kind == ColumnType.Kind.BINARY || kind == ColumnType.Kind.VARBINARY) {
                return Base64.getDecoder().decode(text);
            } else if (kind == ColumnType.Kind.DATE
                    || kind == ColumnType.Kind.DATETIME
                    || (kind.isText() && Charsets.survivesUtf8(column))) {
                return text;
            }
        }
        throw incomplete(table, "The row cannot be looked up by its key column %s.".formatted(column.name()));
    }

    private static CdcException incomplete(TableSchema table, String reason) {
        return Stops.loggedWrongly(
                "A change of %s was logged without some of its columns. %s".formatted(table.id(), reason),
                "binlog_row_image=FULL");
    }
}
