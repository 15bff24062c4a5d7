package io.cdcstream.target.doris;

import static java.util.stream.Collectors.joining;

import io.cdcstream.data.Column;
import io.cdcstream.data.DataType;
import io.cdcstream.sql.Quoting;
import io.cdcstream.sql.TableName;
import io.cdcstream.tvf.InsertPlan;
import io.cdcstream.tvf.ResultSchema;
import java.util.List;
import java.util.Optional;
import java.util.function.IntFunction;
import java.util.stream.IntStream;

/**
 * The statements that take a batch from a staging table into the target. The staging table holds each input column as
 * text, so that no change of a source's type outdates it.
 */
final class StagedSql {
    /** A row to write. */
    static final int NEW = 0;

    /** An old image, whose row is in the target only if it passes the WHERE. */
    static final int OLD = 1;

    /** An old image that the WHERE cannot judge. */
    static final int OLD_KEY = 2;

    private static final String DEFAULT_ALIAS = "cdc_stream";

    private final Mapping mapping;
    private final InsertPlan plan;
    private final TableName staging;
    private final String batch;
    private final List<Output> outputs;

    StagedSql(Mapping mapping, TableName staging, String batch) {
        this.mapping = mapping;
        this.plan = mapping.plan();
        this.staging = staging;
        this.batch = batch;
        this.outputs = mapping.outputs();
    }

    static String field(int input) {
        return "c" + (input + 1);
    }

    static String create(Mapping mapping, TableName staging) {
        String inputs = list(mapping.plan().input().columns().size(), i -> Quoting.name(field(i)) + " STRING NULL");
        return create(staging, "`kind` TINYINT NOT NULL, " + inputs, 4, mapping.table());
    }

    /** Of a scratch table with these columns after the two that all have. Its replicas go where the target's do. */
    static String create(TableName name, String columns, int buckets, DorisTable target) {
        return ("CREATE TABLE IF NOT EXISTS %s (`batch` VARCHAR(64) NOT NULL, `n` BIGINT NOT NULL, %s)"
                        + " DUPLICATE KEY(`batch`) DISTRIBUTED BY HASH(`n`) BUCKETS %s%s")
                .formatted(
                        Quoting.name(name),
                        columns,
                        buckets,
                        target.replication().isEmpty() ? "" : " PROPERTIES (" + target.replication() + ")");
    }

    /** FORCE keeps it out of the recycle bin. */
    static String drop(TableName staging) {
        return "DROP TABLE IF EXISTS " + Quoting.name(staging) + " FORCE";
    }

    static String count(Step.StagedRows rows) {
        return "SELECT count(*) AS `staged` FROM %s WHERE `batch` = %s"
                .formatted(Quoting.name(rows.table()), Quoting.string(rows.batch()));
    }

    /** Deletes the rows of a keyed target that all that follows FROM gives under the alias {@code stored}. */
    static String removal(Mapping mapping, String label, String from) {
        List<DorisColumn> written = mapping.table().columns().stream()
                .filter(column -> column.key()
                        || mapping.outputs().stream()
                                .anyMatch(output -> output.column().equals(column)))
                .toList();
        return "INSERT INTO %s WITH LABEL %s (%s, %s) SELECT %s, 1 FROM %s"
                .formatted(
                        Quoting.name(mapping.table().name()),
                        Quoting.name(label),
                        list(written.size(), i -> Quoting.name(written.get(i).name())),
                        Quoting.name(ResultSchema.DELETE_SIGN),
                        written.stream()
                                .map(column -> column.key()
                                                || column.name()
                                                        .equalsIgnoreCase(
                                                                mapping.table().sequence())
                                        ? "`stored`." + Quoting.name(column.name())
                                        : column.placeholderSql())
                                .collect(joining(", ")),
                        from);
    }

    /** The job's SELECT over no rows. */
    static String probe(InsertPlan plan) {
        List<Column> inputs = plan.input().columns();
        return "SELECT %s FROM (SELECT %s) %s%s%s LIMIT 0"
                .formatted(
                        list(plan.mappings().size(), i -> {
                            InsertPlan.Mapping mapping = plan.mappings().get(i);
                            String value = mapping.plain()
                                    ? reference(plan, mapping.inputColumns().get(0))
                                    : mapping.expression();
                            return "(" + value + ") AS " + value(i);
                        }),
                        list(
                                inputs.size(),
                                i -> FitSql.typed("NULL", inputs.get(i).type()) + " AS "
                                        + Quoting.name(inputs.get(i).name())),
                        alias(plan),
                        joins(plan),
                        where(plan));
    }

    /** An input column, named so that no joined table can have it too. */
    static String reference(InsertPlan plan, String input) {
        return (plan.joins() == null ? "" : alias(plan) + ".") + Quoting.name(input);
    }

    /** Finds the first rows with a value that does not fit: the number {@code n}, {@code output} and {@code content} of each. */
    Optional<String> misfits(long limit) {
        StringBuilder output = new StringBuilder();
        StringBuilder content = new StringBuilder();
        for (int i = 0; i < outputs.size(); i++) {
            String misfit = FitSql.misfit(value(i), outputs.get(i)).orElse(null);
            if (misfit != null) {
                output.append(" WHEN %s THEN %d".formatted(misfit, i));
                content.append(" WHEN %s THEN %s"
                        .formatted(
                                misfit,
                                outputs.get(i).column().isSketch() ? "NULL" : "CAST(" + value(i) + " AS STRING)"));
            }
        }
        return output.isEmpty()
                ? Optional.empty()
                : Optional.of(
                        ("SELECT `n`, `output`, `content` FROM (SELECT `n`, CASE%s END AS `output`, CASE%s END AS `content`"
                                        + " FROM (%s) `mapped`) `judged` WHERE `output` IS NOT NULL ORDER BY `n` LIMIT %s")
                                .formatted(output, content, mapped(), limit));
    }

    /** Finds the first row that would lose to the target's: its number {@code n}, and the values {@code ours} and {@code theirs}. */
    Optional<String> firstLoser() {
        return mapping.sequence().map(sequence -> {
            String ours = "`changed`." + value(outputs.indexOf(sequence));
            String theirs = "`stored`." + Quoting.name(sequence.column().name());
            return ("SELECT `changed`.`n` AS `n`, CAST(%s AS STRING) AS `ours`, CAST(%s AS STRING) AS `theirs` FROM (%s) `changed` %s"
                            + " WHERE %s IS NOT NULL AND (%s IS NULL OR %s < %s) ORDER BY `changed`.`n` LIMIT 1")
                    .formatted(
                            ours,
                            theirs,
                            lastOfEachKey(upserts()),
                            joinStored(i -> "`changed`." + value(i)),
                            theirs,
                            ours,
                            ours,
                            theirs);
        });
    }

    String insert(String label) {
        boolean deletes = plan.appliesDeletes();
        String rows = deletes ? upserts() + " UNION ALL " + deletes() : upserts();
        return "INSERT INTO %s WITH LABEL %s (%s%s) SELECT %s%s FROM (%s) `result`"
                .formatted(
                        Quoting.name(mapping.table().name()),
                        Quoting.name(label),
                        list(
                                outputs.size(),
                                i -> Quoting.name(outputs.get(i).column().name())),
                        deletes ? ", " + Quoting.name(ResultSchema.DELETE_SIGN) : "",
                        list(outputs.size(), StagedSql::value),
                        deletes ? ", `deleted`" : "",
                        mapping.keyed() ? lastOfEachKey(rows) : rows);
    }

    /** An INSERT keeps no order, so each key may come only once. A new image beats an old one. */
    private String lastOfEachKey(String rows) {
        String values = list(outputs.size(), StagedSql::value);
        return ("SELECT `n`, `deleted`, %s FROM (SELECT `n`, `deleted`, %s, row_number() OVER (PARTITION BY %s"
                        + " ORDER BY `deleted`, `n` DESC) AS `place` FROM (%s) `images`) `ranked` WHERE `place` = 1")
                .formatted(
                        values, values, keyIndexes().mapToObj(StagedSql::value).collect(joining(", ")), rows);
    }

    private String upserts() {
        return "SELECT `n`, 0 AS `deleted`, %s FROM (%s) `mapped`"
                .formatted(
                        list(outputs.size(), i -> outputs.get(i).column().convert(value(i)) + " AS " + value(i)),
                        mapped());
    }

    /** The job's SELECT over the new images. */
    String mapped() {
        return "SELECT %s.`__cdc_n` AS `n`, %s FROM %s%s%s"
                .formatted(
                        alias(plan),
                        list(outputs.size(), this::selected),
                        images("= " + NEW),
                        joins(plan),
                        where(plan));
    }

    /**
     * Only the key is evaluated, since the source may log no more. A key that does not fit is not in the target. With a
     * sequence column a delete takes the stored value, which is the least that lets it win.
     */
    private String deletes() {
        String keys = "SELECT %s.`__cdc_n` AS `n`, %s FROM %s%s"
                .formatted(
                        alias(plan),
                        keyIndexes().mapToObj(this::selected).collect(joining(", ")),
                        images("> " + NEW),
                        plan.filter() == null || plan.joins() != null
                                ? ""
                                : " WHERE `__cdc_kind` = %d OR (%s)".formatted(OLD_KEY, plan.filter()));
        IntFunction<String> key = i -> outputs.get(i).column().convert("`keyed`." + value(i));
        String values = list(outputs.size(), i -> {
            DorisColumn column = outputs.get(i).column();
            boolean stored = mapping.sequence().equals(Optional.of(outputs.get(i)));
            return (column.key()
                            ? key.apply(i)
                            : stored ? "`stored`." + Quoting.name(column.name()) : column.placeholderSql())
                    + " AS " + value(i);
        });
        String misfits = keyIndexes()
                .mapToObj(i -> FitSql.misfit("`keyed`." + value(i), outputs.get(i)))
                .flatMap(Optional::stream)
                .collect(joining(" OR "));
        return "SELECT `keyed`.`n` AS `n`, 1 AS `deleted`, %s FROM (%s) `keyed`%s%s"
                .formatted(
                        values,
                        keys,
                        mapping.sequence().isPresent() ? " " + joinStored(key) : "",
                        misfits.isEmpty() ? "" : " WHERE NOT coalesce(" + misfits + ", false)");
    }

    private String joinStored(IntFunction<String> key) {
        return keyIndexes()
                .mapToObj(i -> "`stored`.%s %s %s"
                        .formatted(
                                Quoting.name(outputs.get(i).column().name()),
                                outputs.get(i).column().nullable() ? "<=>" : "=",
                                key.apply(i)))
                .collect(joining(" AND ", "JOIN " + Quoting.name(mapping.table().name()) + " `stored` ON ", ""));
    }

    /** The staged rows of some kinds, as the columns of cdc_stream and under its alias. */
    private String images(String kinds) {
        List<Column> inputs = plan.input().columns();
        return "(SELECT `n` AS `__cdc_n`, `kind` AS `__cdc_kind`, %s FROM (SELECT * FROM %s WHERE `batch` = %s AND `kind` %s) `staged`) %s"
                .formatted(
                        list(
                                inputs.size(),
                                i -> FitSql.typed(
                                                "`staged`." + Quoting.name(field(i)),
                                                inputs.get(i).type()) + " AS "
                                        + Quoting.name(inputs.get(i).name())
                                        + (isJson(inputs.get(i))
                                                ? ", `staged`." + Quoting.name(field(i)) + " AS " + text(i)
                                                : "")),
                        Quoting.name(staging),
                        Quoting.string(batch),
                        kinds,
                        alias(plan));
    }

    /** JSON that goes into a text column is not parsed on the way, which would respace it and round long numbers. */
    private String selected(int index) {
        Output output = outputs.get(index);
        Column input = output.input();
        String expression =
                input != null && isJson(input) && Fit.isText(output.column().type())
                        ? alias(plan) + "." + text(mapping.indexOf(input))
                        : output.expression();
        return "(" + expression + ") AS " + value(index);
    }

    private static boolean isJson(Column input) {
        return input.type().kind() == DataType.Kind.JSON;
    }

    private static String text(int input) {
        return "`__cdc_text" + (input + 1) + "`";
    }

    private IntStream keyIndexes() {
        return IntStream.range(0, outputs.size())
                .filter(i -> outputs.get(i).column().key());
    }

    static String value(int output) {
        return "`__cdc_v" + (output + 1) + "`";
    }

    private static String alias(InsertPlan plan) {
        return Quoting.name(plan.joins() == null ? DEFAULT_ALIAS : plan.joins().alias());
    }

    private static String joins(InsertPlan plan) {
        return plan.joins() == null ? "" : " " + plan.joins().text();
    }

    private static String where(InsertPlan plan) {
        return plan.filter() == null ? "" : " WHERE (" + plan.filter() + ")";
    }

    private static String list(int size, IntFunction<String> item) {
        return IntStream.range(0, size).mapToObj(item).collect(joining(", "));
    }
}
