package io.cdcstream.source.postgres;

import static java.util.stream.Collectors.joining;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.catchThrowableOfType;

import io.cdcstream.change.Batch;
import io.cdcstream.change.Checkpoint;
import io.cdcstream.change.Entry;
import io.cdcstream.change.LogPoint;
import io.cdcstream.change.TableChanges;
import io.cdcstream.change.TableSchema;
import io.cdcstream.data.ColumnVector;
import io.cdcstream.data.Rows;
import io.cdcstream.error.CdcException;
import io.cdcstream.reader.ChangeReader;
import io.cdcstream.reader.ReaderOptions;
import io.cdcstream.source.Source;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayList;
import java.util.List;
import java.util.Objects;
import java.util.function.BooleanSupplier;
import java.util.stream.IntStream;
import java.util.stream.Stream;

/** A running reader, whose changes are given as lines such as {@code u 1|? > 1|new}; {@code ?} is an absent value. */
final class Reading implements AutoCloseable {
    final Source source;
    final ChangeReader reader;
    final List<Entry> entries = new ArrayList<>();
    Checkpoint checkpoint;

    Reading(Source source, Checkpoint from, ReaderOptions options) {
        this.source = source;
        this.reader = ChangeReader.open(source, from, options);
        this.checkpoint = from;
    }

    /** All that comes until the copy is done and the log's present end is reached. */
    List<String> catchUp() {
        LogPoint end = checkpoint.position() == null ? null : source.logEnd();
        return until(() -> !checkpoint.copying()
                && (end == null || source.locate(checkpoint.position()).reaches(end)));
    }

    /** Like WAIT JOB, this also waits for what the catalog has to add. */
    List<String> catchUpChecked() {
        int before = entries.size();
        LogPoint end = source.logEnd();
        until(() -> reader.hasChecked(end));
        poll(Duration.ZERO);
        catchUp();
        return entries.stream().skip(before).flatMap(Reading::lines).toList();
    }

    TableSchema schema() {
        return checkpoint.tables().get(0).schema();
    }

    List<String> nextEntries() {
        int before = entries.size();
        return until(() -> entries.size() > before);
    }

    CdcException failure() {
        return catchThrowableOfType(CdcException.class, () -> until(() -> false));
    }

    void confirm() {
        reader.confirm(checkpoint);
    }

    long lsn() {
        return Lsn.of(checkpoint.position()).value();
    }

    @Override
    public void close() {
        reader.close();
        source.close();
    }

    static String value(ColumnVector vector, int row) {
        return switch (vector.state(row)) {
            case VALUE -> vector.format(row);
            case NULL -> "NULL";
            case ABSENT -> "?";
            case UNREPRESENTABLE -> "!" + vector.getText(row);
        };
    }

    private List<String> until(BooleanSupplier done) {
        int before = entries.size();
        Instant deadline = Instant.now().plus(Fixture.DEADLINE);
        while (!done.getAsBoolean()) {
            assertThat(Instant.now()).as("time to read").isBefore(deadline);
            poll(Duration.ofMillis(20));
        }
        return entries.stream().skip(before).flatMap(Reading::lines).toList();
    }

    private void poll(Duration timeout) {
        try {
            Batch batch = reader.poll(timeout);
            if (batch != null) {
                entries.addAll(batch.entries());
                checkpoint = batch.checkpoint();
            }
        } catch (InterruptedException e) {
            throw new AssertionError(e);
        }
    }

    static Stream<String> lines(Entry entry) {
        if (entry instanceof TableChanges changes) {
            return IntStream.range(0, changes.size())
                    .mapToObj(i -> Stream.of(
                                    row(changes.oldRows(), changes.oldRow(i)),
                                    row(changes.newRows(), changes.newRow(i)))
                            .filter(Objects::nonNull)
                            .collect(joining(" > ", changes.operation(i).letter() + " ", "")));
        }
        if (entry instanceof Entry.SchemaChange change) {
            return Stream.of(change.to().columns().stream()
                    .map(column -> column.name() + " " + column.type())
                    .collect(joining(
                            ", ", "v" + change.to().version() + " ", change.to().logsWholeOldRow() ? " full" : "")));
        }
        return Stream.of(entry instanceof Entry.TableLost lost ? lost.table().name() + " " + lost.how() : "truncate");
    }

    private static String row(Rows rows, int row) {
        return row < 0
                ? null
                : IntStream.range(0, rows.columns().size())
                        .mapToObj(column -> value(rows.vector(column), row))
                        .collect(joining("|"));
    }
}
