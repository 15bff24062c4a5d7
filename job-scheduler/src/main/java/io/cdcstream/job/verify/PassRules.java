package io.cdcstream.job.verify;

import io.cdcstream.change.TableSchema;
import io.cdcstream.data.Column;
import io.cdcstream.database.Placement;
import io.cdcstream.job.live.Job;
import io.cdcstream.job.live.OtherWriters;
import io.cdcstream.job.state.JobErrors;
import io.cdcstream.job.target.Comparison;
import io.cdcstream.sql.Lexer;
import io.cdcstream.sql.TableName;
import io.cdcstream.statement.PassOptions;
import io.cdcstream.statement.PassOptions.Extra;
import io.cdcstream.statement.PassOptions.Kind;
import io.cdcstream.tvf.InsertPlan;
import io.cdcstream.tvf.Repeatability;
import java.util.List;
import java.util.Optional;
import java.util.stream.Stream;

/**
 * What a pass may do to the target of one source table, and what it can tell of it.
 *
 * @param shard whether constants in the key set the rows of this source table apart from those of others
 * @param sharers the names of the other jobs whose rows in the target cannot be told from this job's
 */
record PassRules(
        PassOptions options, InsertPlan plan, boolean followsLog, boolean feeds, boolean shard, List<String> sharers) {
    static PassRules of(Job job, PassOptions options, InsertPlan plan) {
        Optional<Placement> placement = job.form().placement(plan.source());
        boolean feeds = job.definition().isFeed();
        List<String> sharers = feeds ? List.of() : OtherWriters.of(plan, job.form(), job.otherJobs());
        return new PassRules(
                options,
                plan,
                job.arguments().offset().readsLog(),
                feeds,
                placement.filter(Placement::shared).isPresent(),
                sharers);
    }

    /** Throws if the statement cannot do what it says. */
    void check(TableSchema source) {
        if (keepsHistory()) {
            if (!feeds && (!copiesAgain() || options.extra() != Extra.KEEP)) {
                throw JobErrors.refusal(
                        "%s gets a row for each change, and the source no longer shows those, so the two cannot be compared."
                                .formatted(target()),
                        "To append every source row once more and go on from there, run RESYNC JOB with KEEP EXTRA.");
            }
            return;
        }
        if (source.key().isEmpty()) {
            throw JobErrors.refusal(
                    "%s has no primary key, so it cannot be read again in ranges.".formatted(source.id()),
                    "Give it one.");
        }
        KeyCondition.of(plan, options.bounds());
        if (wantsRemoval() && !sharers.isEmpty()) {
            throw JobErrors.refusal(
                    "%s, so a row that this job's source lacks may be theirs.".formatted(sharing()),
                    "Add KEEP EXTRA to remove no row. Jobs that each write a constant of their own into a key column"
                            + " are told apart.");
        }
    }

    /** What is compared, for a user. */
    String label() {
        return shard ? "%s (%s)".formatted(target(), plan.source()) : target().toString();
    }

    /** Whether the pass sees every row of the source that the target should have. */
    boolean coversRows() {
        return isWhole() && (feeds || !keepsHistory());
    }

    TableName target() {
        return plan.target().name();
    }

    String sharing() {
        return "%s is also written by %s %s"
                .formatted(target(), sharers.size() == 1 ? "job" : "jobs", String.join(", ", sharers));
    }

    boolean isWhole() {
        return options.bounds().isEmpty();
    }

    boolean copiesAgain() {
        return options.copiesAgain();
    }

    boolean mends() {
        return options.kind() != Kind.VERIFY;
    }

    /** Without the delete sign, the rows that the source has lost may be just what the target is for. */
    boolean keepsDeletedRows() {
        return followsLog && !plan.appliesDeletes();
    }

    boolean removes() {
        return wantsRemoval() && sharers.isEmpty();
    }

    private boolean wantsRemoval() {
        return mends() && (options.extra() == Extra.UNSAID ? !keepsDeletedRows() : options.extra() == Extra.REMOVE);
    }

    /** Whether the target's rows depend on the changes that led to the source's, and not on those alone. */
    boolean keepsHistory() {
        Stream<String> key = plan.mappings().stream().filter(this::isKey).map(InsertPlan.Mapping::expression);
        return !plan.target().model().keyed()
                || Stream.concat(key, Stream.ofNullable(plan.filter())).anyMatch(this::describesChange);
    }

    Comparison.Extent extent(long run) {
        return new Comparison.Extent(run, KeyCondition.of(plan, options.bounds()), values(true));
    }

    /** The columns that the job writes and that hold more than the source row tells, such as the time of the load. */
    List<String> uncompared() {
        return values(false);
    }

    /** Those of them that also depend on the source row. */
    List<String> uncomparedFromSource() {
        List<String> uncompared = uncompared();
        return plan.mappings().stream()
                .filter(mapping -> uncompared.contains(mapping.column().name())
                        && plan.input().sourceColumns().stream()
                                .anyMatch(column -> mapping.inputColumns().contains(column.name())))
                .map(mapping -> mapping.column().name())
                .toList();
    }

    private List<String> values(boolean repeatable) {
        return plan.mappings().stream()
                .filter(mapping -> !isKey(mapping) && repeatable == isRepeatable(mapping))
                .map(mapping -> mapping.column().name())
                .toList();
    }

    private boolean isRepeatable(InsertPlan.Mapping mapping) {
        return !describesChange(mapping.expression())
                && (mapping.plain()
                        || Repeatability.obstacle(mapping.expression()).isEmpty());
    }

    private boolean isKey(InsertPlan.Mapping mapping) {
        return plan.target().key().contains(mapping.column().name());
    }

    private boolean describesChange(String expression) {
        return plan.input().columns().stream()
                .skip(plan.input().sourceColumns().size())
                .map(Column::name)
                .anyMatch(name -> Lexer.tokenize(expression).stream()
                        .anyMatch(token -> token.isName() && token.value().equalsIgnoreCase(name)));
    }
}
