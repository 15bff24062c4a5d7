package io.cdcstream.source.mysql;

import static java.util.stream.Collectors.toSet;

import io.cdcstream.change.SourceColumn;
import io.cdcstream.change.TableId;
import io.cdcstream.change.TableSchema;
import io.cdcstream.error.CdcException;
import io.cdcstream.error.ErrorCode;
import io.cdcstream.error.Problem;
import io.cdcstream.source.jdbc.Connections;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.util.Comparator;
import java.util.HashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.Set;
import java.util.function.Predicate;
import org.jspecify.annotations.Nullable;

/** Table schemas, from {@code information_schema}. */
final class MySqlCatalog {
    /** The attribute with a column's character set, or a table's default one. */
    static final String CHARSET = "charset";

    /** The attribute of a column that is AUTO_INCREMENT. */
    static final String AUTO_INCREMENT = "autoIncrement";

    private static final String NAMES_IGNORE_CASE = "namesIgnoreCase";
    private static final Set<String> SYSTEM_DATABASES =
            Set.of("information_schema", "mysql", "performance_schema", "sys");
    private static final String TABLES = """
            SELECT ENGINE, TABLE_ROWS, SUBSTRING_INDEX(COALESCE(TABLE_COLLATION, 'utf8mb4'), '_', 1),
              @@lower_case_table_names, COALESCE(TABLE_COMMENT, ''), {name}
            FROM information_schema.TABLES WHERE {tables}
            """;
    private static final String COLUMNS = """
            SELECT COLUMN_NAME, COLUMN_TYPE, CHARACTER_SET_NAME, IS_NULLABLE, EXTRA LIKE '%auto_increment%',
              COALESCE(COLUMN_COMMENT, ''), COLUMN_KEY = 'PRI', {name}
            FROM information_schema.COLUMNS WHERE {tables} ORDER BY ORDINAL_POSITION
            """;
    private final Connections connections;
    private final boolean tinyIntAsBoolean;

    /** @param engine null for a view */
    record TableInfo(
            @Nullable String engine, long estimatedRows, String charset, boolean namesIgnoreCase, String comment) {}

    record ColumnInfo(
            String name,
            String type,
            @Nullable String charset,
            boolean nullable,
            boolean autoIncrement,
            String comment,
            boolean shownAsPrimary) {}

    /** @param keys the best first */
    record Definition(TableId table, TableInfo info, List<ColumnInfo> columns, List<UniqueKeys.Key> keys) {
        /** With the key that a job has chosen, or its lack of one, unless the table has lost that or got a primary key. */
        Definition keyedLike(TableSchema followed) {
            List<UniqueKeys.Key> same = keys.stream()
                    .filter(key -> key.index().equals(UniqueKeys.PRIMARY) || key.fits(followed))
                    .toList();
            return same.isEmpty() && !followed.key().isEmpty() ? this : new Definition(table, info, columns, same);
        }
    }

    MySqlCatalog(MySqlServer server) {
        this.connections = server.connections();
        this.tinyIntAsBoolean =
                "true".equalsIgnoreCase(server.endpoint().options().get("tinyInt1isBit"));
    }

    /** Whether a name in the log means this table, under the server's {@code lower_case_table_names}. */
    static boolean isTable(TableSchema table, TableId name) {
        return table.attributes().containsKey(NAMES_IGNORE_CASE)
                ? table.id().name().equalsIgnoreCase(name.name())
                        && table.id().namespace().equalsIgnoreCase(name.namespace())
                : table.id().equals(name);
    }

    /** The same for all spellings that may mean one table. */
    static TableId folded(TableId table) {
        return new TableId(
                table.namespace().toLowerCase(Locale.ROOT), table.name().toLowerCase(Locale.ROOT));
    }

    /** Those that the account has some privilege on. */
    List<TableId> tables(Predicate<String> databases) {
        return connections
                .query("SELECT SCHEMA_NAME FROM information_schema.SCHEMATA", row -> row.getString(1))
                .stream()
                .filter(database -> !SYSTEM_DATABASES.contains(database) && databases.test(database))
                .sorted()
                .flatMap(database -> connections
                        .query(
                                "SELECT TABLE_SCHEMA, TABLE_NAME FROM information_schema.TABLES WHERE TABLE_SCHEMA = ? AND TABLE_TYPE IN ('BASE TABLE', 'SYSTEM VERSIONED')",
                                row -> new TableId(row.getString(1), row.getString(2)),
                                database)
                        .stream()
                        .filter(table -> table.namespace().equals(database))
                        .sorted(Comparator.comparing(TableId::name)))
                .toList();
    }

    TableInfo info(TableId table) {
        return rows(TABLES, List.of(table), MySqlCatalog::tableInfo).of(table).stream()
                .findFirst()
                .orElseThrow(() -> unknown(table));
    }

    TableSchema describe(TableId table) {
        return describe(List.of(table)).get(0);
    }

    List<TableSchema> describe(List<TableId> tables) {
        Map<TableId, Definition> found = definitions(tables);
        return tables.stream()
                .map(table -> schema(Optional.ofNullable(found.get(table)).orElseThrow(() -> unknown(table))))
                .toList();
    }

    /** Of those tables that the account can see, in three queries for each few hundred of a database. */
    Map<TableId, Definition> definitions(List<TableId> tables) {
        CatalogRows<TableInfo> infos = rows(TABLES, tables, MySqlCatalog::tableInfo);
        CatalogRows<ColumnInfo> columns = rows(
                COLUMNS,
                tables,
                row -> new ColumnInfo(
                        row.getString(1),
                        row.getString(2),
                        row.getString(3),
                        row.getString(4).equals("YES"),
                        row.getBoolean(5),
                        row.getString(6),
                        row.getBoolean(7)));
        CatalogRows<UniqueKeys.Part> keys = rows(
                UniqueKeys.PARTS,
                tables,
                row -> new UniqueKeys.Part(row.getString(1), row.getString(2), row.getBoolean(3), row.getBoolean(4)));
        Map<TableId, Definition> found = new HashMap<>();
        for (TableId table : tables) {
            for (TableInfo info : infos.of(table)) {
                // A table may be dropped between the queries. A view whose tables are gone has no columns either.
                if (info.engine() == null || !columns.of(table).isEmpty()) {
                    Set<String> primary = columns.of(table).stream()
                            .filter(ColumnInfo::shownAsPrimary)
                            .map(ColumnInfo::name)
                            .collect(toSet());
                    found.put(
                            table,
                            new Definition(table, info, columns.of(table), UniqueKeys.ranked(keys.of(table), primary)));
                }
            }
        }
        return found;
    }

    /** Throws if a column cannot be read. */
    TableSchema schema(Definition definition) {
        TableId table = definition.table();
        TableInfo info = definition.info();
        List<ColumnInfo> infos = definition.columns();
        List<Problem> problems = infos.stream()
                .flatMap(column -> problem(table, column).stream())
                .toList();
        if (!problems.isEmpty()) {
            throw CdcException.of(ErrorCode.SOURCE_MISCONFIGURED, problems);
        }
        Map<String, String> attributes = new HashMap<>(Map.of(CHARSET, info.charset()));
        if (info.namesIgnoreCase()) {
            attributes.put(NAMES_IGNORE_CASE, "true");
        }
        if (!info.comment().isEmpty()) {
            attributes.put(SourceColumn.COMMENT, info.comment());
        }
        List<String> names = infos.stream().map(ColumnInfo::name).toList();
        UniqueKeys.Key index = definition.keys().stream()
                .findFirst()
                .filter(best -> names.containsAll(best.columns()))
                .orElse(null);
        List<Integer> key = index == null
                ? List.of()
                : index.columns().stream().map(names::indexOf).toList();
        if (index != null && !index.index().equals(UniqueKeys.PRIMARY)) {
            attributes.put(UniqueKeys.INDEX, index.index());
        }
        if (index != null
                && (index.parts().stream().anyMatch(UniqueKeys.Part::prefix)
                        || key.stream()
                                .anyMatch(column -> infos.get(column).type().startsWith("char(")))) {
            attributes.putAll(KeyPrefixes.describe(connections, table, index.index()));
        }
        return new TableSchema(table, 1, infos.stream().map(this::column).toList(), key, true, attributes);
    }

    static CdcException unknown(TableId table) {
        return new CdcException(
                ErrorCode.UNKNOWN_TABLE,
                "Table does not exist: %s (in the database %s).".formatted(table.name(), table.namespace()),
                "Check the spelling and letter case. A table is also hidden from an account without SELECT on it.");
    }

    private <T> CatalogRows<T> rows(String query, List<TableId> tables, Connections.RowReader<T> reader) {
        return new CatalogRows<>(connections, query, tables, reader);
    }

    private static TableInfo tableInfo(ResultSet row) throws SQLException {
        return new TableInfo(row.getString(1), row.getLong(2), row.getString(3), row.getInt(4) != 0, row.getString(5));
    }

    /** A column that DDL in the log has added or changed. */
    SourceColumn column(
            TableId table,
            String name,
            String type,
            @Nullable String charset,
            boolean nullable,
            boolean autoIncrement) {
        if (type.equals("json")
                && connections
                        .query("SELECT VERSION()", row -> row.getString(1))
                        .get(0)
                        .contains("MariaDB")) {
            return column(table, name, "longtext", "utf8mb4", nullable, autoIncrement);
        }
        ColumnInfo column = new ColumnInfo(
                name,
                type,
                charset == null ? null : charset.toLowerCase(Locale.ROOT),
                nullable,
                autoIncrement,
                "",
                false);
        problem(table, column).ifPresent(problem -> {
            throw CdcException.of(ErrorCode.UNSUPPORTED_CHANGE, List.of(problem));
        });
        return column(column);
    }

    private SourceColumn column(ColumnInfo column) {
        String spelling = ColumnType.normalize(column.type());
        ColumnType type = ColumnType.parse(spelling).orElseThrow();
        String charset = type.kind().isText() ? column.charset() : null;
        Map<String, String> attributes = new HashMap<>();
        if (charset != null) {
            attributes.put(CHARSET, charset.equals("utf8") ? "utf8mb3" : charset);
        }
        if (column.autoIncrement()) {
            attributes.put(AUTO_INCREMENT, "true");
        }
        if (!column.comment().isEmpty()) {
            attributes.put(SourceColumn.COMMENT, column.comment());
        }
        return new SourceColumn(column.name(), type.toDoris(tinyIntAsBoolean), column.nullable(), spelling, attributes);
    }

    private static Optional<Problem> problem(TableId table, ColumnInfo column) {
        Optional<ColumnType> type = ColumnType.parse(ColumnType.normalize(column.type()));
        if (type.isEmpty()) {
            return Optional.of(new Problem(
                    "Unsupported column type: %s.%s is %s.".formatted(table, column.name(), column.type()),
                    column.type().endsWith("*/")
                            ? "It has the storage format of an old release. Rebuild the table with ALTER TABLE ... FORCE."
                            : "Change the column's type, or move it to a table of its own."));
        }
        String charset = Objects.requireNonNullElse(column.charset(), "binary");
        if (type.get().kind().isText() && (charset.equals("binary") || !Charsets.supports(charset))) {
            return Optional.of(new Problem(
                    "Unsupported column type: %s.%s has the character set %s.".formatted(table, column.name(), charset),
                    "Convert the column to utf8mb4."));
        }
        return Optional.empty();
    }
}
