package io.cdcstream.target.embedded.dialect;

import static io.cdcstream.target.embedded.dialect.TestEngine.DIALECT;
import static java.util.stream.Collectors.joining;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.awaitility.Awaitility.await;

import io.cdcstream.data.Column;
import io.cdcstream.data.DataType;
import java.util.List;
import java.util.stream.IntStream;
import java.util.stream.LongStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

class DialectTest {
    private static final Inputs ROW = new Inputs(
            "t", "q", List.of(new Column("Id", DataType.INT, false), new Column("odd \"name", DataType.STRING, true)));

    @Test
    void translatesAnExpressionOverGivenColumns() {
        Value value = DIALECT.expression("concat(t.ID + 1, `odd \"name`)", ROW, Use.JOB_KEY);
        Value condition = DIALECT.condition("id - 1", ROW, Use.JOB_KEY);

        assertThat(TestEngine.run("SELECT " + value.sql() + ", " + condition.sql()
                        + " FROM (VALUES (1, 'x')) q(\"Id\", \"odd \"\"name\")"))
                .containsExactly("2x, false");
        assertThat(value.type()).isEqualTo(DataType.STRING);
        assertThat(condition.type()).isEqualTo(DataType.BOOLEAN);
    }

    @ParameterizedTest
    @ValueSource(strings = {"rand()", "uuid()", "user()", "@@version", "(SELECT 1)", "id IN (SELECT 1)"})
    void aJobRefusesWhatCanChangeBetweenRuns(String expression) {
        assertThat(DIALECT.expression(expression, ROW, Use.STATEMENT).sql()).isNotEmpty();
        assertThatThrownBy(() -> DIALECT.expression(expression, ROW, Use.JOB_VALUE))
                .hasMessageContaining("A job cannot use");
    }

    @ParameterizedTest
    @ValueSource(strings = {"sum(id)", "rank() OVER (ORDER BY id)"})
    void aJobRefusesWhatNeedsOtherRows(String expression) {
        assertThatThrownBy(() -> DIALECT.expression(expression, ROW, Use.JOB_VALUE))
                .hasMessageContaining("cannot be used in a job");
    }

    @Test
    void aJobMayStampValuesButNotKeysWithTheTimeOfEachLoad() {
        String sql =
                "SELECT " + DIALECT.expression("now(6)", ROW, Use.JOB_VALUE).sql();
        List<String> first = TestEngine.run(sql);

        await().untilAsserted(() -> assertThat(TestEngine.run(sql)).isNotEqualTo(first));
        assertThatThrownBy(() -> DIALECT.condition("id < year(current_date)", ROW, Use.JOB_KEY))
                .hasMessageContaining("current_date() in a key or in WHERE");
    }

    @ParameterizedTest
    @CsvSource(delimiter = '>', textBlock = """
            INT > BIGINT
            DECIMAL(10,2) > DECIMAL(12,4)
            DATETIME(3) > DATETIME(6)
            VARCHAR(5) > STRING
            FLOAT > DOUBLE
            JSON > JSON
            """)
    void aWiderColumnNeedsNoCheck(String from, String to) {
        Value value = new Value("v", TypeNames.parse(from), true);

        assertThat(DIALECT.assign(value, new Column("c", TypeNames.parse(to), true))
                        .misfit())
                .isNull();
    }

    @Test
    void textKeepsTheOrderOfALargeResult() {
        List<String> expected = LongStream.range(0, 250_000)
                .mapToObj(n -> String.valueOf(249_999 - n))
                .toList();

        assertThat(TestEngine.query("SELECT n FROM numbers ORDER BY n / 2 DESC"))
                .isEqualTo(expected);
    }

    @Test
    void aRandomOperandIsEvaluatedOnce() {
        assertThat(TestEngine.query("SELECT count(*) FROM numbers WHERE nullif(floor(rand() * 2), 1) = 1"))
                .containsExactly("0");
    }

    @Test
    void aBranchThatIsNotTakenRaisesNoError() {
        assertThat(
                        TestEngine.query(
                                "SELECT if(json_valid(name), json_parse(name), NULL), if(id > 5, json_parse('x'), NULL) FROM users"))
                .containsOnly("NULL, NULL");
    }

    /** Each of these uses its operand several times, here or inside DuckDB. */
    @ParameterizedTest
    @CsvSource(delimiter = '>', textBlock = """
            nullif(#, 5) > 1
            greatest(#, 0, 0) > 1
            sqrt(#) > 1
            upper(#) > 1
            (1 / #) > 1
            (# BETWEEN 1 AND 2) > 1
            (# IN (1, 2, 3)) > 1
            CASE # WHEN 3 THEN 0 WHEN 2 THEN 0 WHEN 1 THEN 1 END > 1
            json_extract(json_array(CAST(# AS DOUBLE)), concat('$[0]')) > 1
            """)
    void nestingDoesNotMultiplyTheSql(String wrapper, String answer) {
        int levels = wrapper.startsWith("json") ? 20 : 60;
        Query query = DIALECT.query("SELECT " + nest(wrapper, "id", levels) + " FROM users WHERE id = 1");

        assertThat(query.sql().length()).isLessThan(levels * 1500);
        assertThat(TestEngine.run(query.textSql())).containsExactly(answer);
    }

    @ParameterizedTest
    @ValueSource(
            strings = {
                "(#)",
                "# + 1",
                "NOT #",
                "- #",
                "# XOR 1",
                "abs(#)",
                "[#]",
                "#[1]",
                "(SELECT #)",
                "# UNION SELECT 1",
                "* FROM (SELECT #) t",
                "INTERVAL # DAY"
            })
    void deepNestingIsRefused(String wrapper) {
        String sql = "SELECT " + nest(wrapper, "1", 3000);

        assertThatThrownBy(() -> DIALECT.query(sql)).hasMessageContaining("more than 64 levels deep");
    }

    @Test
    void manyJoinsAreRefused() {
        String tables = IntStream.range(0, 3000).mapToObj(i -> "users u" + i).collect(joining(", "));

        assertThatThrownBy(() -> DIALECT.query("SELECT 1 FROM " + tables))
                .hasMessageContaining("more than 64 levels deep");
    }

    @Test
    void aLongChainOfAggregatesIsRefused() {
        assertThat(TestEngine.query(chain("SELECT max(id) id FROM q", 16))).containsExactly("3");
        assertThat(TestEngine.query(chain("SELECT id FROM (SELECT * FROM q) t WHERE id > 2", 60)))
                .containsExactly("3");
        assertThatThrownBy(() -> DIALECT.query(chain("SELECT max(id) id FROM q", 17)))
                .hasMessageContaining("more than 16 that aggregate");
        assertThatThrownBy(() -> DIALECT.query("SELECT " + nest("(SELECT #)", "1", 17)))
                .hasMessageContaining("more than 16 that aggregate");
        assertThatThrownBy(() -> DIALECT.query(chain(nest("SELECT * FROM (#) t", "SELECT * FROM q", 5), 60)))
                .hasMessageContaining("More than 128 queries");
    }

    @Test
    void longFlatListsAreNotDeep() {
        String any = IntStream.range(3, 1200).mapToObj(i -> "id = " + i).collect(joining(" OR "));
        String list = IntStream.range(3, 5000).mapToObj(String::valueOf).collect(joining(", "));

        assertThat(TestEngine.query("SELECT id FROM users WHERE (" + any + ") AND id IN (" + list + ")"))
                .containsExactly("3");
        assertThat(TestEngine.query("SELECT count(*) FROM (SELECT 1" + " UNION ALL SELECT 1".repeat(499) + ") t"))
                .containsExactly("500");
        assertThat(TestEngine.query("SELECT length(concat(name" + ", 'x'".repeat(999) + ")) FROM users WHERE id = 1"))
                .containsExactly("1002");
    }

    /** A WITH in which each query reads the one before it as {@code q}. */
    private static String chain(String query, int length) {
        return IntStream.range(0, length)
                .mapToObj(i -> ", q" + (i + 1) + " AS (" + query.replace(" q", " q" + i) + ")")
                .collect(joining("", "WITH q0 AS (SELECT id FROM users)", " SELECT * FROM q" + length));
    }

    private static String nest(String wrapper, String core, int levels) {
        int hole = wrapper.indexOf('#');
        return wrapper.substring(0, hole).repeat(levels)
                + core
                + wrapper.substring(hole + 1).repeat(levels);
    }
}
