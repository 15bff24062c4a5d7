package io.cdcstream.reader;

import java.nio.file.Path;

/**
 * How a {@link ChangeReader} reads.
 *
 * @param backfill false for {@code skip_snapshot_backfill}
 * @param exactImages see {@link LogReader.Options}; true for an appending target
 * @param batchBytes the size at which a batch is full; a reader holds about three times this
 * @param workFolder private to the job and kept across restarts; created when first needed
 */
public record ReaderOptions(
        int splitRows, int parallelism, boolean backfill, boolean exactImages, long batchBytes, Path workFolder) {
    public static final long DEFAULT_BATCH_BYTES = 24L << 20;
}
