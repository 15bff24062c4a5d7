package io.cdcstream.source.postgres;

import static java.util.stream.Collectors.groupingBy;

import io.cdcstream.change.TableId;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;

/**
 * A reader's tables that are not lost. A job that is behind can hold one table twice: under its old name until the log
 * has passed the renaming, and under the new one from where that joins.
 */
final class CapturedTables {
    private final Map<Long, List<CapturedTable>> byOid = new HashMap<>();
    private final Map<TableId, CapturedTable> byName = new HashMap<>();

    CapturedTables(List<CapturedTable> tables) {
        byOid.putAll(tables.stream().collect(groupingBy(table -> Catalog.oid(table.schema()))));
        tables.forEach(table -> byName.put(table.id(), table));
    }

    /** A list that stays as it is when one of them is removed. */
    List<CapturedTable> withOid(long oid) {
        return byOid.getOrDefault(oid, List.of());
    }

    Optional<CapturedTable> named(TableId name) {
        return Optional.ofNullable(byName.get(name));
    }

    void remove(CapturedTable table) {
        byName.remove(table.id());
        byOid.computeIfPresent(
                Catalog.oid(table.schema()),
                (oid, same) ->
                        same.stream().filter(other -> !other.equals(table)).toList());
    }
}
