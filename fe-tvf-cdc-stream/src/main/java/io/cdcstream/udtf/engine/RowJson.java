package io.cdcstream.udtf.engine;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.fasterxml.jackson.core.io.JsonStringEncoder;
import io.cdcstream.change.TableSchema;
import io.cdcstream.data.ColumnVector;
import io.cdcstream.data.DataType;
import io.cdcstream.data.Rows;
import io.cdcstream.tvf.ResultSchema;
import java.security.MessageDigest;
import java.security.NoSuchAlgorithmException;
import java.util.HexFormat;
import java.util.List;
import java.util.Set;
import java.util.StringJoiner;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/**
 * Writes a row as a JSON object that Doris's JSON functions read without loss. They read JSON's null as the text
 * 'null' and its fractions as doubles, so a NULL is left out and every value is a string.
 */
final class RowJson {
    static final String OPERATION = "__CDC_OP__";
    static final String OFFSET = "__CDC_OFFSET__";
    static final String NUMBER = "__CDC_NUMBER__";
    static final String WARNING = "__CDC_WARNING__";
    private static final Pattern PLAIN_NAME =
            Pattern.compile("(?!__CDC_COLUMN_|__CDC_NUMBER__|__CDC_WARNING__)[\\p{L}\\p{N}_]+");
    private static final Set<String> ALWAYS_ADDED = Set.of(OPERATION, OFFSET, ResultSchema.DELETE_SIGN);
    private static final int LONGEST_KEY_BYTES = 64;
    private static final int DIGEST_BYTES = 8;

    private final StringBuilder text = new StringBuilder("{");
    private final StringJoiner warnings = new StringJoiner(" ");

    /** The column's name, unless a JSON path in Doris could not name it or it is a key of our own. */
    static String keyOf(String column) {
        boolean plain = PLAIN_NAME.matcher(column).matches()
                && column.getBytes(UTF_8).length <= LONGEST_KEY_BYTES
                && !ALWAYS_ADDED.contains(column);
        return plain ? column : "__CDC_COLUMN_" + digest(column) + "__";
    }

    static List<String> keysOf(TableSchema schema) {
        return schema.columns().stream().map(column -> keyOf(column.name())).toList();
    }

    static String digest(String text) {
        try {
            return HexFormat.of()
                    .formatHex(MessageDigest.getInstance("SHA-256").digest(text.getBytes(UTF_8)), 0, DIGEST_BYTES);
        } catch (NoSuchAlgorithmException e) {
            throw new IllegalStateException(e);
        }
    }

    /** Doris's cast from text to an array ignores escapes, so such an array is written as JSON's own. */
    static boolean isTextArray(DataType type) {
        DataType element = type.element();
        return element != null && isText(element);
    }

    static boolean isText(DataType type) {
        return switch (type.kind()) {
            case CHAR, VARCHAR, STRING -> true;
            default -> false;
        };
    }

    /** Adds the values of the first columns, one for each key. */
    RowJson putAll(List<String> keys, Rows rows, int row) {
        for (int i = 0; i < keys.size(); i++) {
            ColumnVector vector = rows.vector(i);
            if (vector.state(row) == ColumnVector.State.UNREPRESENTABLE) {
                warn("Column %s has a value that %s cannot hold, so it reads as NULL."
                        .formatted(rows.columns().get(i).name(), vector.type()));
            } else if (isTextArray(vector.type()) && vector.hasValue(row)) {
                key(keys.get(i)).append(vector.getText(row));
            } else {
                put(keys.get(i), vector.format(row));
            }
        }
        return this;
    }

    RowJson put(String key, @Nullable String value) {
        if (value != null) {
            JsonStringEncoder.getInstance().quoteAsString(value, key(key).append('"'));
            text.append('"');
        }
        return this;
    }

    RowJson warn(String warning) {
        warnings.add(warning);
        return this;
    }

    String finish() {
        put(WARNING, warnings.length() == 0 ? null : warnings.toString());
        return text.append('}').toString();
    }

    private StringBuilder key(String key) {
        return text.append(text.length() == 1 ? "\"" : ",\"").append(key).append("\":");
    }
}
