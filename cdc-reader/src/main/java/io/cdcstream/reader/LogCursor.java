package io.cdcstream.reader;

import static java.util.Objects.requireNonNull;

import io.cdcstream.change.Checkpoint;
import io.cdcstream.change.LogPoint;
import io.cdcstream.change.Position;
import io.cdcstream.change.TableId;
import io.cdcstream.change.TableSchema;
import io.cdcstream.change.Transaction;
import io.cdcstream.error.CdcException;
import io.cdcstream.error.ErrorCode;
import java.time.Instant;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/** Keeps the reader's place in the log, and the schemas and prepared transactions that hold there. */
final class LogCursor {
    private final String sourceIdentity;
    /** As of the boundary, because a restart replays the transaction under way from its start. */
    private final Map<TableId, TableSchema> schemas = new LinkedHashMap<>();

    private final Map<TableId, TableSchema> changedSchemas = new HashMap<>();
    private List<String> prepared;
    private List<String> preparedAtCommit;
    private @Nullable String landmark;
    private @Nullable String landmarkOfTransaction;
    private @Nullable LogPoint boundary;
    private @Nullable Transaction transaction;
    private long seen;
    private long consumedEarlier;

    LogCursor(Checkpoint from, @Nullable LogPoint start) {
        Position position = from.position();
        sourceIdentity = from.sourceIdentity();
        from.tables().forEach(table -> schemas.put(table.schema().id(), table.schema()));
        prepared = from.preparedTransactions();
        preparedAtCommit = prepared;
        landmark = from.landmark();
        landmarkOfTransaction = landmark;
        boundary = start;
        consumedEarlier = position == null ? 0 : position.consumed();
    }

    void begin(Instant commitTime) {
        if (transaction != null) {
            throw new IllegalStateException("A transaction began inside another");
        }
        transaction = new Transaction(requireNonNull(boundary), commitTime);
    }

    boolean inTransaction() {
        return transaction != null;
    }

    Transaction transaction() {
        return requireNonNull(transaction);
    }

    /** Whether the next change is one that an earlier reader delivered. */
    boolean replaying() {
        return seen < consumedEarlier;
    }

    /** Counts a change, and gives its number in the transaction. */
    long count() {
        return ++seen;
    }

    void changeSchema(TableSchema to) {
        changedSchemas.put(to.id(), to);
    }

    void prepare(List<String> ids) {
        preparedAtCommit = List.copyOf(ids);
    }

    void mark(String next) {
        landmarkOfTransaction = next;
        if (transaction == null) {
            landmark = next;
        }
    }

    void commit(LogPoint end) {
        if (seen > 0 && replaying()) {
            throw new CdcException(
                    ErrorCode.POSITION_LOST,
                    "Incorrect offset: it skips %d changes of a transaction that has %d."
                            .formatted(consumedEarlier, seen),
                    "Use an offset only with the table and the server that it came from.");
        }
        transaction().commit(end, seen);
        if (seen > 0) {
            consumedEarlier = 0;
        }
        schemas.putAll(changedSchemas);
        prepared = preparedAtCommit;
        landmark = landmarkOfTransaction;
        boundary = end;
        abandon(0);
    }

    /** Leaves the transaction, of which only the first {@code delivered} changes count. */
    void abandon(long delivered) {
        consumedEarlier = Math.max(consumedEarlier, delivered);
        landmark = delivered > 0 ? landmarkOfTransaction : landmark;
        landmarkOfTransaction = landmark;
        changedSchemas.clear();
        transaction = null;
        seen = 0;
    }

    /** Moves to the point unless it lies behind, as a new connection's first ones may. Says whether it moved. */
    boolean advance(LogPoint point) {
        LogPoint current = requireNonNull(boundary);
        if (point.equals(current) || (current.reaches(point) && !point.reaches(current))) {
            return false;
        }
        boundary = point;
        return true;
    }

    boolean reaches(@Nullable LogPoint point) {
        return point == null || requireNonNull(boundary).reaches(point);
    }

    TableSchema schema(TableId table) {
        return changedSchemas.getOrDefault(table, requireNonNull(schemas.get(table)));
    }

    long seen() {
        return seen;
    }

    Checkpoint checkpoint(Function<TableId, Checkpoint.@Nullable Copy> copyOf) {
        Position position = boundary == null ? null : new Position(boundary.fields(), Math.max(seen, consumedEarlier));
        List<Checkpoint.Table> tables = schemas.values().stream()
                .map(schema -> new Checkpoint.Table(schema, copyOf.apply(schema.id())))
                .toList();
        return new Checkpoint(sourceIdentity, position, tables, prepared, seen > 0 ? landmarkOfTransaction : landmark);
    }
}
