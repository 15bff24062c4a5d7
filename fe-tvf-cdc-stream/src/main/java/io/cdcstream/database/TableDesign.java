package io.cdcstream.database;

import static java.util.stream.Collectors.toSet;

import io.cdcstream.change.SourceColumn;
import io.cdcstream.change.TableId;
import io.cdcstream.change.TableSchema;
import io.cdcstream.data.Column;
import io.cdcstream.data.DataType;
import io.cdcstream.error.Problem;
import io.cdcstream.sql.Quoting;
import io.cdcstream.sql.Report;
import io.cdcstream.sql.TableName;
import io.cdcstream.tvf.DatabaseArguments;
import io.cdcstream.tvf.FromTo;
import io.cdcstream.tvf.InsertPlan;
import io.cdcstream.tvf.KeyRules;
import io.cdcstream.tvf.ResultSchema;
import io.cdcstream.tvf.SchemaChangeBehavior;
import io.cdcstream.tvf.SourceType;
import io.cdcstream.tvf.TargetTable;
import java.time.ZoneId;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.HashSet;
import java.util.Iterator;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.stream.Stream;

/** For each source table of a job {@code TO DATABASE}: its target, the statement that creates that, and its plan. */
public final class TableDesign {
    private static final DataType SHARD_TYPE = DataType.varchar(1024);

    private final DatabaseArguments arguments;
    private final String database;
    private final ZoneId zone;

    public TableDesign(DatabaseArguments arguments, ZoneId zone) {
        this.arguments = arguments;
        this.database = ((FromTo.ToDatabase) arguments.to()).name();
        this.zone = zone;
    }

    public Placement placement(TableId table) {
        Map<String, String> shard = new LinkedHashMap<>();
        if (arguments.shardName() != null) {
            shard.put("__CDC_SHARD__", arguments.shardName());
        }
        if (arguments.shardColumns() || arguments.tables().merges(table)) {
            if (arguments.source().type() == SourceType.POSTGRES) {
                shard.put("__CDC_DATABASE__", arguments.source().database());
                shard.put("__CDC_SCHEMA__", table.namespace());
            } else {
                shard.put("__CDC_DATABASE__", table.namespace());
            }
            shard.put("__CDC_TABLE__", table.name());
        }
        return new Placement(new TableName(database, arguments.tables().targetName(table)), shard);
    }

    /** Refuses tables of this job whose rows would meet. */
    public void checkPlacements(List<TableId> tables, Report report) {
        Map<String, List<TableId>> byTarget = new HashMap<>();
        for (TableId table : tables) {
            Placement placement = placement(table);
            List<TableId> others = byTarget.computeIfAbsent(
                    placement.target().name().toLowerCase(Locale.ROOT), name -> new ArrayList<>());
            if (!others.isEmpty() && placement.collidesWith(placement(others.get(0)))) {
                report.refuse(
                        "%s and %s would both be written to %s, where equal keys would overwrite each other."
                                .formatted(others.get(0), table, placement.target()),
                        ("Give one of them another table.<name>.target_table, or merge them with"
                                + " \"shard_columns\" = \"true\"."));
            }
            others.add(table);
        }
    }

    /** The target as it would be created for these tables, which share it. */
    public TargetTable designed(List<TableSchema> sources) {
        TableSchema first = sources.get(0);
        Placement placement = placement(first.id());
        Map<String, Column> columns = new LinkedHashMap<>();
        placement.shard().keySet().forEach(name -> columns.put(name, new Column(name, SHARD_TYPE, false)));
        for (TableSchema source : sources) {
            for (SourceColumn column : names(source).usable()) {
                boolean key = source.keyColumns().contains(column);
                columns.merge(column.name().toLowerCase(Locale.ROOT), column(source, column), (one, other) -> {
                    DataType type = ColumnTypes.common(one.type(), other.type());
                    return new Column(
                            one.name(), key ? ColumnTypes.ofKey(type) : type, one.nullable() || other.nullable());
                });
            }
        }
        return new TargetTable(
                placement.target(),
                TargetTable.Model.MERGE_ON_WRITE,
                List.copyOf(columns.values()),
                key(first),
                Set.of());
    }

    /** A {@code CREATE TABLE IF NOT EXISTS} for {@link #designed}. */
    public String createTable(List<TableSchema> sources) {
        TargetTable shape = designed(sources);
        Map<String, String> comments = new HashMap<>();
        sources.forEach(
                source -> source.columns().forEach(column -> comments.putIfAbsent(column.name(), comment(column))));
        return new TableSql(shape.name())
                .create(
                        shape,
                        sources.get(0).attributes().getOrDefault(SourceColumn.COMMENT, ""),
                        comments,
                        arguments.targetKeys().tableProperties());
    }

    /**
     * Maps the columns that both tables have, by name. It refuses nothing, since after a crash the target may be ahead of
     * the schema: {@link #check} is for a table that joins.
     */
    public InsertPlan plan(TableSchema source, TargetTable target) {
        List<InsertPlan.Mapping> mappings = new ArrayList<>();
        Map<String, String> shard = placement(source.id()).shard();
        shard.forEach((name, value) -> target.column(name)
                .ifPresent(column ->
                        mappings.add(new InsertPlan.Mapping(column, Quoting.string(value), List.of(), false))));
        List<SourceColumn> usable = names(source).usable();
        // A key column that has been renamed on one side only is found by its place.
        Iterator<String> unmatched = target.key().stream()
                .filter(name -> Stream.concat(
                                shard.keySet().stream(), usable.stream().map(SourceColumn::name))
                        .noneMatch(name::equalsIgnoreCase))
                .iterator();
        Set<SourceColumn> used = new HashSet<>(source.keyColumns());
        for (SourceColumn column : usable) {
            Optional<Column> into = target.column(column.name());
            if (into.isEmpty() && source.keyColumns().contains(column) && unmatched.hasNext()) {
                into = target.column(unmatched.next());
            }
            if (into.isPresent()) {
                used.add(column);
                mappings.add(
                        new InsertPlan.Mapping(into.get(), Quoting.name(column.name()), List.of(column.name()), true));
            }
        }
        List<Column> input = source.columns().stream()
                .filter(used::contains)
                .map(SourceColumn::toColumn)
                .toList();
        return new InsertPlan(
                source.id(), new ResultSchema(input, false, true, zone), target, List.copyOf(mappings), null, true);
    }

    /** Refuses a target that cannot be kept equal to the source, and gives the ways in which it may still come to differ. */
    public List<Problem> check(TableSchema source, TargetTable target, Report report) {
        names(source).objections().forEach(problem -> report.refuse(problem.cause(), problem.fix()));
        String anew = "Drop it, so that the job creates it, or give table.%s.target_table another name."
                .formatted(source.id().name());
        if (target.model() != TargetTable.Model.MERGE_ON_WRITE) {
            report.refuse(
                    "%s is not a Merge-on-Write UNIQUE KEY table, so it cannot apply deletes.".formatted(target.name()),
                    anew);
            return List.of();
        }
        InsertPlan plan = plan(source, target);
        Set<String> written =
                plan.mappings().stream().map(mapping -> mapping.column().name()).collect(toSet());
        boolean keyFits = key(source).stream()
                        .allMatch(name -> target.key().stream().anyMatch(name::equalsIgnoreCase))
                && target.key().stream().allMatch(name -> written.stream().anyMatch(name::equalsIgnoreCase));
        if (!keyFits) {
            report.refuse(
                    "The key of %s is (%s), but the rows of %s need (%s)."
                            .formatted(
                                    target.name(),
                                    String.join(", ", target.key()),
                                    source.id(),
                                    String.join(", ", key(source))),
                    anew);
            return List.of();
        }
        target.columns().stream()
                .filter(column -> !written.contains(column.name()) && !target.canOmit(column))
                .forEach(column -> report.refuse(
                        "Column '%s' of %s is NOT NULL and has no default, but %s gives it no value."
                                .formatted(column.name(), target.name(), source.id()),
                        "Let it be NULL, or drop it."));
        KeyRules rules = new KeyRules(plan, source, arguments.offset().readsLog());
        rules.check(List.of(), report);
        return rules.warnings();
    }

    /** A note for each column that is not excluded, and yet does not reach the target. */
    public List<String> leftOut(TableSchema source, TargetTable target) {
        Stream<String> missing = names(source).usable().stream()
                .filter(column -> target.column(column.name()).isEmpty()
                        && !source.keyColumns().contains(column))
                .map(column -> "Column %s of %s is left out, since %s has no such column."
                        .formatted(column.name(), source.id(), target.name()));
        return Stream.concat(missing, source.leftOut().values().stream()).toList();
    }

    SchemaChangeBehavior behavior() {
        return arguments.behavior();
    }

    SourceType sourceType() {
        return arguments.source().type();
    }

    List<SourceColumn> kept(TableSchema source) {
        return arguments.tables().keptColumns(source);
    }

    ColumnNames names(TableSchema source) {
        return ColumnNames.of(
                source, kept(source), placement(source.id()).shard().keySet());
    }

    List<String> key(TableSchema source) {
        return Stream.concat(
                        placement(source.id()).shard().keySet().stream(),
                        source.keyColumns().stream().map(SourceColumn::name))
                .toList();
    }

    /** The column as a new table would have it. Where columns are never dropped, one that a source lacks is NULL. */
    Column column(TableSchema source, SourceColumn column) {
        boolean key = source.keyColumns().contains(column);
        boolean mayBeLacked = !key && (placement(source.id()).shared() || behavior() == SchemaChangeBehavior.IGNORE);
        return new Column(
                column.name(),
                key ? ColumnTypes.ofKey(column.type()) : ColumnTypes.ofValue(column.type()),
                mayBeLacked || mayArriveAsNull(column));
    }

    /** Zero dates, NaN and text that is not Unicode arrive as NULL, whatever the source's column says. */
    boolean mayArriveAsNull(SourceColumn column) {
        return column.nullable()
                || switch (column.type().kind()) {
                    case BOOLEAN, TINYINT, SMALLINT, INT, BIGINT, LARGEINT, FLOAT, DOUBLE, JSON -> false;
                    case DECIMAL -> sourceType() == SourceType.POSTGRES;
                    case CHAR, VARCHAR, STRING -> sourceType() == SourceType.MYSQL;
                    case DATE, DATETIME, ARRAY -> true;
                };
    }

    static String comment(SourceColumn column) {
        return column.attributes().getOrDefault(SourceColumn.COMMENT, "");
    }
}
