package io.cdcstream.source.postgres;

import static java.util.Objects.requireNonNull;

import io.cdcstream.change.SourceColumn;
import io.cdcstream.change.TableId;
import io.cdcstream.change.TableSchema;
import io.cdcstream.error.CdcException;
import io.cdcstream.error.ErrorCode;
import io.cdcstream.error.Problem;
import io.cdcstream.source.Retention;
import io.cdcstream.source.jdbc.Connections;
import java.sql.Connection;
import java.sql.SQLException;
import java.util.ArrayList;
import java.util.Collection;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.OptionalLong;
import java.util.SortedMap;
import java.util.TreeMap;

/** What the server says about its tables and slots. No query here needs a privilege or takes a lock on a table. */
final class Catalog {
    /** The first version whose publications can name a schema. */
    static final int PUBLISHES_SCHEMAS = 15;

    /** The first version whose log can carry stored generated columns. */
    static final int PUBLISHES_GENERATED = 18;

    /** The first version that can keep a copy of a slot on its standbys. */
    static final int FAILS_OVER = 17;

    /**
     * The step of a recursive {@code tree}: a partition as {@code c}, and what attaches it as {@code i}. Each OFFSET keeps
     * the planner, which overrates such steps, from reading a whole catalog to find one table.
     */
    static final String PARTITIONS = """
            FROM tree, LATERAL (SELECT inhrelid, xmin FROM pg_inherits WHERE inhparent = tree.oid AND tree.kind = 'p' OFFSET 0) i,
                LATERAL (SELECT oid, relkind FROM pg_class WHERE oid = inhrelid OFFSET 0) c
            """;

    /** A common table expression: the table whose OID is the parameter, and its partitions at every depth. */
    static final String TREE = """
            tree (oid, kind) AS (
                SELECT oid, relkind FROM pg_class WHERE oid = ?::int8::oid
                UNION ALL SELECT c.oid, c.relkind %s)
            """.formatted(PARTITIONS);

    private static final String TABLE_ID = "tableId";
    private static final String PARTITIONED = "partitioned";

    private static final String TABLE = """
            SELECT c.oid::int8, c.relkind FROM pg_class c JOIN pg_namespace n ON n.oid = c.relnamespace
            WHERE n.nspname::text = ? AND c.relname::text = ? AND c.relkind IN ('r', 'p', 'v', 'm', 'f')""";
    private static final String TABLES = """
            SELECT nspname, relname FROM pg_class c JOIN pg_namespace n ON n.oid = c.relnamespace
            WHERE relkind IN ('r', 'p') AND NOT relispartition AND nspname !~ '^pg_' AND nspname <> 'information_schema'
            ORDER BY 1, 2""";

    private static final String ATTRIBUTES = """
            SELECT attname, atttypid::int8, atttypmod, attndims, NOT attnotnull, attgenerated,
                (SELECT place FROM pg_constraint, unnest(conkey) WITH ORDINALITY k (number, place)
                 WHERE conrelid = attrelid AND contype = 'p' AND number = attnum)
            FROM pg_attribute WHERE attrelid = ?::int8::oid AND attnum > 0 AND NOT attisdropped ORDER BY attnum""";
    private static final String EXPRESSION = """
            SELECT pg_get_expr(adbin, adrelid) FROM pg_attrdef JOIN pg_attribute ON attrelid = adrelid AND attnum = adnum
            WHERE adrelid = ?::int8::oid AND attname::text = ?""";
    private static final String WHOLE_OLD_ROWS = "WITH RECURSIVE " + TREE + """
            SELECT bool_and(relreplident = 'f') FROM tree JOIN pg_class c USING (oid)
            WHERE relkind <> 'p' OR oid = ?::int8::oid""";
    private static final String SLOT = """
            SELECT coalesce(plugin, ''), coalesce(database, ''), active_pid, (confirmed_flush_lsn - '0/0')::int8,
                wal_status = 'lost' OR to_jsonb(s) ->> 'invalidation_reason' IS NOT NULL, two_phase
            FROM pg_replication_slots s WHERE slot_name::text = ?""";

    private static final String RETENTION = """
            SELECT (pg_current_wal_lsn() - restart_lsn)::int8, greatest(safe_wal_size, 0),
                current_setting('max_slot_wal_keep_size') <> '-1'
            FROM pg_replication_slots WHERE slot_name::text = ? AND restart_lsn IS NOT NULL AND wal_status <> 'lost'""";

    /** A slot keeps the catalog rows that its log may need, so what is older than all those is older than its log. */
    private static final String PUBLISHED_SINCE = """
            SELECT FROM pg_replication_slots s, pg_publication p WHERE slot_name::text = ? AND pubname::text = ?
                AND EXISTS (SELECT FROM (
                    SELECT p.xmin
                    UNION ALL SELECT xmin FROM pg_publication_rel WHERE prpubid = p.oid
                        AND (prrelid = ?::int8::oid OR prrelid IN (SELECT pg_partition_ancestors(?::int8::oid))) %s
                    ) written (writer) WHERE age(writer) BETWEEN 0 AND age(catalog_xmin))""";

    private static final String SCHEMA_PUBLISHED_SINCE = """
            UNION ALL SELECT n.xmin FROM pg_publication_namespace n JOIN pg_class c ON relnamespace = pnnspid
                WHERE pnpubid = p.oid AND c.oid =\s""";

    /** @param kind as in {@code pg_class.relkind} */
    record Table(long oid, String kind) {}

    /**
     * A column as declared.
     *
     * @param generated {@code s} if stored, {@code v} if virtual, else empty
     * @param keyPlace its place in the primary key from 1, or 0
     */
    record Attribute(
            String name, long typeId, int modifier, int dimensions, boolean nullable, String generated, int keyPlace) {
        boolean isLogged(int version) {
            return generated.isEmpty() || (generated.equals("s") && version >= PUBLISHES_GENERATED);
        }

        SourceColumn toColumn(Connection connection) throws SQLException {
            return ColumnTypes.column(connection, name, typeId, modifier, dimensions, nullable);
        }
    }

    /** @param holder the process that is using it, or 0 */
    record Slot(String plugin, String database, int holder, Lsn confirmed, boolean invalidated, boolean twoPhase) {}

    private Catalog() {}

    static int version(Connection connection) throws SQLException {
        return connection.getMetaData().getDatabaseMajorVersion();
    }

    static Optional<Table> table(Connection connection, TableId id) throws SQLException {
        return Connections.query(
                        connection,
                        TABLE,
                        row -> new Table(row.getLong(1), row.getString(2)),
                        id.namespace(),
                        id.name())
                .stream()
                .findFirst();
    }

    static List<TableId> tables(Connection connection) throws SQLException {
        return Connections.query(connection, TABLES, row -> new TableId(row.getString(1), row.getString(2)));
    }

    static List<Attribute> attributes(Connection connection, long table) throws SQLException {
        return Connections.query(
                connection,
                ATTRIBUTES,
                row -> new Attribute(
                        row.getString(1),
                        row.getLong(2),
                        row.getInt(3),
                        row.getInt(4),
                        row.getBoolean(5),
                        row.getString(6),
                        row.getInt(7)),
                table);
    }

    /** Leaves out the generated columns that the log cannot carry. */
    static TableSchema describe(Connection connection, TableId id) throws SQLException {
        Table table = table(connection, id).orElse(null);
        if (table == null) {
            throw CdcException.of(ErrorCode.UNKNOWN_TABLE, List.of(missing(connection, id)));
        }
        List<SourceColumn> columns = new ArrayList<>();
        SortedMap<Integer, Integer> key = new TreeMap<>();
        boolean wholeKey = true;
        Map<String, String> attributes = new HashMap<>();
        attributes.put(TABLE_ID, Long.toString(table.oid()));
        attributes.put(PARTITIONED, Boolean.toString(table.kind().equals("p")));
        for (Attribute attribute : attributes(connection, table.oid())) {
            if (!attribute.isLogged(version(connection))) {
                wholeKey &= attribute.keyPlace() == 0;
                attributes.put(
                        TableSchema.LEFT_OUT_PREFIX + attribute.name(),
                        "%s, so it is left out. Compute it in the SELECT: %s."
                                .formatted(
                                        notLogged(version(connection), attribute, id),
                                        Connections.query(
                                                        connection,
                                                        EXPRESSION,
                                                        row -> row.getString(1),
                                                        table.oid(),
                                                        attribute.name())
                                                .get(0)));
                continue;
            }
            if (attribute.keyPlace() > 0) {
                key.put(attribute.keyPlace(), columns.size());
            }
            columns.add(attribute.toColumn(connection));
        }
        return new TableSchema(
                id,
                1,
                columns,
                wholeKey ? List.copyOf(key.values()) : List.of(),
                Connections.query(connection, WHOLE_OLD_ROWS, row -> row.getBoolean(1), table.oid(), table.oid())
                        .get(0),
                attributes);
    }

    static String notLogged(int version, Attribute column, TableId table) {
        return "PostgreSQL %d does not log the generated column %s of %s".formatted(version, column.name(), table);
    }

    static Problem missing(Connection connection, TableId id) throws SQLException {
        List<String> similar = Connections.query(connection, """
                SELECT format('schema %L and table %L', nspname, relname)
                FROM pg_class c JOIN pg_namespace n ON n.oid = c.relnamespace
                WHERE lower(relname) = lower(?) AND relkind IN ('r', 'p') ORDER BY 1 LIMIT 3""", row -> row.getString(1), id.name());
        return new Problem(
                "Table does not exist: %s, in schema %s of database %s."
                        .formatted(id.name(), id.namespace(), connection.getCatalog()),
                similar.isEmpty()
                        ? "Check database, schema and table, which are case-sensitive."
                        : "Did you mean " + String.join(", or ", similar) + "?");
    }

    static long oid(TableSchema table) {
        return Long.parseLong(requireNonNull(table.attributes().get(TABLE_ID)));
    }

    static TableSchema withAttribute(TableSchema table, String name, String value) {
        Map<String, String> attributes = new HashMap<>(table.attributes());
        attributes.put(name, value);
        return new TableSchema(
                table.id(), table.version(), table.columns(), table.key(), table.logsWholeOldRow(), attributes);
    }

    /** As the text of an array. */
    static String oids(Collection<TableSchema> tables) {
        return Sql.array(tables.stream().map(Catalog::oid).toList());
    }

    static boolean isPartitioned(TableSchema table) {
        return Boolean.parseBoolean(table.attributes().get(PARTITIONED));
    }

    /** The table in a FROM clause or a publication: with its partitions, but without tables that inherit from it. */
    static String rowsOf(TableSchema table) {
        return (isPartitioned(table) ? "" : "ONLY ") + Sql.name(table.id());
    }

    static Optional<Slot> slot(Connection connection, String name) throws SQLException {
        return Connections.query(
                        connection,
                        SLOT,
                        row -> new Slot(
                                row.getString(1),
                                row.getString(2),
                                row.getInt(3),
                                new Lsn(row.getLong(4)),
                                row.getBoolean(5),
                                row.getBoolean(6)),
                        name)
                .stream()
                .findFirst();
    }

    static Optional<Retention> retention(Connection connection, String slot) throws SQLException {
        return Connections.query(
                        connection,
                        RETENTION,
                        row -> new Retention(
                                "slot " + slot,
                                row.getLong(1),
                                row.getBoolean(3) ? OptionalLong.of(row.getLong(2)) : OptionalLong.empty()),
                        slot)
                .stream()
                .findFirst();
    }

    /** Whether the publication may have been altered, or got the table, within the log that the slot still holds. */
    static boolean isPublishedRecently(Connection connection, TableSchema table, String slot, String publication)
            throws SQLException {
        long oid = oid(table);
        String sql =
                PUBLISHED_SINCE.formatted(version(connection) >= PUBLISHES_SCHEMAS ? SCHEMA_PUBLISHED_SINCE + oid : "");
        return !Connections.query(connection, sql, row -> oid, slot, publication, oid, oid)
                .isEmpty();
    }

    /** Names the cluster and the database. A physical replica has its primary's. */
    static String identity(Connection replication) throws SQLException {
        return "postgresql:" + Sql.firstRow(replication, "IDENTIFY_SYSTEM").get(0) + ":"
                + Sql.firstRow(replication, "SELECT oid FROM pg_database WHERE datname = current_database()")
                        .get(0);
    }
}
