package io.cdcstream.target.rocketmq;

import com.fasterxml.jackson.core.JsonGenerator;
import io.cdcstream.change.Operation;
import io.cdcstream.change.Position;
import io.cdcstream.change.TableId;
import io.cdcstream.data.ColumnVector;
import io.cdcstream.data.DataType;
import io.cdcstream.data.ValueText;
import io.cdcstream.job.target.FeedTarget;
import io.cdcstream.tvf.SourceType;
import java.io.IOException;
import java.math.BigDecimal;
import java.util.Locale;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/** Debezium's envelope, without its schema. Instants must have been read in UTC. */
record DebeziumFormat(FeedTarget.Origin origin, boolean epochTimes) implements Format {
    private static final int MILLISECOND_DIGITS = 3;

    @Override
    public void row(
            JsonGenerator json, Heading heading, Operation operation, @Nullable Image before, @Nullable Image after)
            throws IOException {
        envelope(json, heading, operation.letter(), before, after);
    }

    @Override
    public void truncation(JsonGenerator json, Heading heading) throws IOException {
        envelope(json, heading, "t", null, null);
    }

    @Override
    public void schemaChange(JsonGenerator json, Heading heading, String statement) throws IOException {
        TableId table = heading.subject().schema().id();
        json.writeStartObject();
        source(json, heading, false);
        json.writeNumberField("ts_ms", System.currentTimeMillis());
        json.writeStringField("databaseName", databaseOf(table));
        json.writeStringField("schemaName", hasSchemas() ? table.namespace() : null);
        json.writeStringField("ddl", statement.isEmpty() ? null : statement);
        json.writeArrayFieldStart("tableChanges");
        json.writeStartObject();
        json.writeStringField("type", "ALTER");
        json.writeStringField("id", "\"%s\".\"%s\"".formatted(table.namespace(), table.name()));
        json.writeObjectFieldStart("table");
        Format.keyNames(json, "primaryKeyColumnNames", heading.subject());
        json.writeArrayFieldStart("columns");
        for (Field field : heading.subject().fields()) {
            json.writeStartObject();
            json.writeStringField("name", field.column().name());
            json.writeNumberField("jdbcType", field.jdbcType());
            json.writeStringField("typeExpression", field.column().sourceType());
            json.writeNumberField("position", field.index() + 1);
            json.writeBooleanField("optional", field.column().nullable());
            json.writeEndObject();
        }
        json.writeEndArray();
        json.writeEndObject();
        json.writeEndObject();
        json.writeEndArray();
        json.writeEndObject();
    }

    private void envelope(JsonGenerator json, Heading heading, String op, @Nullable Image before, @Nullable Image after)
            throws IOException {
        json.writeStartObject();
        json.writeFieldName("before");
        image(json, heading.subject(), before);
        json.writeFieldName("after");
        image(json, heading.subject(), after);
        source(json, heading, op.equals(Operation.READ.letter()));
        json.writeStringField("op", op);
        json.writeNumberField("ts_ms", System.currentTimeMillis());
        json.writeEndObject();
    }

    private void source(JsonGenerator json, Heading heading, boolean copied) throws IOException {
        TableId table = heading.subject().schema().id();
        json.writeObjectFieldStart("source");
        json.writeStringField(
                "connector",
                hasSchemas() ? "postgresql" : origin.source().name().toLowerCase(Locale.ROOT));
        json.writeStringField("name", origin.jobName());
        json.writeNumberField("ts_ms", heading.millis());
        json.writeStringField("snapshot", Boolean.toString(copied));
        json.writeStringField("db", databaseOf(table));
        if (hasSchemas()) {
            json.writeStringField("schema", table.namespace());
        }
        json.writeStringField("table", table.name());
        json.writeStringField("sequence", Long.toString(heading.position()));
        Position place = heading.place();
        if (place != null) {
            place(json, place);
        }
        json.writeEndObject();
    }

    private static void place(JsonGenerator json, Position place) throws IOException {
        Map<String, String> boundary = place.boundary();
        if (boundary.containsKey("file") && boundary.containsKey("pos")) {
            json.writeStringField("file", boundary.get("file"));
            json.writeNumberField("pos", Long.parseLong(boundary.get("pos")));
            json.writeNumberField("row", place.consumed());
        } else if (boundary.containsKey("lsn")) {
            json.writeFieldName("lsn");
            json.writeNumber(boundary.get("lsn"));
        }
    }

    private boolean hasSchemas() {
        return origin.source() == SourceType.POSTGRES;
    }

    private String databaseOf(TableId table) {
        return hasSchemas() ? origin.database() : table.namespace();
    }

    private void image(JsonGenerator json, Subject subject, @Nullable Image image) throws IOException {
        if (image == null) {
            json.writeNull();
            return;
        }
        json.writeStartObject();
        for (Field field : subject.fields()) {
            if (!image.lacks(field)) {
                json.writeFieldName(field.name());
                value(json, field, image.vector(field), image.row());
            }
        }
        json.writeEndObject();
    }

    private void value(JsonGenerator json, Field field, ColumnVector vector, int row) throws IOException {
        if (!vector.hasValue(row)) {
            json.writeNull();
            return;
        }
        switch (vector.type().kind()) {
            case BOOLEAN -> json.writeBoolean(vector.getLong(row) != 0);
            case TINYINT, SMALLINT, INT, BIGINT -> json.writeNumber(vector.getLong(row));
            case FLOAT -> json.writeNumber((float) vector.getDouble(row));
            case DOUBLE -> json.writeNumber(vector.getDouble(row));
            case LARGEINT, ARRAY -> json.writeRawValue(vector.getText(row));
            case DECIMAL -> json.writeString(vector.format(row));
            case DATE, DATETIME -> dateOrDateTime(json, field, vector, row);
            case CHAR, VARCHAR, STRING, JSON -> {
                if (field.meaning() == Field.Meaning.TIME) {
                    time(json, field, Field.withSeconds(vector.getText(row)));
                } else {
                    json.writeUTF8String(vector.textBytes(), vector.textOffset(row), vector.textLength(row));
                }
            }
        }
    }

    private void dateOrDateTime(JsonGenerator json, Field field, ColumnVector vector, int row) throws IOException {
        DataType type = vector.type();
        long value = vector.getLong(row);
        if (field.meaning() == Field.Meaning.INSTANT) {
            json.writeString(ValueText.ofLong(type, value).replace(' ', epochTimes ? 'T' : ' ') + "Z");
        } else if (!epochTimes) {
            json.writeString(ValueText.ofLong(type, value));
        } else if (type.kind() == DataType.Kind.DATETIME && type.scale() <= MILLISECOND_DIGITS) {
            json.writeNumber(Math.floorDiv(value, 1000));
        } else {
            json.writeNumber(value);
        }
    }

    private void time(JsonGenerator json, Field field, String text) throws IOException {
        if (!epochTimes) {
            json.writeString(text);
            return;
        }
        String[] parts = text.replace("-", "").split(":");
        long minutes = Long.parseLong(parts[0]) * 60 + Long.parseLong(parts[1]);
        long micros = minutes * 60 * ValueText.MICROS_PER_SECOND
                + new BigDecimal(parts[2]).movePointRight(6).longValue();
        boolean inMillis = hasSchemas() && field.column().sourceType().matches("time\\([0-3]\\).*");
        json.writeNumber((text.startsWith("-") ? -micros : micros) / (inMillis ? 1000 : 1));
    }
}
