package io.cdcstream.tvf;

import static java.util.stream.Collectors.joining;

import io.cdcstream.sql.Quoting;
import java.util.List;

/**
 * A join of {@code cdc_stream} to a table of the target's, which is read as it is when a batch is written.
 *
 * @param kind such as {@code LEFT JOIN}
 * @param table the parts of its name
 * @param clause {@code ON} or {@code USING}, and what follows
 * @param names those in the clause that stand where a column can
 */
public record Join(String kind, List<String> table, String alias, String clause, List<String> names) {
    Join inDatabase(String database) {
        return table.size() > 1 ? this : new Join(kind, List.of(database, table.get(0)), alias, clause, names);
    }

    String text() {
        return "%s %s %s %s"
                .formatted(kind, table.stream().map(Quoting::name).collect(joining(".")), Quoting.name(alias), clause);
    }
}
