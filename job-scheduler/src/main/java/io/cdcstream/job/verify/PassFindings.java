package io.cdcstream.job.verify;

import static java.util.stream.Collectors.toSet;

import io.cdcstream.change.Checkpoint;
import io.cdcstream.change.RowKey;
import io.cdcstream.change.TableChanges;
import io.cdcstream.change.TableId;
import io.cdcstream.job.live.Job;
import io.cdcstream.job.state.Warning;
import io.cdcstream.job.target.Comparison;
import java.util.ArrayList;
import java.util.BitSet;
import java.util.List;
import java.util.Set;
import java.util.StringJoiner;
import java.util.stream.Stream;

/** What the pass over one table finds, and what follows from that for its statement and for the job's warnings. */
final class PassFindings {
    static final int SAMPLES = 5;

    private final Group missing = new Group();
    private final Group different = new Group();
    private List<Warning> met = List.of();
    private List<String> incomparable = List.of();

    /** Rows that differ in one way. */
    private static final class Group {
        private final List<String> keys = new ArrayList<>();
        private long rows;

        void add(TableChanges copied, BitSet found) {
            rows += found.cardinality();
            found.stream()
                    .limit(SAMPLES - (long) keys.size())
                    .forEach(row -> keys.add(RowKey.describe(
                            copied.newRows(), row, copied.schema().key())));
        }
    }

    /**
     * The end of one table's pass.
     *
     * @param checked the rows of the SELECT
     * @param equal whether the table is now known to be equal, in all its rows and columns
     */
    record Outcome(
            PassRules rules,
            long checked,
            long missing,
            long extra,
            long different,
            String samples,
            List<String> remarks,
            boolean equal,
            List<Warning> disproved,
            List<Warning> raised) {
        TableId table() {
            return rules.plan().source();
        }

        /** In one write of the job's file. */
        static void settleWarnings(Job job, List<Outcome> outcomes) {
            replace(
                    job,
                    outcomes.stream()
                            .flatMap(outcome -> outcome.disproved.stream())
                            .toList(),
                    outcomes.stream()
                            .flatMap(outcome -> outcome.raised.stream())
                            .toList());
        }

        static void end(Job job, List<Warning> disproved) {
            replace(job, disproved, List.of());
        }

        private static void replace(Job job, List<Warning> disproved, List<Warning> raised) {
            List<Warning> ended = disproved.stream()
                    .filter(warning ->
                            warning.kind().clearable() && !job.target().isLasting(warning.message()))
                    .toList();
            if (!ended.isEmpty() || !raised.isEmpty()) {
                job.warnings().replace(ended, raised);
            }
        }
    }

    /** The warnings that no pass over one of these tables can end, and only passes over all of them can. */
    static List<Warning> ofNoTable(List<Warning> warnings, Checkpoint checkpoint) {
        Set<String> tables =
                checkpoint.tables().stream().map(table -> table.id().toString()).collect(toSet());
        return warnings.stream()
                .filter(warning -> !tables.contains(warning.table()))
                .toList();
    }

    void add(TableChanges copied, Comparison.Verdicts verdicts) {
        missing.add(copied, verdicts.missing());
        different.add(copied, verdicts.different());
    }

    void leaveOut(List<String> columns) {
        incomparable = columns;
    }

    /** A value that arrives changed is compared as it arrives, so the pass must not vouch for it. */
    void meet(List<Warning> aboutValues) {
        met = Warning.addAll(aboutValues, met);
    }

    /** @param before the job's warnings when the pass was asked for */
    Outcome outcome(PassRules rules, Comparison.Census census, List<Warning> before, List<Warning> now) {
        String table = rules.plan().source().toString();
        List<Warning> standing =
                now.stream().filter(warning -> warning.table().equals(table)).toList();
        List<Warning> earlier =
                before.stream().filter(warning -> warning.table().equals(table)).toList();
        return new Outcome(
                rules,
                census.marked() + (rules.mends() ? 0 : missing.rows),
                missing.rows,
                census.unmarked(),
                different.rows,
                samples(rules.sharers().isEmpty() ? census.unmarkedKeys() : List.of()),
                remarks(rules, census),
                isEqual(rules, census),
                Stream.concat(
                                disproved(earlier, rules, census).stream(),
                                standing.stream().filter(unfinished(rules)::isAlike))
                        .toList(),
                Stream.concat(
                                raised(rules, census).stream(),
                                met.stream().filter(warning -> !hasAlike(standing, warning)))
                        .toList());
    }

    private boolean isEqual(PassRules rules, Comparison.Census census) {
        return rules.coversRows()
                && hasAllRows(rules)
                && hasNoExtra(rules, census)
                && unseen(rules).isEmpty();
    }

    /** Those of the warnings from before the pass that no longer hold, or that a new one replaces. */
    private List<Warning> disproved(List<Warning> before, PassRules rules, Comparison.Census census) {
        boolean rowsEqual = rules.coversRows() && hasAllRows(rules);
        boolean noExtra = rules.coversRows() && hasNoExtra(rules, census);
        List<Warning.Kind> replaced =
                raised(rules, census).stream().map(Warning::kind).toList();
        return before.stream()
                .filter(warning -> replaced.contains(warning.kind())
                        || switch (warning.kind()) {
                            case IGNORED_TRUNCATE -> rowsEqual && noExtra;
                            case FOUND_DIFFERENT -> rowsEqual;
                            case FOUND_EXTRA -> noExtra;
                            case UNREPRESENTABLE, AMBIGUOUS_KEY -> rowsEqual && !hasAlike(met, warning);
                            default -> isEqual(rules, census);
                        })
                .toList();
    }

    /** The columns in which the target can lack a change of the source without this pass seeing or mending that. */
    private List<String> unseen(PassRules rules) {
        return rules.copiesAgain()
                ? List.of()
                : Stream.concat(rules.uncomparedFromSource().stream(), incomparable.stream())
                        .toList();
    }

    /** Stands from the first difference until a pass over the same rows ends. */
    static Warning unfinished(PassRules rules) {
        return warning(
                Warning.Kind.FOUND_DIFFERENT,
                rules,
                "A VERIFY JOB found differences in %s, and has not finished. Run VERIFY JOB ... REPAIR to its end to mend them."
                        .formatted(place(rules)));
    }

    private static String place(PassRules rules) {
        return rules.label()
                + (rules.isWhole() ? "" : " where " + rules.options().describeBounds());
    }

    private List<Warning> raised(PassRules rules, Comparison.Census census) {
        List<Warning> raised = new ArrayList<>();
        String place = place(rules);
        if (rules.feeds()) {
            return raised;
        }
        if (rules.keepsHistory()) {
            raised.add(warning(
                    Warning.Kind.FOUND_DIFFERENT,
                    rules,
                    "RESYNC JOB appended every source row to %s once more, and left out the changes that the job had not read."
                            .formatted(place)));
            return raised;
        }
        if (!hasAllRows(rules)) {
            raised.add(warning(
                    Warning.Kind.FOUND_DIFFERENT,
                    rules,
                    "VERIFY JOB found %s missing and %d different in %s. Run VERIFY JOB ... REPAIR to mend that."
                            .formatted(rows(missing.rows), different.rows, place)));
        }
        if (hasNoExtra(rules, census)) {
            return raised;
        }
        if (rules.sharers().isEmpty()) {
            raised.add(warning(
                    Warning.Kind.FOUND_EXTRA,
                    rules,
                    "%s holds %s that the source lacks. Run VERIFY JOB ... REPAIR to mend that."
                            .formatted(place, rows(census.unmarked()))));
        } else if (rules.copiesAgain()) {
            raised.add(warning(
                    Warning.Kind.FOUND_EXTRA,
                    rules,
                    "%s, so RESYNC JOB removed no row, and some that were deleted at the source may be left."
                            .formatted(rules.sharing())));
        }
        return raised;
    }

    private static boolean hasAlike(List<Warning> warnings, Warning wanted) {
        return warnings.stream().anyMatch(wanted::isAlike);
    }

    private List<String> remarks(PassRules rules, Comparison.Census census) {
        List<String> remarks = new ArrayList<>();
        if (rules.keepsHistory()) {
            return remarks;
        }
        if (!rules.sharers().isEmpty()) {
            remarks.add("%s, so whether it holds extra rows of this job is unknown.".formatted(rules.sharing()));
        } else if (census.unmarked() > 0 && rules.keepsDeletedRows() && !rules.removes()) {
            remarks.add(("The job does not apply deletes, so %s keeps %s that the source lacks. To remove such rows,"
                            + " give REMOVE EXTRA to VERIFY JOB ... REPAIR or RESYNC JOB.")
                    .formatted(rules.label(), rows(census.unmarked())));
        }
        if (!rules.copiesAgain() && !rules.uncompared().isEmpty()) {
            remarks.add("These columns depend on the change or the clock, and were not compared: %s."
                    .formatted(String.join(", ", rules.uncompared())));
        }
        if (!rules.copiesAgain() && !incomparable.isEmpty()) {
            remarks.add("The target cannot compare values of these columns' types: %s."
                    .formatted(String.join(", ", incomparable)));
        }
        if (!unseen(rules).isEmpty()) {
            remarks.add("A lost change of %s would go unseen, so only RESYNC JOB ends a warning about such changes."
                    .formatted(String.join(" or ", unseen(rules))));
        }
        met.forEach(warning -> remarks.add(warning.message()));
        return remarks;
    }

    /** Once the pass is over. */
    private boolean hasAllRows(PassRules rules) {
        return rules.mends() || missing.rows + different.rows == 0;
    }

    /** A job without the delete sign has a standing warning about its extra rows. */
    private static boolean hasNoExtra(PassRules rules, Comparison.Census census) {
        return census.unmarked() == 0 || rules.removes() || rules.keepsDeletedRows();
    }

    private String samples(List<String> extraKeys) {
        StringJoiner text = new StringJoiner("; ");
        addSamples(text, "missing", missing.keys);
        addSamples(text, "extra", extraKeys);
        addSamples(text, "different", different.keys);
        return text.toString();
    }

    private static void addSamples(StringJoiner text, String label, List<String> keys) {
        if (!keys.isEmpty()) {
            text.add(label + " "
                    + String.join(", ", keys.stream().map(Warning::brief).toList()));
        }
    }

    private static Warning warning(Warning.Kind kind, PassRules rules, String message) {
        return Warning.raise(kind, rules.plan().source().toString(), message, 0, List.of());
    }

    private static String rows(long count) {
        return count + (count == 1 ? " row" : " rows");
    }
}
