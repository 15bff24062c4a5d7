package io.cdcstream.job;

import io.cdcstream.change.Checkpoint;
import io.cdcstream.change.TableSchema;
import org.jspecify.annotations.Nullable;

/**
 * How far a job has come. The target commits it with each batch, so its counts are as exact as the rows.
 *
 * @param revision that of the {@link JobRecord.Start} that it began from
 * @param bridge null unless ALTER JOB has given it one that it has yet to cross
 */
record Progress(
        long revision,
        Checkpoint checkpoint,
        Tally tally,
        @Nullable Bridge bridge) {
    /** A stored format. */
    record Stored(
            long revision,
            String checkpoint,
            Tally tally,
            @Nullable Bridge bridge) {}

    static Progress at(JobRecord.Start start, Tally tally) {
        return new Progress(start.revision(), Checkpoint.fromJson(start.checkpoint()), tally, start.bridge());
    }

    static Progress fromState(String state) {
        Stored stored = StoredJson.read(state, Stored.class, "The job's state in the target");
        return new Progress(
                stored.revision(), Checkpoint.fromJson(stored.checkpoint()), stored.tally(), stored.bridge());
    }

    String toState() {
        return StoredJson.write(new Stored(revision, checkpoint.toJson(), tally, bridge));
    }

    Progress next(Checkpoint reached, Tally totals) {
        return new Progress(revision, reached, totals, bridge);
    }

    Progress withoutBridge() {
        return new Progress(revision, checkpoint, tally, null);
    }

    /** The table that the job reads, as of the checkpoint's boundary. */
    TableSchema schema() {
        return checkpoint.tables().get(0).schema();
    }

    /** The same, or while the INSERT does not fit that yet, the table that it was written for. */
    TableSchema schemaToBind() {
        return bridge == null ? schema() : bridge.toBind(schema());
    }
}
