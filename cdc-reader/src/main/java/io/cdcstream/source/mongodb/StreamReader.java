package io.cdcstream.source.mongodb;

import static java.util.Objects.requireNonNull;

import io.cdcstream.change.Checkpoint;
import io.cdcstream.change.LogPoint;
import io.cdcstream.change.TableSchema;
import io.cdcstream.error.CdcException;
import io.cdcstream.source.LogReader;
import io.cdcstream.source.LogSink;
import java.util.List;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/** Follows the change stream from a checkpoint. MongoDB keeps nothing for a reader, so there is nothing to confirm. */
final class StreamReader implements LogReader {
    private final Server server;
    private final Checkpoint from;
    private final Options options;
    private volatile @Nullable Delivery delivery;
    private @Nullable Thread running;
    private volatile boolean closed;

    StreamReader(Server server, Checkpoint from, Options options) {
        this.server = server;
        this.from = from;
        this.options = options;
    }

    @Override
    public void run(LogSink sink) throws InterruptedException {
        runOn(Thread.currentThread());
        try {
            if (!closed) {
                follow(sink);
            }
        } catch (CdcException | InterruptedException e) {
            if (!closed) {
                throw e;
            }
        } finally {
            runOn(null);
        }
    }

    private void follow(LogSink sink) throws InterruptedException {
        StreamPoint start = StreamPoint.of(requireNonNull(from.position()).boundary());
        new Oplog(server).requireHolds(from, start);
        List<TableSchema> schemas =
                from.tables().stream().map(Checkpoint.Table::schema).toList();
        Delivery delivering = new Delivery(server, schemas, start, options, sink);
        delivery = delivering;
        delivering.reach(start);
        try (ChangeStream stream =
                new ChangeStream(server, schemas.stream().map(TableSchema::id).toList(), start, true)) {
            while (!closed) {
                delivering.deliver(stream.next(delivering.inTransaction()));
                delivering.reach(stream.passed());
            }
        }
    }

    private synchronized void runOn(@Nullable Thread thread) {
        running = thread;
    }

    /** A cursor that the server ends meanwhile is a passing failure. */
    @Override
    public void keepAlive() {}

    @Override
    public void confirm(Checkpoint committed) {}

    @Override
    public Optional<LogPoint> endOfFailure() {
        Delivery stopped = delivery;
        return stopped == null ? Optional.empty() : stopped.endOfFailure();
    }

    @Override
    public synchronized void close() {
        closed = true;
        if (running != null) {
            running.interrupt();
        }
    }
}
