package io.cdcstream.job.live;

import io.cdcstream.error.Problem;
import io.cdcstream.job.state.Warning;
import java.util.Collection;
import java.util.List;

/** Raises and ends the warnings that a job's file holds. {@link JobState} lists them with those raised elsewhere. */
public final class JobWarnings {
    private final JobFile file;
    private final JobState state;

    JobWarnings(JobFile file, JobState state) {
        this.file = file;
        this.state = state;
    }

    /**
     * Ends warnings that a pass over the rows has disproved, and raises those that it found, in one write. Take the
     * former from {@link JobState#warnings} before the pass begins: one that was raised again since then stays, as do
     * the standing ones.
     */
    public void replace(Collection<Warning> disproved, List<Warning> found) {
        file.save(record -> {
            List<Warning> ended = state.raisedWarnings()
                    .filter(warning -> warning.kind().clearable())
                    .filter(warning -> disproved.contains(warning)
                            || record.control().cleared().contains(warning))
                    .toList();
            List<Warning> kept = file.current().start().warnings().stream()
                    .filter(warning -> !ended.contains(warning))
                    .toList();
            return record.withStart(start -> start.withWarnings(Warning.addAll(found, kept)))
                    .withControl(control -> control.withCleared(ended));
        });
    }

    /** Makes these the standing warnings of a job that starts over. An earlier one lasts until a pass ends it. */
    public void restate(List<Warning> standing) {
        file.save(record -> record.withStart(start -> {
            List<Warning> earlier = start.warnings().stream()
                    .filter(warning -> !standing.contains(warning))
                    .map(warning -> warning.kind().clearable()
                            ? warning
                            : Warning.raise(Warning.Kind.DOUBT, "", warning.subject(), 0, List.of()))
                    .toList();
            return start.withWarnings(Warning.addAll(standing, earlier));
        }));
    }

    /** Raises those of these ways to differ that do not stand already. */
    public void raiseNew(List<Problem> risks) {
        List<Warning> raised = risks.stream()
                .map(risk -> Warning.standing(risk.toString()))
                .filter(warning -> state.warnings().stream().noneMatch(warning::isAlike))
                .toList();
        if (!raised.isEmpty()) {
            replace(List.of(), raised);
        }
    }
}
