package io.cdcstream.target.embedded.dialect;

import static io.cdcstream.target.embedded.dialect.TestEngine.DIALECT;
import static java.util.stream.Collectors.joining;
import static org.assertj.core.api.Assertions.assertThat;

import io.cdcstream.data.Column;
import io.cdcstream.error.CdcException;
import io.cdcstream.error.ErrorCode;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Random;
import java.util.TreeMap;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;

/**
 * Tries functions, operators, casts and assignments on columns of all types, with extreme values. Each must be refused
 * in our words or give a value of the type that it promises.
 */
class AnyTypeTest {
    private static final int TRIES = Integer.getInteger("dialect.tries", 4);

    /** A type, and two values of it as text. Every column also has a NULL. */
    private static final List<List<String>> SAMPLES = Stream.of(
                    "BOOLEAN|1|0",
                    "TINYINT|-128|2",
                    "INT|2147483647|0",
                    "BIGINT|-9223372036854775808|20240229",
                    "LARGEINT|170141183460469231731687303715884105727|-1",
                    "FLOAT|nan|1.5",
                    "DOUBLE|-inf|1e300",
                    "DECIMAL(2,2)|-0.99|0",
                    "DECIMAL(18,4)|99999999999999.9999|1",
                    "DECIMAL(38,38)|0.99999999999999999999999999999999999999|-0.5",
                    "DECIMAL(38,0)|-99999999999999999999999999999999999999|3",
                    "DATE|0000-01-01|9999-12-31",
                    "DATETIME(6)|9999-12-31 23:59:59.999999|1969-12-31 23:59:59.5",
                    "VARCHAR(30)|2024-02-29|1.5",
                    "STRING|é😀 %|[1e999, {}]",
                    "JSON|{\"a\": [1]}|\"x\"",
                    "ARRAY<INT>|[1, null]|[]",
                    "ARRAY<ARRAY<STRING>>|[[\"a\"], null]|[[]]")
            .map(line -> List.of(line.split("\\|")))
            .toList();

    private static final List<String> LITERALS = List.of("NULL", "2", "'a'", "'$'", "'day'", "''");
    private static final List<Column> COLUMNS = IntStream.range(0, SAMPLES.size())
            .mapToObj(i -> new Column("v" + i, TypeNames.parse(SAMPLES.get(i).get(0)), true))
            .toList();
    private static final Dialect SAMPLE_DIALECT = new Dialect(new TestEngine() {
        @Override
        public Table table(String database, String name) {
            return new Table("samples", COLUMNS, List.of());
        }
    });

    private final Random random = new Random(Long.getLong("dialect.seed", 1));
    private final Map<String, String> faults = new TreeMap<>();
    private int answered;

    @BeforeAll
    static void createSamples() {
        String rows = Stream.of(1, 2, 0)
                .map(row -> SAMPLES.stream()
                        .map(sample -> "CAST(" + (row == 0 ? "NULL" : "'" + sample.get(row) + "'") + " AS "
                                + sample.get(0) + ")")
                        .collect(joining(", ", "SELECT ", "")))
                .collect(joining(" UNION ALL "));
        String names = COLUMNS.stream().map(Column::name).collect(joining(", "));
        TestEngine.execute(
                "CREATE TABLE samples (" + names + ") AS " + DIALECT.query(rows).sql());
    }

    @AfterEach
    void nothingFailedInOtherWords() {
        assertThat(faults).isEmpty();
        assertThat(answered).as("tries that gave an answer").isGreaterThan(50);
    }

    @Test
    void functions() {
        for (String name : Builtins.names()) {
            for (int count = 0; count <= 3; count++) {
                Builtin function = find(name, count);
                for (int i = 0; function != null && i < (count == 0 ? 1 : TRIES); i++) {
                    String arguments =
                            Stream.generate(this::operand).limit(count).collect(joining(", "));
                    boolean window = function.role() == Builtin.Role.WINDOW
                            || (function.role() == Builtin.Role.AGGREGATE && random.nextBoolean());
                    check(name + "(" + arguments + ")" + (window ? " OVER (ORDER BY v1)" : ""));
                }
            }
        }
    }

    @Test
    void operators() {
        for (String operator : "+ - * / % DIV & ^ = <=> < AND LIKE REGEXP".split(" ")) {
            for (int i = 0; i < TRIES * 4; i++) {
                check(operand() + " " + operator + " " + operand());
            }
        }
    }

    @Test
    void assignmentsNeverFailAndNeverLoseAValueUnnoticed() {
        for (Column from : COLUMNS) {
            for (Column to : COLUMNS) {
                Assignment assignment;
                try {
                    assignment = DIALECT.assign(new Value(from.name(), from.type(), true), to);
                } catch (CdcException refused) {
                    continue;
                }

                String misfit = Objects.requireNonNullElse(assignment.misfit(), "FALSE");
                String sql = "SELECT %s IS NOT NULL AND %s IS NULL AND NOT %s, %s IS NULL FROM samples"
                        .formatted(from.name(), Dialect.text(assignment.sql(), to.type()), misfit, misfit);
                try {
                    assertThat(TestEngine.run(sql)).containsOnly("false, false");
                    answered++;
                } catch (RuntimeException | AssertionError fault) {
                    faults.put(from.type() + " into " + to.type(), firstLine(fault));
                }
            }
        }
    }

    private void check(String expression) {
        try {
            Query query = SAMPLE_DIALECT.query("SELECT " + expression + " FROM samples");
            assertThat(TestEngine.duckTypes(query.sql()))
                    .containsExactly(DuckSql.type(query.columns().get(0).type()));
            TestEngine.run(query.textSql());
            answered++;
        } catch (CdcException refused) {
            assertThat(refused.code()).as(expression).isEqualTo(ErrorCode.INVALID_STATEMENT);
        } catch (RuntimeException | AssertionError fault) {
            faults.put(expression, firstLine(fault));
        }
    }

    private String operand() {
        int choice = random.nextInt(COLUMNS.size() + LITERALS.size());
        return choice < COLUMNS.size() ? COLUMNS.get(choice).name() : LITERALS.get(choice - COLUMNS.size());
    }

    private static Builtin find(String name, int arguments) {
        try {
            return Builtins.find(name, arguments);
        } catch (CdcException otherCount) {
            return null;
        }
    }

    private static String firstLine(Throwable fault) {
        return String.valueOf(fault.getMessage()).strip().lines().limit(2).collect(joining(" ")) + "\n";
    }
}
