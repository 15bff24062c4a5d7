package io.cdcstream.job;

import static java.util.Objects.requireNonNull;

import io.cdcstream.change.Batch;
import io.cdcstream.change.Checkpoint;
import io.cdcstream.change.Entry;
import io.cdcstream.change.KeyRange;
import io.cdcstream.change.LogPoint;
import io.cdcstream.change.Position;
import io.cdcstream.change.TableChanges;
import io.cdcstream.change.TableSchema;
import io.cdcstream.data.ColumnVector;
import io.cdcstream.data.Rows;
import io.cdcstream.error.CdcException;
import io.cdcstream.error.ErrorCode;
import io.cdcstream.job.target.Comparison;
import io.cdcstream.job.target.Target;
import io.cdcstream.reader.CopyStatus;
import io.cdcstream.source.Source;
import io.cdcstream.sql.Result;
import io.cdcstream.statement.PassOptions;
import java.util.ArrayList;
import java.util.BitSet;
import java.util.List;
import java.util.Optional;
import java.util.function.Supplier;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * A second copy of a job's table, through the job's own reader and while it follows the log.
 *
 * <p>The reader gives a copied row only if the log has not touched it since the pass began, so the target must hold it
 * at that very point of the stream: nothing is in flight. The rows that the log did touch, the job has just written. The
 * keys of both kinds are marked, and at the end the target's unmarked rows are the extra ones.
 *
 * <p>For the runner's thread, but for {@link #cancel}.
 */
final class Pass implements AutoCloseable {
    private static final Logger LOG = LoggerFactory.getLogger(Pass.class);
    private static final Comparison.Census NO_CENSUS = new Comparison.Census(0, 0, List.of());

    private final Job job;
    private final Target target;
    private final Supplier<List<Job>> allJobs;
    private final Activity activity;
    private final long run;
    private final List<KeyRange> outside;
    private final PassFindings findings = new PassFindings();
    private TableSchema schema;
    private PassRules rules;
    private volatile @Nullable Comparison comparison;
    private volatile boolean cancelled;
    private long copiedRows;
    private boolean read;
    private boolean warned;

    /** A point that the log must reach before the target is sure to lack no delete. */
    private @Nullable LogPoint goal;

    Pass(
            Job job,
            Target target,
            Supplier<List<Job>> allJobs,
            PassOptions options,
            TableSchema schema,
            Activity activity,
            long run) {
        this.job = job;
        this.target = target;
        this.allJobs = allJobs;
        this.activity = activity;
        this.run = run;
        this.schema = schema;
        this.rules = PassRules.of(job, options, schema, allJobs.get());
        this.outside = KeyCondition.outside(rules.plan(), schema, options.bounds());
        this.comparison = openComparison();
    }

    void begin() {
        comparison().ifPresent(Comparison::begin);
    }

    /** Takes up a RESYNC at the checkpoint. False if its marks are gone, so that it has to begin again. */
    boolean resume(Checkpoint from) {
        read = !from.copying();
        return comparison().map(Comparison::hasMarks).orElse(true);
    }

    /** Whether its copy is in the job's checkpoint, and so outlasts the reader. */
    boolean isDurable() {
        return rules.startsOver();
    }

    boolean isRead() {
        return read;
    }

    boolean goesOn() {
        return !read && !cancelled;
    }

    /** The job's checkpoint as the reader is to see it. */
    Checkpoint forReader(Checkpoint checkpoint) {
        return isDurable() ? checkpoint : checkpoint.withCopies(new Checkpoint.Copy(outside, 0, 0));
    }

    /** Compares and marks the reader's batch, and gives what the job is to write of it. */
    Batch take(Batch batch, Source source, List<CopyStatus> copies) {
        List<Entry> written = new ArrayList<>();
        for (Entry entry : batch.entries()) {
            if (entry instanceof TableChanges changes) {
                take(changes, batch.checkpoint(), source).ifPresent(written::add);
            } else {
                if (entry instanceof Entry.SchemaChange change) {
                    SchemaChanges.judge(change, rules.plan());
                    follow(change.to());
                }
                written.add(entry);
            }
        }
        Checkpoint reached = batch.checkpoint();
        Position position = reached.position();
        read = !reached.copying()
                && (goal == null || source.locate(requireNonNull(position)).reaches(goal));
        Checkpoint.Copy copy = reached.tables().get(0).copy();
        activity.report(
                copy == null ? Math.max(copiedRows, activity.work().rows()) : copy.rows(),
                outside.isEmpty()
                        ? copies.stream().mapToLong(CopyStatus::estimatedRows).sum()
                        : 0);
        return new Batch(written, isDurable() ? reached : reached.withCopies(null), batch.lastCommitTime());
    }

    private Optional<TableChanges> take(TableChanges changes, Checkpoint reached, Source source) {
        follow(changes.schema());
        Batch alone = new Batch(List.of(changes), reached, null);
        copiedRows += changes.isSnapshot() ? changes.size() : 0;
        if (isDurable() || !changes.isSnapshot()) {
            comparison().ifPresent(open -> open.mark(alone));
            // Such an update is not written, since the row has left its key by a change that is still to come.
            if (!isDurable() && lacksValue(changes)) {
                goal = source.logEnd();
            }
            return Optional.of(changes);
        }
        Comparison.Verdicts verdicts = comparison().orElseThrow().compare(alone);
        findings.add(changes, verdicts);
        findings.meet(ValueWarnings.of(changes, rules.plan()));
        BitSet wrong = (BitSet) verdicts.missing().clone();
        wrong.or(verdicts.different());
        if (!wrong.isEmpty()) {
            warnAtOnce();
        }
        if (!rules.mends() || wrong.isEmpty()) {
            return Optional.empty();
        }
        Rows rows = changes.schema().newRows();
        wrong.stream().forEach(row -> rows.appendFrom(changes.newRows(), row));
        return Optional.of(TableChanges.copied(changes.schema(), rows));
    }

    /** What the pass has seen must not be forgotten if it fails, is cancelled or dies with the process. */
    private void warnAtOnce() {
        if (!warned && !isDurable()) {
            job.replaceWarnings(List.of(), List.of(PassFindings.unfinished(rules)));
            warned = true;
        }
    }

    private boolean lacksValue(TableChanges changes) {
        return rules.plan().input().sourceColumns().stream()
                .map(column -> changes.newRows().vector(changes.schema().indexOf(column.name())))
                .anyMatch(vector -> IntStream.range(0, vector.size())
                        .anyMatch(row -> vector.state(row) == ColumnVector.State.ABSENT));
    }

    private void follow(TableSchema now) {
        if (now.version() != schema.version()) {
            rules = PassRules.of(job, rules.options(), now, allJobs.get());
            schema = now;
            close();
            comparison = openComparison();
        }
    }

    /**
     * Call once the pass is read and its last batch is committed, and before the job writes again. It may be repeated
     * after a crash.
     *
     * @param before the job's warnings when the pass began
     * @param earlierRows those that a RESYNC had copied before it was taken up
     */
    Result finish(List<Warning> before, long earlierRows) {
        Comparison.Census census =
                comparison().map(open -> open.census(PassFindings.SAMPLES)).orElse(NO_CENSUS);
        comparison().map(Comparison::incomparable).ifPresent(findings::leaveOut);
        // After the census, since a job that was created meanwhile may have written the rows that it found.
        rules = PassRules.of(job, rules.options(), schema, allJobs.get());
        if (rules.removes() && census.unmarked() > 0) {
            warnAtOnce();
            comparison().orElseThrow().removeUnmarked();
        }
        List<Warning> disproved = Stream.concat(
                        findings.disproved(before, rules, census).stream(),
                        job.state().warnings().stream().filter(PassFindings.unfinished(rules)::isAlike))
                .filter(warning -> !target.isLasting(warning.message()))
                .toList();
        List<Warning> raised = new ArrayList<>(findings.raised(rules, census));
        raised.addAll(findings.newlyMet(job.state().warnings()));
        job.replaceWarnings(disproved, raised);
        LOG.info(
                "{} of {} is done: {}, {} extra",
                rules.options().kind(),
                job.definition(),
                isDurable() ? earlierRows + copiedRows + " copied" : findings,
                rules.sharers().isEmpty() ? census.unmarked() : "unknown");
        return findings.result(rules, census, earlierRows + copiedRows);
    }

    void cancel() {
        cancelled = true;
        Comparison open = comparison;
        if (open != null) {
            open.cancel();
        }
    }

    @Override
    public void close() {
        Comparison open = comparison;
        comparison = null;
        if (open != null) {
            open.close();
        }
    }

    private @Nullable Comparison openComparison() {
        return rules.keepsHistory() ? null : target.compare(job.definition().id(), rules.plan(), rules.extent(run));
    }

    /** Empty for a target that keeps history. */
    private Optional<Comparison> comparison() {
        if (cancelled) {
            throw new CdcException(ErrorCode.CANCELLED, "The work was cancelled.", "");
        }
        return Optional.ofNullable(comparison);
    }
}
