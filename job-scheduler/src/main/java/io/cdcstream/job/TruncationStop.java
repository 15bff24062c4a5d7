package io.cdcstream.job;

import io.cdcstream.change.TableId;
import io.cdcstream.sql.Quoting;
import io.cdcstream.sql.TableName;

/** Pauses a job ahead of a truncation, and carries what RESUME JOB needs to decide about that one alone. */
final class TruncationStop extends RuntimeException {
    private static final long serialVersionUID = 1L;

    private final long number;

    TruncationStop(String job, TableId table, TableName target, long number, String offsetAfter) {
        super(("%s was emptied by TRUNCATE, and on_truncate is stop. All before it is in %s; the offset after it is %s."
                        + " To empty the target too and go on, run RESUME JOB %s PROPERTIES (\"on_truncate\" = \"apply\");"
                        + " to keep its rows, give \"ignore\".")
                .formatted(table, target, offsetAfter, Quoting.name(job)));
        this.number = number;
    }

    /** Among the truncations that the job has met, from 1. */
    long number() {
        return number;
    }
}
