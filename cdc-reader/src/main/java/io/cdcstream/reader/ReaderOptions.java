package io.cdcstream.reader;

import io.cdcstream.change.TableId;
import java.nio.file.Path;
import java.util.function.BiPredicate;

/**
 * How a {@link ChangeReader} reads.
 *
 * @param backfill false for {@code skip_snapshot_backfill}
 * @param exactImages see {@link LogReader.Options}; true for an appending target
 * @param batchBytes the size at which a batch is full; a reader holds about three times this
 * @param workFolder private to the job and kept across restarts; created when first needed
 * @param throttle paces the snapshot
 * @param batchTransactions a batch is also full once this many transactions have added to it
 * @param usedColumns see {@link LogReader.Options}
 * @param outlivesTables whether a table that is lost becomes an entry of a batch, rather than a failure. Splits then
 *     wait for the log whatever {@code backfill} says, since only the log tells which table had the name.
 */
public record ReaderOptions(
        int splitRows,
        int parallelism,
        boolean backfill,
        boolean exactImages,
        long batchBytes,
        Path workFolder,
        Throttle throttle,
        int batchTransactions,
        BiPredicate<TableId, String> usedColumns,
        boolean outlivesTables) {
    public static final long DEFAULT_BATCH_BYTES = 24L << 20;
    public static final int ANY_NUMBER = Integer.MAX_VALUE;

    /** At full speed, for every column. */
    public ReaderOptions(
            int splitRows, int parallelism, boolean backfill, boolean exactImages, long batchBytes, Path workFolder) {
        this(
                splitRows,
                parallelism,
                backfill,
                exactImages,
                batchBytes,
                workFolder,
                Throttle.NONE,
                ANY_NUMBER,
                (table, column) -> true,
                false);
    }
}
