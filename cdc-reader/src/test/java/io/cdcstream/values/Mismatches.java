package io.cdcstream.values;

import static org.assertj.core.api.Assertions.assertThat;

import io.cdcstream.data.ColumnVector;
import io.cdcstream.data.Rows;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.TreeMap;

/** Collects the first mismatch of each type, so that one run shows them all. */
final class Mismatches {
    private final Map<String, String> first = new TreeMap<>();

    /** Holds a row's leading columns against the server's answer. */
    void compare(String path, List<TypeCase> columns, Rows rows, int row, List<String> expected) {
        for (int i = 0; i < columns.size(); i++) {
            ColumnVector vector = rows.vector(i);
            String arrived = Texts.comparable(columns.get(i), vector.type(), Texts.arrived(vector, row));
            String wanted = Texts.comparable(columns.get(i), vector.type(), expected.get(i));
            if (!Objects.equals(arrived, wanted)) {
                add(columns.get(i), "%s has %s for %s".formatted(path, shown(arrived), shown(wanted)));
            }
        }
    }

    void add(Object subject, String mismatch) {
        first.putIfAbsent(subject.toString(), mismatch);
    }

    void assertNone(Object run) {
        assertThat(first.entrySet().stream().map(entry -> "\n" + entry.getKey() + ": " + entry.getValue()))
                .as("mismatches with %s", run)
                .isEmpty();
    }

    static String shown(String text) {
        return text == null ? "NULL" : Texts.jsonString(text.length() > 200 ? text.substring(0, 200) + "..." : text);
    }
}
