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

/** Conditions on a table's key. Key values travel as the text that PostgreSQL prints for them. */
final class KeySql {
    /** The type under any domains, and the schema and names of the operators that the key's index uses. */
    private static final String KEY_COLUMN = """
            WITH RECURSIVE chain (oid, depth) AS (
                SELECT ?::int8::oid, 0
                UNION ALL
                SELECT typbasetype, depth + 1 FROM chain JOIN pg_type USING (oid) WHERE typtype = 'd')
            SELECT format_type(chain.oid, -1), depth > 0, coalesce(opcnamespace::regnamespace::text, 'pg_catalog'),
                (SELECT string_agg(oprname, ' ' ORDER BY amopstrategy) FROM pg_amop JOIN pg_operator p ON p.oid = amopopr
                 WHERE amopfamily = opcfamily AND amoplefttype = opcintype AND amoprighttype = opcintype)
            FROM chain LEFT JOIN pg_opclass o
                ON o.oid = (SELECT indclass[?] FROM pg_index i WHERE indrelid = ?::int8::oid AND indisunique
                    AND array_to_string(%s, ' ') = ? ORDER BY indisprimary DESC, indexrelid LIMIT 1)
                AND opcmethod = (SELECT oid FROM pg_am WHERE amname = 'btree')
            ORDER BY depth DESC LIMIT 1""".formatted(Catalog.INDEX_COLUMNS);

    /** In the order of a B-tree's strategies. */
    private static final List<String> USUAL_OPERATORS = List.of("<", "<=", "=", ">=", ">");

    private static final int LESS = 0;
    private static final int EQUAL = 2;
    private static final int AT_LEAST = 3;
    private static final int GREATER = 4;

    private record Part(String column, String type, String operatorSchema, List<String> operators) {
        String literal(String value) {
            return Sql.literal(value) + "::" + type;
        }

        String compare(int operator, String value) {
            return column + " " + operators.get(operator) + " " + literal(value);
        }
    }

    private final List<Part> parts = new ArrayList<>();
    private final StringBuilder fitsABound = new StringBuilder();

    KeySql(Connection connection, TableSchema table) throws SQLException {
        for (SourceColumn column : table.splitColumns()) {
            String name = Sql.name(column.name());
            parts.addAll(Connections.query(
                    connection,
                    KEY_COLUMN,
                    // A domain over an enum has no operators until it is cast.
                    row -> new Part(
                            row.getBoolean(2) ? name + "::" + row.getString(1) : name,
                            row.getString(1),
                            row.getString(3),
                            row.getString(4) == null
                                    ? USUAL_OPERATORS
                                    : List.of(row.getString(4).split(" "))),
                    ColumnTypes.typeId(column),
                    parts.size(),
                    Catalog.oid(table),
                    ColumnNumbers.ofKey(table)));
            if (AmbiguousKeys.mayChangeInUnicode(connection, column)) {
                fitsABound.append(
                        " AND concat(%1$s) = convert_from(convert_to(concat(%1$s), 'UTF8'), 'UTF8')".formatted(name));
            }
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
        return within(range, AT_LEAST);
    }

    /** Without the key at which the range begins. */
    String pastStartOf(KeyRange range) {
        return within(range, GREATER);
    }

    private String within(KeyRange range, int fromOperator) {
        return (range.from().isEmpty() ? "true" : compare(fromOperator, GREATER, range.from()))
                + (range.to().isEmpty() ? "" : " AND " + compare(LESS, LESS, range.to()));
    }

    /** Narrows a condition to keys that are the same when they come back from us, since others would cut elsewhere. */
    String andFitsABound() {
        return fitsABound.toString();
    }

    String equalTo(List<String> key) {
        return IntStream.range(0, key.size())
                .mapToObj(i -> parts.get(i).compare(EQUAL, key.get(i)))
                .collect(joining(" AND "));
    }

    /** A key with fewer values than columns is compared with the leading ones. */
    private String compare(int operator, int strict, List<String> key) {
        List<Part> used = parts.subList(0, key.size());
        if (used.stream().allMatch(part -> part.operators().equals(USUAL_OPERATORS))) {
            return used.stream().map(Part::column).collect(joining(", ", "(", ") "))
                    + USUAL_OPERATORS.get(operator)
                    + IntStream.range(0, key.size())
                            .mapToObj(i -> used.get(i).literal(key.get(i)))
                            .collect(joining(", ", " (", ")"));
        }
        // A comparison of rows has one operator for all columns, and hstore calls its own #<#.
        String sql = used.get(key.size() - 1).compare(operator, key.get(key.size() - 1));
        for (int i = key.size() - 2; i >= 0; i--) {
            Part part = used.get(i);
            sql = "(%s OR %s AND %s)".formatted(part.compare(strict, key.get(i)), part.compare(EQUAL, key.get(i)), sql);
        }
        return sql;
    }
}
