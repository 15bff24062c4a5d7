package io.cdcstream.source.postgres;

import static java.util.Objects.requireNonNull;

import io.cdcstream.change.TableId;
import io.cdcstream.change.TableSchema;
import io.cdcstream.error.Problem;
import io.cdcstream.source.Retention;
import io.cdcstream.source.jdbc.Connections;
import java.sql.Connection;
import java.sql.SQLException;
import java.util.Collection;
import java.util.List;
import java.util.Optional;
import java.util.OptionalLong;
import java.util.Set;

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

    /** Like {@link #TREE}, for the table {@code t} of an outer query. */
    static final String TREE_OF_T = """
            tree (oid, kind) AS (SELECT t.oid, t.relkind UNION ALL SELECT c.oid, c.relkind %s)
            """.formatted(PARTITIONS);

    /** Whether the column {@code a} may hold NULL. From version 18 a NOT NULL constraint can be unproven. */
    static final String NULLABLE = """
            (NOT a.attnotnull OR EXISTS (
                SELECT FROM pg_constraint WHERE conrelid = a.attrelid AND contype = 'n' AND NOT convalidated AND a.attnum = ANY (conkey)))""";

    /** The numbers of the columns in the key of the index {@code i}. */
    static final String INDEX_COLUMNS = "(i.indkey::int2[])[0:i.indnkeyatts - 1]";

    /** The OID of the primary key's index, or else of the oldest, of the table whose OID is to be filled in. */
    static final String FIRST_INDEX =
            "SELECT indexrelid FROM pg_index WHERE indrelid = %s ORDER BY indisprimary DESC, indexrelid LIMIT 1";

    static final String TABLE_ID = "tableId";
    static final String PARTITIONED = "partitioned";

    private static final String TABLE = """
            SELECT c.oid::int8 FROM pg_class c JOIN pg_namespace n ON n.oid = c.relnamespace
            WHERE n.nspname::text = ? AND c.relname = ?::name AND c.relname::text = ?""";

    private static final String TABLES = """
            SELECT nspname, relname FROM pg_class c JOIN pg_namespace n ON n.oid = c.relnamespace
            WHERE relkind IN ('r', 'p') AND NOT relispartition AND nspname !~ '^pg_' AND nspname <> 'information_schema'
            ORDER BY 1, 2""";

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
            SELECT t.oid::int8 FROM pg_replication_slots s, pg_publication p, pg_class t
            WHERE slot_name::text = ? AND pubname::text = ? AND t.oid = ANY (?::oid[])
                AND EXISTS (SELECT FROM (
                    SELECT p.xmin
                    UNION ALL SELECT xmin FROM pg_publication_rel WHERE prpubid = p.oid
                        AND prrelid = ANY (ARRAY(SELECT pg_partition_ancestors(t.oid)::oid) || t.oid) %s
                    ) written (writer) WHERE age(writer) BETWEEN 0 AND age(catalog_xmin))""";

    private static final String SCHEMA_PUBLISHED_SINCE =
            "UNION ALL SELECT xmin FROM pg_publication_namespace WHERE pnpubid = p.oid AND pnnspid = t.relnamespace";

    /** @param holder the process that is using it, or 0 */
    record Slot(String plugin, String database, int holder, Lsn confirmed, boolean invalidated, boolean twoPhase) {}

    private Catalog() {}

    static int version(Connection connection) throws SQLException {
        return connection.getMetaData().getDatabaseMajorVersion();
    }

    static Optional<Long> oid(Connection connection, TableId id) throws SQLException {
        return Connections.query(connection, TABLE, row -> row.getLong(1), id.namespace(), id.name(), id.name())
                .stream()
                .findFirst();
    }

    static List<TableId> tables(Connection connection) throws SQLException {
        return Connections.query(connection, TABLES, row -> new TableId(row.getString(1), row.getString(2)));
    }

    static String notLogged(int version, String column, TableId table) {
        return "PostgreSQL %d does not log the generated column %s of %s".formatted(version, column, table);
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

    /** The tables for which the publication may have been altered within the log that the slot still holds. */
    static List<TableSchema> publishedRecently(
            Connection connection, List<TableSchema> tables, String slot, String publication) throws SQLException {
        String sql = PUBLISHED_SINCE.formatted(version(connection) >= PUBLISHES_SCHEMAS ? SCHEMA_PUBLISHED_SINCE : "");
        Set<Long> recent =
                Set.copyOf(Connections.query(connection, sql, row -> row.getLong(1), slot, publication, oids(tables)));
        return tables.stream().filter(table -> recent.contains(oid(table))).toList();
    }

    /** Names the cluster and the database. A physical replica has its primary's. */
    static String identity(Connection replication) throws SQLException {
        return "postgresql:" + Sql.firstRow(replication, "IDENTIFY_SYSTEM").get(0) + ":"
                + Sql.firstRow(replication, "SELECT oid FROM pg_database WHERE datname = current_database()")
                        .get(0);
    }
}
