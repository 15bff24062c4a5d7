package io.cdcstream.source.postgres;

import io.cdcstream.change.TableSchema;
import io.cdcstream.source.jdbc.Connections;
import java.util.Map;
import java.util.Optional;
import java.util.TreeMap;

/** What the catalog says about a table's storage and publication, as names such as {@code partition:16412} with values. */
final class CatalogFacts {
    static final String TABLE = "table";
    static final String LOGGED = "logged";
    static final String KEY = "key";
    static final String SHAPE = "shape";
    static final String FILE = "file";
    static final String COLUMN = "column";
    static final String LABEL = "label";
    static final String PARTITION = "partition";

    private static final int PUBLISHES_SCHEMAS = 15;

    private static final String FACTS = "WITH RECURSIVE " + Catalog.TREE + """
            , t AS (SELECT * FROM pg_class WHERE oid = ?::int8::oid),
            p AS (SELECT * FROM pg_publication WHERE pubname::text = ?),
            above (oid) AS (SELECT relid::oid FROM t, pg_partition_ancestors(t.oid) UNION SELECT oid FROM t),
            columns AS (SELECT attname, attnum, atttypid, atttypmod FROM pg_attribute, t
                        WHERE attrelid = t.oid AND attnum > 0 AND NOT attisdropped),
            types (oid) AS (
                SELECT atttypid FROM columns
                UNION
                SELECT greatest(typbasetype, typelem) FROM types JOIN pg_type USING (oid))
            SELECT 'table', oid::regclass::text FROM t
            UNION ALL SELECT 'file', relfilenode::text FROM t
            UNION ALL SELECT 'logged', bool_and(relpersistence = 'p')::text FROM tree JOIN pg_class USING (oid)
            UNION ALL SELECT 'key', conkey::text FROM pg_constraint, t
                WHERE conrelid = t.oid AND contype = 'p' AND NOT condeferrable
            UNION ALL SELECT 'shape', string_agg(concat_ws(' ', attnum, atttypid, atttypmod), ',' ORDER BY attnum)
                FROM columns
            UNION ALL SELECT 'column:' || attname, attnum::text FROM columns
            UNION ALL SELECT 'label:' || e.oid, enumlabel::text FROM pg_enum e JOIN types ON enumtypid = types.oid
            UNION ALL SELECT 'partition:' || c.oid, c.relfilenode::text FROM tree JOIN pg_class c USING (oid), t
                WHERE c.oid <> t.oid AND c.relkind <> 'p'
            UNION ALL SELECT 'publication', concat_ws(' ', p.oid, pubinsert, pubupdate, pubdelete, pubtruncate,
                    pubviaroot AND (t.relkind = 'p' OR t.relispartition),
                    pubviaroot AND EXISTS (SELECT FROM pg_publication_rel JOIN above ON prrelid = above.oid
                                           WHERE prpubid = p.oid AND prrelid <> t.oid))
                FROM p, t
            UNION ALL SELECT 'member:' || r.oid, '' FROM pg_publication_rel r, p
                WHERE prpubid = p.oid AND prrelid IN (SELECT oid FROM above)
            """;
    private static final String SCHEMA_MEMBERS = """
            UNION ALL SELECT 'member:' || n.oid, '' FROM pg_publication_namespace n, p
                WHERE pnpubid = p.oid AND pnnspid IN (SELECT relnamespace FROM above JOIN pg_class USING (oid))""";

    private static final String PARTITION_HISTORY = """
            SELECT c.oid::regclass::text, coalesce(pg_get_partition_constraintdef(c.oid), 'true'),
                i.xmin::text, i.cmin::text, c.xmin::text, c.cmin::text
            FROM pg_class c JOIN pg_inherits i ON i.inhrelid = c.oid WHERE c.oid = ?::int8::oid""";

    /** Reads through the parent, which alone is granted, and only the first rows, among which the oldest lie. */
    private static final String OLDER_ROWS = """
            SELECT 1 FROM (SELECT xmin AS writer, cmin AS command FROM %s WHERE %s AND tableoid = %s LIMIT 100000) sample
            WHERE age(writer) > age('%4$s'::xid) OR writer = '%4$s'::xid AND command::text::int8 < %5$s LIMIT 1""";

    private static final String ROWS_AS_NEW_AS_FILE =
            "SELECT 1 FROM pg_class WHERE oid = %s AND xmin = (SELECT xmin FROM %s LIMIT 1)";

    /** The command that wrote a catalog row. */
    record Moment(String transaction, String command) {}

    record Partition(String oid, String name, String bounds, Moment attached, Moment lastAltered) {}

    private final Connections pool;
    private final String publication;

    CatalogFacts(Connections pool, String publication) {
        this.pool = pool;
        this.publication = publication;
    }

    static String kind(String fact) {
        return fact.split(":", 2)[0];
    }

    static String subject(String fact) {
        return fact.substring(fact.indexOf(':') + 1);
    }

    String publication() {
        return publication;
    }

    Map<String, String> read(TableSchema table) {
        long oid = Catalog.oid(table);
        Map<String, String> facts = new TreeMap<>();
        pool.call(connection -> Connections.query(
                        connection,
                        FACTS + (Catalog.version(connection) >= PUBLISHES_SCHEMAS ? SCHEMA_MEMBERS : ""),
                        row -> Map.entry(row.getString(1), String.valueOf(row.getString(2))),
                        oid,
                        oid,
                        publication))
                .forEach(fact -> facts.put(fact.getKey(), fact.getValue()));
        return facts;
    }

    Optional<Partition> partition(String oid) {
        return pool
                .query(
                        PARTITION_HISTORY,
                        row -> new Partition(
                                oid,
                                row.getString(1),
                                row.getString(2),
                                new Moment(row.getString(3), row.getString(4)),
                                new Moment(row.getString(5), row.getString(6))),
                        Long.parseLong(oid))
                .stream()
                .findFirst();
    }

    boolean hasRowsOlderThan(Moment moment, TableSchema table, Partition partition) {
        return finds(OLDER_ROWS.formatted(
                Catalog.rowsOf(table), partition.bounds(), partition.oid(), moment.transaction(), moment.command()));
    }

    /** ALTER TABLE writes every row anew, whereas VACUUM FULL and CLUSTER keep each row's transaction. */
    boolean wasRewritten(TableSchema table) {
        return finds(ROWS_AS_NEW_AS_FILE.formatted(Long.toString(Catalog.oid(table)), Catalog.rowsOf(table)));
    }

    private boolean finds(String sql) {
        return !pool.call(connection -> Sql.firstRow(connection, sql)).isEmpty();
    }
}
