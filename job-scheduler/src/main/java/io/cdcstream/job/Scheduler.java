package io.cdcstream.job;

import static java.util.Objects.requireNonNull;

import io.cdcstream.data.Column;
import io.cdcstream.error.CdcException;
import io.cdcstream.error.ErrorCode;
import io.cdcstream.job.folder.DataFolder;
import io.cdcstream.job.form.JobForm;
import io.cdcstream.job.live.Job;
import io.cdcstream.job.live.Services;
import io.cdcstream.job.resource.FileStore;
import io.cdcstream.job.review.AlterJob;
import io.cdcstream.job.review.ExplainText;
import io.cdcstream.job.review.NewJob;
import io.cdcstream.job.runner.Janitor;
import io.cdcstream.job.runner.JobLifecycle;
import io.cdcstream.job.runner.Upkeep;
import io.cdcstream.job.state.JobDefinition;
import io.cdcstream.job.state.JobErrors;
import io.cdcstream.job.state.JobProperties;
import io.cdcstream.job.state.JobRecord;
import io.cdcstream.job.status.Counters;
import io.cdcstream.job.status.JobStatus;
import io.cdcstream.job.status.JobView;
import io.cdcstream.job.target.FeedTargets;
import io.cdcstream.job.target.Target;
import io.cdcstream.job.thread.Threads;
import io.cdcstream.job.verify.PassReport;
import io.cdcstream.sql.Result;
import io.cdcstream.sql.TextRows;
import io.cdcstream.statement.JobStatement;
import io.cdcstream.tvf.SourceClaims;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.ExecutorService;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** Runs the jobs of a data folder, and the statements about them. Safe for use by many threads. */
public final class Scheduler implements AutoCloseable {
    private static final Logger LOG = LoggerFactory.getLogger(Scheduler.class);
    private static final int MOST_JOBS = 1024;
    private static final List<Column> CREATE_COLUMNS = TextRows.columns("Job", "Create Job");

    private final Services services;
    private final Janitor janitor;
    private final Upkeep upkeep;
    private final Map<String, JobLifecycle> jobs = new LinkedHashMap<>();
    private final Set<String> beingCreated = new HashSet<>();
    private final Map<String, Starting> starting = new ConcurrentHashMap<>();
    private boolean closed;

    /** A CREATE JOB that has passed its checks, and may have to wait for the source. */
    private record Starting(NewJob job, NewJob.Checked checked, CompletableFuture<Boolean> ended) {}

    private Scheduler(Services services) {
        this.services = services;
        this.janitor = new Janitor(services);
        this.upkeep = new Upkeep(services, this::lifecycles);
    }

    /**
     * Resumes the stored jobs, and finishes any clean-up that was cut short. Close it before the target and the folder.
     *
     * @param allowedLocations the folders and URL prefixes that driver jars and CREATE FILE may come from; {@code *} for any
     */
    public static Scheduler start(DataFolder folder, Target target, FeedTargets feeds, List<String> allowedLocations) {
        Services services = Services.of(folder, target, feeds, allowedLocations);
        List<JobRecord> records = services.store().load();
        Scheduler scheduler = new Scheduler(services);
        records.forEach(scheduler::restore);
        scheduler.lifecycles().forEach(scheduler::launch);
        scheduler.upkeep.start();
        return scheduler;
    }

    private synchronized void restore(JobRecord record) {
        JobDefinition job = record.definition();
        if (record.start() == null) {
            janitor.cleanSoon(job);
        } else {
            SourceClaims.Claim claim = services.claims()
                    .restore(JobForm.of(job).arguments(), Long.toString(job.id()), job.serverId(), job.toString());
            jobs.put(job.name(), new JobLifecycle(new Job(record, claim, services), services));
        }
    }

    /** Whether {@link #execute} takes the statement. Throws if it is of that kind and malformed. */
    public static boolean handles(String sql) {
        return JobStatement.parse(sql).isPresent();
    }

    /** The columns that {@link #execute} would give, without running the statement; none if it gives no result set. */
    public Optional<List<Column>> describe(String sql) {
        return JobStatement.parse(sql).map(statement -> {
            if (statement instanceof JobStatement.CreateJob create && create.explain()) {
                return ExplainText.COLUMNS;
            }
            if (statement instanceof JobStatement.PassOverJob pass) {
                return PassReport.columns(pass.options());
            }
            if (statement instanceof JobStatement.ShowCreateJob) {
                return CREATE_COLUMNS;
            }
            if (statement instanceof JobStatement.DescribeFunction) {
                return BoundQuery.DESCRIPTION_COLUMNS;
            }
            return statement instanceof JobStatement.ShowFiles ? FileStore.COLUMNS : List.of();
        });
    }

    /** Runs a statement about jobs or stored files, and is empty for any other. An interrupt cancels it. */
    public Optional<Result> execute(String sql, String user, @Nullable String database) {
        return JobStatement.parse(sql).map(statement -> run(statement, user, database));
    }

    /** Checks the table function calls of any other statement. Nothing is read until their rows are asked for. */
    public BoundQuery bind(String sql, @Nullable String database) {
        return BoundQuery.bind(sql, database, services, this::views);
    }

    public Counters counters() {
        return requireNonNull(services.counters().get());
    }

    /** Oldest first. Does no I/O, and waits for none. */
    public List<JobStatus> jobs() {
        return views().stream().map(JobView::status).toList();
    }

    private Result run(JobStatement statement, String user, @Nullable String database) {
        if (statement instanceof JobStatement.CreateJob create) {
            return createJob(create, user, database);
        } else if (statement instanceof JobStatement.DropJob drop) {
            return dropJob(drop);
        } else if (statement instanceof JobStatement.AlterJob alter) {
            return new Result.Done(0, AlterJob.run(alter, lifecycle(alter.name()), database, services));
        } else if (statement instanceof JobStatement.ShowCreateJob show) {
            return Result.Table.of(
                    CREATE_COLUMNS,
                    List.of(List.of(
                            show.name(),
                            lifecycle(show.name()).job().definition().toSql())));
        } else if (statement instanceof JobStatement.PauseJob pause) {
            lifecycle(pause.name()).pause();
        } else if (statement instanceof JobStatement.ResumeJob resume) {
            JobLifecycle lifecycle = lifecycle(resume.name());
            JobProperties.Decisions decisions = JobProperties.decisions(
                    resume.properties(), lifecycle.job().target().decisions());
            lifecycle.resume(decisions.onTruncate(), decisions.forTarget());
        } else if (statement instanceof JobStatement.WaitJob wait) {
            lifecycle(wait.name()).await(wait.timeout());
        } else if (statement instanceof JobStatement.PassOverJob pass) {
            return lifecycle(pass.name()).pass(pass.options());
        } else if (statement instanceof JobStatement.CreateFile file) {
            return new FileStatements(services, database).create(file);
        } else if (statement instanceof JobStatement.DropFile file) {
            return new FileStatements(services, database).drop(file, allJobs());
        } else if (statement instanceof JobStatement.ShowFiles show) {
            return new FileStatements(services, database).show(show);
        } else {
            try (BoundQuery query = bind("FROM " + ((JobStatement.DescribeFunction) statement).call(), database)) {
                return query.describe();
            }
        }
        return Result.Done.OK;
    }

    private Result createJob(JobStatement.CreateJob statement, String user, @Nullable String database) {
        reserve(statement);
        try (NewJob newJob = new NewJob(statement, user, database, services)) {
            NewJob.Checked checked = newJob.check();
            if (statement.explain()) {
                return Result.Table.of(
                        ExplainText.COLUMNS,
                        newJob.explain(checked).stream().map(List::of).toList());
            }
            Starting start = new Starting(newJob, checked, new CompletableFuture<>());
            starting.put(statement.name(), start);
            try {
                add(new JobLifecycle(newJob.create(checked, janitor, allJobs()), services));
            } finally {
                starting.remove(statement.name());
                start.ended().complete(true);
            }
            return new Result.Done(0, newJob.warnings(checked));
        } finally {
            unreserve(statement);
        }
    }

    private synchronized void reserve(JobStatement.CreateJob statement) {
        String name = statement.name();
        if (closed) {
            throw new CdcException(ErrorCode.CANCELLED, "The server is stopping.", "");
        }
        if (jobs.containsKey(name) || beingCreated.contains(name)) {
            throw new CdcException(
                    ErrorCode.ALREADY_EXISTS,
                    "job name exist: '%s' already exists.".formatted(name),
                    "Choose another name, or drop that job first.");
        }
        if (jobs.size() + beingCreated.size() >= MOST_JOBS) {
            throw new CdcException(
                    ErrorCode.INVALID_STATEMENT,
                    "There are already %d jobs, which is the limit.".formatted(MOST_JOBS),
                    "Drop one.");
        }
        if (!statement.explain()) {
            beingCreated.add(name);
        }
    }

    private synchronized void unreserve(JobStatement.CreateJob statement) {
        if (!statement.explain()) {
            beingCreated.remove(statement.name());
        }
    }

    /** A job that was stored while the server was stopping runs at its next start. */
    private void add(JobLifecycle lifecycle) {
        JobDefinition job = lifecycle.job().definition();
        synchronized (this) {
            if (closed) {
                return;
            }
            jobs.put(job.name(), lifecycle);
        }
        LOG.info("{} was created", job);
        launch(lifecycle);
    }

    private void launch(JobLifecycle lifecycle) {
        lifecycle.job().among(this::allJobs);
        lifecycle.launch();
    }

    private Result dropJob(JobStatement.DropJob statement) {
        Starting start = starting.get(statement.name());
        if (start != null) {
            start.job().drop();
            start.ended().join();
        }
        JobLifecycle lifecycle = find(statement.name());
        if (lifecycle == null || !lifecycle.drop()) {
            if (statement.ifExists() || start != null) {
                return Result.Done.OK;
            }
            throw JobErrors.noSuchJob(statement.name(), names());
        }
        synchronized (this) {
            jobs.remove(statement.name());
        }
        return new Result.Done(
                0, janitor.clean(lifecycle.job().definition()).stream().toList());
    }

    JobLifecycle lifecycle(String name) {
        JobLifecycle lifecycle = find(name);
        if (lifecycle == null) {
            throw JobErrors.noSuchJob(name, names());
        }
        return lifecycle;
    }

    private synchronized @Nullable JobLifecycle find(String name) {
        return jobs.get(name);
    }

    private synchronized List<String> names() {
        return List.copyOf(jobs.keySet());
    }

    private List<Job> allJobs() {
        return lifecycles().stream().map(JobLifecycle::job).toList();
    }

    private synchronized List<JobLifecycle> lifecycles() {
        return List.copyOf(jobs.values());
    }

    private List<JobView> views() {
        return Stream.concat(
                        allJobs().stream().map(job -> job.state().view()),
                        starting.values().stream()
                                .flatMap(start -> start.job().viewIfBlocked(start.checked()).stream()))
                .toList();
    }

    /** Stops the jobs once their commits under way have ended. Their stored states stay as they are. */
    @Override
    public void close() {
        synchronized (this) {
            closed = true;
        }
        upkeep.close();
        // All at once, since a job whose source is silent takes seconds to stop.
        ExecutorService stoppers = Threads.asNeeded("cdc-stop");
        lifecycles().stream()
                .map(job -> CompletableFuture.runAsync(job::shutDown, stoppers))
                .toList()
                .forEach(CompletableFuture::join);
        stoppers.shutdown();
        janitor.close();
        services.drivers().close();
    }
}
