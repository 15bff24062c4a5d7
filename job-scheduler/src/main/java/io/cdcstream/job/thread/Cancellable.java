package io.cdcstream.job.thread;

import static java.util.Objects.requireNonNull;

import io.cdcstream.error.CdcException;
import io.cdcstream.source.Source;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.FutureTask;
import java.util.function.Supplier;

/** Makes calls over the network heed an interrupt, which a thread that waits on a socket does not notice. */
public final class Cancellable {
    private Cancellable() {}

    /** On an interrupt, closes the source and throws. The work may then still be winding down. */
    public static <T> T call(Source source, Supplier<T> work) {
        return call(work, source::close);
    }

    /** For work that nothing but its own time limits can end. */
    public static <T> T leavingBehind(Supplier<T> work) {
        return call(work, () -> {});
    }

    private static <T> T call(Supplier<T> work, Runnable abort) {
        FutureTask<T> task = new FutureTask<>(work::get);
        Thread thread = Threads.start("cdc-source-call", task);
        try {
            return task.get();
        } catch (InterruptedException e) {
            abort.run();
            thread.interrupt();
            throw CdcException.interrupted(e);
        } catch (ExecutionException e) {
            throw CdcException.from(requireNonNull(e.getCause()));
        }
    }
}
