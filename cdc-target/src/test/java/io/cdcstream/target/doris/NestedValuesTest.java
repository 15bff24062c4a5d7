package io.cdcstream.target.doris;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.cdcstream.change.Batch;
import io.cdcstream.change.Checkpoint;
import io.cdcstream.change.SourceColumn;
import io.cdcstream.change.TableChanges;
import io.cdcstream.change.TableSchema;
import io.cdcstream.data.DataType;
import io.cdcstream.data.Rows;
import io.cdcstream.job.target.Sink;
import io.cdcstream.target.embedded.Changes;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** Arrays and JSON travel as text, which Doris can change by parsing it. */
class NestedValuesTest extends DorisTestBase {
    private static final String TWO_LINES = "[\"a\\nb\"]";

    private void start(DataType from, String to, String tail) {
        source = new TableSchema(
                Changes.SCHEMA.id(),
                1,
                List.of(
                        new SourceColumn("id", DataType.BIGINT, false, "bigint", Map.of()),
                        new SourceColumn("tags", from, true, from.toString(), Map.of())),
                List.of(0),
                true,
                Map.of());
        create("id BIGINT NOT NULL, tags " + to, KEYED);
        job("id, tags", "id, tags", tail);
    }

    private void copy(long id, String tags) {
        Rows rows = source.newRows();
        rows.vector(0).appendLong(id);
        rows.vector(1).appendText(tags);
        target.settle(JOB);
        try (Sink sink = target.open(JOB, List.of(plan))) {
            Checkpoint checkpoint = Checkpoint.first("source", null, List.of(source), false);
            sink.apply(new Batch(List.of(TableChanges.copied(source, rows)), checkpoint, null), "state");
        }
    }

    @ParameterizedTest
    @CsvSource({"array<text>, '', direct", "array<text>, WHERE id > 0, staged", "text, '', columns"})
    void escapeInAnArrayPausesTheJob(String from, String tail, String route) {
        start(DorisColumn.typeOf(from), "ARRAY<STRING>", tail);
        assertThat(route()).isEqualTo(route);
        copy(1, "[\"a, b\"]");
        assertThatThrownBy(() -> copy(2, TWO_LINES)).hasMessageContainingAll("'tags'", "id=2", "line break");
        assertThat(rows()).hasSize(1);
    }

    /** The stand-in's cast to JSON keeps the text, unlike Doris's, so the statement is looked at too. */
    @Test
    void stagedJsonReachesATextColumnUnparsed() {
        start(DataType.JSON, "STRING", "WHERE id > 0");
        String json = "{\"a\": 0.12345678901234567890, \"b\": \"\\n\"}";
        copy(1, json);
        assertThat(rows()).containsExactly("1|" + json);
        assertThat(target.check(plan))
                .filteredOn(line -> line.startsWith("INSERT"))
                .singleElement()
                .asString()
                .contains("`staged`.`c2` AS `__cdc_text2`", ".`__cdc_text2`) AS `__cdc_v2`");
    }

    @Test
    void textColumnTakesSuchAnArray() {
        start(DataType.array(DataType.STRING), "STRING", "");
        copy(1, TWO_LINES);
        assertThat(rows()).containsExactly("1|" + TWO_LINES);
    }
}
