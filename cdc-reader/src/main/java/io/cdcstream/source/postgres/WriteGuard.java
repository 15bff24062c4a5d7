package io.cdcstream.source.postgres;

import static java.util.stream.Collectors.joining;

import io.cdcstream.source.jdbc.Connections;
import java.sql.Connection;
import java.sql.SQLException;
import java.util.Optional;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * Keeps a publication of ours from failing the application's writes. PostgreSQL refuses to update or delete rows of a
 * published table that it cannot identify in the log, and DDL can make a table so at any time.
 *
 * <p>The reasons are left in the publication's comment, a line each, where the job finds them.
 */
final class WriteGuard {
    private static final String OPENING = "cdc-stream stopped publishing ";
    /** Ends a line, and names the catalog row that had put the table in the publication. */
    private static final String ROUTE = " Its entry was ";

    private static final int MOST_REASONS = 20;

    /** Only version 18 and later have virtual columns. */
    private static final String UNWRITABLE = """
            WITH RECURSIVE tree (oid, kind, root, route) AS (
                SELECT prrelid, (SELECT relkind FROM pg_class WHERE oid = prrelid), prrelid, oid FROM pg_publication_rel
                WHERE prpubid = (SELECT oid FROM pg_publication WHERE pubname::text = ? AND (pubupdate OR pubdelete))
                UNION ALL SELECT c.oid, c.relkind, root, route %s)
            SELECT DISTINCT ON (root) root::regclass::text, route, c.oid::regclass::text, relreplident = 'f'
            FROM tree, LATERAL (SELECT oid, relreplident FROM pg_class WHERE oid = tree.oid OFFSET 0) c
            WHERE kind = 'r' AND CASE relreplident
                WHEN 'f' THEN EXISTS (SELECT FROM pg_attribute WHERE attrelid = c.oid AND attgenerated = 'v' OFFSET 0)
                WHEN 'n' THEN true
                ELSE NOT EXISTS (SELECT FROM pg_index WHERE indrelid = c.oid AND indisvalid AND indimmediate
                    AND CASE relreplident WHEN 'd' THEN indisprimary ELSE indisreplident END OFFSET 0) END""".formatted(Catalog.PARTITIONS);

    private static final String COMMENT =
            "SELECT coalesce(obj_description(oid, 'pg_publication'), '') FROM pg_publication WHERE pubname::text = ?";

    /** @param part the table itself, or the partition that cannot be written */
    private record Unwritable(String table, String route, String part, boolean virtualColumn) {
        String reason() {
            return "%s%s, because PostgreSQL would refuse all its updates and deletes: %s%s%s"
                    .formatted(
                            OPENING,
                            part.replaceAll("\\R", " "),
                            virtualColumn
                                    ? "it has a virtual column and REPLICA IDENTITY FULL. Remove either."
                                    : "it has no replica identity. Give it a primary key and REPLICA IDENTITY DEFAULT.",
                            ROUTE,
                            route);
        }
    }

    private WriteGuard() {}

    /** Why the table was taken out, if we did that. */
    static Optional<String> reason(TableFacts.Publishing was, TableFacts.Publishing is) {
        return reasons(is)
                .filter(line -> was.routes().stream().anyMatch(route -> line.endsWith(ROUTE + route)))
                .map(WriteGuard::withoutRoute)
                .findFirst();
    }

    /** Why the publication was emptied, if we did that. */
    static Optional<String> reasonForAll(TableFacts.@Nullable Publishing is) {
        return reasons(is).map(WriteGuard::withoutRoute).findFirst();
    }

    /**
     * Takes out each table that is in the way. That needs a lock, which VACUUM or CREATE INDEX CONCURRENTLY may hold for
     * hours while writes go on failing. Then the whole publication is emptied, which needs none.
     */
    static Connection check(Connection connection, String publication) throws SQLException {
        for (Unwritable found : Connections.query(
                connection,
                UNWRITABLE,
                row -> new Unwritable(row.getString(1), row.getString(2), row.getString(3), row.getBoolean(4)),
                publication)) {
            Stream<String> earlier =
                    Connections.query(connection, COMMENT, row -> row.getString(1), publication).stream()
                            .flatMap(String::lines);
            String comment = "; COMMENT ON PUBLICATION %s IS %s"
                    .formatted(
                            Sql.name(publication),
                            Sql.literal(Stream.concat(Stream.of(found.reason()), earlier)
                                    .limit(MOST_REASONS)
                                    .collect(joining("\n"))));
            String removal = OwnPublication.removal(publication, found.table()) + comment;
            if (!OwnPublication.tryAlter(connection, removal)
                    && OwnPublication.tryAlter(
                            connection, "LOCK TABLE ONLY %s IN ROW EXCLUSIVE MODE NOWAIT".formatted(found.part()))
                    && !OwnPublication.tryAlter(connection, removal)) {
                return Sql.execute(
                        connection,
                        "ALTER PUBLICATION %s SET (publish = '')%s".formatted(Sql.name(publication), comment));
            }
        }
        return connection;
    }

    private static Stream<String> reasons(TableFacts.@Nullable Publishing publishing) {
        return publishing == null || publishing.comment() == null
                ? Stream.empty()
                : publishing.comment().lines().filter(line -> line.startsWith(OPENING) && line.contains(ROUTE));
    }

    private static String withoutRoute(String line) {
        return line.substring(0, line.lastIndexOf(ROUTE));
    }
}
