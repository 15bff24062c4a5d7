package io.cdcstream.source.mysql;

import io.cdcstream.change.TableId;
import io.cdcstream.change.TableSchema;
import io.cdcstream.error.CdcException;
import io.cdcstream.error.ErrorCode;
import java.util.HashSet;
import java.util.List;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/**
 * Reads from a past offset to the end of the log, to learn whether the tables had today's columns all along. Nothing
 * in a rows event would show that two columns of one type have swapped places.
 */
final class LookAhead implements BinlogWalker.Listener {
    private final List<TableSchema> tables;
    private final boolean fromLogStart;
    private final Set<Long> capturedNumbers = new HashSet<>();
    private final Set<String> prepared = new HashSet<>();
    private boolean sawChanges;
    private boolean changesBeforeDdl;
    private boolean ddlInGroup;
    private String lastDdl = "";
    private @Nullable BinlogPoint afterLastDdl;

    /** @param fromLogStart whether the offset is {@code earliest}, so that the reader holds no rows of a dropped table */
    LookAhead(List<TableSchema> tables, boolean fromLogStart) {
        this.tables = tables;
        this.fromLogStart = fromLogStart;
    }

    /** The offset itself, or the end of DDL that comes before every change, such as the table's CREATE. */
    BinlogPoint safeStart(Binlogs binlogs, BinlogPoint offset) {
        binlogs.scan(new BinlogWalker(offset), this, () -> false);
        if (changesBeforeDdl) {
            throw new CdcException(
                    ErrorCode.SOURCE_MISCONFIGURED,
                    "The table's columns at the offset cannot be known, because \"%s\" came later.".formatted(lastDdl),
                    "Use \"offset\" = \"initial\", or start after that statement, at %s.".formatted(afterLastDdl));
        }
        return afterLastDdl == null ? offset : afterLastDdl;
    }

    @Override
    public void rowEvent(BinlogEvent event, long consumedRows) {
        if (event.type() != BinlogEvent.TABLE_MAP) {
            sawChanges |= capturedNumbers.contains(TableMap.tableNumber(event));
            return;
        }
        TableId name = TableMap.readName(event.body());
        if (tables.stream().anyMatch(table -> MySqlCatalog.isTable(table, name))) {
            capturedNumbers.add(TableMap.tableNumber(event));
        }
    }

    @Override
    public void statement(LoggedStatement statement) {
        for (TableSchema table : tables) {
            StatementEffect.Kind kind = StatementEffect.of(statement, table).kind();
            switch (kind) {
                case NONE, ADD_CASCADE -> {}
                case TRUNCATE, STATEMENT_FORMAT -> sawChanges = true;
                case ALTER_COLUMNS, REPLACE, UNLOGGED_CHANGE -> {
                    boolean creates = new Words(statement).at("CREATE");
                    sawChanges |= kind != StatementEffect.Kind.ALTER_COLUMNS && !creates && !fromLogStart;
                    ddlInGroup = true;
                    lastDdl = statement.excerpt();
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
}
