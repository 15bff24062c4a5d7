package io.cdcstream.source.postgres;

import static java.util.stream.Collectors.groupingBy;

import io.cdcstream.change.SourceColumn;
import io.cdcstream.change.TableId;
import io.cdcstream.change.TableSchema;
import io.cdcstream.error.CdcException;
import io.cdcstream.error.ErrorCode;
import io.cdcstream.source.jdbc.Connections;
import java.sql.Connection;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/**
 * A table, or a view or the like, as it is now. Its schema leaves out the generated columns that the log cannot carry.
 *
 * @param kind as in {@code pg_class.relkind}
 * @param key the index that identifies its rows
 */
record Description(
        TableSchema schema,
        String kind,
        List<Attribute> attributes,
        @Nullable Key key) {
    /** Without a primary key, the replica identity comes first and then the oldest index, so new ones change nothing. */
    private static final String TABLES = """
            SELECT asked.namespace, asked.name, t.oid::int8, t.relkind, obj_description(t.oid, 'pg_class'), t.relnatts,
                (WITH RECURSIVE %1$s SELECT bool_and(relreplident = 'f')
                 FROM tree, LATERAL (SELECT relreplident FROM pg_class WHERE oid = tree.oid OFFSET 0) c
                 WHERE kind <> 'p' OR oid = t.oid),
                k.*
            FROM unnest(?::text[], ?::text[]) asked (namespace, name)
            JOIN pg_namespace n ON nspname::text = asked.namespace
            JOIN pg_class t ON relname = asked.name::name AND relname::text = asked.name AND relnamespace = n.oid
                AND relkind IN ('r', 'p', 'v', 'm', 'f')
            LEFT JOIN LATERAL (
                SELECT (SELECT relname FROM pg_class WHERE oid = indexrelid), array_to_string(%2$s, ' '), indisprimary, indimmediate
                FROM pg_index i WHERE indrelid = t.oid AND (indisprimary
                    OR indisunique AND indisvalid AND indimmediate AND indpred IS NULL AND indexprs IS NULL
                    AND NOT EXISTS (SELECT FROM pg_opclass WHERE oid = ANY (indclass::oid[]) AND NOT opcdefault)
                    AND indnkeyatts = (SELECT count(*) FROM pg_attribute a
                        WHERE attrelid = t.oid AND attnum = ANY (%2$s) AND attgenerated = '' AND NOT %3$s))
                ORDER BY indisprimary DESC, indisreplident DESC, indexrelid LIMIT 1) k ON true""".formatted(Catalog.TREE_OF_T, Catalog.INDEX_COLUMNS, Catalog.NULLABLE);

    private static final String ATTRIBUTES = """
            SELECT attrelid::int8, attnum, attname, atttypid::int8, atttypmod, attndims, %s, attgenerated,
                col_description(attrelid, attnum)
            FROM pg_attribute a WHERE attrelid = ANY (?::oid[]) AND attnum > 0 AND NOT attisdropped ORDER BY attnum""".formatted(Catalog.NULLABLE);

    private static final String EXPRESSION =
            "SELECT pg_get_expr(adbin, adrelid) FROM pg_attrdef WHERE adrelid = ?::int8::oid AND adnum = ?";

    /** @param columns by number */
    record Key(String index, List<Integer> columns, boolean primary, boolean deferrable) {}

    /**
     * A column as declared.
     *
     * @param generated {@code s} if stored, {@code v} if virtual, else empty
     */
    record Attribute(
            long table,
            int number,
            String name,
            ColumnTypes.Use type,
            int dimensions,
            boolean nullable,
            String generated,
            @Nullable String comment) {
        boolean isLogged(int version) {
            return generated.isEmpty() || (generated.equals("s") && version >= Catalog.PUBLISHES_GENERATED);
        }
    }

    private record Table(
            TableId id,
            long oid,
            String kind,
            @Nullable String comment,
            int highest,
            boolean wholeOldRows,
            @Nullable Key key) {}

    /** Those that exist, in a few queries however many they are. */
    static Map<TableId, Description> of(Connection connection, List<TableId> ids) throws SQLException {
        List<Table> tables = Connections.query(
                connection,
                TABLES,
                Description::readTable,
                Sql.textArray(ids.stream().map(TableId::namespace)),
                Sql.textArray(ids.stream().map(TableId::name)));
        List<Attribute> attributes =
                attributes(connection, tables.stream().map(Table::oid).toList());
        ColumnTypes types = new ColumnTypes(
                connection, attributes.stream().map(Attribute::type).toList());
        Map<Long, List<Attribute>> byTable = attributes.stream().collect(groupingBy(Attribute::table));

        Map<TableId, Description> described = new HashMap<>();
        for (Table table : tables) {
            List<Attribute> own = byTable.getOrDefault(table.oid(), List.of());
            described.put(
                    table.id(), new Description(schema(connection, table, own, types), table.kind(), own, table.key()));
        }
        return described;
    }

    /** Fails if one is missing. */
    static List<TableSchema> schemas(Connection connection, List<TableId> ids) throws SQLException {
        Map<TableId, Description> described = of(connection, ids);
        List<TableSchema> schemas = new ArrayList<>();
        for (TableId id : ids) {
            Description table = described.get(id);
            if (table == null) {
                throw CdcException.of(ErrorCode.UNKNOWN_TABLE, List.of(Catalog.missing(connection, id)));
            }
            schemas.add(table.schema());
        }
        return schemas;
    }

    static List<Attribute> attributes(Connection connection, List<Long> tables) throws SQLException {
        return Connections.query(
                connection,
                ATTRIBUTES,
                row -> new Attribute(
                        row.getLong(1),
                        row.getInt(2),
                        row.getString(3),
                        new ColumnTypes.Use(row.getLong(4), row.getInt(5)),
                        row.getInt(6),
                        row.getBoolean(7),
                        row.getString(8),
                        row.getString(9)),
                Sql.array(tables));
    }

    TableId id() {
        return schema.id();
    }

    private static Table readTable(ResultSet row) throws SQLException {
        return new Table(
                new TableId(row.getString(1), row.getString(2)),
                row.getLong(3),
                row.getString(4),
                row.getString(5),
                row.getInt(6),
                row.getBoolean(7),
                row.getString(8) == null
                        ? null
                        : new Key(
                                row.getString(8),
                                ColumnNumbers.parse(row.getString(9)),
                                row.getBoolean(10),
                                !row.getBoolean(11)));
    }

    private static TableSchema schema(Connection connection, Table table, List<Attribute> declared, ColumnTypes types)
            throws SQLException {
        int version = Catalog.version(connection);
        Map<String, String> attributes = new HashMap<>();
        attributes.put(Catalog.TABLE_ID, Long.toString(table.oid()));
        attributes.put(Catalog.PARTITIONED, Boolean.toString(table.kind().equals("p")));
        if (table.comment() != null) {
            attributes.put(SourceColumn.COMMENT, table.comment());
        }

        List<SourceColumn> columns = new ArrayList<>();
        for (Attribute column : declared) {
            if (column.isLogged(version)) {
                Map<String, String> more = new HashMap<>(Map.of(SourceColumn.ID, Integer.toString(column.number())));
                if (column.comment() != null) {
                    more.put(SourceColumn.COMMENT, column.comment());
                }
                columns.add(types.column(column.name(), column.type(), column.dimensions(), column.nullable(), more));
            } else {
                attributes.put(
                        TableSchema.LEFT_OUT_PREFIX + column.name(),
                        "%s, so it is left out. Compute it in the SELECT: %s."
                                .formatted(
                                        Catalog.notLogged(version, column.name(), table.id()),
                                        String.join(
                                                "",
                                                Connections.query(
                                                        connection,
                                                        EXPRESSION,
                                                        row -> row.getString(1),
                                                        table.oid(),
                                                        column.number()))));
            }
        }
        List<Integer> numbers = columns.stream().map(ColumnNumbers::of).toList();
        ColumnNumbers.noteAbsent(attributes, numbers, table.highest());
        List<Integer> key =
                table.key() == null || !numbers.containsAll(table.key().columns())
                        ? List.of()
                        : table.key().columns().stream().map(numbers::indexOf).toList();
        return new TableSchema(table.id(), 1, columns, key, table.wholeOldRows(), attributes);
    }
}
