package io.cdcstream.tvf;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.cdcstream.sql.TokenCursor;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class InsertStatementTest {
    private static InsertStatement parse(String select) {
        return InsertStatement.parse(TokenCursor.of("INSERT INTO t " + select.replace("$S", "cdc_stream('a'='b')")));
    }

    @ParameterizedTest
    @CsvSource(
            delimiter = '¦',
            quoteCharacter = '~',
            value = {
                "cast(age as INT)¦age",
                "CAST(a AS DECIMAL(10, 2)) * 1.50e0¦a",
                "try_cast(a AS ARRAY<INT>)¦a",
                "concat(\"it's\", 'a\\'b\\\\', `x``y`, '\\%')¦x`y",
                "(a + b) * /* why */ -c¦a b c",
                "a - (b - c)¦a b c",
                "CASE WHEN a IS NULL THEN b ELSE 'end' END¦a b",
                "date + INTERVAL n DAY¦date n",
                "year(created) + day¦created day",
                "extract(YEAR FROM created)¦created",
                "created > DATE '2020-01-01' AND comment LIKE 'a%' ESCAPE '!'¦created comment",
                "a NOT BETWEEN b AND c OR d IN (e, 1)¦a b c d e",
                "trim(BOTH 'x' FROM a)¦a",
                "substring(a FROM b FOR c)¦a b c",
                "if(user <=> status, open, end)¦user status open end",
                "a DIV b % c || d¦a b c d",
                "doc->'$.a'¦doc",
                "tags[n]¦tags n",
                "订单 + 1¦订单",
                "a IS NOT TRUE¦a",
                "NULL¦"
            })
    void keepsTheTextAndFindsTheNames(String text, String names) {
        Expression expected = new Expression(text, names == null ? List.of() : List.of(names.split(" ")), false);
        InsertStatement insert = parse("SELECT %s, %1$s AS x, %1$s y, %1$s `z` FROM $S WHERE %1$s"
                .replace("$S", "cdc_stream()")
                .formatted(text));
        assertThat(insert.items()).hasSize(4).containsOnly(expected);
        assertThat(insert.filter()).isEqualTo(expected);
    }

    @Test
    void takesQualifiersOff() {
        InsertStatement insert =
                parse("SELECT s.*, s.id, (b) day, upper(`s`.order) n FROM $S AS s WHERE s.id > 's.id'");
        assertThat(insert.items())
                .containsExactly(
                        new InsertStatement.Star(List.of()),
                        new Expression("`id`", List.of("id"), true),
                        new Expression("(b)", List.of("b"), true),
                        new Expression("upper(`order`)", List.of("order"), false));
        assertThat(insert.filter().text()).isEqualTo("`id` > 's.id'");
    }

    @ParameterizedTest
    @CsvSource(
            delimiter = '|',
            quoteCharacter = '~',
            value = {
                "SELECT count(*) FROM $S|aggregate function count",
                "SELECT abs(max(a)) FROM $S|aggregate function max",
                "SELECT any_value(a) FROM $S|aggregate function any_value",
                "SELECT a FROM $S WHERE sum(a) > 1|aggregate function sum",
                "SELECT row_number() OVER (ORDER BY a) FROM $S|window",
                "SELECT DISTINCT a FROM $S|DISTINCT",
                "SELECT a FROM $S GROUP BY a|GROUP BY",
                "SELECT a FROM $S WHERE a > 1 LIMIT 1|LIMIT",
                "SELECT a FROM $S s ORDER BY a|ORDER BY",
                "SELECT a FROM $S s RIGHT JOIN u ON 1|join",
                "SELECT a FROM $S, u|join",
                "SELECT a FROM u|cdc_stream(...) alone",
                "SELECT a FROM (SELECT a FROM $S) x|subquery",
                "SELECT a FROM $S WHERE a IN (SELECT 1)|subquery",
                "SELECT a FROM $S UNION ALL SELECT a FROM $S|Only support one source in insert streaming job",
                "SELECT @v FROM $S|variable",
                "SELECT x.a FROM $S s|Unknown table 'x'",
                "SELECT a b c FROM $S|cannot be read",
                "SELECT a + FROM $S|cannot be read",
                "SELECT a, FROM $S|Expected an expression",
                "SELECT a FROM $S WHERE a b|Expected an operator",
                "VALUES (1)|Expected SELECT"
            })
    void refuses(String select, String phrase) {
        assertThatThrownBy(() -> parse(select)).hasMessageContaining(phrase);
    }

    @Test
    void refusesEndlessNesting() {
        assertThatThrownBy(() -> parse("SELECT " + "(".repeat(5000) + "a" + ")".repeat(5000) + " FROM $S"))
                .hasMessageContaining("nests");
    }
}
