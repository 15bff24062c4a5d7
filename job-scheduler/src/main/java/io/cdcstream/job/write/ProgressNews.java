package io.cdcstream.job.write;

import io.cdcstream.change.TableId;
import io.cdcstream.job.state.Progress;
import io.cdcstream.job.state.Recopies;
import io.cdcstream.job.state.TableState;
import io.cdcstream.job.state.Warning;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.function.UnaryOperator;

/** What has come to light since the last commit, and goes into the progress of the next. */
final class ProgressNews {
    private final Map<TableId, TableState> states = new LinkedHashMap<>();
    private final List<UnaryOperator<Recopies>> recopies = new ArrayList<>();
    private final Set<TableId> toCopy = new LinkedHashSet<>();
    private final List<String> notes = new ArrayList<>();
    private final List<Warning> warnings = new ArrayList<>();

    void learn(TableState state) {
        states.put(state.id(), state);
    }

    void left(TableState state, TableState.Standing how, String note) {
        learn(state.with(how).noting(note));
        toCopy.remove(state.id());
        recopies.add(due -> due.without(state.id()));
        note(note);
    }

    void copyAgain(TableId table, boolean rowsMayBeGone) {
        toCopy.add(table);
        recopies.add(due -> rowsMayBeGone ? due.replacing(table) : due.rewriting(table));
    }

    /** For a target that had rows before the job wrote it. Those that the source lacks are reported, and not removed. */
    void copyAndCount(TableId table) {
        toCopy.add(table);
        recopies.add(due -> due.counting(table));
    }

    void note(String note) {
        notes.add(note);
    }

    void warn(Warning warning) {
        warnings.add(warning);
    }

    /** The tables of which another copy has become due. */
    Set<TableId> toCopy() {
        return Set.copyOf(toCopy);
    }

    boolean isEmpty() {
        return states.isEmpty() && recopies.isEmpty() && notes.isEmpty() && warnings.isEmpty();
    }

    /** Leaves out the warnings that were cleared, and is empty afterwards. */
    Progress addTo(Progress before, List<Warning> cleared) {
        Recopies due = before.recopies();
        for (UnaryOperator<Recopies> change : recopies) {
            due = change.apply(due);
        }
        Progress after = before.withStates(states.values())
                .withRecopies(due)
                .next(before.checkpoint(), before.tally().telling(notes, warnings, cleared));
        states.clear();
        recopies.clear();
        toCopy.clear();
        notes.clear();
        warnings.clear();
        return after;
    }
}
