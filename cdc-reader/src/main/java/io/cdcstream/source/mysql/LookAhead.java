package io.cdcstream.source.mysql;

import io.cdcstream.change.SourceColumn;
import io.cdcstream.change.TableId;
import io.cdcstream.change.TableSchema;
import io.cdcstream.error.CdcException;
import io.cdcstream.error.ErrorCode;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.TreeSet;
import org.jspecify.annotations.Nullable;

/**
 * Reads from a past offset to the end of the log, to learn which columns the tables had there. Nothing in a rows event
 * would show that two columns of one type have swapped places, and only ADD COLUMN can be traced back.
 */
final class LookAhead implements BinlogWalker.Listener {
    /** Where to read from, and the tables as they were there. */
    record Start(BinlogPoint point, List<TableSchema> schemas) {}

    private final MySqlCatalog catalog;
    private final TableIndex tables;
    private final boolean fromLogStart;
    private final Set<Long> capturedNumbers = new HashSet<>();
    private final Set<String> prepared = new HashSet<>();
    private final Map<TableId, Set<String>> addedLater = new HashMap<>();
    private boolean sawChanges;
    private boolean changesBeforeDdl;
    private boolean ddlInGroup;
    private String lastDdl = "";
    private @Nullable BinlogPoint afterLastDdl;

    /** @param fromLogStart whether the offset is {@code earliest}, so that the reader holds no rows of a dropped table */
    LookAhead(MySqlCatalog catalog, List<TableSchema> tables, boolean fromLogStart) {
        this.catalog = catalog;
        this.tables = new TableIndex(tables);
        this.fromLogStart = fromLogStart;
    }

    /** The offset itself, or the end of DDL that comes before every change, such as the table's CREATE. */
    Start safeStart(Binlogs binlogs, BinlogPoint offset) {
        binlogs.scan(new BinlogWalker(offset), this, () -> false);
        if (changesBeforeDdl) {
            throw new CdcException(
                    ErrorCode.SOURCE_MISCONFIGURED,
                    "The table's columns at the offset cannot be known, because \"%s\" came later.".formatted(lastDdl),
                    "Use \"offset\" = \"initial\", or start after that statement, at %s.".formatted(afterLastDdl));
        }
        return new Start(
                afterLastDdl == null ? offset : afterLastDdl,
                tables.all().stream().map(this::withoutAdded).toList());
    }

    @Override
    public void rowEvent(BinlogEvent event, long consumedRows) {
        if (sawChanges) {
            return;
        }
        if (event.type() != BinlogEvent.TABLE_MAP) {
            sawChanges = capturedNumbers.contains(TableMap.tableNumber(event));
        } else if (tables.find(TableMap.readName(event.body())).isPresent()) {
            capturedNumbers.add(TableMap.tableNumber(event));
        }
    }

    @Override
    public void statement(LoggedStatement statement) {
        for (TableSchema table : tables.mentionedIn(statement)) {
            switch (StatementEffect.of(statement, table)) {
                case NONE, ADD_CASCADE -> {}
                case TRUNCATE, STATEMENT_FORMAT -> sawChanges = true;
                case ALTER_COLUMNS -> altered(table, statement);
                case DROP, RENAME, UNLOGGED_CHANGE -> {
                    sawChanges |= !new Words(statement).at("CREATE") && !fromLogStart;
                    startAfter(statement);
                }
            }
        }
    }

    @Override
    public void xaPrepared(String xid) {
        prepared.add(xid);
    }

    /** One that was prepared before the offset may bring rows of any table. */
    @Override
    public void xaEnded(String xid, boolean committed) {
        sawChanges |= !prepared.remove(xid) && committed && !fromLogStart;
    }

    @Override
    public void boundary(BinlogPoint point) {
        if (ddlInGroup) {
            changesBeforeDdl = sawChanges;
            afterLastDdl = point;
        }
        ddlInGroup = false;
        capturedNumbers.clear();
    }

    private void altered(TableSchema table, LoggedStatement alter) {
        Optional<List<String>> added = sawChanges ? AlterFollower.onlyAdded(catalog, table, alter) : Optional.empty();
        if (added.isPresent()) {
            addedLater
                    .computeIfAbsent(table.id(), id -> new TreeSet<>(String.CASE_INSENSITIVE_ORDER))
                    .addAll(added.get());
        } else {
            startAfter(alter);
        }
    }

    private void startAfter(LoggedStatement ddl) {
        ddlInGroup = true;
        lastDdl = ddl.excerpt();
    }

    private TableSchema withoutAdded(TableSchema table) {
        Set<String> added = addedLater.getOrDefault(table.id(), Set.of());
        List<SourceColumn> columns = table.columns().stream()
                .filter(column -> !added.contains(column.name()))
                .toList();
        List<Integer> key = table.keyColumns().stream().map(columns::indexOf).toList();
        return new TableSchema(table.id(), table.version(), columns, key, table.logsWholeOldRow(), table.attributes());
    }
}
