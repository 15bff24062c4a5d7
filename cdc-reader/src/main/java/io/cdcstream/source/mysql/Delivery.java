package io.cdcstream.source.mysql;

import io.cdcstream.change.Entry;
import io.cdcstream.change.Operation;
import io.cdcstream.change.TableChanges;
import io.cdcstream.change.TableId;
import io.cdcstream.change.TableSchema;
import io.cdcstream.error.CdcException;
import io.cdcstream.source.LogSink;
import java.time.Instant;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** Hands the sink what the binlog holds for it, and opens a transaction there only for a group that holds something. */
final class Delivery {
    private final LogSink sink;
    private final BinlogWalker walker;
    private final CapturedTables tables;
    /** The transaction that an earlier reader left half way, until this one has passed it. */
    private @Nullable Gtid unfinished;

    private boolean begun;

    Delivery(LogSink sink, BinlogWalker walker, CapturedTables tables, @Nullable Gtid unfinished) {
        this.sink = sink;
        this.walker = walker;
        this.tables = tables;
        this.unfinished = unfinished;
    }

    BinlogWalker walker() {
        return walker;
    }

    CapturedTables tables() {
        return tables;
    }

    /** Takes changes of the table, under the schema that it has now. */
    RowDecoder.Receiver rowsOf(TableId table) throws InterruptedException {
        begin();
        TableSchema schema = tables.schema(table);
        return new RowDecoder.Receiver() {
            @Override
            public TableChanges next() {
                return sink.changes(schema);
            }

            @Override
            public void change(TableChanges changes, Operation operation) throws InterruptedException {
                sink.change(changes, operation);
            }
        };
    }

    void truncate(TableId table) throws InterruptedException {
        begin();
        sink.truncate(table);
    }

    /** Gives the table this schema under the next version, unless nothing else differs. */
    void changeSchema(TableSchema to, String statement) throws InterruptedException {
        TableSchema from = tables.schema(to.id());
        if (!to.withVersion(from.version()).equals(from)) {
            begin();
            TableSchema next = to.withVersion(from.version() + 1);
            tables.replace(next);
            sink.schemaChange(next, statement);
        }
    }

    void lose(TableId table, Entry.TableLost.How how, CdcException failure) throws InterruptedException {
        begin();
        sink.lose(new Entry.TableLost(table, how, failure));
        tables.remove(table);
    }

    void preparedTransactions(List<String> entries) throws InterruptedException {
        begin();
        sink.preparedTransactions(entries);
    }

    void boundary(BinlogPoint point) throws InterruptedException {
        GtidSet gtids = point.gtids();
        if (unfinished != null && (gtids == null || gtids.contains(unfinished))) {
            unfinished = null;
        }
        BinlogPoint end = unfinished == null ? point : point.inside(unfinished);
        if (begun) {
            sink.commit(end);
        } else {
            sink.advance(end);
        }
        begun = false;
    }

    private void begin() throws InterruptedException {
        if (begun) {
            return;
        }
        GroupStart group = walker.group();
        // Before the first group, a transaction is only begun to amend the checkpoint.
        Instant commitTime = group.commitTime().equals(Instant.EPOCH) ? Instant.now() : group.commitTime();
        if (unfinished == null && group.gtid() != null && walker.boundary().gtids() != null) {
            // On another server, some other transaction may come next. So a position inside this one names it.
            sink.begin(commitTime, walker.boundary().inside(group.gtid()));
        } else {
            sink.begin(commitTime);
        }
        begun = true;
    }
}
