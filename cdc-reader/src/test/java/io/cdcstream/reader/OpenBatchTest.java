package io.cdcstream.reader;

import static org.assertj.core.api.Assertions.assertThat;

import io.cdcstream.change.Checkpoint;
import io.cdcstream.change.Entry;
import io.cdcstream.change.LogPoint;
import io.cdcstream.change.Operation;
import io.cdcstream.change.SourceColumn;
import io.cdcstream.change.TableChanges;
import io.cdcstream.change.TableId;
import io.cdcstream.change.TableSchema;
import io.cdcstream.change.Transaction;
import io.cdcstream.data.DataType;
import io.cdcstream.data.Rows;
import java.time.Instant;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;

class OpenBatchTest {
    @Test
    void anEmptySplitDoesNotLendItsColumnsToThoseAfterASchemaChange() {
        TableSchema before = table(1, "id", "v");
        TableSchema after = table(2, "added", "id", "v");
        Rows split = after.newRows();
        for (int column = 0; column < 3; column++) {
            split.vector(column).appendLong(column);
        }

        OpenBatch batch = new OpenBatch();
        batch.addCopied(before, before.newRows(), row -> true);
        batch.startWith(new Entry.SchemaChange(before, after, ""));
        batch.addCopied(after, split, row -> true);

        assertThat(TestReader.lines(batch.seal(Checkpoint.first("", null, List.of(after), false))))
                .endsWith("r 0|1|2");
    }

    @Test
    void transactionsCountTowardsTheSize() {
        TableSchema table = table(1, "id");
        LogPoint heavy = new LogPoint() {
            @Override
            public Map<String, String> fields() {
                return Map.of();
            }

            @Override
            public boolean reaches(LogPoint other) {
                return true;
            }

            @Override
            public long byteSize() {
                return 1000;
            }
        };

        OpenBatch batch = new OpenBatch();
        TableChanges changes = batch.changes(table);
        changes.newRows().vector(0).appendLong(1);
        batch.add(changes, Operation.INSERT, new Transaction(heavy, Instant.EPOCH), 1);
        batch.commit(Instant.EPOCH, heavy, true);

        assertThat(batch.bytes()).isGreaterThan(changes.byteSize() + heavy.byteSize());
    }

    @Test
    void onlyTheNextBatchGetsTheRoomThatATableTook() {
        TableSchema table = table(1, "id", "text");
        OpenBatch large = new OpenBatch();
        Rows split = table.newRows();
        split.vector(0).appendLong(1);
        split.vector(1).appendUnrepresentable("x".repeat(1000));
        large.addCopied(table, split, row -> true);

        OpenBatch next = large.next();
        assertThat(roomForText(next, table)).isBetween(1000, 1100);
        assertThat(roomForText(next.next(), table)).isZero();
    }

    private static int roomForText(OpenBatch batch, TableSchema table) {
        Rows split = table.newRows();
        split.vector(0).appendLong(2);
        split.vector(1).appendNull();
        batch.addCopied(table, split, row -> true);
        Entry copied = batch.seal(Checkpoint.first("", null, List.of(table), false))
                .entries()
                .get(0);
        return ((TableChanges) copied).newRows().vector(1).textBytes().length;
    }

    private static TableSchema table(int version, String... names) {
        List<SourceColumn> columns = Stream.of(names)
                .map(name -> new SourceColumn(name, DataType.INT, true, "int", Map.of()))
                .toList();
        return new TableSchema(new TableId("d", "t"), version, columns, List.of(0), true, Map.of());
    }
}
