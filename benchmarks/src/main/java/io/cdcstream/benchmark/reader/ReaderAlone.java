package io.cdcstream.benchmark.reader;

import io.cdcstream.change.Batch;
import io.cdcstream.change.Checkpoint;
import io.cdcstream.change.Entry;
import io.cdcstream.change.Position;
import io.cdcstream.change.TableChanges;
import io.cdcstream.change.TableId;
import io.cdcstream.data.ColumnVector;
import io.cdcstream.data.Rows;
import io.cdcstream.peer.Checksum;
import io.cdcstream.peer.Task;
import io.cdcstream.peer.Trial;
import io.cdcstream.reader.ChangeReader;
import io.cdcstream.reader.ReaderOptions;
import io.cdcstream.reader.Sources;
import io.cdcstream.source.Endpoint;
import io.cdcstream.source.ReadRequest;
import io.cdcstream.source.Secret;
import io.cdcstream.source.Source;
import io.cdcstream.source.SourceConfig;
import io.cdcstream.source.StartOffset;
import io.cdcstream.source.Tls;
import java.io.IOException;
import java.nio.file.Path;
import java.sql.SQLException;
import java.time.Duration;
import java.time.ZoneOffset;
import java.util.List;
import java.util.Map;

/** The product's reader with no target, backfill included. */
public final class ReaderAlone {
    private static final int SPLIT_ROWS = 8096;
    /** What a lone job gets. */
    private static final long BATCH_BYTES =
            Math.min(ReaderOptions.DEFAULT_BATCH_BYTES, Runtime.getRuntime().maxMemory() / 12);

    private ReaderAlone() {}

    public static void main(String[] arguments) throws IOException {
        Trial.run(ReaderAlone::read);
    }

    private static void read(Task task, Trial trial) throws SQLException, InterruptedException {
        ReadRequest request = new ReadRequest(List.of(new TableId(task.namespace(), task.table())), start(task), false);
        ReaderOptions options =
                new ReaderOptions(SPLIT_ROWS, Task.PARALLELISM, true, false, BATCH_BYTES, Path.of("work"));
        try (Source source = Sources.open(config(task))) {
            Checkpoint first = source.start(request);
            try (ChangeReader reader = ChangeReader.open(source, first, options)) {
                while (!trial.isDone()) {
                    Batch batch = reader.poll(Duration.ofSeconds(1));
                    if (batch != null) {
                        count(batch, trial);
                    }
                }
            }
        }
    }

    private static StartOffset start(Task task) {
        return task.log() ? new StartOffset.At(new Position(task.logStart(), 0)) : StartOffset.Keyword.INITIAL;
    }

    private static SourceConfig config(Task task) throws SQLException {
        Endpoint endpoint = new Endpoint(
                task.host(),
                task.port(),
                Map.of(),
                task.mysql() ? new com.mysql.cj.jdbc.Driver() : new org.postgresql.Driver(),
                task.user(),
                new Secret(task.password()),
                Tls.DISABLED,
                ZoneOffset.UTC);
        return task.mysql()
                ? new SourceConfig.MySql(endpoint, Task.SERVER_ID)
                : new SourceConfig.Postgres(
                        endpoint,
                        task.database(),
                        new SourceConfig.SourceObject(Task.SLOT, !task.log()),
                        new SourceConfig.SourceObject(Task.PUBLICATION, false));
    }

    private static void count(Batch batch, Trial trial) {
        for (Entry entry : batch.entries()) {
            if (entry instanceof TableChanges changes) {
                trial.add(changes.size(), checksum(changes.newRows()) - checksum(changes.oldRows()));
            }
        }
    }

    private static long checksum(Rows rows) {
        long[] hashes = new long[rows.size()];
        for (int column = 0; column < rows.columns().size(); column++) {
            mixIn(rows.vector(column), hashes);
        }
        long sum = 0;
        for (long hash : hashes) {
            sum += hash;
        }
        return sum;
    }

    private static void mixIn(ColumnVector vector, long[] hashes) {
        for (int row = 0; row < hashes.length; row++) {
            long value = vector.hasText(row)
                    ? Checksum.ofAscii(vector.textBytes(), vector.textOffset(row), vector.textLength(row))
                    : vector.getLong(row);
            hashes[row] = Checksum.next(hashes[row], value);
        }
    }
}
