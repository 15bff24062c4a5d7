package io.cdcstream.job;

import io.cdcstream.change.RowKey;
import io.cdcstream.change.TableChanges;
import io.cdcstream.data.Column;
import io.cdcstream.data.DataType;
import io.cdcstream.job.target.Comparison;
import io.cdcstream.sql.Result;
import io.cdcstream.statement.PassOptions;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.BitSet;
import java.util.List;
import java.util.StringJoiner;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** What a pass finds, and what follows from that for its statement and for the job's warnings. */
final class PassFindings {
    static final int SAMPLES = 5;

    private static final Column TABLE = new Column("Table", DataType.STRING, false);
    private static final List<Column> VERIFY_COLUMNS = List.of(
            TABLE,
            count("RowsChecked"),
            count("Missing"),
            count("Extra"),
            count("Different"),
            new Column("SampleKeys", DataType.STRING, false));
    private static final List<Column> RESYNC_COLUMNS = List.of(TABLE, count("RowsWritten"), count("RowsRemoved"));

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

    static List<Column> columns(PassOptions options) {
        if (options.kind() != PassOptions.Kind.RESYNC) {
            return VERIFY_COLUMNS;
        }
        return options.waits() ? RESYNC_COLUMNS : List.of();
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

    /** Those of the warnings from before the pass that no longer hold, or that a new one replaces. */
    List<Warning> disproved(List<Warning> before, PassRules rules, Comparison.Census census) {
        boolean rowsEqual = rules.isWhole() && hasAllRows(rules) && !rules.keepsHistory();
        boolean noExtra = rules.isWhole() && hasNoExtra(rules, census) && !rules.keepsHistory();
        boolean allEqual = rowsEqual && noExtra && unseen(rules).isEmpty();
        List<Warning.Kind> replaced =
                raised(rules, census).stream().map(Warning::kind).toList();
        return before.stream()
                .filter(warning -> replaced.contains(warning.kind())
                        || switch (warning.kind()) {
                            // Outside a RESYNC, a crash has left it from one that never began.
                            case RESYNCING -> rules.startsOver() || allEqual;
                            case IGNORED_TRUNCATE -> rowsEqual && noExtra;
                            case FOUND_DIFFERENT -> rowsEqual;
                            case FOUND_EXTRA -> noExtra;
                            case UNREPRESENTABLE, AMBIGUOUS_KEY -> rowsEqual && !hasAlike(met, warning);
                            default -> allEqual;
                        })
                .toList();
    }

    /** The columns in which the target can lack a change of the source without this pass seeing or mending that. */
    private List<String> unseen(PassRules rules) {
        return rules.startsOver()
                ? List.of()
                : Stream.concat(rules.uncomparedFromSource().stream(), incomparable.stream())
                        .toList();
    }

    /** Stands from the first difference until a pass over the same rows ends. */
    static Warning unfinished(PassRules rules) {
        return warning(
                Warning.Kind.FOUND_DIFFERENT,
                rules,
                "A VERIFY JOB found differences in %s, and has not finished. A VERIFY JOB ... REPAIR that does mends them."
                        .formatted(place(rules)));
    }

    private static String place(PassRules rules) {
        return rules.target()
                + (rules.isWhole() ? "" : " where " + rules.options().describeBounds());
    }

    List<Warning> raised(PassRules rules, Comparison.Census census) {
        List<Warning> raised = new ArrayList<>();
        String place = place(rules);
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
        } else if (rules.startsOver()) {
            raised.add(warning(
                    Warning.Kind.FOUND_EXTRA,
                    rules,
                    "%s, so RESYNC JOB removed no row, and some that were deleted at the source may be left."
                            .formatted(rules.sharing())));
        }
        return raised;
    }

    /** Those about values that the job has yet to warn of. */
    List<Warning> newlyMet(List<Warning> standing) {
        return met.stream().filter(warning -> !hasAlike(standing, warning)).toList();
    }

    private static boolean hasAlike(List<Warning> warnings, Warning wanted) {
        return warnings.stream().anyMatch(wanted::isAlike);
    }

    /** {@code copied} counts the rows that were read. */
    Result result(PassRules rules, Comparison.Census census, long copied) {
        String table = rules.target().toString();
        boolean known = rules.sharers().isEmpty();
        List<@Nullable String> row = rules.options().kind() == PassOptions.Kind.RESYNC
                ? Arrays.<@Nullable String>asList(
                        table,
                        Long.toString(rules.startsOver() ? copied : missing.rows + different.rows),
                        Long.toString(rules.removes() ? census.unmarked() : 0))
                : Arrays.<@Nullable String>asList(
                        table,
                        Long.toString(census.marked() + (rules.mends() ? 0 : missing.rows)),
                        Long.toString(missing.rows),
                        known ? Long.toString(census.unmarked()) : null,
                        Long.toString(different.rows),
                        samples(known ? census.unmarkedKeys() : List.of()));
        List<Column> columns = rules.options().kind() == PassOptions.Kind.RESYNC ? RESYNC_COLUMNS : VERIFY_COLUMNS;
        return new Result.Table(columns, Result.Table.of(columns, List.of(row)).cursor(), remarks(rules, census));
    }

    @Override
    public String toString() {
        return "%d missing, %d different".formatted(missing.rows, different.rows);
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
                    .formatted(rules.target(), rows(census.unmarked())));
        }
        if (!rules.startsOver() && !rules.uncompared().isEmpty()) {
            remarks.add("These columns depend on the change or the clock, and were not compared: %s."
                    .formatted(String.join(", ", rules.uncompared())));
        }
        if (!rules.startsOver() && !incomparable.isEmpty()) {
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

    private static Column count(String name) {
        return new Column(name, DataType.BIGINT, true);
    }
}
