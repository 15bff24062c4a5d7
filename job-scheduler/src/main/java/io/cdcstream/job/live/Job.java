package io.cdcstream.job.live;

import static java.util.Objects.requireNonNull;

import io.cdcstream.change.Checkpoint;
import io.cdcstream.change.TableId;
import io.cdcstream.change.TableSchema;
import io.cdcstream.job.form.JobForm;
import io.cdcstream.job.state.JobDefinition;
import io.cdcstream.job.state.JobProperties;
import io.cdcstream.job.state.JobRecord;
import io.cdcstream.job.state.Progress;
import io.cdcstream.job.state.ProgressStore;
import io.cdcstream.job.target.Target;
import io.cdcstream.reader.Throttle;
import io.cdcstream.sql.Report;
import io.cdcstream.tvf.BoundInsert;
import io.cdcstream.tvf.InsertPlan;
import io.cdcstream.tvf.JobArguments;
import io.cdcstream.tvf.OnTruncate;
import io.cdcstream.tvf.SourceClaims;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.function.Supplier;
import java.util.stream.Stream;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** One job of a running server: its record, what it has found out, and its claims on the source and the target. */
public final class Job {
    private static final Logger LOG = LoggerFactory.getLogger(Job.class);

    private final Services services;
    private final JobFile file;
    private final JobState state;
    private final Waiters waiters = new Waiters();
    private final Pauses pauses;
    private final JobWarnings warnings;
    private final KeptPlans keptPlans = new KeptPlans();
    private final ProgressStore progressStore;

    private volatile SourceClaims.Claim claim;
    private volatile boolean newlyMoved;
    private volatile Supplier<List<Job>> allJobs = List::of;

    public Job(JobRecord stored, SourceClaims.Claim claim, Services services) {
        this.services = services;
        this.claim = claim;
        this.file = new JobFile(stored, services.store());
        this.progressStore = services.store().progressOf(stored.definition().id());
        this.state = new JobState(file, services);
        this.pauses = new Pauses(file, state, waiters, this::target);
        this.warnings = new JobWarnings(file, state);
    }

    public JobDefinition definition() {
        return file.current().definition();
    }

    public JobRecord record() {
        return file.current().record();
    }

    public SourceClaims.Claim claim() {
        return claim;
    }

    public JobRecord.Start start() {
        return file.current().start();
    }

    public JobRecord.Control control() {
        return file.current().control();
    }

    public JobArguments arguments() {
        return file.current().arguments();
    }

    public JobForm form() {
        return file.current().form();
    }

    public Target target() {
        return services.targetOf(definition());
    }

    public ProgressStore progressStore() {
        return progressStore;
    }

    public JobProperties properties() {
        return file.current().properties();
    }

    /** Shared by all that reads the job's tables. */
    public Throttle throttle() {
        return file.current().throttle();
    }

    public JobState state() {
        return state;
    }

    public Waiters waiters() {
        return waiters;
    }

    public Pauses pauses() {
        return pauses;
    }

    public JobWarnings warnings() {
        return warnings;
    }

    public KeptPlans keptPlans() {
        return keptPlans;
    }

    /** Says where to look for other jobs that write the same table. */
    public void among(Supplier<List<Job>> jobs) {
        allJobs = jobs;
    }

    public Stream<Job> otherJobs() {
        return allJobs.get().stream().filter(other -> !other.equals(this));
    }

    // What statements do.

    /** The job then waits for RESUME JOB, since more changes may follow. Call it while it is paused. */
    public void altered(JobRecord altered, SourceClaims.Claim newClaim) {
        boolean moves = requireNonNull(altered.start()).revision() != start().revision();
        JobDefinition before = definition();
        file.save(record -> altered.withControl(JobRecord.Control::withoutAutoResume));
        claim = newClaim;
        if (moves) {
            state.recovered(state.progress().movedTo(start()));
        }
        if (moves || !before.sql().equals(definition().sql())) {
            state.meter().reset();
        }
        LOG.info("{} was altered", definition());
    }

    /** Call it while the job has no runner. */
    public void endPause() {
        file.save(record -> record.withControl(control -> control.withPause(null)));
    }

    /** Has the job go on from the checkpoint, also after a crash. Call it while the job reads and writes nothing. */
    public void moveTo(Checkpoint from) {
        // A decision about a TRUNCATE that is now left behind would be taken for one about the next.
        file.save(record -> record.withStart(start -> start.movedTo(from))
                .withControl(control -> control.withTruncations(Map.of())));
        state.recovered(state.progress().movedTo(start()));
        state.meter().reset();
    }

    /** The plan for a source table of this shape, and the target table as it is now. */
    public InsertPlan bind(TableSchema source) {
        return bound(source).plan();
    }

    public BoundInsert bound(TableSchema source) {
        return form().bind(source, target(), new Report());
    }

    /** Leaves only word of what is to be removed. */
    public void drop() {
        file.drop();
    }

    public void close() {
        file.saveIfPossible();
        file.close();
    }

    /** For a job that reads and writes no more. */
    public void releaseClaims() {
        services.territory().release(definition());
        claim.close();
    }

    // What the runner does.

    /** Asks the target, which alone knows whether the last commit happened. */
    public Progress recover() {
        JobRecord.Start start = start();
        Optional<Progress> stored = target().recover(definition().id()).map(progressStore::fromState);
        newlyMoved = stored.isPresent() && stored.get().revision() < start.revision();
        Progress recovered =
                stored.map(found -> newlyMoved ? found.movedTo(start) : found).orElseGet(() -> Progress.at(start));
        state.recovered(recovered);
        holdTerritory(recovered);
        return recovered;
    }

    /** Whether the last {@link #recover} found that the job has committed nothing since a statement moved it. */
    public boolean isNewlyMoved() {
        return newlyMoved;
    }

    /** Makes the rows of these tables all that the job has to itself in the target. */
    public void holdTerritory(Progress progress) {
        services.territory()
                .hold(definition(), form(), progress.checkpoint().finished() ? List.of() : progress.followed());
    }

    public OnTruncate onTruncate(long number) {
        return control().truncations().getOrDefault(number, arguments().onTruncate());
    }

    /** Throws if another table is written to the rows that this one would be. */
    public void claimRowsFor(TableId table) {
        services.territory().claim(definition(), form(), table);
    }

    public void finished() {
        pauses.gotOn();
        releaseClaims();
        waiters.releaseAll();
    }
}
