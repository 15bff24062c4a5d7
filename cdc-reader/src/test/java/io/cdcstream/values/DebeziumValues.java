package io.cdcstream.values;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.ArrayNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import io.cdcstream.data.DataType;
import io.cdcstream.data.ValueText;
import java.math.BigDecimal;
import java.math.BigInteger;
import java.time.Instant;
import java.time.LocalDate;
import java.time.LocalDateTime;
import java.time.OffsetDateTime;
import java.time.ZoneId;
import java.time.ZoneOffset;
import java.time.temporal.ChronoUnit;
import java.util.Base64;

/** Reads a value of Debezium's JSON by its logical type, and writes it as a job's result would, so that only meaning differs. */
final class DebeziumValues {
    private DebeziumValues() {}

    /** @param value null if the event lacks the column */
    static String text(JsonNode schema, JsonNode value, DataType doris, ZoneId zone) {
        if (value == null) {
            return "<left out>";
        }
        if (value.isNull()) {
            return null;
        }
        if (value.isArray()) {
            ArrayNode elements = Texts.JSON.createArrayNode();
            DataType element = doris.element() == null ? doris : doris.element();
            value.forEach(one -> elements.add(text(schema.get("items"), one, element, zone)));
            return elements.toString();
        }
        String logicalType = schema.path("name").asText();
        return switch (logicalType.substring(logicalType.lastIndexOf('.') + 1)) {
            case "Decimal" -> decimal(value, schema.at("/parameters/scale").asInt());
            case "VariableScaleDecimal" -> decimal(value.get("value"), value.get("scale").asInt());
            case "Date" -> LocalDate.ofEpochDay(value.asLong()).toString();
            case "Timestamp" -> dateTime(Instant.ofEpochMilli(value.asLong()), ZoneOffset.UTC, doris);
            case "MicroTimestamp" -> dateTime(Instant.EPOCH.plus(value.asLong(), ChronoUnit.MICROS), ZoneOffset.UTC, doris);
            case "ZonedTimestamp" ->
                value.asText().endsWith("infinity") ? value.asText() : dateTime(OffsetDateTime.parse(value.asText()).toInstant(), zone, doris);
            case "Time" -> ValueText.ofTime(value.asLong() * 1000);
            case "MicroTime" -> ValueText.ofTime(value.asLong());
            case "Point" -> point(value);
            default -> value.isBoolean() ? (value.asBoolean() ? "1" : "0") : value.isValueNode() ? value.asText() : value.toString();
        };
    }

    private static String decimal(JsonNode unscaled, int scale) {
        return new BigDecimal(new BigInteger(Base64.getDecoder().decode(unscaled.asText())), scale).toPlainString();
    }

    private static String dateTime(Instant instant, ZoneId zone, DataType doris) {
        return Texts.dateTime(LocalDateTime.ofInstant(instant, zone), doris.scale());
    }

    private static String point(JsonNode value) {
        ObjectNode point = Texts.JSON.createObjectNode().put("type", "Point").put("srid", value.path("srid").asInt(0));
        point.putArray("coordinates").add(value.get("x")).add(value.get("y"));
        return point.toString();
    }
}
