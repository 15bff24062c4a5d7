package io.cdcstream.job.live;

import io.cdcstream.error.CdcException;
import io.cdcstream.job.form.ParsedJob;
import io.cdcstream.job.state.JobErrors;
import io.cdcstream.job.state.JobRecord;
import io.cdcstream.job.state.JobStore;
import java.util.List;
import java.util.function.UnaryOperator;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** A job's record, in memory and in the data folder. Reading it never waits for a write. */
final class JobFile {
    private static final Logger LOG = LoggerFactory.getLogger(JobFile.class);

    private final JobStore store;
    private volatile ParsedJob current;
    private boolean closed;

    JobFile(JobRecord stored, JobStore store) {
        this.store = store;
        this.current = ParsedJob.of(stored);
    }

    ParsedJob current() {
        return current;
    }

    /** The change counts only once it is on disk. */
    synchronized void save(UnaryOperator<JobRecord> change) {
        if (closed) {
            throw JobErrors.noSuchJob(current.definition().name(), List.of());
        }
        ParsedJob next = current.with(change.apply(current.record()));
        store.save(next.record());
        current = next;
    }

    /** The change counts at once, and reaches the disk with the next one that is saved. */
    synchronized void note(UnaryOperator<JobRecord.Control> change) {
        current = current.with(current.record().withControl(change));
    }

    /** For what the next start would find out again if it were lost, such as the failure that paused the job. */
    void saveIfPossible() {
        try {
            save(UnaryOperator.identity());
        } catch (CdcException e) {
            LOG.warn("Could not store the state of {}: {}", current.definition(), e.getMessage());
        }
    }

    /** Leaves only word of what is to be removed. */
    synchronized void drop() {
        store.save(JobRecord.leftover(current.definition()));
        close();
    }

    synchronized void close() {
        closed = true;
    }
}
