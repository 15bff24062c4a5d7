package io.cdcstream.job.state;

import static java.util.Objects.requireNonNull;

import io.cdcstream.change.Checkpoint;
import io.cdcstream.tvf.BoundInsert;
import io.cdcstream.tvf.OnTruncate;
import java.util.List;
import java.util.Map;
import java.util.function.UnaryOperator;
import org.jspecify.annotations.Nullable;

/**
 * A job's file in the data folder. A stored format. How far the job has come is kept by the target.
 *
 * @param start null while the job is being created and once it is dropped. Such a record is no job: it says that
 *     something may be left to remove, on the source and in the target.
 */
public record JobRecord(JobDefinition definition, @Nullable Start start, Control control) {
    /**
     * Where the job began, or was last told to begin again.
     *
     * @param revision while the target holds progress of a lower one, the job goes on from this checkpoint instead. So
     *     one write of this file moves a job, whatever its target.
     * @param pins null unless the job has an INSERT
     * @param warnings those that statements raised
     */
    public record Start(
            long revision,
            String checkpoint,
            BoundInsert.@Nullable Pins pins,
            @Nullable SchemaBridge bridge,
            List<Warning> warnings) {
        public Start movedTo(Checkpoint from) {
            return new Start(revision + 1, from.toJson(), pins, null, warnings);
        }

        public Start withWarnings(List<Warning> all) {
            return new Start(revision, checkpoint, pins, bridge, all);
        }
    }

    /**
     * What statements and failures have done to the job.
     *
     * @param pause null unless it is paused
     * @param truncations decisions about single truncations, by their number
     * @param cleared warnings that were disproved, but may still be stored where they were raised
     */
    public record Control(
            @Nullable Failure pause,
            Map<Long, OnTruncate> truncations,
            long failedTasks,
            long canceledTasks,
            List<Warning> cleared) {
        public static final Control NEW = new Control(null, Map.of(), 0, 0, List.of());

        public Control withPause(@Nullable Failure reason) {
            return new Control(reason, truncations, failedTasks, canceledTasks, cleared);
        }

        public Control withoutAutoResume() {
            return pause == null ? this : withPause(pause.withAutoResume(null));
        }

        public Control withTruncations(Map<Long, OnTruncate> decisions) {
            return new Control(pause, decisions, failedTasks, canceledTasks, cleared);
        }

        public Control withCleared(List<Warning> warnings) {
            return new Control(pause, truncations, failedTasks, canceledTasks, warnings);
        }

        public Control plusFailed() {
            return new Control(pause, truncations, failedTasks + 1, canceledTasks, cleared);
        }

        public Control plusCanceled() {
            return new Control(pause, truncations, failedTasks, canceledTasks + 1, cleared);
        }
    }

    public static JobRecord leftover(JobDefinition definition) {
        return new JobRecord(definition, null, Control.NEW);
    }

    public JobRecord withControl(UnaryOperator<Control> change) {
        return new JobRecord(definition, start, change.apply(control));
    }

    public JobRecord withStart(UnaryOperator<Start> change) {
        return new JobRecord(definition, change.apply(requireNonNull(start)), control);
    }
}
