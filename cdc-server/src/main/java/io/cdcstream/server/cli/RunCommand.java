package io.cdcstream.server.cli;

import static java.util.stream.Collectors.joining;

import io.cdcstream.job.status.JobStatus;
import io.cdcstream.server.session.Engine;
import java.io.IOException;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import java.util.concurrent.Callable;
import picocli.CommandLine.Command;
import picocli.CommandLine.ExitCode;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Parameters;

@Command(
        name = "run",
        description = "Serves, runs a file of statements, and shows the progress of its jobs until they have finished.")
final class RunCommand implements Callable<Integer> {
    private static final Duration TICK = Duration.ofMillis(200);
    private static final Duration QUIET_AFTER_DROP = Duration.ofSeconds(1);

    @Parameters(paramLabel = "FILE.sql", description = "The statements. Running them again resumes their jobs.")
    Path path = Path.of("");

    @Mixin
    ServerOptions options = new ServerOptions();

    @Override
    public Integer call() throws IOException, InterruptedException {
        SqlFile file = SqlFile.read(path);
        if (file.entries().isEmpty()) {
            throw new CommandFailure(
                    "%s holds no statements. To resume the stored jobs without a file, use serve.".formatted(path));
        }
        Console console = Console.system();
        StopSignal stop = StopSignal.install();
        try (Server server = Server.start(options);
                FileRun run = new FileRun(server.engine(), file, console)) {
            console.note(server.readyText());
            return follow(run, server.engine(), new ProgressDisplay(console, run::warningsOf), stop);
        }
    }

    private static int follow(FileRun run, Engine engine, ProgressDisplay progress, StopSignal stop)
            throws InterruptedException {
        run.start();
        while (true) {
            boolean fileDone = run.isDone();
            List<JobStatus> jobs = engine.jobs().stream()
                    .filter(job -> run.jobNames().contains(job.name()))
                    .toList();
            progress.show(jobs, System.nanoTime());
            if (fileDone) {
                run.throwIfFailed();
                // A DROP JOB still has to clean up on the source, and its client may have more to say.
                boolean dropping = jobs.size() < run.jobNames().size() && !engine.isQuietFor(QUIET_AFTER_DROP);
                if (!dropping
                        && jobs.stream()
                                .allMatch(job -> job.state() == JobStatus.State.FINISHED || JobLine.isStuck(job))) {
                    return finish(jobs);
                }
            }
            if (stop.await(TICK)) {
                if (!run.isDone()) {
                    throw new CommandFailure("Stopped before the end of the file.");
                }
                run.throwIfFailed();
                return finish(jobs);
            }
        }
    }

    private static int finish(List<JobStatus> jobs) {
        String stuck =
                jobs.stream().filter(JobLine::isStuck).map(JobStatus::name).collect(joining(", "));
        if (!stuck.isEmpty()) {
            throw new CommandFailure(
                    "Paused: %s. Mend the cause, then run the same file again to resume.".formatted(stuck));
        }
        return ExitCode.OK;
    }
}
