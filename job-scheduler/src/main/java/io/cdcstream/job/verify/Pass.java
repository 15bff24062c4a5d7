package io.cdcstream.job.verify;

import static java.util.Objects.requireNonNull;

import io.cdcstream.change.Batch;
import io.cdcstream.change.Checkpoint;
import io.cdcstream.change.Entry;
import io.cdcstream.change.LogPoint;
import io.cdcstream.change.TableChanges;
import io.cdcstream.change.TableId;
import io.cdcstream.change.TableSchema;
import io.cdcstream.data.Column;
import io.cdcstream.data.ColumnVector;
import io.cdcstream.data.Rows;
import io.cdcstream.job.live.Job;
import io.cdcstream.job.state.Progress;
import io.cdcstream.job.state.Recopies;
import io.cdcstream.job.state.SchemaChanges;
import io.cdcstream.job.state.Warning;
import io.cdcstream.job.target.Comparison;
import io.cdcstream.job.target.Comparisons;
import io.cdcstream.job.write.ValueWarnings;
import io.cdcstream.source.Source;
import io.cdcstream.statement.PassOptions;
import java.util.BitSet;
import java.util.List;
import java.util.Optional;
import java.util.function.Supplier;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/**
 * A second copy of one table, through the job's own reader and while it follows the log.
 *
 * <p>The reader gives a copied row only if the log has not touched it since the pass began, so the target must hold it
 * at that very point of the stream: nothing is in flight. The rows that the log did touch, the job has just written. The
 * keys of both kinds are marked, and at the end the target's unmarked rows are the extra ones.
 */
final class Pass {
    private static final Comparison.Census NO_CENSUS = new Comparison.Census(0, 0, List.of());

    private final Job job;
    private final long run;
    private final PassFindings findings;
    private final @Nullable PassRequest asked;
    private TableSchema schema;
    private PassRules rules;
    private Supplier<Comparisons> comparisons;
    private @Nullable Comparison comparison;

    /** Null once all is read. */
    private Checkpoint.@Nullable Copy copy;

    /** A point that the log must reach before the target is sure to lack no delete. */
    private @Nullable LogPoint goal;

    private long copiedRows;
    private boolean spoiled;
    private boolean warned;

    /** @param asked the statement that hears of its progress, if there is one */
    Pass(
            Job job,
            PassOptions options,
            TableSchema schema,
            long run,
            PassFindings findings,
            @Nullable PassRequest asked,
            Supplier<Comparisons> comparisons) {
        this.job = job;
        this.run = run;
        this.findings = findings;
        this.asked = asked;
        this.schema = schema;
        this.rules = PassRules.of(job, options, job.bind(schema));
        this.comparisons = comparisons;
    }

    TableId table() {
        return schema.id();
    }

    long run() {
        return run;
    }

    PassRules rules() {
        return rules;
    }

    /** For the job's next attempt. */
    void use(Supplier<Comparisons> others) {
        comparisons = others;
        comparison = null;
    }

    void begin() {
        comparison().ifPresent(Comparison::begin);
        copy = new Checkpoint.Copy(
                KeyCondition.outside(rules.plan(), schema, rules.options().bounds()), 0, 0);
    }

    /** Takes up a durable pass where the checkpoint has it. False if its marks are gone, so that it has to begin again. */
    boolean resume(Checkpoint.Table from) {
        Checkpoint.Copy stored = from.copy();
        copy = stored;
        copiedRows = stored == null ? 0 : stored.rows();
        return hasMarks();
    }

    private boolean hasMarks() {
        return comparison().map(Comparison::hasMarks).orElse(true);
    }

    /** Whether its copy is in the job's checkpoint, and so outlasts the process. */
    boolean isDurable() {
        return rules.copiesAgain();
    }

    boolean isRead() {
        return copy == null && goal == null;
    }

    /** Whether its table has changed, left the job or is due for another copy, so that the pass can tell nothing of it. */
    boolean isOutdatedBy(Progress progress) {
        Optional<Long> recopy = progress.recopies().find(table()).map(Recopies.Recopy::run);
        return spoiled
                || progress.state(table()).hasLeft()
                || !recopy.equals(isDurable() ? Optional.of(run) : Optional.empty());
    }

    Checkpoint.@Nullable Copy copy() {
        return copy;
    }

    /** Compares and marks an entry of its table, and gives what the job is to write of it. */
    Optional<Entry> take(Entry entry, Checkpoint reached, Source source) {
        if (entry instanceof TableChanges changes) {
            follow(changes.schema());
            return take(changes, new Batch(List.of(changes), reached, null), source);
        } else if (entry instanceof Entry.SchemaChange change) {
            follow(change.to());
        }
        return Optional.of(entry);
    }

    /** After the entries of each batch. {@code point} is null if the log is not read. */
    void reached(Checkpoint.Table table, @Nullable LogPoint point, long estimatedRows) {
        Checkpoint.Copy before = copy;
        copy = table.copy();
        if (goal != null && requireNonNull(point).reaches(goal)) {
            goal = null;
        }
        if (asked != null && before != null) {
            asked.report().read(table(), copiedRows, rules.isWhole() ? estimatedRows : 0);
        }
    }

    private Optional<Entry> take(TableChanges changes, Batch alone, Source source) {
        boolean written = isDurable() || !changes.isSnapshot();
        copiedRows += changes.isSnapshot() ? changes.size() : 0;
        if (spoiled) {
            return written ? Optional.of(changes) : Optional.empty();
        }
        if (written) {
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
            job.warnings().replace(List.of(), List.of(PassFindings.unfinished(rules)));
            warned = true;
        }
    }

    private boolean lacksValue(TableChanges changes) {
        return rules.plan().input().sourceColumns().stream()
                .map(column -> changes.newRows().vector(changes.schema().indexOf(column.name())))
                .anyMatch(vector -> IntStream.range(0, vector.size())
                        .anyMatch(row -> vector.state(row) == ColumnVector.State.ABSENT));
    }

    /** Marks mean nothing under another key, and a verdict nothing if the target has yet to get a column's values. */
    private void follow(TableSchema now) {
        if (!spoiled && now.version() != schema.version()) {
            PassRules next = PassRules.of(job, rules.options(), job.bind(now));
            List<String> used = rules.plan().input().sourceColumns().stream()
                    .map(Column::name)
                    .toList();
            boolean same =
                    next.plan().mappings().equals(rules.plan().mappings()) && SchemaChanges.keeps(schema, now, used);
            rules = next;
            schema = now;
            comparison = null;
            // Only the loss of its marks tells the next attempt that a durable pass has stopped marking.
            spoiled = isDurable() ? !hasMarks() : !same;
        }
    }

    /**
     * Call once the pass is read and its last batch is committed, and before the job writes again. It may be repeated
     * after a crash.
     *
     * @param before the job's warnings when the pass was asked for
     */
    PassFindings.Outcome finish(List<Warning> before) {
        Comparison.Census census =
                comparison().map(open -> open.census(PassFindings.SAMPLES)).orElse(NO_CENSUS);
        comparison().map(Comparison::incomparable).ifPresent(findings::leaveOut);
        // After the census, since a job that was created meanwhile may have written the rows that it found.
        rules = PassRules.of(job, rules.options(), rules.plan());
        if (rules.removes() && census.unmarked() > 0) {
            warnAtOnce();
            comparison().orElseThrow().removeUnmarked();
        }
        return findings.outcome(rules, census, before, job.state().warnings());
    }

    /** Empty for a target that keeps history. */
    private Optional<Comparison> comparison() {
        if (comparison == null && !rules.keepsHistory()) {
            comparison = comparisons.get().of(rules.plan(), rules.extent(run));
        }
        return Optional.ofNullable(comparison);
    }
}
