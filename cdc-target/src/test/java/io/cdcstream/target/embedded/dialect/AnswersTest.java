package io.cdcstream.target.embedded.dialect;

import static io.cdcstream.target.embedded.dialect.TestEngine.DIALECT;
import static java.util.stream.Collectors.joining;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.cdcstream.data.Column;
import io.cdcstream.data.DataType;
import io.cdcstream.error.CdcException;
import java.util.List;
import java.util.Objects;
import java.util.stream.Stream;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.MethodSource;

/** Runs the tables of cases in the resources on DuckDB. */
class AnswersTest {
    private static final String ERROR = "ERROR ";
    private static final String MISFIT = "MISFIT ";

    static Stream<List<String>> expressions() {
        return Stream.of("operators.txt", "casts.txt", "functions.txt").flatMap(TestEngine::cases);
    }

    static Stream<List<String>> queries() {
        return TestEngine.cases("queries.txt");
    }

    static Stream<List<String>> assignments() {
        return TestEngine.cases("assignments.txt");
    }

    @ParameterizedTest
    @MethodSource
    void expressions(List<String> line) {
        String sql = "SELECT " + line.get(0);
        if (answers(sql, line.get(1))) {
            assertThat(DIALECT.query(sql).columns().get(0).type())
                    .as(sql)
                    .hasToString(line.size() > 2 ? line.get(2) : "VARCHAR(65533)");
        }
    }

    @ParameterizedTest
    @MethodSource
    void queries(List<String> line) {
        if (answers(line.get(0), line.get(1)) && line.size() > 2) {
            assertThat(DIALECT.query(line.get(0)).columns().stream()
                            .map(column -> column.name() + " " + column.type() + (column.nullable() ? "" : " NOT NULL"))
                            .collect(joining(", ")))
                    .isEqualTo(line.get(2));
        }
    }

    @ParameterizedTest
    @MethodSource
    void assignments(List<String> line) {
        Value written = DIALECT.expression(line.get(0), Inputs.NONE, Use.STATEMENT);
        Value value = new Value("q.v", written.type(), written.nullable());
        DataType type = TypeNames.parse(line.get(1).replace(" NOT NULL", ""));
        Column target = new Column("c", type, !line.get(1).endsWith(" NOT NULL"));
        String expected = line.get(2);
        if (expected.startsWith(ERROR)) {
            assertThatThrownBy(() -> DIALECT.assign(value, target))
                    .hasMessageContaining(expected.substring(ERROR.length()));
            return;
        }
        Assignment assignment = DIALECT.assign(value, target);
        String from = " FROM (SELECT " + written.sql() + " AS v) q";
        String misfit = Objects.requireNonNullElse(assignment.misfit(), "FALSE");
        List<String> stored = TestEngine.run("SELECT " + Dialect.text(assignment.sql(), type) + from);

        assertThat(TestEngine.duckTypes("SELECT " + assignment.sql() + from)).containsExactly(DuckSql.type(type));
        assertThat(TestEngine.run("SELECT " + misfit + from))
                .as("misfit of %s", line)
                .containsExactly(String.valueOf(expected.startsWith(MISFIT)));
        if (expected.startsWith(MISFIT)) {
            assertThat(assignment.rule()).contains(expected.substring(MISFIT.length()));
        } else {
            assertThat(stored).as("%s", line).containsExactly(expected);
        }
    }

    /** Checks the rows or the error, and tells whether it was rows. */
    private static boolean answers(String sql, String expected) {
        if (expected.startsWith(ERROR)) {
            assertThatThrownBy(() -> TestEngine.query(sql), "%s", sql)
                    .isInstanceOf(CdcException.class)
                    .hasMessageContaining(expected.substring(ERROR.length()));
            return false;
        }
        Query query = DIALECT.query(sql);
        List<String> rows = TestEngine.run(query.textSql());
        assertThat(rows.isEmpty() ? "(none)" : String.join(" | ", rows)).as(sql).isEqualTo(expected);
        assertThat(TestEngine.duckTypes(query.sql()))
                .as("DuckDB's types for %s", sql)
                .isEqualTo(query.columns().stream()
                        .map(column -> DuckSql.type(column.type()))
                        .toList());
        return true;
    }
}
