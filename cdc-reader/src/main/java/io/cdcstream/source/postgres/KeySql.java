package io.cdcstream.source.postgres;

import static java.util.stream.Collectors.joining;

import io.cdcstream.change.KeyRange;
import io.cdcstream.change.SourceColumn;
import io.cdcstream.change.TableSchema;
import io.cdcstream.source.jdbc.Connections;
import java.sql.Connection;
import java.sql.SQLException;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** Conditions on a table's primary key. Key values travel as the text that PostgreSQL prints for them. */
final class KeySql {
    /** The type under any domains, and the schema of the operators that the key's index uses. */
    private static final String KEY_COLUMN = """
            WITH RECURSIVE chain (oid, depth) AS (
                SELECT ?::int8::oid, 0
                UNION ALL
                SELECT typbasetype, depth + 1 FROM chain JOIN pg_type USING (oid) WHERE typtype = 'd')
            SELECT format_type(oid, -1), depth > 0,
                coalesce((SELECT opcnamespace::regnamespace::text FROM pg_index JOIN pg_opclass o ON o.oid = indclass[?]
                          WHERE indrelid = ?::int8::oid AND indisprimary), 'pg_catalog')
            FROM chain ORDER BY depth DESC LIMIT 1""";

    private record Part(String column, String type, String operatorSchema) {}

    private final List<Part> parts = new ArrayList<>();

    KeySql(Connection connection, TableSchema table) throws SQLException {
        for (SourceColumn column : table.keyColumns()) {
            String name = Sql.name(column.name());
            parts.addAll(Connections.query(
                    connection,
                    KEY_COLUMN,
                    // A domain over an enum has no operators until it is cast.
                    row -> new Part(
                            row.getBoolean(2) ? name + "::" + row.getString(1) : name,
                            row.getString(1),
                            row.getString(3)),
                    ColumnTypes.typeId(column),
                    parts.size(),
                    Catalog.oid(table)));
        }
    }

    /** Starts a transaction in which comparisons mean what the key's index means, also for a type such as citext. */
    String begin() {
        return Stream.concat(Stream.of("pg_catalog"), parts.stream().map(Part::operatorSchema))
                .distinct()
                .collect(joining(", ", "BEGIN READ ONLY; SET LOCAL search_path = ", ""));
    }

    /** Runs a query that holds these conditions, in one round trip where the key's types are built in. */
    List<@Nullable String> firstRow(Connection connection, String sql) throws SQLException {
        if (parts.stream().allMatch(part -> part.operatorSchema().equals("pg_catalog"))) {
            return Sql.firstRow(connection, sql);
        }
        Sql.execute(connection, begin());
        try {
            return Sql.firstRow(connection, sql);
        } finally {
            if (!connection.isClosed()) {
                Sql.execute(connection, "ROLLBACK");
            }
        }
    }

    String within(KeyRange range) {
        return (range.from().isEmpty() ? "true" : compare(">=", range.from()))
                + (range.to().isEmpty() ? "" : " AND " + compare("<", range.to()));
    }

    String equalTo(List<String> key) {
        return compare("=", key);
    }

    /** A key with fewer values than columns is compared with the leading ones. */
    private String compare(String operator, List<String> key) {
        return parts.stream().limit(key.size()).map(Part::column).collect(joining(", ", "(", ") "))
                + operator
                + IntStream.range(0, key.size())
                        .mapToObj(i ->
                                Sql.literal(key.get(i)) + "::" + parts.get(i).type())
                        .collect(joining(", ", " (", ")"));
    }
}
