package io.cdcstream.server.cli;

import static java.util.Objects.requireNonNull;

import io.cdcstream.error.CdcException;
import io.cdcstream.job.status.JobStatus;
import io.cdcstream.server.session.Client;
import io.cdcstream.server.session.Engine;
import io.cdcstream.server.session.Session;
import io.cdcstream.server.session.SqlFailure;
import io.cdcstream.sql.Quoting;
import io.cdcstream.sql.Result;
import java.io.IOException;
import java.util.ArrayDeque;
import java.util.Deque;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.FutureTask;

/** Runs the file of {@code run} on a thread of its own, so that progress shows during a long statement. */
final class FileRun implements AutoCloseable {
    private final Engine engine;
    private final SqlFile file;
    private final Console console;
    private final Session session;
    private final Map<String, List<String>> warningsByJob = new ConcurrentHashMap<>();
    private final Deque<String> justCreated = new ArrayDeque<>();
    private final FutureTask<Boolean> task = new FutureTask<>(this::runAll);
    private final Thread thread = new Thread(task, "cdc-run");

    FileRun(Engine engine, SqlFile file, Console console) {
        this.engine = engine;
        this.file = file;
        this.console = console;
        this.session = engine.newSession(Client.local(engine.nextClientId(), "run"));
    }

    void start() {
        session.acceptRepeats(justCreated::add);
        thread.start();
    }

    /** The jobs that the file has created so far, now or in an earlier run. */
    Set<String> jobNames() {
        return warningsByJob.keySet();
    }

    /** Those that the job's CREATE has printed. */
    List<String> warningsOf(String job) {
        return warningsByJob.getOrDefault(job, List.of());
    }

    boolean isDone() {
        return task.isDone();
    }

    void throwIfFailed() throws InterruptedException {
        try {
            task.get();
        } catch (ExecutionException e) {
            throw e.getCause() instanceof CommandFailure known
                    ? known
                    : CdcException.from(requireNonNull(e.getCause()));
        }
    }

    @Override
    public void close() {
        try (session) {
            session.abandon();
            thread.join();
        } catch (InterruptedException e) {
            throw CdcException.interrupted(e);
        }
    }

    private boolean runAll() {
        for (SqlFile.Entry entry : file.entries()) {
            try {
                execute(entry, entry.sql());
                for (String job = justCreated.poll(); job != null; job = justCreated.poll()) {
                    List<String> warnings = session.diagnostics().warnings();
                    resumeIfPaused(entry, job);
                    warningsByJob.put(job, warnings);
                }
            } catch (SqlFailure | IOException e) {
                throw file.failure(entry, String.valueOf(e.getMessage()));
            }
        }
        return true;
    }

    private void resumeIfPaused(SqlFile.Entry entry, String name) throws IOException {
        if (engine.jobs().stream().anyMatch(job -> job.name().equals(name) && job.state() == JobStatus.State.PAUSED)) {
            console.note(name + ": resuming");
            execute(entry, "RESUME JOB WHERE jobname = " + Quoting.string(name));
        }
    }

    private void execute(SqlFile.Entry entry, String sql) throws IOException {
        session.diagnostics().beginCommand();
        session.execute(sql, result -> {
            if (result instanceof Result.Table table) {
                console.print(table, ResultPrinter.Layout.of(entry, console.isTerminal()));
            }
        });
        session.diagnostics().warnings().forEach(warning -> console.note(file.locate(entry, "Warning: " + warning)));
    }
}
