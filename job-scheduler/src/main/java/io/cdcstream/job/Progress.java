package io.cdcstream.job;

import io.cdcstream.change.Checkpoint;
import io.cdcstream.change.TableSchema;

/**
 * How far a job has come. The target commits it with each batch, so its counts are as exact as the rows.
 *
 * @param revision that of the {@link JobRecord.Start} that it began from
 */
record Progress(long revision, Checkpoint checkpoint, Tally tally) {
    /** A stored format. */
    record Stored(long revision, String checkpoint, Tally tally) {}

    static Progress at(JobRecord.Start start, Tally tally) {
        return new Progress(start.revision(), Checkpoint.fromJson(start.checkpoint()), tally);
    }

    static Progress fromState(String state) {
        Stored stored = StoredJson.read(state, Stored.class, "The job's state in the target");
        return new Progress(stored.revision(), Checkpoint.fromJson(stored.checkpoint()), stored.tally());
    }

    String toState() {
        return StoredJson.write(new Stored(revision, checkpoint.toJson(), tally));
    }

    Progress next(Checkpoint reached, Tally totals) {
        return new Progress(revision, reached, totals);
    }

    /** The table that the job reads, as of the checkpoint's boundary. */
    TableSchema schema() {
        return checkpoint.tables().get(0).schema();
    }
}
