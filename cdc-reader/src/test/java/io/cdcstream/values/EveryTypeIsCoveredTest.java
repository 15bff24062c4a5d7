package io.cdcstream.values;

import static io.cdcstream.source.StartOffset.Keyword.LATEST;
import static java.util.stream.Collectors.joining;
import static org.assertj.core.api.Assertions.assertThat;

import io.cdcstream.change.SourceColumn;
import io.cdcstream.reader.Sources;
import io.cdcstream.reader.TestReader;
import io.cdcstream.source.Source;
import io.cdcstream.testing.Engine;
import java.nio.file.Path;
import java.sql.SQLException;
import java.sql.Statement;
import java.time.ZoneOffset;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.Assumptions;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** The server says which types it has, so a release with a new one fails here until the property tests cover it. */
class EveryTypeIsCoveredTest {
    private static final String DATA_TYPES =
            "SELECT DISTINCT DATA_TYPE FROM information_schema.COLUMNS WHERE TABLE_SCHEMA = DATABASE() AND TABLE_NAME ";

    @Test
    void postgres() throws SQLException {
        try (Workload workload = new Workload(Engine.POSTGRES, ZoneOffset.UTC, 0)) {
            new WideTables(workload, workload.defineTypes(), 0);

            List<String> unused = firstColumn(workload, """
                    SELECT typname FROM pg_type t WHERE typtype IN ('b', 'r', 'm', 'e')
                        AND NOT EXISTS (SELECT FROM pg_type WHERE typarray = t.oid)
                        AND NOT EXISTS (SELECT FROM pg_attribute JOIN pg_class c ON c.oid = attrelid
                                        WHERE atttypid = t.oid AND attnum > 0 AND relname ~ '^t\\d+$')""");

            assertThat(unused).containsExactlyInAnyOrderElementsOf(PostgresTypes.INTERNAL);
        }
    }

    /** MySQL has no list of its types, so each of its keywords is tried as one. */
    @Test
    void mysqlAlsoWhereDdlInTheLogAddsTheColumn(@TempDir Path folder) throws SQLException {
        try (Workload workload = new Workload(Engine.MYSQL, ZoneOffset.UTC, 0)) {
            Assumptions.assumeFalse(workload.query("SHOW TABLES FROM information_schema LIKE 'KEYWORDS'")
                    .isEmpty());
            new WideTables(workload, workload.defineTypes(), 0);
            List<String> types = typesOfTheServer(workload);
            workload.execute("CREATE TABLE probe (id INT PRIMARY KEY)");
            try (TestReader reader = workload.read(LATEST, TestReader.options(folder), List.of("probe"));
                    Source source = Sources.open(workload.config())) {
                workload.execute(IntStream.range(0, types.size())
                        .mapToObj(i -> "ADD c" + i + " " + types.get(i))
                        .collect(joining(", ", "ALTER TABLE probe ", "")));
                workload.execute("INSERT INTO probe (id) VALUES (1)");

                assertThat(reader.catchUp()).last().asString().startsWith("c 1|");
                assertThat(shapes(reader.checkpoint().tables().get(0).schema().columns()))
                        .containsExactlyElementsOf(
                                shapes(source.describe(workload.id("probe")).columns()));
            }
            assertThat(firstColumn(workload, DATA_TYPES + "= 'probe'"))
                    .hasSizeGreaterThan(30)
                    .containsExactlyInAnyOrderElementsOf(firstColumn(workload, DATA_TYPES + "<> 'probe'"));
        }
    }

    private static List<String> typesOfTheServer(Workload workload) {
        List<String> types = new ArrayList<>();
        for (String word : firstColumn(workload, """
                SELECT WORD FROM information_schema.KEYWORDS WHERE WORD RLIKE '^[A-Z]'
                UNION SELECT PLUGIN_NAME FROM information_schema.PLUGINS WHERE PLUGIN_TYPE = 'DATA TYPE'""")) {
            Stream.of(word, word + "(2)", word + "('a')")
                    .filter(type -> isType(workload, type))
                    .forEach(types::add);
        }
        // MariaDB lists neither its spatial types nor all the others.
        Stream.concat(MySqlTypes.SHAPES.stream(), Stream.of("geometry", "json")).forEach(types::add);
        return types;
    }

    private static boolean isType(Workload workload, String type) {
        try (Statement statement = workload.session.createStatement()) {
            statement.execute("CREATE TEMPORARY TABLE trial (v " + type + ", UNIQUE (id), id INT)");
            statement.execute("DROP TEMPORARY TABLE trial");
            return true;
        } catch (SQLException e) {
            return false;
        }
    }

    private static List<String> shapes(List<SourceColumn> columns) {
        return columns.stream()
                .map(column -> column.name() + " " + column.type() + " " + withoutHistory(column))
                .toList();
    }

    /** How a column came to be is known only to a reader that saw it added. */
    private static Map<String, String> withoutHistory(SourceColumn column) {
        Map<String, String> attributes = new TreeMap<>(column.attributes());
        attributes.keySet().removeAll(List.of(SourceColumn.ID, SourceColumn.ADDED_AS_NULL));
        return attributes;
    }

    private static List<String> firstColumn(Workload workload, String sql) {
        return workload.query(sql).stream().map(row -> row.get(0)).toList();
    }
}
