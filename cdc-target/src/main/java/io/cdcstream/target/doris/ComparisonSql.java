package io.cdcstream.target.doris;

import static java.util.stream.Collectors.joining;

import io.cdcstream.sql.Quoting;
import io.cdcstream.sql.TableName;
import java.util.List;
import java.util.Optional;
import java.util.function.Function;
import java.util.stream.IntStream;

/**
 * The statements of a comparison. The table of marks holds the target's key, after the two columns that a staging table
 * begins with.
 *
 * @param job the job's own mapping
 * @param extent a condition on the key's columns
 */
record ComparisonSql(Mapping job, TableName marks, String extent) {
    /** The {@code batch} of a row that is no mark. While it is there, nobody has emptied the table. */
    static final String SEAL = "seal";

    private static final String MARK = "'mark'";

    String createMarks() {
        return StagedSql.create(marks, eachKey(", ", key -> markOf(key) + " " + typeOf(key) + " NULL"), 8, job.table());
    }

    /** A type that holds the column's values, however its length is changed. */
    static String typeOf(DorisColumn column) {
        return column.isForeign() ? column.declared() : FitSql.castType(column.type());
    }

    /** Marks the staged rows. */
    String mark(ComparedRows rows, Step.StagedRows staged, String label) {
        return "INSERT INTO %s WITH LABEL %s (`batch`, `n`, %s) SELECT %s, `__cdc_n`, %s FROM (%s) `wanted`"
                .formatted(
                        Quoting.name(marks),
                        Quoting.name(label),
                        eachKey(", ", this::markOf),
                        MARK,
                        eachKey(", ", ComparisonSql::nameOf),
                        wanted(rows, staged));
    }

    /** The numbers {@code n} from {@code first} on of the staged rows that differ, and whether each is {@code missing}. */
    String differing(ComparedRows rows, Step.StagedRows staged, int first, int limit) {
        String same = rows.mapping().outputs().stream()
                .map(Output::column)
                .filter(column -> !column.key())
                .map(column ->
                        " AND %s <=> %s".formatted(comparable("`wanted`", column), comparable("`stored`", column)))
                .collect(joining());
        String stored = "SELECT 1 AS `__cdc_found`, %s FROM %s"
                .formatted(
                        job.table().columns().stream()
                                .filter(column -> column.key() || isOutput(rows, column))
                                .map(ComparisonSql::nameOf)
                                .collect(joining(", ")),
                        Quoting.name(job.table().name()));
        return ("SELECT `wanted`.`__cdc_n` AS `n`, CASE WHEN `stored`.`__cdc_found` IS NULL THEN 1 ELSE 0 END AS `missing`"
                        + " FROM (%s) `wanted` LEFT JOIN (%s) `stored` ON %s WHERE `wanted`.`__cdc_n` >= %s"
                        + " AND NOT (`stored`.`__cdc_found` IS NOT NULL AND `wanted`.`__cdc_fits`%s) ORDER BY `n` LIMIT %s")
                .formatted(wanted(rows, staged), stored, sameKey(key -> "`wanted`." + nameOf(key)), first, same, limit);
    }

    String countAll() {
        return "SELECT count(*) AS `found` FROM %s WHERE %s"
                .formatted(Quoting.name(job.table().name()), extent);
    }

    String countUnmarked() {
        return "SELECT count(*) AS `found` FROM " + unmarked();
    }

    String firstUnmarked(int limit) {
        String key = eachKey(", ", column -> "`stored`." + nameOf(column));
        return "SELECT %s FROM %s ORDER BY %s LIMIT %s".formatted(key, unmarked(), key, limit);
    }

    /** A delete takes the stored value of a sequence column, which is the least that lets it win. */
    String removeUnmarked(String label) {
        return StagedSql.removal(job, label, unmarked());
    }

    List<DorisColumn> keys() {
        return job.table().columns().stream().filter(DorisColumn::key).toList();
    }

    private String unmarked() {
        return ("(SELECT %s%s FROM %s WHERE %s) `stored` LEFT JOIN (SELECT * FROM %s WHERE `batch` = %s) `marks` ON %s"
                        + " WHERE `marks`.`n` IS NULL")
                .formatted(
                        eachKey(", ", ComparisonSql::nameOf),
                        sequence().map(column -> ", " + nameOf(column)).orElse(""),
                        Quoting.name(job.table().name()),
                        extent,
                        Quoting.name(marks),
                        MARK,
                        sameKey(key -> "`marks`." + markOf(key)));
    }

    /** The staged rows in the extent as the target should hold them, under its columns' names. */
    private String wanted(ComparedRows rows, Step.StagedRows staged) {
        List<Output> outputs = rows.mapping().outputs();
        String values = IntStream.range(0, outputs.size())
                .mapToObj(i -> ", %s AS %s"
                        .formatted(
                                outputs.get(i).column().convert(StagedSql.value(i)),
                                nameOf(outputs.get(i).column())))
                .collect(joining());
        String defaults = keys().stream()
                .filter(key -> !isOutput(rows, key))
                .map(key -> ", %s AS %s"
                        .formatted(
                                key.convert(key.fallback() == null ? "NULL" : Quoting.string(key.fallback())),
                                nameOf(key)))
                .collect(joining());
        String misfits = IntStream.range(0, outputs.size())
                .mapToObj(i -> rows.misfit(outputs.get(i), "`mapped`." + StagedSql.value(i)))
                .collect(joining(" OR "));
        return ("SELECT * FROM (SELECT `mapped`.`n` AS `__cdc_n`, NOT coalesce(%s, false) AS `__cdc_fits`%s%s"
                        + " FROM (%s) `mapped`) `converted` WHERE %s")
                .formatted(
                        misfits,
                        values,
                        defaults,
                        new StagedSql(rows.mapping(), staged.table(), staged.batch()).mapped(),
                        extent);
    }

    /** Doris cannot compare JSON or nested values, but prints equal ones alike. */
    private static String comparable(String relation, DorisColumn column) {
        String value = relation + "." + nameOf(column);
        return column.isForeign() || column.isNested() || column.declared().matches("(?i)jsonb?")
                ? "CAST(" + value + " AS STRING)"
                : value;
    }

    private String sameKey(Function<DorisColumn, String> other) {
        return eachKey(
                " AND ",
                key -> "`stored`.%s %s %s".formatted(nameOf(key), key.nullable() ? "<=>" : "=", other.apply(key)));
    }

    private Optional<DorisColumn> sequence() {
        return job.sequence().map(Output::column);
    }

    private static boolean isOutput(ComparedRows rows, DorisColumn column) {
        return rows.mapping().outputs().stream()
                .anyMatch(output -> output.column().equals(column));
    }

    private String eachKey(String separator, Function<DorisColumn, String> item) {
        return keys().stream().map(item).collect(joining(separator));
    }

    private String markOf(DorisColumn key) {
        return "`k" + (keys().indexOf(key) + 1) + "`";
    }

    private static String nameOf(DorisColumn column) {
        return Quoting.name(column.name());
    }
}
