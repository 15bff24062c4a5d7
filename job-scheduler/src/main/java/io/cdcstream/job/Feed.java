package io.cdcstream.job;

import io.cdcstream.change.Batch;
import io.cdcstream.change.Checkpoint;
import io.cdcstream.change.LogPoint;
import io.cdcstream.reader.ChangeReader;
import io.cdcstream.reader.CopyStatus;
import io.cdcstream.reader.ReaderOptions;
import io.cdcstream.source.Source;
import java.time.Duration;
import java.util.List;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/** A job's {@link ChangeReader}, whose batches go through the {@link Pass} under way, if there is one. */
final class Feed implements AutoCloseable {
    private final Source source;
    private final ChangeReader reader;
    private final @Nullable Pass pass;
    private Checkpoint committed;

    Feed(Source source, Checkpoint from, ReaderOptions options, @Nullable Pass pass) {
        this.source = source;
        this.pass = pass;
        this.committed = from;
        this.reader = ChangeReader.open(source, pass == null ? from : pass.forReader(from), options);
    }

    @Nullable
    Batch poll(Duration timeout) throws InterruptedException {
        return reader.poll(timeout);
    }

    Batch throughPass(Batch batch) {
        return pass == null ? batch : pass.take(batch, source, reader.copyStatus());
    }

    boolean awaitFull(Duration timeout) throws InterruptedException {
        return reader.awaitFull(timeout);
    }

    void confirm(Checkpoint checkpoint) {
        committed = checkpoint;
        reader.confirm(pass == null ? checkpoint : pass.forReader(checkpoint));
    }

    /** Nothing is checked during a RESYNC, so WAIT JOB also waits for the removal that follows its copy. */
    boolean hasChecked(LogPoint point) {
        return (pass == null || !pass.isDurable()) && reader.hasChecked(point);
    }

    Optional<LogPoint> endOfFailure() {
        return reader.endOfFailure();
    }

    /** Of the copy that the job's checkpoint knows. */
    List<CopyStatus> copyStatus() {
        return pass == null || pass.isDurable() ? reader.copyStatus() : List.of();
    }

    @Override
    public void close() {
        try (reader) {
            if (pass != null && !pass.isDurable()) {
                // The job's own checkpoint has no copy, which lets the reader delete the files of this one.
                reader.confirm(committed);
            }
        }
    }
}
