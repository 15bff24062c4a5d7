package io.cdcstream.sql;

import static java.util.stream.Collectors.joining;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import java.util.List;
import java.util.Random;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class LexerTest {
    private static List<String> values(String sql) {
        return Lexer.tokenize(sql).stream().map(Token::value).toList();
    }

    @Test
    void resolvesQuotesAndEscapes() {
        assertThat(values("'it''s' \"a\\\"b\" `x``y\\` 'a\\nb\\%\\q' '“”，'"))
                .containsExactly("it's", "a\"b", "x`y\\", "a\nb\\%q", "“”，");
    }

    @Test
    void skipsCommentsAndCountsLines() {
        List<Token> tokens = Lexer.tokenize("\uFEFFa -- it's\r\n# “x”\r/* ;\n */ b--c\n'x\ny' d");
        assertThat(tokens).extracting(Token::value).containsExactly("a", "b", "x\ny", "d");
        assertThat(tokens).extracting(Token::line).containsExactly(1, 4, 5, 6);
    }

    @Test
    void tellsNumbersFromNames() {
        assertThat(values("db.2024_orders 1.5e-3 .5 0x1F t.1 订单<=>@@a"))
                .containsExactly(
                        "db", ".", "2024_orders", "1.5e-3", ".5", "0x1F", "t", ".", "1", "订单", "<=>", "@@", "a");
    }

    @ParameterizedTest
    @CsvSource(
            delimiter = '|',
            quoteCharacter = '~',
            value = {
                "a = “x”|curly quote",
                "a，b|full-width punctuation",
                "a\u00A0b|non-breaking",
                "a\u3000b|full-width space",
                "a\u200Bb|invisible",
                "a\uFFFDb|UTF-8",
                "a = 'x|never closed",
                "a = \"x”|curly quote does not close",
                "a /* b|comment"
            })
    void namesTheLineAndTheCause(String text, String cause) {
        assertThatThrownBy(() -> Lexer.tokenize("SELECT\n" + text)).hasMessageContainingAll("line 2", cause);
    }

    @Test
    void pointsBackToTheQuoteThatWentMissing() {
        assertThatThrownBy(() -> Lexer.tokenize("f(\"a\" = \"x,\n\"b\" = \"y\",\n\"c\" = \"z\")"))
                .hasMessageContaining("on line 1 runs over");
    }

    @Test
    void limitsAStatementButNotAScript() {
        String many = "a;".repeat(300_000);
        assertThatThrownBy(() -> Lexer.tokenize(many)).hasMessageContaining("more than 500000");
        assertThat(Script.split(many)).hasSize(300_000);
    }

    @Test
    void splitsScripts() {
        assertThat(Script.split("-- one;\nSELECT ';' ;;\n\n/* x */ select 2 -- no semicolon"))
                .containsExactly(new Script.Statement("SELECT ';'", 2), new Script.Statement("select 2", 4));
    }

    @Test
    void readsBackWhatQuotingWrote() {
        Random random = new Random(1);
        String alphabet = "'\"`\\%_n0\0\n;-/*# 雪";
        for (int i = 0; i < 2000; i++) {
            String text = random.ints(6, 0, alphabet.length())
                    .mapToObj(at -> alphabet.substring(at, at + 1))
                    .collect(joining());
            assertThat(values(Quoting.string(text) + " " + Quoting.name(text))).containsExactly(text, text);
        }
    }
}
