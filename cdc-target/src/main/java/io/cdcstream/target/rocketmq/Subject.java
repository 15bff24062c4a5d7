package io.cdcstream.target.rocketmq;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.cdcstream.change.TableSchema;
import io.cdcstream.data.ColumnVector;
import io.cdcstream.data.Rows;
import io.cdcstream.tvf.InsertPlan;
import io.cdcstream.tvf.SourceType;
import java.util.HexFormat;
import java.util.List;
import java.util.zip.CRC32C;

/** A source table, under one schema, as messages show it. */
record Subject(TableSchema schema, String tag, List<Field> fields) {
    /** A message's properties may take 32 KB in all. */
    private static final int LONGEST_KEY = 4096;

    static Subject of(TableSchema schema, InsertPlan plan, SourceType source) {
        List<Field> fields = plan.input().sourceColumns().stream()
                .mapToInt(column -> schema.indexOf(column.name()))
                .filter(index -> index >= 0)
                .sorted()
                .mapToObj(index -> Field.of(schema, index, source))
                .toList();
        return new Subject(
                schema, escape(plan.target().name().name(), new StringBuilder()).toString(), fields);
    }

    /** The key's values with commas between them. */
    String keyOf(Rows rows, int row) {
        StringBuilder key = new StringBuilder();
        List<Integer> columns = schema.key();
        for (int i = 0; i < columns.size(); i++) {
            ColumnVector vector = rows.vector(columns.get(i));
            String value = vector.hasText(row) ? vector.getText(row) : vector.format(row);
            escape(value == null ? "" : value, key.append(i == 0 ? "" : ","));
        }
        return key.length() > LONGEST_KEY ? key.substring(0, LONGEST_KEY) : key.toString();
    }

    /** Picks the queue. Messages already sent rely on it, so it never changes. */
    int spreadOf(String key) {
        CRC32C crc = new CRC32C();
        crc.update((tag + "," + key).getBytes(UTF_8));
        // The top half of a product, since a checksum's low bits repeat in keys that differ in one digit.
        return (int) ((crc.getValue() * 0x9E3779B97F4A7C15L) >>> 33);
    }

    /** RocketMQ splits keys at blanks, subscriptions at bars, and properties at control characters. */
    private static StringBuilder escape(String text, StringBuilder into) {
        for (int i = 0; i < text.length(); i++) {
            char c = text.charAt(i);
            if (c <= ' ' || c == ',' || c == '|' || c == '%') {
                into.append('%').append(HexFormat.of().withUpperCase().toHexDigits((byte) c));
            } else {
                into.append(c);
            }
        }
        return into;
    }
}
