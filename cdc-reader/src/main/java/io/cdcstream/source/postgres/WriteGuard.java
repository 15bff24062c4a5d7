package io.cdcstream.source.postgres;

import io.cdcstream.source.jdbc.Connections;
import java.sql.Connection;
import java.sql.SQLException;
import java.util.List;

/**
 * Keeps a publication of ours from failing the application's writes. PostgreSQL refuses to update or delete rows of a
 * published table that it cannot identify in the log, and DDL can make a table so at any time.
 */
final class WriteGuard {
    private static final String OPENING = "cdc-stream stopped publishing ";

    /** Only version 18 and later have virtual columns. */
    private static final String UNWRITABLE = """
            WITH RECURSIVE tree (oid, kind) AS (
                SELECT prrelid, (SELECT relkind FROM pg_class WHERE oid = prrelid) FROM pg_publication_rel
                WHERE prpubid = (SELECT oid FROM pg_publication WHERE pubname::text = ? AND (pubupdate OR pubdelete))
                UNION ALL SELECT c.oid, c.relkind %s)
            SELECT c.oid::regclass::text, relreplident = 'f'
            FROM tree, LATERAL (SELECT oid, relreplident FROM pg_class WHERE oid = tree.oid OFFSET 0) c
            WHERE kind = 'r' AND CASE relreplident
                WHEN 'f' THEN EXISTS (SELECT FROM pg_attribute WHERE attrelid = c.oid AND attgenerated = 'v' OFFSET 0)
                WHEN 'n' THEN true
                ELSE NOT EXISTS (SELECT FROM pg_index WHERE indrelid = c.oid AND indisvalid AND indimmediate
                    AND CASE relreplident WHEN 'd' THEN indisprimary ELSE indisreplident END OFFSET 0) END
            LIMIT 1""".formatted(Catalog.PARTITIONS);

    private WriteGuard() {}

    static boolean wrote(String comment) {
        return comment.startsWith(OPENING);
    }

    /** Empties the publication if it is in the way, and leaves the reason in its comment, where the job finds it. */
    static Connection check(Connection connection, String publication) throws SQLException {
        List<String> reasons = Connections.query(
                connection,
                UNWRITABLE,
                row -> OPENING
                        + "%s, because PostgreSQL would refuse all its updates and deletes: %s"
                                .formatted(
                                        row.getString(1),
                                        row.getBoolean(2)
                                                ? "it has a virtual column and REPLICA IDENTITY FULL. Remove either."
                                                : "it has no replica identity. Give it a primary key and REPLICA IDENTITY DEFAULT."),
                publication);
        return reasons.isEmpty()
                ? connection
                : Sql.execute(
                        connection,
                        "ALTER PUBLICATION %1$s SET (publish = ''); COMMENT ON PUBLICATION %1$s IS %2$s"
                                .formatted(Sql.name(publication), Sql.literal(reasons.get(0))));
    }
}
