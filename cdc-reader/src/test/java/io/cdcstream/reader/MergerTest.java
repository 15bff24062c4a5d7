package io.cdcstream.reader;

import static org.assertj.core.api.Assertions.assertThat;

import io.cdcstream.change.Checkpoint;
import io.cdcstream.change.Entry;
import io.cdcstream.change.LogPoint;
import io.cdcstream.change.Position;
import io.cdcstream.change.SourceColumn;
import io.cdcstream.change.TableId;
import io.cdcstream.change.TableSchema;
import io.cdcstream.data.DataType;
import io.cdcstream.source.LogReader;
import io.cdcstream.source.LogSink;
import java.nio.file.Path;
import java.time.Duration;
import java.time.Instant;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class MergerTest {
    private static final LogPoint START = new Point(1);

    private record Point(int number) implements LogPoint {
        @Override
        public Map<String, String> fields() {
            return Map.of("number", Integer.toString(number));
        }

        @Override
        public boolean reaches(LogPoint other) {
            return number >= ((Point) other).number;
        }
    }

    /** Has checked everything. The test feeds the merger in its place. */
    private static final class CheckedLog implements LogReader {
        @Override
        public void run(LogSink sink) {}

        @Override
        public void keepAlive() {}

        @Override
        public void confirm(Checkpoint committed) {}

        @Override
        public void close() {}
    }

    @Test
    void aCheckDoesNotCountWhileALaterTransactionHoldsBackWhatItFound(@TempDir Path folder) throws Exception {
        SourceColumn id = new SourceColumn("id", DataType.INT, false, "int", Map.of());
        TableSchema table = new TableSchema(new TableId("d", "t"), 1, List.of(id), List.of(0), true, Map.of());
        Checkpoint from = Checkpoint.first("", new Position(START.fields(), 0), List.of(table), false);
        Merger merger = new Merger(
                new LogCursor(from, position -> START),
                List.of(),
                new ReaderOptions(1, 1, true, false, 1 << 20, folder),
                new CheckedLog());

        merger.begin(Instant.EPOCH);
        merger.schemaChange(table.withVersion(2), "");
        merger.commit(START);
        merger.begin(Instant.EPOCH);
        assertThat(merger.take(Duration.ZERO)).isNull();
        assertThat(merger.hasChecked(START)).isFalse();

        merger.commit(new Point(2));
        assertThat(merger.take(Duration.ZERO).entries()).first().isInstanceOf(Entry.SchemaChange.class);
        assertThat(merger.hasChecked(START)).isTrue();
    }
}
