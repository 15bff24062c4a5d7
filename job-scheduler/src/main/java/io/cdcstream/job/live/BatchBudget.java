package io.cdcstream.job.live;

import io.cdcstream.reader.ReaderOptions;
import java.util.concurrent.atomic.AtomicInteger;

/** Shares a quarter of the heap among the batches of the running jobs. */
public final class BatchBudget {
    private static final long SMALLEST_BATCH = 64 << 10;

    /** See {@link ReaderOptions#batchBytes}. */
    private static final int BATCHES_PER_READER = 3;

    /** Resizing costs a new connection, so it waits until a job's size is this far from its share. */
    private static final int TOLERATED_FACTOR = 3;

    private final long bytes;
    private final AtomicInteger jobs = new AtomicInteger();

    BatchBudget(long heapBytes) {
        this.bytes = heapBytes / 4;
    }

    public void join() {
        jobs.incrementAndGet();
    }

    public void leave() {
        jobs.decrementAndGet();
    }

    public long batchBytes() {
        long share = bytes / BATCHES_PER_READER / Math.max(1, jobs.get());
        return Math.max(SMALLEST_BATCH, Math.min(ReaderOptions.DEFAULT_BATCH_BYTES, share));
    }

    /** Whether a job should give up this size, because many others have started or stopped since it got it. */
    public boolean outdates(long batchBytes) {
        long share = batchBytes();
        return batchBytes > share * TOLERATED_FACTOR || share > batchBytes * TOLERATED_FACTOR;
    }
}
