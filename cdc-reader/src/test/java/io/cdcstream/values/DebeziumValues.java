package io.cdcstream.values;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.ArrayNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import io.cdcstream.data.DataType;
import io.cdcstream.data.ValueText;
import java.math.BigDecimal;
import java.math.BigInteger;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.time.Instant;
import java.time.LocalDate;
import java.time.LocalDateTime;
import java.time.OffsetDateTime;
import java.time.ZoneId;
import java.time.ZoneOffset;
import java.time.temporal.ChronoUnit;
import java.util.Base64;
import java.util.List;

/** Reads a value of Debezium's JSON by its logical type, and writes it as a job's result would, so that only meaning differs. */
final class DebeziumValues {
    private static final List<String> GEOMETRIES = List.of(
            "Point", "LineString", "Polygon", "MultiPoint", "MultiLineString", "MultiPolygon", "GeometryCollection");

    private DebeziumValues() {}

    /** @param value null if the event lacks the column */
    static String text(JsonNode schema, JsonNode value, DataType doris, ZoneId zone) {
        if (value == null) {
            return DebeziumDifferences.LEFT_OUT;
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
            case "VariableScaleDecimal" ->
                decimal(value.get("value"), value.get("scale").asInt());
            case "Date" -> LocalDate.ofEpochDay(value.asLong()).toString();
            case "Timestamp" -> dateTime(Instant.ofEpochMilli(value.asLong()), ZoneOffset.UTC, doris);
            case "MicroTimestamp" ->
                dateTime(Instant.EPOCH.plus(value.asLong(), ChronoUnit.MICROS), ZoneOffset.UTC, doris);
            case "ZonedTimestamp" ->
                value.asText().endsWith("infinity")
                        ? value.asText()
                        : dateTime(OffsetDateTime.parse(value.asText()).toInstant(), zone, doris);
            case "Time" -> ValueText.ofTime(value.asLong() * 1000);
            case "MicroTime" -> ValueText.ofTime(value.asLong());
            case "Point" -> point(value);
            case "Geometry" ->
                geometry(ByteBuffer.wrap(
                                Base64.getDecoder().decode(value.get("wkb").asText())))
                        .put("srid", value.path("srid").asInt(0))
                        .toString();
            default ->
                value.isBoolean()
                        ? (value.asBoolean() ? "1" : "0")
                        : value.isValueNode() ? value.asText() : value.toString();
        };
    }

    private static String decimal(JsonNode unscaled, int scale) {
        return new BigDecimal(new BigInteger(Base64.getDecoder().decode(unscaled.asText())), scale).toPlainString();
    }

    private static String dateTime(Instant instant, ZoneId zone, DataType doris) {
        return Texts.dateTime(LocalDateTime.ofInstant(instant, zone), doris.scale());
    }

    private static ObjectNode geometry(ByteBuffer wkb) {
        wkb.order(wkb.get() == 1 ? ByteOrder.LITTLE_ENDIAN : ByteOrder.BIG_ENDIAN);
        int type = wkb.getInt() - 1;
        ObjectNode geometry = Texts.JSON.createObjectNode().put("type", GEOMETRIES.get(type));
        if (type < 3) {
            return geometry.set("coordinates", coordinates(wkb, type));
        }
        ArrayNode parts = geometry.putArray(type == 6 ? "geometries" : "coordinates");
        for (int count = wkb.getInt(); count > 0; count--) {
            parts.add(type == 6 ? geometry(wkb) : geometry(wkb).get("coordinates"));
        }
        return geometry;
    }

    private static ArrayNode coordinates(ByteBuffer wkb, int depth) {
        ArrayNode list = Texts.JSON.createArrayNode();
        if (depth == 0) {
            return list.add(wkb.getDouble()).add(wkb.getDouble());
        }
        for (int count = wkb.getInt(); count > 0; count--) {
            list.add(coordinates(wkb, depth - 1));
        }
        return list;
    }

    private static String point(JsonNode value) {
        ObjectNode point = Texts.JSON
                .createObjectNode()
                .put("type", "Point")
                .put("srid", value.path("srid").asInt(0));
        point.putArray("coordinates").add(value.get("x")).add(value.get("y"));
        return point.toString();
    }
}
