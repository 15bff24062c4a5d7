package io.cdcstream.job.state;

import io.cdcstream.error.CdcException;
import io.cdcstream.error.ErrorCode;
import io.cdcstream.sql.Spelling;
import java.util.List;

/** The errors of statements about jobs. */
public final class JobErrors {
    private JobErrors() {}

    /** The cause may begin with a job's name, which is in lower case. */
    public static CdcException refusal(String cause, String fix) {
        return new CdcException(
                ErrorCode.INVALID_STATEMENT, Character.toUpperCase(cause.charAt(0)) + cause.substring(1), fix);
    }

    public static CdcException noSuchJob(String name, List<String> names) {
        return new CdcException(
                ErrorCode.INVALID_STATEMENT,
                "job not exist: there is no job '%s'.".formatted(name),
                names.isEmpty() ? "" : Spelling.suggest(name, names));
    }
}
