package io.cdcstream.job.state;

import static java.util.Objects.requireNonNull;

import io.cdcstream.change.Checkpoint;
import io.cdcstream.change.Position;
import io.cdcstream.change.TableId;
import io.cdcstream.change.TableSchema;
import io.cdcstream.job.state.TableState.Standing;
import java.util.Collection;
import java.util.Collections;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/**
 * How far a job has come. The target commits it with each batch, so its counts are as exact as the rows. {@link
 * ProgressStore} has its stored form.
 *
 * @param revision that of the {@link JobRecord.Start} that it began from
 * @param tables those of the checkpoint, and those that have left it
 * @param bridge null unless ALTER JOB has given it one that it has yet to cross
 */
public record Progress(
        long revision,
        Checkpoint checkpoint,
        Map<TableId, TableState> tables,
        Recopies recopies,
        Tally tally,
        @Nullable SchemaBridge bridge) {
    /** Of a job that has committed nothing. */
    public static Progress at(JobRecord.Start start) {
        Checkpoint none = Checkpoint.first("", null, List.of(), false);
        return new Progress(0, none, Map.of(), Recopies.NONE, Tally.ZERO, null).movedTo(start);
    }

    public Progress movedTo(JobRecord.Start start) {
        Checkpoint from = Checkpoint.fromJson(start.checkpoint());
        Map<TableId, TableState> states = new LinkedHashMap<>(tables);
        states.replaceAll((table, state) -> state.hasLeft() ? state : state.with(Standing.REMOVED));
        for (Checkpoint.Table table : from.tables()) {
            TableState known = tables.get(table.id());
            states.put(table.id(), known == null ? TableState.following(table.schema()) : moved(known, table));
        }
        return new Progress(
                start.revision(), from, Collections.unmodifiableMap(states), recopies.moved(), tally, start.bridge());
    }

    /** Changes of a table that has left were passed over, so only a new copy brings it back. */
    private static TableState moved(TableState known, Checkpoint.Table table) {
        if (known.hasLeft() && !Checkpoint.Copy.NOT_STARTED.equals(table.copy())) {
            return known;
        }
        return known.shape().columns().equals(table.schema().columns())
                ? known.following(table.schema(), known.written())
                : known.with(Standing.MOVED);
    }

    public Progress next(Checkpoint reached, Tally totals) {
        return new Progress(revision, reached, tables, recopies.at(reached), totals, bridge);
    }

    public Progress withCheckpoint(Checkpoint other) {
        return next(other, tally);
    }

    public Progress withRecopies(Recopies others) {
        return new Progress(revision, checkpoint, tables, others, tally, bridge);
    }

    /** With these in place of the states that their tables had. */
    public Progress withStates(Collection<TableState> changed) {
        if (changed.isEmpty()) {
            return this;
        }
        Map<TableId, TableState> states = new LinkedHashMap<>(tables);
        changed.forEach(state -> states.put(state.id(), state));
        return new Progress(revision, checkpoint, Collections.unmodifiableMap(states), recopies, tally, bridge);
    }

    public Progress withoutBridge() {
        return new Progress(revision, checkpoint, tables, recopies, tally, null);
    }

    public TableState state(TableId table) {
        return requireNonNull(tables.get(table));
    }

    /** The tables that have not left. */
    public List<TableId> followed() {
        return tables.values().stream()
                .filter(state -> !state.hasLeft())
                .map(TableState::id)
                .toList();
    }

    /** Whether a table is being copied, or is due to be. */
    public boolean copying() {
        return checkpoint.copying() || !recopies.in(checkpoint).isEmpty();
    }

    /** The shape that the table's plan is for. */
    public TableSchema shapeToBind(TableId table) {
        TableSchema shape = state(table).shape();
        return bridge == null ? shape : bridge.toBind(shape);
    }

    /** Whether no transaction is partly applied, so that tables may come and go. */
    public boolean isAtBoundary() {
        Position position = checkpoint.position();
        return position == null || position.consumed() == 0;
    }

    /** The one table of an {@code InsertForm}, as of the checkpoint's boundary. */
    public TableSchema schema() {
        return checkpoint.tables().isEmpty()
                ? tables.values().iterator().next().shape()
                : checkpoint.tables().get(0).schema();
    }
}
