package io.cdcstream.testing.doris;

import static org.awaitility.Awaitility.await;

import java.io.Closeable;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.time.Duration;
import java.util.concurrent.CompletableFuture;

/** Stops one call at a step, for as long as a test needs to do its harm. */
public final class Hold {
    private final CompletableFuture<Closeable> arrival = new CompletableFuture<>();
    private final CompletableFuture<Boolean> goesOn = new CompletableFuture<>();

    Hold() {}

    public boolean hasArrived() {
        return arrival.isDone();
    }

    public Hold awaitArrival() {
        await("a call at the hold")
                .pollInSameThread()
                .pollInterval(Duration.ofMillis(5))
                .atMost(Duration.ofSeconds(90))
                .until(this::hasArrived);
        return this;
    }

    /** The client is cut off, and the call stays where it is. */
    public void dropConnection() {
        try {
            awaitArrival().arrival.join().close();
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }

    /** The call goes on, whether or not its client is still there. */
    public void release() {
        goesOn.complete(true);
    }

    /** The call ends with no answer, and what it has not committed is aborted. */
    public void abort() {
        goesOn.complete(false);
    }

    void pass(Closeable connection) throws IOException {
        arrival.complete(connection);
        if (!goesOn.join()) {
            throw new IOException("aborted at a hold");
        }
    }
}
