package io.cdcstream.job.runner;

import io.cdcstream.change.Batch;
import io.cdcstream.change.Checkpoint;
import io.cdcstream.change.LogPoint;
import io.cdcstream.job.verify.PassRound;
import io.cdcstream.reader.ChangeReader;
import io.cdcstream.reader.CopyStatus;
import io.cdcstream.reader.ReaderOptions;
import io.cdcstream.source.Source;
import java.time.Duration;
import java.util.List;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/** A job's {@link ChangeReader}, which also reads for the passes of a {@link PassRound}. */
final class JobReader implements AutoCloseable {
    private final Source source;
    private final ChangeReader reader;
    private final PassRound round;
    private Checkpoint committed;

    JobReader(Source source, Checkpoint from, ReaderOptions options, PassRound round) {
        this.source = source;
        this.round = round;
        this.committed = from;
        this.reader = ChangeReader.open(source, round.forReader(from), options);
    }

    @Nullable
    Batch poll(Duration timeout) throws InterruptedException {
        return reader.poll(timeout);
    }

    /** See {@link PassRound#take}. */
    Batch throughPasses(Batch batch) {
        return round.isEmpty() ? batch : round.take(batch, source, reader.copyStatus());
    }

    boolean awaitFull(Duration timeout) throws InterruptedException {
        return reader.awaitFull(timeout);
    }

    void confirm(Checkpoint checkpoint) {
        committed = checkpoint;
        reader.confirm(round.forReader(checkpoint));
    }

    boolean hasChecked(LogPoint point) {
        return reader.hasChecked(point);
    }

    Optional<LogPoint> endOfFailure() {
        return reader.endOfFailure();
    }

    /** Of the copies that the job's checkpoint knows. */
    List<CopyStatus> copyStatus() {
        return reader.copyStatus().stream()
                .filter(copy -> !round.compares(copy.table()))
                .toList();
    }

    @Override
    public void close() {
        try (reader) {
            if (round.compares()) {
                // This lets the reader delete the files of the passes that are read or cancelled.
                confirm(committed);
            }
        }
    }
}
