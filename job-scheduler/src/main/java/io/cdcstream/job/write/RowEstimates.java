package io.cdcstream.job.write;

import io.cdcstream.change.Checkpoint;
import io.cdcstream.change.TableId;
import io.cdcstream.error.CdcException;
import io.cdcstream.reader.CopyStatus;
import io.cdcstream.source.Source;
import java.time.Duration;
import java.util.HashMap;
import java.util.List;
import java.util.Map;

/** The sizes of the tables that wait for their copy. A reader asks for one only when its turn has come. */
final class RowEstimates {
    private static final long NANOS_AT_A_TIME = Duration.ofMillis(200).toNanos();

    private final Map<TableId, Long> rows = new HashMap<>();

    /** Asks for some more, without holding up the batch for long. */
    void gather(Checkpoint reached, Source source) {
        long began = System.nanoTime();
        for (Checkpoint.Table table : reached.tables()) {
            Checkpoint.Copy copy = table.copy();
            if (copy != null && copy.finished().isEmpty() && System.nanoTime() - began < NANOS_AT_A_TIME) {
                rows.computeIfAbsent(table.id(), id -> ask(source, id));
            }
        }
    }

    private static long ask(Source source, TableId table) {
        try {
            return source.estimateRows(table);
        } catch (CdcException e) {
            // It is only for display. The table's copy meets the same failure, and knows what to make of it.
            return 0;
        }
    }

    List<CopyStatus> fill(List<CopyStatus> copies) {
        return copies.stream()
                .map(copy -> copy.estimatedRows() > 0
                        ? copy
                        : new CopyStatus(
                                copy.table(), copy.planner(), rows.getOrDefault(copy.table(), 0L), copy.splits()))
                .toList();
    }
}
