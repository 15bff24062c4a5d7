package io.cdcstream.server.protocol;

import static java.util.stream.Collectors.joining;

import io.cdcstream.server.session.Session;
import io.cdcstream.sql.Masking;
import java.util.ArrayList;
import java.util.List;
import org.assertj.core.api.SoftAssertions;
import org.junit.jupiter.api.extension.ExtendWith;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** A statement with a password, mistyped in every simple way. None has a URL that could be connected to. */
@ExtendWith(TestServer.Shared.class)
class MistypedPasswordTest {
    private static final String PARAMETERS =
            "( ' type ' = ' mysql ' , ' jdbc_url ' = ' none://u:hunter2@h?password=hunter2 ' , ' password ' = ' hunter2 ' , ' table ' = ' t ' )";

    @ParameterizedTest
    @ValueSource(
            strings = {
                "SELECT * FROM cdc_stream %s",
                "DESC FUNCTION cdc_stream %s",
                "CREATE JOB j ON STREAMING DO INSERT INTO numbers SELECT n FROM cdc_stream %s",
                "ALTER JOB j INSERT INTO numbers SELECT n FROM cdc_stream %s",
                "CREATE JOB j ON STREAMING FROM MYSQL %s TO DATABASE test"
            })
    void neitherTheErrorNorTheProcessListShowsIt(String template) {
        SoftAssertions softly = new SoftAssertions();
        try (Session session = TestServer.shared().newSession()) {
            session.use("test");
            for (String sql : mistypings(List.of(template.formatted(PARAMETERS).split(" ")))) {
                softly.assertThatThrownBy(() -> session.execute(sql, result -> {}))
                        .as(sql)
                        .hasMessageNotContaining("hunter2");
                softly.assertThat(Masking.statement(sql)).as(sql).doesNotContain("hunter2");
            }
        }
        softly.assertAll();
    }

    /** Each piece left out, doubled, or replaced by a slip; but for the word that says which value is the password. */
    private static List<String> mistypings(List<String> pieces) {
        List<String> all = new ArrayList<>();
        for (int i = 0; i < pieces.size(); i++) {
            String piece = pieces.get(i);
            for (String typed : piece.equals("password")
                    ? List.of("pasword", "passwd", "PASSWORD ")
                    : List.of("", piece + piece, "\"", "`", "’", ",", ":")) {
                List<String> changed = new ArrayList<>(pieces);
                changed.set(i, typed);
                all.add(changed.stream()
                        .map(text -> text.matches("[A-Z*]+|cdc_stream|j|n|numbers") ? " " + text + " " : text)
                        .collect(joining()));
            }
        }
        return all;
    }
}
