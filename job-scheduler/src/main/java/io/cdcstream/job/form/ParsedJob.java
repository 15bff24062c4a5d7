package io.cdcstream.job.form;

import static java.util.Objects.requireNonNull;

import io.cdcstream.job.state.JobDefinition;
import io.cdcstream.job.state.JobProperties;
import io.cdcstream.job.state.JobRecord;
import io.cdcstream.reader.Throttle;
import io.cdcstream.tvf.BoundInsert;
import io.cdcstream.tvf.JobArguments;
import java.util.HashMap;
import java.util.Map;
import java.util.Objects;
import org.jspecify.annotations.Nullable;

/** A record, with what its definition parses to. */
public record ParsedJob(JobRecord record, JobForm form, JobProperties properties, Throttle throttle) {
    public static ParsedJob of(JobRecord record) {
        JobDefinition job = record.definition();
        JobForm form = JobForm.of(job, pins(record));
        Map<String, String> given = new HashMap<>(form.properties());
        given.putAll(job.properties());
        JobProperties properties = JobProperties.of(given);
        return new ParsedJob(record, form, properties, new Throttle(properties.maxRowsPerSecond()));
    }

    public ParsedJob with(JobRecord next) {
        return next.definition().equals(definition()) && Objects.equals(pins(next), pins(record))
                ? new ParsedJob(next, form, properties, throttle)
                : of(next);
    }

    private static BoundInsert.@Nullable Pins pins(JobRecord record) {
        return requireNonNull(record.start()).pins();
    }

    public JobArguments arguments() {
        return form.arguments();
    }

    public JobDefinition definition() {
        return record.definition();
    }

    public JobRecord.Start start() {
        return requireNonNull(record.start());
    }

    public JobRecord.Control control() {
        return record.control();
    }
}
