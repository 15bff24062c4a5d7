package io.cdcstream.job;

import static java.util.Objects.requireNonNull;

import io.cdcstream.change.Checkpoint;
import io.cdcstream.change.TableId;
import io.cdcstream.change.TableSchema;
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
final class Job {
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

    Job(JobRecord stored, SourceClaims.Claim claim, Services services) {
        this.services = services;
        this.claim = claim;
        this.file = new JobFile(stored, services.store());
        this.progressStore = services.store().progressOf(stored.definition().id());
        this.state = new JobState(file, services);
        this.pauses = new Pauses(file, state, waiters, this::target);
        this.warnings = new JobWarnings(file, state);
    }

    JobDefinition definition() {
        return file.current().definition();
    }

    JobRecord record() {
        return file.current().record();
    }

    SourceClaims.Claim claim() {
        return claim;
    }

    JobRecord.Start start() {
        return file.current().start();
    }

    JobRecord.Control control() {
        return file.current().control();
    }

    JobArguments arguments() {
        return file.current().arguments();
    }

    Form form() {
        return file.current().form();
    }

    Target target() {
        return services.targetOf(definition());
    }

    ProgressStore progressStore() {
        return progressStore;
    }

    JobProperties properties() {
        return file.current().properties();
    }

    /** Shared by all that reads the job's tables. */
    Throttle throttle() {
        return file.current().throttle();
    }

    JobState state() {
        return state;
    }

    Waiters waiters() {
        return waiters;
    }

    Pauses pauses() {
        return pauses;
    }

    JobWarnings warnings() {
        return warnings;
    }

    KeptPlans keptPlans() {
        return keptPlans;
    }

    /** Says where to look for other jobs that write the same table. */
    void among(Supplier<List<Job>> jobs) {
        allJobs = jobs;
    }

    Stream<Job> otherJobs() {
        return allJobs.get().stream().filter(other -> !other.equals(this));
    }

    // What statements do.

    /** The job then waits for RESUME JOB, since more changes may follow. Call it while it is paused. */
    void altered(JobRecord altered, SourceClaims.Claim newClaim) {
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
    void endPause() {
        file.save(record -> record.withControl(control -> control.withPause(null)));
    }

    /** Has the job go on from the checkpoint, also after a crash. Call it while the job reads and writes nothing. */
    void moveTo(Checkpoint from) {
        // A decision about a TRUNCATE that is now left behind would be taken for one about the next.
        file.save(record -> record.withStart(start -> start.movedTo(from))
                .withControl(control -> control.withTruncations(Map.of())));
        state.recovered(state.progress().movedTo(start()));
        state.meter().reset();
    }

    /** The plan for a source table of this shape, and the target table as it is now. */
    InsertPlan bind(TableSchema source) {
        return bound(source).plan();
    }

    BoundInsert bound(TableSchema source) {
        return form().bind(source, target(), new Report());
    }

    /** Leaves only word of what is to be removed. */
    void drop() {
        file.drop();
    }

    void close() {
        file.saveIfPossible();
        file.close();
    }

    /** For a job that reads and writes no more. */
    void releaseClaims() {
        services.territory().release(definition());
        claim.close();
    }

    // What the runner does.

    /** Asks the target, which alone knows whether the last commit happened. */
    Progress recover() {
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
    boolean isNewlyMoved() {
        return newlyMoved;
    }

    /** Makes the rows of these tables all that the job has to itself in the target. */
    void holdTerritory(Progress progress) {
        services.territory()
                .hold(definition(), form(), progress.checkpoint().finished() ? List.of() : progress.followed());
    }

    OnTruncate onTruncate(long number) {
        return control().truncations().getOrDefault(number, arguments().onTruncate());
    }

    /** Throws if another table is written to the rows that this one would be. */
    void claimRowsFor(TableId table) {
        services.territory().claim(definition(), form(), table);
    }

    void finished() {
        pauses.gotOn();
        releaseClaims();
        waiters.releaseAll();
    }
}
