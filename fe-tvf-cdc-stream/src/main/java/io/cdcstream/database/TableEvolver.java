package io.cdcstream.database;

import static io.cdcstream.tvf.SchemaChangeBehavior.IGNORE;
import static io.cdcstream.tvf.SchemaChangeBehavior.STOP;

import io.cdcstream.change.SourceColumn;
import io.cdcstream.change.TableSchema;
import io.cdcstream.data.Column;
import io.cdcstream.data.DataType;
import io.cdcstream.database.ColumnPairs.Origin;
import io.cdcstream.database.ColumnPairs.Pair;
import io.cdcstream.database.Evolution.Copy;
import io.cdcstream.error.CdcException;
import io.cdcstream.error.ErrorCode;
import io.cdcstream.error.Problem;
import io.cdcstream.tvf.ColumnChanges;
import io.cdcstream.tvf.TargetTable;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;

/**
 * Works out one {@link Evolution}. Where it finds a change already made, it cannot tell whether that kept the column's
 * values, so it has the table copied again.
 */
final class TableEvolver {
    private final TableDesign design;
    private final TableSchema source;
    private final TargetTable target;
    private final TableSql sql;
    private final boolean shared;
    private final boolean alters;

    private final List<String> statements = new ArrayList<>();
    /** What happened at the source, a clause each. */
    private final List<String> changes = new ArrayList<>();

    private final List<Problem> warnings = new ArrayList<>();
    /** Why some of the statements are left to the user. */
    private final List<String> objections = new ArrayList<>();

    private Copy copy = Copy.NONE;
    private boolean altersKey;
    private boolean emptiesOtherShards;

    TableEvolver(TableDesign design, TableSchema source, TargetTable target) {
        this.design = design;
        this.source = source;
        this.target = target;
        this.sql = new TableSql(target.name());
        this.shared = design.placement(source.id()).shared();
        this.alters = design.behavior() != IGNORE;
    }

    /** Makes room for one more shard. If its key does not fit, {@link TableDesign#check} says so. */
    Evolution admit() {
        if (shared && alters && hasWantedKey()) {
            for (SourceColumn column : design.names(source).usable()) {
                target.column(column.name()).ifPresentOrElse(have -> reshape(have, column, false), () -> add(column));
            }
        }
        return finish("%s joins %s".formatted(source.id(), target.name()));
    }

    Evolution evolve(ColumnPairs pairs) {
        checkNames(pairs.from());
        if (!pairs.keepsKey(source)) {
            followKey(pairs.from());
        }
        for (Pair pair : pairs.pairs()) {
            SourceColumn before = pair.before();
            if (before == null) {
                followAdded(pair);
            } else if (before.name().equalsIgnoreCase(pair.now().name())) {
                followKept(pairs.from(), before, pair, target.column(before.name()));
            } else {
                followRenamed(pairs.from(), before, pair);
            }
        }
        for (SourceColumn column : pairs.gone()) {
            changes.add("column %s is gone".formatted(column.name()));
            retire(column);
        }
        return finish("The schema of %s changed".formatted(source.id()));
    }

    private void checkNames(TableSchema from) {
        List<Problem> problems = new ArrayList<>(design.names(source).objections());
        problems.removeAll(design.names(from).objections());
        if (alters && !problems.isEmpty()) {
            throw CdcException.of(ErrorCode.DECISION_NEEDED, problems);
        }
        problems.forEach(problem -> changes.add("a column whose name Doris cannot take is left out"));
    }

    private void followKey(TableSchema from) {
        String change = "the primary key was (%s) and is now (%s)".formatted(keyNames(from), keyNames(source));
        if (source.key().isEmpty() || !hasWantedKey()) {
            throw new CdcException(
                    ErrorCode.DECISION_NEEDED,
                    "The schema of %s changed: %s. No table's key can be altered, and all before the change is in %s."
                            .formatted(source.id(), change, target.name()),
                    source.key().isEmpty()
                            ? "Give the table a key again and run RESYNC JOB, or take it out with ALTER JOB."
                            : makeAnew());
        }
        changes.add(change);
        require(Copy.ROWS);
    }

    private void followAdded(Pair pair) {
        SourceColumn column = pair.now();
        Optional<Column> have = target.column(column.name());
        if (have.isEmpty() && !alters) {
            changes.add("column %s was added and is left out".formatted(column.name()));
            return;
        }
        if (have.isEmpty() && (pair.origin() == Origin.EXCLUDED || pair.origin() == Origin.PERHAPS_EXCLUDED)) {
            throw new CdcException(
                    ErrorCode.DECISION_NEEDED,
                    "An excluded column of %s %s renamed to %s, which exclude_columns does not name."
                            .formatted(
                                    source.id(),
                                    pair.origin() == Origin.EXCLUDED ? "was" : "is gone, and may have been",
                                    column.name()),
                    "To keep it out, add that name to table.%s.exclude_columns with ALTER JOB. To copy it, run %s; then resume the job."
                            .formatted(source.id().name(), addition(column)));
        }
        changes.add("column %s was added".formatted(column.name()));
        have.ifPresentOrElse(found -> reshape(found, column, false), () -> add(column));
        // In a shared table another shard has added it, and this one's rows have NULL.
        boolean mayHoldValues = have.isPresent()
                && (!shared || !alters || target.defaulted().contains(have.get().name()));
        if (pair.origin() != Origin.ADDED_AS_NULL || mayHoldValues) {
            require(Copy.VALUES);
        }
    }

    private void followRenamed(TableSchema from, SourceColumn before, Pair pair) {
        SourceColumn now = pair.now();
        Optional<Column> old = target.column(before.name());
        Optional<Column> taken = target.column(now.name());
        boolean renames = alters && !shared;
        changes.add("column %s was renamed to %s%s"
                .formatted(
                        before.name(),
                        now.name(),
                        alters || taken.isPresent() || isKey(now) ? "" : ", which is left out"));
        if (old.isEmpty()) {
            taken.ifPresent(column -> require(Copy.VALUES));
            followKept(from, before, pair, taken);
        } else if (renames || (isKey(now) && taken.isPresent())) {
            if (taken.isPresent()) {
                objections.add("%s already has a column %s".formatted(target.name(), now.name()));
                statements.add(sql.drop(now.name()));
            }
            statements.add(sql.rename(old.get().name(), now.name()));
            followKept(from, before, pair, old.map(column -> new Column(now.name(), column.type(), column.nullable())));
        } else if (isKey(now)) {
            followKept(from, before, pair, old);
        } else {
            retire(before);
            taken.ifPresent(column -> reshape(column, now, false));
            if (taken.isEmpty() && alters) {
                add(now);
            }
            if (taken.isPresent() || alters) {
                require(Copy.VALUES);
            }
        }
    }

    /** {@code have} is the target's column, under the name that it has once the statements so far have run. */
    private void followKept(TableSchema from, SourceColumn before, Pair pair, Optional<Column> have) {
        SourceColumn now = pair.now();
        boolean replaced = pair.origin() == Origin.REPLACED;
        DataType was = design.column(from, before).type();
        DataType wanted = design.column(source, now).type();
        if (replaced) {
            changes.add("column %s is now another one".formatted(now.name()));
        } else if (!before.sourceType().equals(now.sourceType())) {
            changes.add("column %s is now %s".formatted(now.name(), now.sourceType()));
        }
        boolean inPlace = ColumnTypes.widened(was, wanted)
                .filter(wider -> ColumnTypes.canModify(was, wider))
                .isPresent();
        if (have.isEmpty()) {
            // Either the table was made without it, or it was dropped in order to be added anew.
            if (alters && !isKey(now) && (replaced || !inPlace)) {
                add(now);
                require(Copy.VALUES);
            }
            return;
        }
        Column column = have.get();
        int planned = statements.size();
        boolean usersChoice = ColumnTypes.areAlike(was, wanted)
                && !ColumnTypes.areAlike(column.type(), wanted)
                && !(shared && ColumnTypes.rounds(column.type()));
        if (!was.equals(wanted) && !usersChoice) {
            reshape(column, now, replaced);
        } else if (design.mayArriveAsNull(now) && !design.mayArriveAsNull(before)) {
            modify(column, column.type(), now);
        }
        boolean alreadyMade = statements.size() == planned
                && !was.equals(wanted)
                && column.type().equals(wanted)
                && (isKey(now) || !(shared || ColumnTypes.isText(wanted)));
        if (pair.origin() != Origin.SAME
                || !inPlace
                || alreadyMade
                || !ColumnChanges.leavesValues(before, now, design.sourceType())) {
            require(isKey(now) || isInTargetKey(before) || isInTargetKey(now) ? Copy.ROWS : Copy.VALUES);
        }
    }

    /** Lets the target's column hold the source's values. {@code replaced} says that its present ones are of no use. */
    private void reshape(Column have, SourceColumn column, boolean replaced) {
        DataType wanted = design.column(source, column).type();
        // Only a table that the user made has JSON for text, or a shorter text key.
        if (ColumnTypes.isText(wanted)
                && (have.type().equals(DataType.JSON) || (isKey(column) && ColumnTypes.isText(have.type())))) {
            wanted = have.type();
        }
        DataType common = ColumnTypes.common(have.type(), wanted);
        Optional<DataType> wider = shared ? Optional.of(common) : ColumnTypes.widened(have.type(), wanted);
        if (!alters) {
            warnOfRounding(have, column, common);
        } else if (wider.isPresent() && canModify(have, wider.get(), column)) {
            modify(have, wider.get(), column);
        } else if (isKey(column)) {
            throw new CdcException(
                    ErrorCode.DECISION_NEEDED,
                    "The key column %s of %s is now %s, which the %s of %s cannot be altered to hold."
                            .formatted(column.name(), source.id(), column.sourceType(), have.type(), target.name()),
                    makeAnew());
        } else {
            if (shared || (wider.isEmpty() && !replaced)) {
                objections.add("column %s of %s cannot be altered from %s to %s without losing values"
                        .formatted(have.name(), target.name(), have.type(), shared ? common : wanted));
            }
            emptiesOtherShards |= shared;
            statements.add(sql.drop(have.name()));
            statements.add(
                    sql.add(new Column(have.name(), shared ? common : wanted, true), TableDesign.comment(column)));
            require(Copy.VALUES);
        }
    }

    private boolean canModify(Column have, DataType wider, SourceColumn column) {
        return ColumnTypes.canModify(have.type(), wider)
                && !(isKey(column) && (wider.equals(DataType.STRING) || ColumnTypes.rounds(wider)));
    }

    private void warnOfRounding(Column have, SourceColumn column, DataType common) {
        if (ColumnTypes.rounds(have.type()) && !common.equals(have.type())) {
            warnings.add(new Problem(
                    "Column %s of %s is now %s, and its values are rounded to the %s of %s."
                            .formatted(column.name(), source.id(), column.sourceType(), have.type(), target.name()),
                    "Give the target's column a wider type, and run RESYNC JOB."));
        }
    }

    private void modify(Column have, DataType type, SourceColumn column) {
        Column modified =
                new Column(have.name(), type, have.nullable() || (!isKey(column) && design.mayArriveAsNull(column)));
        if (alters && !modified.equals(have)) {
            altersKey |= isKey(column);
            statements.add(sql.modify(modified, isKey(column), TableDesign.comment(column)));
        }
    }

    private void add(SourceColumn column) {
        statements.add(addition(column));
    }

    private String addition(SourceColumn column) {
        return sql.add(
                new Column(column.name(), ColumnTypes.ofValue(column.type()), true), TableDesign.comment(column));
    }

    /** For a column that the source no longer gives. Where it stays, the rows that are written from now on have NULL. */
    private void retire(SourceColumn gone) {
        Column have = target.column(gone.name()).orElse(null);
        if (have == null) {
            return;
        }
        if (isInTargetKey(gone)) {
            throw new CdcException(
                    ErrorCode.DECISION_NEEDED,
                    "%s no longer has a column %s, which is in the key of %s."
                            .formatted(source.id(), gone.name(), target.name()),
                    "Run %s; then RESYNC JOB, which creates it anew unless you do.".formatted(sql.dropTable())
                            + (shared
                                    ? refillShards()
                                    : " If the column was renamed, rename it in the target instead, and resume the job."));
        }
        if (alters && !shared) {
            statements.add(sql.drop(have.name()));
            return;
        }
        if (!target.canOmit(have)) {
            statements.add(sql.modify(new Column(have.name(), have.type(), true), false, TableDesign.comment(gone)));
            if (!alters) {
                objections.add("column %s of %s is NOT NULL and has no default".formatted(have.name(), target.name()));
            }
        }
        if (alters) {
            require(Copy.VALUES);
        } else {
            changes.add("%s keeps its column %s, which is no longer written".formatted(target.name(), have.name()));
        }
    }

    private Evolution finish(String event) {
        String what = event + (changes.isEmpty() ? "." : ": " + String.join("; ", changes) + ".");
        if (design.behavior() == STOP && !statements.isEmpty()) {
            objections.add("schema_change_behavior is stop");
        }
        if (!objections.isEmpty()) {
            throw new CdcException(
                    ErrorCode.DECISION_NEEDED,
                    "%s The job does not alter %s by itself, since %s."
                            .formatted(what, target.name(), String.join(", and ", objections)),
                    runThenResume(statements) + (emptiesOtherShards ? refillShards() : ""));
        }
        String ifRefused = altersKey
                ? "Doris cannot alter a column that it hashes. " + makeAnew()
                : "Make that change by hand, repeating the column's DEFAULT if it has one, or name a new column in"
                        + " table.%s.exclude_columns with ALTER JOB. Then resume the job."
                                .formatted(source.id().name());
        return new Evolution(
                List.copyOf(statements),
                copy,
                changes.isEmpty() ? List.of() : List.of(what),
                List.copyOf(warnings),
                ifRefused);
    }

    private String makeAnew() {
        List<String> anew =
                List.of(sql.dropTable(), design.createTable(List.of(source)).replaceAll("\n *", " "));
        return runThenResume(anew) + " It copies the table again." + (shared ? refillShards() : "");
    }

    private static String runThenResume(List<String> statements) {
        return "Run %s; then resume the job.".formatted(String.join("; ", statements));
    }

    private String refillShards() {
        return " For the other shards, run RESYNC JOB on every job that writes %s.".formatted(target.name());
    }

    private boolean hasWantedKey() {
        List<String> wanted = design.key(source);
        return wanted.size() == target.key().size()
                && wanted.stream().allMatch(name -> target.key().stream().anyMatch(name::equalsIgnoreCase));
    }

    private boolean isKey(SourceColumn column) {
        return source.keyColumns().contains(column);
    }

    /** A table that the user made may have more columns in its key than the source has. */
    private boolean isInTargetKey(SourceColumn column) {
        return target.key().stream().anyMatch(column.name()::equalsIgnoreCase);
    }

    private void require(Copy least) {
        copy = least.compareTo(copy) > 0 ? least : copy;
    }

    private static String keyNames(TableSchema schema) {
        return String.join(
                ", ", schema.keyColumns().stream().map(SourceColumn::name).toList());
    }
}
