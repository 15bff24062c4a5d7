package io.cdcstream.reader;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.cdcstream.change.Batch;
import io.cdcstream.change.Checkpoint;
import io.cdcstream.change.Entry;
import io.cdcstream.change.TableChanges;
import io.cdcstream.data.Rows;
import io.cdcstream.source.Source;
import io.cdcstream.testing.Engine;
import java.io.FileOutputStream;
import java.io.IOException;
import java.io.OutputStream;
import java.nio.charset.StandardCharsets;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;

/**
 * A process that reads into the simplest possible target: a file of changes, each batch ending in its checkpoint. Lines
 * after the last checkpoint are uncommitted.
 */
final class JournalingReader {
    static final String COMMIT = "commit ";

    private JournalingReader() {}

    /** Arguments: folder, parallelism, backfill, then engine, host, port, user, password and database. */
    public static void main(String[] args) throws Exception {
        Path folder = Path.of(args[0]);
        Path journal = folder.resolve("journal");
        List<String> committed = committed(journal);
        Files.write(journal, committed);
        ReaderOptions options =
                new ReaderOptions(40, Integer.parseInt(args[1]), Boolean.parseBoolean(args[2]), true, 48 << 10, folder);
        Source source = Sources.open(SourceConfigs.of(
                Engine.valueOf(args[3]), args[4], Integer.parseInt(args[5]), args[6], args[7], args[8]));
        try (ChangeReader reader = ChangeReader.open(source, lastCheckpoint(committed), options);
                OutputStream out = new FileOutputStream(journal.toFile(), true)) {
            // Each byte on standard input lets one batch through, so that the test decides how far the copy gets.
            while (System.in.read() >= 0) {
                Batch batch = reader.poll(Duration.ofMillis(200));
                if (batch != null) {
                    out.write((changes(batch) + COMMIT + batch.checkpoint().toJson() + "\n").getBytes(UTF_8));
                    reader.confirm(batch.checkpoint());
                }
                System.out.println(batch == null ? "" : batch.checkpoint().toJson());
            }
        }
    }

    static List<String> committed(Path journal) throws IOException {
        String text = Files.readString(journal, StandardCharsets.ISO_8859_1);
        List<String> lines = text.substring(0, text.lastIndexOf('\n')).lines().toList();
        int end = lines.size();
        while (!lines.get(end - 1).startsWith(COMMIT)) {
            end--;
        }
        return lines.subList(0, end);
    }

    private static Checkpoint lastCheckpoint(List<String> committed) {
        return Checkpoint.fromJson(committed.get(committed.size() - 1).substring(COMMIT.length()));
    }

    /** A line for each change: table, operation, old key, new key and new version. */
    private static String changes(Batch batch) {
        StringBuilder lines = new StringBuilder();
        for (Entry entry : batch.entries()) {
            TableChanges changes = (TableChanges) entry;
            for (int i = 0; i < changes.size(); i++) {
                lines.append(String.join(
                                ",",
                                changes.table().name(),
                                changes.operation(i).letter(),
                                value(changes.oldRows(), changes.oldRow(i), 0),
                                value(changes.newRows(), changes.newRow(i), 0),
                                value(changes.newRows(), changes.newRow(i), 1)))
                        .append('\n');
            }
        }
        return lines.toString();
    }

    private static String value(Rows rows, int row, int column) {
        return row < 0 ? "" : rows.vector(column).format(row);
    }
}
