package io.cdcstream.job;

import static java.util.Objects.requireNonNull;

import io.cdcstream.reader.Throttle;
import io.cdcstream.tvf.BoundInsert;
import io.cdcstream.tvf.JobArguments;
import java.util.HashMap;
import java.util.Map;
import java.util.Objects;
import org.jspecify.annotations.Nullable;

/** A record, with what its definition parses to. */
record ParsedJob(JobRecord record, Form form, JobProperties properties, Throttle throttle) {
    static ParsedJob of(JobRecord record) {
        JobDefinition job = record.definition();
        Form form = Form.of(job, pins(record));
        Map<String, String> given = new HashMap<>(form.properties());
        given.putAll(job.properties());
        JobProperties properties = JobProperties.of(given);
        return new ParsedJob(record, form, properties, new Throttle(properties.maxRowsPerSecond()));
    }

    ParsedJob with(JobRecord next) {
        return next.definition().equals(definition()) && Objects.equals(pins(next), pins(record))
                ? new ParsedJob(next, form, properties, throttle)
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
