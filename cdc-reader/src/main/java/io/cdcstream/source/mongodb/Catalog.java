package io.cdcstream.source.mongodb;

import io.cdcstream.change.SourceColumn;
import io.cdcstream.change.TableId;
import io.cdcstream.change.TableSchema;
import io.cdcstream.data.DataType;
import io.cdcstream.error.CdcException;
import io.cdcstream.error.ErrorCode;
import io.cdcstream.error.Problem;
import java.util.Collection;
import java.util.Comparator;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.function.Predicate;
import java.util.stream.Stream;
import org.bson.BsonArray;
import org.bson.BsonBoolean;
import org.bson.BsonDocument;
import org.bson.BsonInt32;
import org.bson.BsonString;
import org.bson.BsonValue;

/** The collections of the replica set, as tables of {@code _id} and {@code doc}. */
final class Catalog {
    static final String ID = "_id";
    static final String DOC = "doc";

    private static final String UUID_ATTRIBUTE = "uuid";
    private static final Set<String> SYSTEM_DATABASES = Set.of(Server.ADMIN, "config", "local");
    private static final List<SourceColumn> COLUMNS = List.of(
            new SourceColumn(ID, DataType.STRING, false, "any", Map.of()),
            new SourceColumn(DOC, DataType.JSON, true, "object", Map.of()));

    private final Server server;

    /**
     * What a name stands for.
     *
     * @param type {@code collection}, {@code view} or {@code timeseries}
     * @param uuid tells it from another that had the name, here or on another replica set
     */
    record Listed(TableId id, String type, String uuid, boolean keepsImages) {
        boolean isOrdinary() {
            return type.equals("collection") && !isSystem(id);
        }

        TableSchema schema() {
            return new TableSchema(
                    id,
                    1,
                    COLUMNS,
                    List.of(0),
                    keepsImages,
                    Map.of(UUID_ATTRIBUTE, uuid, TableSchema.WHOLE_ROWS_COMMAND, keepImages(id)));
        }

        boolean is(TableSchema table) {
            return uuid.equals(table.attributes().get(UUID_ATTRIBUTE));
        }
    }

    Catalog(Server server) {
        this.server = server;
    }

    static boolean isSystem(TableId table) {
        return SYSTEM_DATABASES.contains(table.namespace()) || table.name().startsWith("system.");
    }

    /** The command that has a collection keep its documents as they were before and after each change. */
    private static String keepImages(TableId table) {
        return "db.getSiblingDB(%s).runCommand({collMod: %s, changeStreamPreAndPostImages: {enabled: true}})"
                .formatted(ExtendedJson.quote(table.namespace()), ExtendedJson.quote(table.name()));
    }

    static Map<String, BsonArray> namesByDatabase(Collection<TableId> tables) {
        Map<String, BsonArray> names = new LinkedHashMap<>();
        tables.forEach(table -> names.computeIfAbsent(table.namespace(), database -> new BsonArray())
                .add(new BsonString(table.name())));
        return names;
    }

    List<TableId> tables(Predicate<String> databases) {
        BsonDocument command = BsonDocument.parse("{listDatabases: 1, nameOnly: true, authorizedDatabases: true}");
        return server.run(Server.ADMIN, command).getArray("databases").stream()
                .map(database -> database.asDocument().getString("name").getValue())
                .filter(databases.and(name -> !SYSTEM_DATABASES.contains(name)))
                .flatMap(this::names)
                .filter(table -> !isSystem(table))
                .sorted(Comparator.comparing(TableId::namespace).thenComparing(TableId::name))
                .toList();
    }

    private Stream<TableId> names(String database) {
        BsonDocument command = BsonDocument.parse(
                "{listCollections: 1, nameOnly: true, authorizedCollections: true, filter: {type: 'collection'}}");
        return server.list(database, command).stream()
                .map(found -> new TableId(database, found.getString("name").getValue()));
    }

    /** Those of the names that exist. */
    Map<TableId, Listed> find(Collection<TableId> tables) {
        Map<TableId, Listed> found = new HashMap<>();
        namesByDatabase(tables).forEach((database, names) -> {
            // The server looks a single name up, and otherwise goes through them all.
            BsonValue wanted = names.size() == 1 ? names.get(0) : new BsonDocument("$in", names);
            BsonDocument command = new BsonDocument("listCollections", new BsonInt32(1))
                    .append("filter", new BsonDocument("name", wanted));
            server.list(database, command).stream()
                    .map(entry -> listed(database, entry))
                    .forEach(listed -> found.put(listed.id(), listed));
        });
        return found;
    }

    List<TableSchema> describe(List<TableId> tables) {
        Map<TableId, Listed> found = find(tables);
        return tables.stream()
                .map(table -> Optional.ofNullable(found.get(table))
                        .filter(Listed::isOrdinary)
                        .orElseThrow(() -> {
                            Problem missing = missing(table);
                            return new CdcException(ErrorCode.UNKNOWN_TABLE, missing.cause(), missing.fix());
                        })
                        .schema())
                .toList();
    }

    Problem missing(TableId table) {
        return new Problem(
                "The collection %s does not exist on MongoDB at %s."
                        .formatted(table, server.config().address()),
                "Check the names, in which case matters, or make it with db.createCollection(%s)."
                        .formatted(ExtendedJson.quote(table.name())));
    }

    /** Those whose name now stands for nothing, or for another collection. */
    List<TableSchema> gone(Collection<TableSchema> tables) {
        Map<TableId, Listed> found = find(tables.stream().map(TableSchema::id).toList());
        return tables.stream()
                .filter(table -> Optional.ofNullable(found.get(table.id()))
                        .filter(listed -> listed.is(table))
                        .isEmpty())
                .toList();
    }

    boolean isGone(TableSchema table) {
        return !gone(List.of(table)).isEmpty();
    }

    private static Listed listed(String database, BsonDocument entry) {
        BsonDocument none = new BsonDocument();
        BsonValue uuid = entry.getDocument("info", none).get(UUID_ATTRIBUTE);
        return new Listed(
                new TableId(database, entry.getString("name").getValue()),
                entry.getString("type").getValue(),
                uuid == null ? "" : uuid.asBinary().asUuid().toString(),
                BsonBoolean.TRUE.equals(entry.getDocument("options", none)
                        .getDocument("changeStreamPreAndPostImages", none)
                        .get("enabled")));
    }
}
