package io.cdcstream.job;

import io.cdcstream.change.Checkpoint;
import io.cdcstream.change.TableSchema;

/** How far a job has come. The target commits it with each batch, so its counts are as exact as the rows. */
record Progress(Checkpoint checkpoint, Tally tally) {
    /** A stored format. */
    record Stored(String checkpoint, Tally tally) {}

    static Progress fromState(String state) {
        Stored stored = StoredJson.read(state, Stored.class, "The job's state in the target");
        return new Progress(Checkpoint.fromJson(stored.checkpoint()), stored.tally());
    }

    String toState() {
        return StoredJson.write(new Stored(checkpoint.toJson(), tally));
    }

    /** The table that the job reads, as of the checkpoint's boundary. */
    TableSchema schema() {
        return checkpoint.tables().get(0).schema();
    }
}
