package io.cdcstream.job;

import static java.util.Objects.requireNonNull;

import io.cdcstream.error.CdcException;
import io.cdcstream.reader.Throttle;
import io.cdcstream.tvf.BoundInsert;
import io.cdcstream.tvf.JobArguments;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.function.UnaryOperator;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** A job's record, in memory and in the data folder. Reading it never waits for a write. */
final class JobFile {
    private static final Logger LOG = LoggerFactory.getLogger(JobFile.class);

    private final JobStore store;
    private volatile Current current;
    private boolean closed;

    /** A record, with what its definition parses to. */
    record Current(JobRecord record, Form form, JobProperties properties, Throttle throttle) {
        static Current of(JobRecord record) {
            JobDefinition job = record.definition();
            Form form = Form.of(job, pins(record));
            Map<String, String> given = new HashMap<>(form.properties());
            given.putAll(job.properties());
            JobProperties properties = JobProperties.of(given);
            return new Current(record, form, properties, new Throttle(properties.maxRowsPerSecond()));
        }

        Current with(JobRecord next) {
            return next.definition().equals(definition()) && Objects.equals(pins(next), pins(record))
                    ? new Current(next, form, properties, throttle)
                    : of(next);
        }

        private static BoundInsert.@Nullable Pins pins(JobRecord record) {
            return requireNonNull(record.start()).pins();
        }

        JobArguments arguments() {
            return form.arguments();
        }

        JobDefinition definition() {
            return record.definition();
        }

        JobRecord.Start start() {
            return requireNonNull(record.start());
        }

        JobRecord.Control control() {
            return record.control();
        }
    }

    JobFile(JobRecord stored, JobStore store) {
        this.store = store;
        this.current = Current.of(stored);
    }

    Current current() {
        return current;
    }

    /** The change counts only once it is on disk. */
    synchronized void save(UnaryOperator<JobRecord> change) {
        if (closed) {
            throw Scheduler.noSuchJob(current.definition().name(), List.of());
        }
        Current next = current.with(change.apply(current.record()));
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
