package io.cdcstream.source.postgres;

import io.cdcstream.change.TableSchema;
import io.cdcstream.source.jdbc.Connections;
import java.util.Comparator;
import java.util.List;
import java.util.Optional;

/**
 * The ages of the rows in a table or partition, which tell what happened to it: VACUUM FULL and CLUSTER keep each row's
 * transaction, ALTER TABLE gives all rows its own, and TRUNCATE leaves only later ones.
 */
final class LeafRows {
    /** The older of the catalog rows of a table and its key's index. Both are written when it gets a new file. */
    private static final String FILE_MOMENT = """
            SELECT xmin::text::int8 AS writer, cmin::text::int8 AS command FROM pg_class
            WHERE oid IN (c.oid, (%s))
            ORDER BY age(xmin) DESC, 2 LIMIT 1""".formatted(Catalog.FIRST_INDEX.formatted("c.oid"));

    private static final String LEAF = """
            SELECT c.oid::regclass::text, coalesce(pg_get_partition_constraintdef(c.oid), 'true'),
                has_table_privilege(c.oid, 'SELECT') AND has_schema_privilege(relnamespace, 'USAGE')
                    AND NOT row_security_active(c.oid),
                writer, command, (SELECT xmin::text::int8 FROM pg_attribute WHERE attrelid = c.oid AND attnum = -1),
                EXISTS (SELECT FROM pg_extension WHERE extname IN ('pg_repack', 'pg_squeeze'))
            FROM pg_class c, LATERAL (%s) file WHERE c.oid = ?::int8::oid""".formatted(FILE_MOMENT);

    /** ATTACH PARTITION writes each column's row again, whereas PARTITION OF leaves them as new as the system's. */
    private static final String ATTACHMENTS = """
            SELECT i.xmin::text::int8, i.cmin::text::int8
            FROM pg_partition_ancestors(?::int8::oid) JOIN pg_inherits i ON inhrelid = relid
            WHERE relid NOT IN (SELECT pg_partition_ancestors(?::int8::oid)) AND age(i.xmin) BETWEEN 0 AND age(?::xid)
                AND NOT EXISTS (
                    SELECT FROM pg_attribute own JOIN pg_attribute system ON system.attrelid = own.attrelid
                    WHERE own.attrelid = relid AND own.attnum > 0 AND own.attinhcount > 0 AND system.attnum = -1
                        AND own.xmin = system.xmin AND own.cmin = system.cmin)""";

    private static final String FIRST_FILE_SINCE = "WITH RECURSIVE " + Catalog.TREE + """
            SELECT writer, age(writer::text::xid) FROM tree JOIN pg_class c USING (oid), LATERAL (%s) file
            WHERE relkind <> 'p' AND age(writer::text::xid) BETWEEN 0 AND age(?::xid)""".formatted(FILE_MOMENT);

    private static final String GROWN_BEFORE_15 = """
            SELECT leaf FROM unnest(?::int8[]) leaf WHERE CASE WHEN current_setting('server_version_num')::int < 150000
                THEN pg_relation_size(leaf::oid::regclass) > 0 END""";

    /** Only the first rows are read, among which the oldest lie. */
    private static final String SAMPLE = """
            SELECT 1 FROM (SELECT xmin AS writer, cmin AS command FROM %s LIMIT 100000) sample WHERE %s LIMIT 1""";

    /** The command that wrote a catalog row. */
    record Moment(long transaction, long command) {}

    private record Leaf(String name, String bounds, boolean granted, Moment file, long creator, boolean repackable) {}

    private final Connections pool;
    private final TableSchema table;
    private final long oid;
    private final Leaf leaf;

    private LeafRows(Connections pool, TableSchema table, long oid, Leaf leaf) {
        this.pool = pool;
        this.table = table;
        this.oid = oid;
        this.leaf = leaf;
    }

    /** Empty if it has just been dropped. */
    static Optional<LeafRows> of(Connections pool, TableSchema table, long oid) {
        return pool
                .query(
                        LEAF,
                        row -> new Leaf(
                                row.getString(1),
                                row.getString(2),
                                row.getBoolean(3),
                                new Moment(row.getLong(4), row.getLong(5)),
                                row.getLong(6),
                                row.getBoolean(7)),
                        oid)
                .stream()
                .findFirst()
                .map(leaf -> new LeafRows(pool, table, oid, leaf));
    }

    /** The id under which a logged transaction replaced the table's files. Inside a savepoint that is a later one. */
    static long truncator(Connections pool, TableSchema table, int transaction) {
        record Writer(long id, int age) {}
        return pool
                .query(
                        FIRST_FILE_SINCE,
                        row -> new Writer(row.getLong(1), row.getInt(2)),
                        Catalog.oid(table),
                        Integer.toUnsignedString(transaction))
                .stream()
                .max(Comparator.comparingInt(Writer::age))
                .map(Writer::id)
                .orElse(0L);
    }

    /**
     * Those of the partitions that take space, on version 14. There a WAL sender that has passed over a table's changes
     * goes on doing so after ATTACH PARTITION.
     */
    static List<Long> mayBePassedOver(Connections pool, List<Long> unannounced) {
        return unannounced.isEmpty()
                ? unannounced
                : pool.query(GROWN_BEFORE_15, row -> row.getLong(1), Sql.array(unannounced));
    }

    String name() {
        return leaf.name();
    }

    long fileWriter() {
        return leaf.file().transaction();
    }

    /** The ATTACH PARTITION commands from the horizon on that brought it, or a table above it, into the table. */
    List<Moment> attachments(long horizon) {
        return pool.query(
                ATTACHMENTS,
                row -> new Moment(row.getLong(1), row.getLong(2)),
                oid,
                Catalog.oid(table),
                lowHalf(horizon));
    }

    boolean hasRows() {
        return any("true");
    }

    /** Other transactions cannot have written to a table before the one that created it committed, whatever their ids. */
    boolean hasRowsFromBefore(Moment attachment) {
        String same = writtenBy(attachment.transaction(), attachment.command() - 1);
        return any(
                attachment.transaction() == leaf.creator()
                        ? same
                        : same + " OR " + olderThan(attachment.transaction()));
    }

    /** pg_repack and pg_squeeze write all rows anew, but in a transaction before the one that puts the file in place. */
    boolean keptRows(long horizon) {
        return any(olderThan(horizon)) || (leaf.repackable() && any(olderThan(fileWriter())));
    }

    boolean hasRowsOlderThan(long horizon) {
        return any(olderThan(horizon));
    }

    /** Whether the command that made the file also filled it, as TRUNCATE never does. */
    boolean wasFilledWithItsFile() {
        return any(writtenBy(leaf.file().transaction(), leaf.file().command()));
    }

    /** An id that seems to lie ahead is one from before the last wraparound. */
    private static String olderThan(long transaction) {
        return "age(writer) NOT BETWEEN 0 AND age('%s'::xid)".formatted(lowHalf(transaction));
    }

    private static String writtenBy(long transaction, long lastCommand) {
        return "writer = '%s'::xid AND command::text::int8 <= %s"
                .formatted(lowHalf(transaction), Long.toString(lastCommand));
    }

    private static String lowHalf(long transaction) {
        return Integer.toUnsignedString((int) transaction);
    }

    /** A role that was granted only the parent reads through that. */
    private boolean any(String condition) {
        String rows = leaf.granted()
                ? "ONLY " + leaf.name()
                : "%s WHERE %s AND tableoid = %s".formatted(Catalog.rowsOf(table), leaf.bounds(), Long.toString(oid));
        return !pool.call(connection -> Sql.firstRow(connection, SAMPLE.formatted(rows, condition)))
                .isEmpty();
    }
}
