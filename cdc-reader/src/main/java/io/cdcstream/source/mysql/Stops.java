package io.cdcstream.source.mysql;

import io.cdcstream.error.CdcException;
import io.cdcstream.error.ErrorCode;

/** The failures with which the binlog reader stops ahead of something that it cannot carry over. */
final class Stops {
    static final String COPY_AGAIN = "Run RESYNC JOB to copy the table again.";
    static final String KEEP_LOG_LONGER =
            "If the log was purged, keep it longer (binlog_expire_logs_seconds; on RDS, \"binlog retention hours\").";

    private Stops() {}

    static CdcException cannotFollow(String cause) {
        return new CdcException(ErrorCode.UNSUPPORTED_CHANGE, cause, COPY_AGAIN);
    }

    /** For a change that the source logged under a wrong setting. */
    static CdcException loggedWrongly(String cause, String setting) {
        return new CdcException(
                ErrorCode.UNSUPPORTED_CHANGE,
                cause,
                "Make sure that every session has %s. %s".formatted(setting, COPY_AGAIN));
    }
}
