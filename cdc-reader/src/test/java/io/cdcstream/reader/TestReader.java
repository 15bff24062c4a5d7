package io.cdcstream.reader;

import static java.util.stream.Collectors.joining;
import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import io.cdcstream.change.Batch;
import io.cdcstream.change.Checkpoint;
import io.cdcstream.change.Entry;
import io.cdcstream.change.LogPoint;
import io.cdcstream.change.Operation;
import io.cdcstream.change.TableChanges;
import io.cdcstream.change.TableId;
import io.cdcstream.data.ColumnVector;
import io.cdcstream.data.Rows;
import io.cdcstream.source.ReadRequest;
import io.cdcstream.source.Source;
import io.cdcstream.source.SourceConfig;
import io.cdcstream.source.StartOffset;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.function.BooleanSupplier;
import java.util.stream.IntStream;
import java.util.stream.Stream;

/** A reader whose batches become lines of text, such as {@code u 1|new}. */
public final class TestReader implements AutoCloseable {
    private static final Duration DEADLINE = Duration.ofSeconds(90);

    private final ReaderOptions options;
    private final List<Batch> batches = new ArrayList<>();
    private Source source;
    private Checkpoint checkpoint;
    private ChangeReader reader;

    public TestReader(SourceConfig config, StartOffset offset, ReaderOptions options, TableId... tables) {
        this(config, new ReadRequest(List.of(tables), offset, false), options);
    }

    TestReader(SourceConfig config, ReadRequest request, ReaderOptions options) {
        this.source = Sources.open(config);
        this.options = options;
        try {
            assertThat(source.check(request).problems()).isEmpty();
            checkpoint = source.start(request);
        } catch (RuntimeException | AssertionError e) {
            source.close();
            throw e;
        }
    }

    public static ReaderOptions options(Path folder) {
        return new ReaderOptions(8096, 1, true, false, ReaderOptions.DEFAULT_BATCH_BYTES, folder);
    }

    /** As a job of many tables reads. */
    public static ReaderOptions outliving(int splitRows, boolean backfill, Path folder) {
        return new ReaderOptions(
                splitRows,
                2,
                backfill,
                false,
                64 << 10,
                folder,
                Throttle.NONE,
                ReaderOptions.ANY_NUMBER,
                (table, column) -> true,
                true);
    }

    public static List<String> lines(Batch batch) {
        List<String> lines = new ArrayList<>();
        for (Entry entry : batch.entries()) {
            if (entry instanceof TableChanges changes) {
                for (int i = 0; i < changes.size(); i++) {
                    Operation operation = changes.operation(i);
                    lines.add(operation.letter() + " "
                            + (operation.hasNewImage()
                                    ? text(changes.newRows(), changes.newRow(i))
                                    : text(changes.oldRows(), changes.oldRow(i))));
                }
            } else if (entry instanceof Entry.SchemaChange change) {
                lines.add(change.to().columns().stream()
                        .map(column -> column.name() + " " + column.sourceType())
                        .collect(joining(", ", "columns ", "")));
            } else if (entry instanceof Entry.TableLost lost) {
                lines.add(lost.how() + " " + lost.table().name());
            } else {
                lines.add("truncate");
            }
        }
        return lines;
    }

    /** An unrepresentable value is shown in angle brackets. */
    public static String text(Rows rows, int row) {
        return IntStream.range(0, rows.columns().size())
                .mapToObj(rows::vector)
                .map(vector -> vector.state(row) == ColumnVector.State.UNREPRESENTABLE
                        ? "<" + vector.getText(row) + ">"
                        : vector.format(row))
                .collect(joining("|"));
    }

    /** Reads until the copy is done and the log has reached its present end. */
    public List<String> catchUp() {
        LogPoint end = checkpoint.position() == null ? null : source.logEnd();
        return readUntil(() -> !checkpoint.copying()
                && (end == null || source.locate(checkpoint.position()).reaches(end)));
    }

    public List<String> readUntil(BooleanSupplier done) {
        if (reader == null) {
            reader = ChangeReader.open(source, checkpoint, options);
        }
        List<String> lines = new ArrayList<>();
        await().atMost(DEADLINE)
                .pollInSameThread()
                .pollDelay(Duration.ZERO)
                .pollInterval(Duration.ofNanos(1))
                .until(() -> {
                    Batch batch = done.getAsBoolean() ? null : reader.poll(Duration.ofMillis(100));
                    if (batch != null) {
                        batches.add(batch);
                        lines.addAll(lines(batch));
                        checkpoint = Checkpoint.fromJson(batch.checkpoint().toJson());
                        reader.confirm(checkpoint);
                    }
                    return done.getAsBoolean();
                });
        return lines;
    }

    /** Takes no batch. */
    void awaitFull() {
        reader = ChangeReader.open(source, checkpoint, options);
        await().atMost(DEADLINE).until(() -> reader.awaitFull(Duration.ofMillis(100)));
    }

    /** Drops whatever was read ahead; the next read goes on from the last batch's checkpoint. */
    public void restart() {
        if (reader != null) {
            reader.close();
            reader = null;
        }
    }

    /** Restarts with new connections, as a job does after a failure. */
    public void reconnect(SourceConfig config) {
        restart();
        source.close();
        source = Sources.open(config);
    }

    /** Restarts from a checkpoint at which a batch might have ended. */
    public void rewind(Checkpoint to) {
        restart();
        checkpoint = to;
    }

    /** Restarts with these tables too. */
    public void join(TableId... tables) {
        assertThat(source.checkJoining(List.of(tables)).problems()).isEmpty();
        rewind(checkpoint.withTables(Stream.concat(checkpoint.tables().stream(), source.join(List.of(tables)).stream())
                .toList()));
    }

    public Checkpoint checkpoint() {
        return checkpoint;
    }

    public List<Batch> batches() {
        return batches;
    }

    public List<String> allLines() {
        return batches.stream().flatMap(batch -> lines(batch).stream()).toList();
    }

    public CopyStatus copyStatus() {
        return reader.copyStatus().get(0);
    }

    @Override
    public void close() {
        restart();
        source.release();
        source.close();
    }
}
