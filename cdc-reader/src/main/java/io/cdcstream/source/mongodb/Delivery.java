package io.cdcstream.source.mongodb;

import static java.util.Objects.requireNonNull;

import io.cdcstream.change.Entry;
import io.cdcstream.change.LogPoint;
import io.cdcstream.change.Operation;
import io.cdcstream.change.TableChanges;
import io.cdcstream.change.TableId;
import io.cdcstream.change.TableSchema;
import io.cdcstream.error.CdcException;
import io.cdcstream.error.ErrorCode;
import io.cdcstream.source.LogReader;
import io.cdcstream.source.LogSink;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import org.bson.RawBsonDocument;
import org.jspecify.annotations.Nullable;

/** Turns events into calls of a sink. The events of one cluster time are one transaction. */
final class Delivery {
    private final LogSink sink;
    private final LogReader.Options options;
    private final Map<TableId, TableSchema> tables = new HashMap<>();
    private final LookUps lookUps;
    private StreamPoint boundary;

    /** The last event of the transaction under way. */
    private @Nullable Event last;

    private volatile @Nullable StreamPoint endOfFailure;

    Delivery(Server server, List<TableSchema> schemas, StreamPoint start, LogReader.Options options, LogSink sink) {
        this.sink = sink;
        this.options = options;
        this.boundary = start;
        this.lookUps =
                new LookUps(server, options.exactImages(), table -> usesDocuments(table) ? tables.get(table) : null);
        schemas.forEach(schema -> tables.put(schema.id(), schema));
    }

    boolean inTransaction() {
        return last != null;
    }

    Optional<LogPoint> endOfFailure() {
        return Optional.ofNullable(endOfFailure);
    }

    void deliver(List<Event> events) throws InterruptedException {
        for (int done = 0; done < events.size(); ) {
            for (Event event : lookUps.prepare(events.subList(done, events.size()))) {
                deliver(event);
                done++;
            }
        }
    }

    /** No event before the point is yet to come. */
    void reach(StreamPoint point) throws InterruptedException {
        if (last != null && point.hasPassed(last.time())) {
            boundary = StreamPoint.after(last.token());
            last = null;
            sink.commit(boundary);
        }
        if (last == null && point.reaches(boundary)) {
            boundary = point;
            sink.advance(point);
        }
    }

    private void deliver(Event event) throws InterruptedException {
        if (last == null || last.time() != event.time()) {
            // A change then has the same position however the stream came to it.
            boolean atUsersToken = boundary.needsToken() && boundary.next() == event.time();
            reach(atUsersToken ? boundary : StreamPoint.before(event.time()));
            sink.begin(event.wallTime());
        }
        last = event;
        Operation operation = event.operation();
        List<Entry.TableLost> losses = operation == null ? event.losses() : List.of();
        for (Entry.TableLost lost : losses) {
            if (captured(lost.table()) != null) {
                sink.lose(lost);
                tables.remove(lost.table());
            }
        }
        TableSchema table = captured(event.table());
        if (operation != null && table != null) {
            change(table, event, operation);
        } else if (losses.isEmpty() && !event.isAftermath() && (table != null || event.table() == null)) {
            endOfFailure = StreamPoint.after(event.time());
            throw new CdcException(
                    ErrorCode.UNSUPPORTED_CHANGE,
                    "MongoDB sent an event of the type \"%s\" for %s at %s, which is not understood."
                            .formatted(event.type(), table == null ? "the database" : table.id(), event.wallTime()),
                    MongoErrors.COPY_AGAIN);
        }
    }

    private @Nullable TableSchema captured(@Nullable TableId table) {
        return table == null || sink.isJoining(table) ? null : tables.get(table);
    }

    private boolean usesDocuments(TableId table) {
        return options.usedColumns().test(table, Catalog.DOC);
    }

    private void change(TableSchema known, Event event, Operation operation) throws InterruptedException {
        boolean lookedUp = event.needsLookUp() && usesDocuments(known.id());
        TableSchema table = known;
        if (operation.hasOldImage() && (event.before() != null) != table.logsWholeOldRow()) {
            table = new TableSchema(
                    table.id(),
                    table.version(),
                    table.columns(),
                    table.key(),
                    event.before() != null,
                    table.attributes());
        }
        if (lookedUp && options.exactImages() && lookUps.isLate(table.id())) {
            table = table.withWarning("images", lateWarning(table));
        }
        if (!table.equals(known)) {
            table = table.withVersion(known.version() + 1);
            tables.put(table.id(), table);
            sink.schemaChange(table, "");
        }
        TableChanges changes = sink.changes(table);
        Documents.Text id = IdText.of(requireNonNull(event.key()));
        if (operation.hasOldImage()) {
            Documents.append(id, event.before(), changes.oldRows());
        }
        if (operation.hasNewImage()) {
            RawBsonDocument after = lookedUp ? lookUps.documentOf(event) : event.after();
            if (after == null && lookedUp && options.exactImages()) {
                Documents.appendWithout(id, changes.newRows());
            } else {
                Documents.append(id, after, changes.newRows());
            }
        }
        sink.change(changes, operation);
    }

    private static String lateWarning(TableSchema table) {
        return ("Updates of %s were read when MongoDB no longer had the document as it was then, so their doc is a later"
                        + " version, or NULL if it was deleted since. To keep each version, run %s on the source.")
                .formatted(table.id(), table.wholeRowsCommand());
    }
}
