package io.cdcstream.target.embedded;

import static java.util.Objects.requireNonNull;

import com.fasterxml.jackson.core.JsonProcessingException;
import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.ObjectMapper;
import com.fasterxml.jackson.databind.node.ArrayNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import io.cdcstream.error.CdcException;
import io.cdcstream.error.ErrorCode;
import io.cdcstream.sql.TableName;
import io.cdcstream.target.embedded.dialect.TypeNames;
import io.cdcstream.tvf.TargetTable;
import java.time.Instant;
import java.util.Collections;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.function.Function;
import java.util.stream.StreamSupport;

/** The catalog's stored format. Every field is spelled out here, so that renaming a record's part cannot change it. */
final class CatalogJson {
    private static final ObjectMapper JSON = new ObjectMapper();
    private static final Map<String, TargetTable.Model> MODELS = Map.of(
            "merge-on-write", TargetTable.Model.MERGE_ON_WRITE,
            "merge-on-read", TargetTable.Model.MERGE_ON_READ,
            "duplicate", TargetTable.Model.DUPLICATE);

    private CatalogJson() {}

    static String write(TableDefinition table) {
        ObjectNode json = JSON.createObjectNode()
                .put("id", table.id())
                .put("database", table.name().database())
                .put("name", table.name().name());
        MODELS.forEach((name, model) -> {
            if (model == table.model()) {
                json.put("model", name);
            }
        });
        ArrayNode columns = json.putArray("columns");
        table.columns().forEach(column -> write(column, columns.addObject()));
        json.put("keySize", table.keySize())
                .put("lastColumnId", table.lastColumnId())
                .put("comment", table.comment());
        write(table.layout(), json.putObject("layout"));
        return json.putPOJO("properties", table.properties())
                .put("created", table.created().toString())
                .put("truncations", table.truncations())
                .toString();
    }

    static TableDefinition readTable(String text) {
        JsonNode json = parse(text);
        return new TableDefinition(
                json.required("id").asLong(),
                new TableName(text(json, "database"), text(json, "name")),
                requireNonNull(MODELS.get(text(json, "model"))),
                list(json, "columns", CatalogJson::readColumn),
                json.required("keySize").asInt(),
                json.required("lastColumnId").asInt(),
                text(json, "comment"),
                readLayout(json.required("layout")),
                readProperties(json),
                Instant.parse(text(json, "created")),
                json.required("truncations").asLong());
    }

    static String write(Lineage lineage) {
        ObjectNode json =
                JSON.createObjectNode().put("table", lineage.tableId()).put("truncations", lineage.truncations());
        ArrayNode columns = json.putArray("columns");
        for (Lineage.Filled column : lineage.columns()) {
            columns.addObject()
                    .put("id", column.id())
                    .put("name", column.name())
                    .put("type", column.type().toString())
                    .put("given", Objects.toString(column.given(), null))
                    .putPOJO("inputs", column.inputs());
        }
        return json.toString();
    }

    static Lineage readLineage(String text) {
        JsonNode json = parse(text);
        return new Lineage(
                json.required("table").asLong(),
                json.required("truncations").asLong(),
                list(
                        json,
                        "columns",
                        column -> new Lineage.Filled(
                                column.required("id").asInt(),
                                text(column, "name"),
                                TypeNames.parse(text(column, "type")),
                                list(column, "inputs", JsonNode::asText),
                                column.hasNonNull("given") ? TypeNames.parse(text(column, "given")) : null)));
    }

    private static void write(ColumnDefinition column, ObjectNode json) {
        json.put("id", column.id())
                .put("name", column.name())
                .put("type", column.type().toString())
                .put("nullable", column.nullable());
        ColumnDefinition.Default fallback = column.defaultValue();
        if (fallback != null) {
            json.putObject("default").put("text", fallback.text()).put("clock", fallback.clock());
        }
        json.put("refreshed", column.refreshed()).put("comment", column.comment());
    }

    private static ColumnDefinition readColumn(JsonNode json) {
        JsonNode fallback = json.get("default");
        return new ColumnDefinition(
                json.required("id").asInt(),
                text(json, "name"),
                TypeNames.parse(text(json, "type")),
                json.required("nullable").asBoolean(),
                fallback == null
                        ? null
                        : new ColumnDefinition.Default(
                                text(fallback, "text"),
                                fallback.required("clock").asBoolean()),
                json.required("refreshed").asBoolean(),
                text(json, "comment"));
    }

    private static void write(Layout layout, ObjectNode json) {
        ArrayNode indexes = json.put("partitionClause", layout.partitionClause())
                .putPOJO("partitionColumns", layout.partitionColumns())
                .putPOJO("hashColumns", layout.hashColumns())
                .put("buckets", layout.buckets())
                .putArray("indexes");
        for (Layout.Index index : layout.indexes()) {
            indexes.addObject()
                    .put("name", index.name())
                    .putPOJO("columns", index.columns())
                    .put("method", index.method())
                    .putPOJO("properties", index.properties())
                    .put("comment", index.comment());
        }
    }

    private static Layout readLayout(JsonNode json) {
        return new Layout(
                text(json, "partitionClause"),
                list(json, "partitionColumns", JsonNode::asInt),
                list(json, "hashColumns", JsonNode::asInt),
                text(json, "buckets"),
                list(
                        json,
                        "indexes",
                        index -> new Layout.Index(
                                text(index, "name"),
                                list(index, "columns", JsonNode::asInt),
                                text(index, "method"),
                                readProperties(index),
                                text(index, "comment"))));
    }

    private static Map<String, String> readProperties(JsonNode owner) {
        Map<String, String> properties = new LinkedHashMap<>();
        owner.required("properties")
                .properties()
                .forEach(
                        field -> properties.put(field.getKey(), field.getValue().asText()));
        return Collections.unmodifiableMap(properties);
    }

    private static String text(JsonNode owner, String field) {
        return owner.required(field).asText();
    }

    private static <T> List<T> list(JsonNode owner, String field, Function<JsonNode, T> read) {
        return StreamSupport.stream(owner.required(field).spliterator(), false)
                .map(read)
                .toList();
    }

    private static JsonNode parse(String text) {
        try {
            return JSON.readTree(text);
        } catch (JsonProcessingException e) {
            throw new CdcException(
                    ErrorCode.INTERNAL,
                    "The catalog of the embedded tables is damaged.",
                    "Restore the data folder from a backup.",
                    e);
        }
    }
}
