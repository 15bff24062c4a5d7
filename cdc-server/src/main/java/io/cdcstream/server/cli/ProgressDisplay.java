package io.cdcstream.server.cli;

import io.cdcstream.job.status.JobStatus;
import java.time.Duration;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/** Shows how jobs are doing: redrawn in place on a terminal, and otherwise as a line now and then. */
final class ProgressDisplay {
    private static final long PLAIN_INTERVAL_NANOS = Duration.ofSeconds(5).toNanos();

    private final Console console;
    private final Function<String, List<String>> knownWarnings;
    private final Map<Long, Shown> shown = new HashMap<>();

    /** What has been said of one job. */
    private static final class Shown {
        final Rate rate = new Rate();
        List<String> warnings = List.of();
        String error = "";
        String line = "";
        JobLine.@Nullable Phase phase;
        long lineNanos;
    }

    /** {@code knownWarnings} gives, by a job's name, those that its CREATE has printed already. */
    ProgressDisplay(Console console, Function<String, List<String>> knownWarnings) {
        this.console = console;
        this.knownWarnings = knownWarnings;
    }

    void show(List<JobStatus> jobs, long nanos) {
        List<String> lines = new ArrayList<>();
        for (JobStatus job : jobs) {
            Shown last = shown.computeIfAbsent(job.id(), id -> new Shown());
            reportTrouble(job, last);
            boolean newPhase = JobLine.phase(job) != last.phase;
            last.phase = JobLine.phase(job);
            // Neither the wait for the first rows nor an earlier phase says anything about the rate now.
            if (newPhase || (job.copying() && job.scannedRows() == 0)) {
                last.rate.restart();
            }
            String line = JobLine.format(job, last.rate.update(nanos, job.scannedRows()), console.isTerminal());
            if (console.isTerminal()) {
                lines.add(line);
            } else if (newPhase || (nanos - last.lineNanos >= PLAIN_INTERVAL_NANOS && !line.equals(last.line))) {
                console.note(line);
                last.line = line;
                last.lineNanos = nanos;
            }
        }
        if (console.isTerminal()) {
            console.status(lines);
        }
    }

    private void reportTrouble(JobStatus job, Shown last) {
        job.warnings().stream()
                .filter(warning -> !last.warnings.contains(warning))
                .filter(warning -> !knownWarnings.apply(job.name()).contains(warning))
                .forEach(warning -> console.note(job.name() + ": Warning: " + warning));
        last.warnings = job.warnings();
        String error = job.error().isEmpty()
                ? ""
                : job.name() + (JobLine.isStuck(job) ? " is paused: " : " will try again: ") + job.error();
        if (!error.isEmpty() && !error.equals(last.error)) {
            console.note(error);
        }
        last.error = error;
    }
}
