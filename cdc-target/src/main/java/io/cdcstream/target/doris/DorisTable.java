package io.cdcstream.target.doris;

import io.cdcstream.error.CdcException;
import io.cdcstream.error.ErrorCode;
import io.cdcstream.sql.Quoting;
import io.cdcstream.sql.TableName;
import io.cdcstream.tvf.TargetTable;
import java.util.ArrayList;
import java.util.List;
import java.util.Locale;
import java.util.Objects;
import java.util.Optional;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * A table as Doris describes it.
 *
 * @param columns the visible ones, and then the hidden sequence column if there is one that a load must name
 * @param sequence the name of the column whose higher value wins
 * @param replication the property that says where its replicas go, ready for another CREATE TABLE; may be empty
 */
record DorisTable(
        TableName name,
        TargetTable.Model model,
        List<DorisColumn> columns,
        @Nullable String sequence,
        String replication) {
    private static final String HIDDEN_SEQUENCE = "__DORIS_SEQUENCE_COL__";
    private static final Pattern ENGINE =
            Pattern.compile("(?i)\\)\\s*ENGINE\\s*=\\s*OLAP\\s+(?:(UNIQUE|AGGREGATE|DUPLICATE) KEY)?");

    static DorisTable read(SqlPort sql, TableName name) {
        String what = "to describe " + name;
        String text = sql.query(what, "SHOW CREATE TABLE " + Quoting.name(name))
                .get(0)
                .text("Create Table");
        List<DorisColumn> columns = sql.query(what, "DESC " + Quoting.name(name)).stream()
                .map(DorisColumn::of)
                .toList();
        return of(name, text, columns);
    }

    static DorisTable of(TableName name, String createTable, List<DorisColumn> described) {
        String bare = createTable.replaceAll("(?s)`[^`]*+`|\"(?:[^\"\\\\]++|\\\\.)*+\"|'(?:[^'\\\\]++|\\\\.)*+'", "_");
        Matcher engine = ENGINE.matcher(bare);
        if (!engine.find() && !engine.reset(createTable).find()) {
            throw new CdcException(
                    ErrorCode.INVALID_STATEMENT,
                    "%s is a view or an external table, which a job cannot write.".formatted(name),
                    "Name one of Doris's own tables.");
        }
        String keys = Objects.toString(engine.group(1), "DUPLICATE").toUpperCase(Locale.ROOT);
        if (keys.equals("AGGREGATE")) {
            throw new CdcException(
                    ErrorCode.INVALID_STATEMENT,
                    "%s is an AGGREGATE KEY table, which would add an updated row to its old values.".formatted(name),
                    "Write to a UNIQUE KEY table, and aggregate in a query or a materialized view.");
        }
        String properties = createTable.substring(Math.max(0, createTable.lastIndexOf("PROPERTIES")));
        if (properties.contains("\"sequence_mapping.")) {
            throw new CdcException(
                    ErrorCode.INVALID_STATEMENT,
                    "%s has a sequence_mapping, under which a part of a change could be ignored unnoticed."
                            .formatted(name),
                    "Write to a table with one sequence column, or none.");
        }
        boolean onWrite = "true".equalsIgnoreCase(property(properties, "enable_unique_key_merge_on_write"));
        TargetTable.Model model = keys.equals("DUPLICATE")
                ? TargetTable.Model.DUPLICATE
                : onWrite ? TargetTable.Model.MERGE_ON_WRITE : TargetTable.Model.MERGE_ON_READ;
        List<DorisColumn> columns = new ArrayList<>(described);
        columns.removeIf(column -> column.name().startsWith("__DORIS_"));
        String sequence = property(properties, "function_column.sequence_col");
        String hiddenType = property(properties, "function_column.sequence_type");
        if (sequence == null && hiddenType != null) {
            sequence = HIDDEN_SEQUENCE;
            columns.add(
                    new DorisColumn(sequence, DorisColumn.typeOf(hiddenType), hiddenType, false, false, null, false));
        }
        String replication = Stream.of("replication_allocation", "replication_num")
                .flatMap(key -> Stream.ofNullable(property(properties, key))
                        .map(value -> "\"%s\" = \"%s\"".formatted(key, value)))
                .findFirst()
                .orElse("");
        return new DorisTable(name, model, List.copyOf(columns), sequence, replication);
    }

    private static @Nullable String property(String text, String key) {
        Matcher property = Pattern.compile("\"" + Pattern.quote(key) + "\"\\s*=\\s*\"([^\"]*)\"")
                .matcher(text);
        return property.find() ? property.group(1) : null;
    }

    Optional<DorisColumn> column(String columnName) {
        return columns.stream()
                .filter(column -> column.name().equalsIgnoreCase(columnName))
                .findFirst();
    }

    TargetTable toTargetTable() {
        return new TargetTable(
                name,
                model,
                columns.stream().map(DorisColumn::toColumn).toList(),
                columns.stream().filter(DorisColumn::key).map(DorisColumn::name).toList(),
                columns.stream()
                        .filter(column -> column.fallback() != null || column.autoIncrement())
                        .map(DorisColumn::name)
                        .collect(Collectors.toUnmodifiableSet()));
    }
}
