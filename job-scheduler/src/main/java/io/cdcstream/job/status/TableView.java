package io.cdcstream.job.status;

import static java.util.stream.Collectors.groupingBy;
import static java.util.stream.Collectors.toSet;

import io.cdcstream.change.Checkpoint;
import io.cdcstream.change.SourceColumn;
import io.cdcstream.change.TableId;
import io.cdcstream.job.state.Progress;
import io.cdcstream.job.state.Recopies;
import io.cdcstream.job.state.TableState;
import io.cdcstream.job.state.Warning;
import io.cdcstream.job.status.JobStatus.TablePhase;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/**
 * All that there is to show of one of a job's tables.
 *
 * @param state null if the job has never had it
 * @param copy null unless one is unfinished
 */
record TableView(
        JobView job,
        TableId table,
        TablePhase phase,
        @Nullable TableState state,
        Checkpoint.@Nullable Copy copy,
        List<Warning> warnings) {
    static List<TableView> of(JobView job) {
        Progress progress = job.progress();
        Map<TableId, Checkpoint.Copy> copies = new HashMap<>();
        for (Checkpoint.Table table : progress.checkpoint().tables()) {
            if (table.copy() != null) {
                copies.put(table.id(), table.copy());
            }
        }
        Set<TableId> due = progress.recopies().tables().stream()
                .map(Recopies.Recopy::table)
                .collect(toSet());
        Map<TableId, TablePhase> phases = new LinkedHashMap<>();
        progress.tables()
                .forEach((table, state) ->
                        phases.put(table, phase(state, copies.containsKey(table), due.contains(table), progress)));
        job.refused().forEach(table -> phases.put(table, TablePhase.REFUSED));
        Map<String, List<Warning>> warnings = job.warnings().stream().collect(groupingBy(Warning::table));
        List<TableView> views = new ArrayList<>();
        phases.forEach((table, phase) -> views.add(new TableView(
                job,
                table,
                phase,
                progress.tables().get(table),
                copies.get(table),
                warnings.getOrDefault(table.toString(), List.of()))));
        return views;
    }

    private static TablePhase phase(TableState state, boolean copying, boolean dueAgain, Progress progress) {
        if (state.hasLeft()) {
            return TablePhase.LEFT;
        }
        if (dueAgain || copying) {
            return dueAgain ? TablePhase.RESYNC : TablePhase.SNAPSHOT;
        }
        return progress.checkpoint().position() == null ? TablePhase.FINISHED : TablePhase.LOG;
    }

    /** The source's columns whose values the job does not use. */
    List<String> leftOut() {
        if (state == null || state.written().isEmpty()) {
            return List.of();
        }
        List<String> written = state.written();
        List<String> names = new ArrayList<>(state.shape().leftOut().keySet());
        state.shape().columns().stream()
                .map(SourceColumn::name)
                .filter(name -> !written.contains(name))
                .forEach(names::add);
        return names;
    }
}
