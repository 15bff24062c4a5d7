package io.cdcstream.job;

import io.cdcstream.tvf.BoundInsert;
import io.cdcstream.tvf.OnTruncate;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/**
 * A job's file in the data folder. A stored format. How far the job has come is kept by the target.
 *
 * @param start null while the job is being created and once it is dropped. Such a record is no job: it says that
 *     something may be left to remove, on the source and in the target.
 */
record JobRecord(JobDefinition definition, @Nullable Start start, Control control) {
    /**
     * What the source and the target were like at creation.
     *
     * @param warnings each is a way in which the target may come to differ
     */
    record Start(String checkpoint, BoundInsert.Pins pins, List<String> warnings) {}

    /**
     * What statements and failures have done to the job.
     *
     * @param pause null unless it is paused
     * @param truncations decisions about single truncations, by their number
     */
    record Control(@Nullable Failure pause, Map<Long, OnTruncate> truncations, long failedTasks, long canceledTasks) {
        static final Control NEW = new Control(null, Map.of(), 0, 0);
    }

    static JobRecord leftover(JobDefinition definition) {
        return new JobRecord(definition, null, Control.NEW);
    }
}
