package io.cdcstream.testing.doris.sql;

import static java.util.Objects.requireNonNull;
import static java.util.stream.Collectors.joining;

import io.cdcstream.testing.doris.storage.Column;
import io.cdcstream.testing.doris.storage.ColumnType;
import io.cdcstream.testing.doris.storage.ColumnType.Kind;
import io.cdcstream.testing.doris.storage.DorisError;
import io.cdcstream.testing.doris.storage.Row;
import io.cdcstream.testing.doris.storage.Table;
import io.cdcstream.testing.doris.storage.Values;
import java.sql.DriverManager;
import java.sql.ResultSet;
import java.sql.ResultSetMetaData;
import java.sql.SQLException;
import java.sql.Statement;
import java.time.LocalDateTime;
import java.util.ArrayList;
import java.util.Collection;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.StringJoiner;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.IntStream;
import org.duckdb.DuckDBAppender;
import org.duckdb.DuckDBConnection;
import org.jspecify.annotations.Nullable;

/** Evaluates queries over copies of the tables, which it makes in DuckDB when they are stale. One caller at a time. */
public final class QueryEngine implements AutoCloseable {
    private static final Pattern UNKNOWN_COLUMN =
            Pattern.compile("(?:Referenced column|does not have a column named) \"(.*?)\"");

    private final DuckDBConnection duck;
    private final Map<String, Long> copiedVersions = new HashMap<>();

    public QueryEngine() {
        try {
            duck = (DuckDBConnection) DriverManager.getConnection("jdbc:duckdb:");
            execute("SET threads = 1; SET autoinstall_known_extensions = false; SET enable_external_access = false;"
                    + "SET default_null_order = 'nulls_first_on_asc_last_on_desc';" + Functions.MACROS);
            Functions.register(duck);
        } catch (SQLException e) {
            throw new IllegalStateException(e);
        }
    }

    public Result query(Tokens tokens, Scope scope) {
        Translator translator = new Translator(tokens, scope);
        return run(translator.query(), translator);
    }

    /** The rows of VALUES, each as a query of its own, since their types need not agree. */
    public List<List<@Nullable String>> values(Tokens tokens, Scope scope) {
        List<List<@Nullable String>> rows = new ArrayList<>();
        Translator translator = new Translator(tokens, scope);
        do {
            String items = String.join(", ", tokens.list(translator::expression));
            rows.addAll(run("SELECT " + items, translator).rows());
        } while (tokens.accept(","));
        return rows;
    }

    /** The rows of a table for which the rest of the statement is true. */
    public List<Row> matching(Table table, Tokens condition, Scope scope) {
        Translator translator = new Translator(condition, scope);
        translator.tables().add(table);
        String sql = "SELECT rowid FROM %s AS %s WHERE %s"
                .formatted(translator.view().nameOf(table), Functions.quote(table.name()), translator.query());
        List<Row> rows = translator.view().rowsOf(table);
        return run(sql, translator).rows().stream()
                .map(row -> rows.get(Integer.parseInt(requireNonNull(row.get(0)))))
                .toList();
    }

    /** The SQL by which an expression given to {@link #map} names a field. */
    public static String field(int index, ColumnType type) {
        return type.isText() ? "f" + index : Functions.cast("f" + index, type);
    }

    /** Evaluates translated expressions for each row of text fields. */
    public List<List<@Nullable String>> map(
            Collection<String> expressions, int width, List<List<@Nullable String>> rows) {
        try {
            fillFields(width, rows);
            return read("SELECT " + String.join(", ", expressions) + " FROM fields", List.of())
                    .rows();
        } catch (SQLException e) {
            throw refusal(e);
        }
    }

    private Result run(String sql, Translator translator) {
        try {
            List<Column> known = new ArrayList<>();
            for (Table table : translator.tables()) {
                copy(table, translator.view());
                known.addAll(table.definition().columns());
            }
            return read(sql, known);
        } catch (SQLException e) {
            throw refusal(e);
        }
    }

    private static DorisError refusal(SQLException cause) {
        Matcher column = UNKNOWN_COLUMN.matcher(String.valueOf(cause.getMessage()));
        return column.find()
                ? new DorisError("Unknown column '" + column.group(1) + "' in 'table list'")
                : DorisError.unknown("how to evaluate this: " + cause.getMessage());
    }

    private void copy(Table table, View view) throws SQLException {
        String name = view.nameOf(table);
        if (Objects.equals(copiedVersions.get(name), table.version())) {
            return;
        }
        List<Column> columns = view.columnsOf(table);
        fillFields(
                columns.size(),
                view.rowsOf(table).stream().map(row -> row.get(columns)).toList());
        StringJoiner typed = new StringJoiner(", ");
        for (int i = 0; i < columns.size(); i++) {
            Column column = columns.get(i);
            typed.add("CAST(f%d AS %s) AS %s"
                    .formatted(i, Functions.duckType(column.type()), Functions.quote(column.name())));
        }
        execute("CREATE OR REPLACE TABLE %s AS SELECT %s FROM fields".formatted(name, typed));
        copiedVersions.put(name, table.version());
    }

    private void fillFields(int width, List<List<@Nullable String>> rows) throws SQLException {
        execute(IntStream.range(0, width)
                .mapToObj(i -> "f" + i + " VARCHAR")
                .collect(joining(", ", "CREATE OR REPLACE TABLE fields (", ")")));
        try (DuckDBAppender appender = duck.createAppender("main", "fields")) {
            for (List<@Nullable String> row : rows) {
                appender.beginRow();
                for (String value : row) {
                    appender.append(value);
                }
                appender.endRow();
            }
        }
    }

    private Result read(String sql, List<Column> known) throws SQLException {
        try (Statement statement = duck.createStatement();
                ResultSet result = statement.executeQuery(sql)) {
            List<Result.Field> fields = new ArrayList<>();
            for (int i = 1; i <= result.getMetaData().getColumnCount(); i++) {
                fields.add(describe(result.getMetaData(), i, known));
            }
            List<List<@Nullable String>> rows = new ArrayList<>();
            while (result.next()) {
                List<@Nullable String> row = new ArrayList<>();
                for (int i = 1; i <= fields.size(); i++) {
                    ColumnType type = fields.get(i - 1).type();
                    Object value = type.kind() == Kind.DATETIME
                            ? result.getObject(i, LocalDateTime.class)
                            : result.getObject(i);
                    row.add(Values.convert(Objects.toString(value, null), type));
                }
                rows.add(row);
            }
            return new Result(fields, rows);
        }
    }

    /** DuckDB's timestamps have no scale, so one takes that of a column of its name. */
    private static Result.Field describe(ResultSetMetaData metadata, int index, List<Column> known)
            throws SQLException {
        String name = metadata.getColumnLabel(index);
        String duckType = metadata.getColumnTypeName(index);
        ColumnType type = switch (duckType) {
            case "VARCHAR", "\"NULL\"" -> ColumnType.STRING;
            case "HUGEINT" -> ColumnType.of(Kind.LARGEINT);
            case "TIMESTAMP" ->
                known.stream()
                        .filter(column -> column.id().equals(Column.id(name))
                                && column.type().kind() == Kind.DATETIME)
                        .map(Column::type)
                        .findFirst()
                        .orElse(ColumnType.of(Kind.DATETIME, 0, 6));
            default -> TypeParser.parse(new Tokens(duckType));
        };
        return new Result.Field(name, type);
    }

    private void execute(String sql) throws SQLException {
        try (Statement statement = duck.createStatement()) {
            statement.execute(sql);
        }
    }

    @Override
    public void close() {
        try {
            duck.close();
        } catch (SQLException e) {
            throw new IllegalStateException(e);
        }
    }
}
