package io.cdcstream.testing.doris;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import java.util.List;
import java.util.Map;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;

class SchemaChangesTest extends StandInCase {
    @Test
    void changesATypeOnlyForAClientThatWaits() {
        keyed("id INT, price DECIMAL(5,1)");
        doris.execute(
                "INSERT INTO d.t VALUES (1, 2.5)",
                "ALTER TABLE d.t RENAME COLUMN id no",
                "ALTER TABLE d.t ADD COLUMN note STRING NULL AFTER no",
                "ALTER TABLE d.t MODIFY COLUMN price DECIMAL(9,3)");
        for (String refused : List.of("ALTER TABLE d.t DROP COLUMN note", "TRUNCATE TABLE d.t")) {
            assertThatThrownBy(() -> doris.execute(refused)).hasMessageContaining("is not NORMAL");
        }
        assertThat(rows()).isEqualTo("[[1, null, 2.5]]");
        assertThat(Stream.generate(() -> doris.query("SHOW ALTER TABLE COLUMN FROM d WHERE TableName = 't'"))
                        .limit(3)
                        .map(changes -> changes.get(changes.size() - 1).get(2)))
                .containsExactly("WAITING_TXN", "RUNNING", "FINISHED");
        assertThat(rows()).isEqualTo("[[1, null, 2.500]]");
    }

    @Test
    void refusesWhatDorisRefuses() {
        keyed("id INT, b BOOLEAN, n BIGINT DEFAULT '1', day DATE, s STRING");
        Map.of(
                        "MODIFY COLUMN id BIGINT", "Invalid column order",
                        "MODIFY COLUMN id BIGINT KEY", "distribution column",
                        "MODIFY COLUMN b INT", "Can not change BOOLEAN",
                        "MODIFY COLUMN n INT DEFAULT '1'", "Can not change BIGINT",
                        "MODIFY COLUMN n LARGEINT", "default value",
                        "MODIFY COLUMN day STRING", "Can not change DATE",
                        "MODIFY COLUMN day DATETIME NOT NULL", "non-nullable",
                        "MODIFY COLUMN s STRING", "Nothing is changed",
                        "ADD COLUMN S INT", "already exists",
                        "RENAME COLUMN b s", "already used")
                .forEach((action, reason) -> assertThatThrownBy(() -> doris.execute("ALTER TABLE d.t " + action))
                        .hasMessageContaining(reason));
        assertThat(doris.unknownCalls()).isEmpty();
    }
}
