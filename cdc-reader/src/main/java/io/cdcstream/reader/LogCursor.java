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
import java.util.ArrayList;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/** Keeps the reader's place in the log, and the tables and prepared transactions that hold there. */
final class LogCursor {
    private final String sourceIdentity;
    /** As of the boundary, because a restart replays the transaction under way from its start. */
    private final Map<TableId, Checkpoint.Table> tables = new LinkedHashMap<>();
    /** The tables that are yet to join, by where they do. Many share a point. */
    private final Map<LogPoint, List<TableId>> joining = new HashMap<>();

    private final Map<TableId, TableSchema> changedSchemas = new HashMap<>();
    private final List<TableId> lost = new ArrayList<>();
    private List<String> prepared;
    private List<String> preparedAtCommit;
    private @Nullable String landmark;
    private @Nullable String landmarkOfTransaction;
    private @Nullable LogPoint boundary;
    private @Nullable Transaction transaction;
    private long seen;
    private long consumedEarlier;

    LogCursor(Checkpoint from, Function<Position, LogPoint> locate) {
        Position position = from.position();
        sourceIdentity = from.sourceIdentity();
        Map<Map<String, String>, List<TableId>> byPoint = new HashMap<>();
        for (Checkpoint.Table table : from.tables()) {
            tables.put(table.id(), table);
            if (table.joinsAt() != null) {
                byPoint.computeIfAbsent(table.joinsAt(), point -> new ArrayList<>())
                        .add(table.id());
            }
        }
        byPoint.forEach(
                (point, ids) -> joining.computeIfAbsent(locate.apply(new Position(point, 0)), same -> new ArrayList<>())
                        .addAll(ids));
        prepared = from.preparedTransactions();
        preparedAtCommit = prepared;
        landmark = from.landmark();
        landmarkOfTransaction = landmark;
        boundary = position == null ? null : locate.apply(position);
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

    void lose(TableId table) {
        lost.add(table);
    }

    /** By the transaction under way. */
    List<TableId> lost() {
        return lost;
    }

    boolean isJoining(TableId table) {
        Checkpoint.Table known = joining.isEmpty() ? null : tables.get(table);
        return known != null && known.joinsAt() != null;
    }

    /** Lets in the tables whose point is reached, unless a replay must first count the changes that were consumed. */
    List<TableId> join() {
        if (joining.isEmpty() || consumedEarlier > 0) {
            return List.of();
        }
        List<TableId> joined = new ArrayList<>();
        joining.entrySet().removeIf(group -> reaches(group.getKey()) && joined.addAll(group.getValue()));
        joined.forEach(
                id -> tables.computeIfPresent(id, (same, table) -> new Checkpoint.Table(table.schema(), table.copy())));
        return joined;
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
        changedSchemas.forEach((id, schema) -> tables.computeIfPresent(
                id, (same, table) -> new Checkpoint.Table(schema, table.copy(), table.joinsAt())));
        lost.forEach(tables::remove);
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
        lost.clear();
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

    /** Null if the log is not read. */
    @Nullable
    LogPoint boundary() {
        return boundary;
    }

    boolean reaches(@Nullable LogPoint point) {
        return point == null || requireNonNull(boundary).reaches(point);
    }

    TableSchema schema(TableId table) {
        return changedSchemas.getOrDefault(
                table, requireNonNull(tables.get(table)).schema());
    }

    long seen() {
        return seen;
    }

    Checkpoint checkpoint(Function<TableId, Checkpoint.@Nullable Copy> copyOf) {
        Position position = boundary == null ? null : new Position(boundary.fields(), Math.max(seen, consumedEarlier));
        tables.replaceAll((id, table) -> table.copy() == null ? table : table.withCopy(copyOf.apply(id)));
        return new Checkpoint(
                sourceIdentity,
                position,
                List.copyOf(tables.values()),
                prepared,
                seen > 0 ? landmarkOfTransaction : landmark);
    }
}
