package io.cdcstream.source.mysql;

import static java.util.Objects.requireNonNull;

import io.cdcstream.change.TableId;
import io.cdcstream.change.TableSchema;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.Set;

/** Finds the tables that the log names, at a cost that does not grow with the number of the others. */
final class TableIndex {
    private final Map<TableId, TableSchema> schemas = new LinkedHashMap<>();
    private final Map<TableId, List<TableId>> byFoldedId = new HashMap<>();
    private final Map<String, List<TableId>> byFoldedName = new HashMap<>();

    TableIndex(List<TableSchema> tables) {
        for (TableSchema table : tables) {
            TableId folded = MySqlCatalog.folded(table.id());
            schemas.put(table.id(), table);
            byFoldedId.computeIfAbsent(folded, id -> new ArrayList<>()).add(table.id());
            byFoldedName
                    .computeIfAbsent(folded.name(), name -> new ArrayList<>())
                    .add(table.id());
        }
    }

    TableSchema schema(TableId table) {
        return requireNonNull(schemas.get(table));
    }

    List<TableSchema> all() {
        return List.copyOf(schemas.values());
    }

    void replace(TableSchema table) {
        schemas.replace(table.id(), table);
    }

    void remove(TableId table) {
        schemas.remove(table);
    }

    /** The table that a name in the log means. */
    Optional<TableSchema> find(TableId name) {
        for (TableId id : byFoldedId.getOrDefault(MySqlCatalog.folded(name), List.of())) {
            TableSchema table = schemas.get(id);
            if (table != null && MySqlCatalog.isTable(table, name)) {
                return Optional.of(table);
            }
        }
        return Optional.empty();
    }

    /** At least those on which the statement has a {@link StatementEffect}. */
    List<TableSchema> mentionedIn(LoggedStatement statement) {
        Set<TableId> mentioned = new LinkedHashSet<>();
        for (Words words = new Words(statement); !words.atEnd(); ) {
            if (words.at("DATABASE", "SCHEMA")) {
                return all();
            }
            mentioned.addAll(byFoldedName.getOrDefault(words.next().toLowerCase(Locale.ROOT), List.of()));
        }
        return mentioned.stream().map(schemas::get).filter(Objects::nonNull).toList();
    }
}
