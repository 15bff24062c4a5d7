package io.cdcstream.target.rocketmq;

import static java.nio.charset.StandardCharsets.ISO_8859_1;
import static java.util.Objects.requireNonNull;

import com.fasterxml.jackson.core.JsonGenerator;
import io.cdcstream.change.Operation;
import io.cdcstream.change.TableId;
import io.cdcstream.data.DataType;
import io.cdcstream.sql.Quoting;
import io.cdcstream.sql.TableName;
import io.cdcstream.tvf.SourceType;
import java.io.IOException;
import java.math.BigInteger;
import java.util.Base64;
import java.util.List;
import java.util.Objects;
import org.jspecify.annotations.Nullable;

/** Canal's flat message, with one row in each. All values are text. */
record CanalFormat(SourceType source) implements Format {
    @Override
    public void row(
            JsonGenerator json, Heading heading, Operation operation, @Nullable Image before, @Nullable Image after)
            throws IOException {
        Subject subject = heading.subject();
        begin(json, heading, operation == Operation.READ ? "INSERT" : operation.name(), false, "");
        Format.keyNames(json, "pkNames", subject);
        types(json, subject);
        Image data = requireNonNull(after == null ? before : after);
        image(json, "data", data, subject.fields());
        if (before == null || after == null) {
            json.writeNullField("old");
        } else {
            image(
                    json,
                    "old",
                    before,
                    subject.fields().stream()
                            .filter(field -> differs(field, before, after))
                            .toList());
        }
        json.writeEndObject();
    }

    @Override
    public void truncation(JsonGenerator json, Heading heading) throws IOException {
        TableId table = heading.subject().schema().id();
        String name = Quoting.name(new TableName(table.namespace(), table.name()));
        statement(json, heading, "TRUNCATE", "TRUNCATE TABLE " + name);
    }

    @Override
    public void schemaChange(JsonGenerator json, Heading heading, String statement) throws IOException {
        statement(json, heading, "ALTER", statement);
    }

    private static void statement(JsonGenerator json, Heading heading, String type, String sql) throws IOException {
        begin(json, heading, type, true, sql);
        for (String field : List.of("pkNames", "sqlType", "mysqlType", "data", "old")) {
            json.writeNullField(field);
        }
        json.writeEndObject();
    }

    private static void begin(JsonGenerator json, Heading heading, String type, boolean ddl, String sql)
            throws IOException {
        TableId table = heading.subject().schema().id();
        json.writeStartObject();
        json.writeNumberField("id", heading.position());
        json.writeStringField("database", table.namespace());
        json.writeStringField("table", table.name());
        json.writeStringField("type", type);
        json.writeBooleanField("isDdl", ddl);
        json.writeStringField("sql", sql);
        json.writeNumberField("es", heading.millis());
        json.writeNumberField("ts", System.currentTimeMillis());
    }

    private static void types(JsonGenerator json, Subject subject) throws IOException {
        json.writeObjectFieldStart("sqlType");
        for (Field field : subject.fields()) {
            json.writeFieldName(field.name());
            json.writeNumber(field.jdbcType());
        }
        json.writeEndObject();
        json.writeObjectFieldStart("mysqlType");
        for (Field field : subject.fields()) {
            json.writeFieldName(field.name());
            json.writeString(field.column().sourceType());
        }
        json.writeEndObject();
    }

    private void image(JsonGenerator json, String name, Image image, List<Field> fields) throws IOException {
        json.writeArrayFieldStart(name);
        json.writeStartObject();
        for (Field field : fields) {
            if (!image.lacks(field)) {
                json.writeFieldName(field.name());
                json.writeString(text(field, image));
            }
        }
        json.writeEndObject();
        json.writeEndArray();
    }

    private static boolean differs(Field field, Image before, Image after) {
        return after.lacks(field)
                || !Objects.equals(
                        before.vector(field).format(before.row()),
                        after.vector(field).format(after.row()));
    }

    private @Nullable String text(Field field, Image image) {
        String text = image.vector(field).format(image.row());
        if (text == null) {
            return null;
        }
        return switch (field.meaning()) {
            case TIME -> Field.withSeconds(text);
            case BINARY -> new String(Base64.getDecoder().decode(text), ISO_8859_1);
            case BITS -> number(Base64.getDecoder().decode(text));
            case PLAIN, INSTANT ->
                source != SourceType.MYSQL && field.column().type().kind() == DataType.Kind.BOOLEAN
                        ? Boolean.toString(text.equals("1"))
                        : text;
        };
    }

    private static String number(byte[] lowestFirst) {
        byte[] highestFirst = new byte[lowestFirst.length];
        for (int i = 0; i < lowestFirst.length; i++) {
            highestFirst[i] = lowestFirst[lowestFirst.length - 1 - i];
        }
        return new BigInteger(1, highestFirst).toString();
    }
}
