package io.cdcstream.error;

import java.util.List;
import org.jspecify.annotations.Nullable;

/** Any failure that a user can be shown as it is. */
public final class CdcException extends RuntimeException {
    private static final long serialVersionUID = 1L;

    private final ErrorCode code;
    private final String what;

    public CdcException(ErrorCode code, String cause, String fix) {
        this(code, cause, fix, null);
    }

    public CdcException(ErrorCode code, String cause, String fix, @Nullable Throwable origin) {
        super(new Problem(cause, fix).toString(), origin);
        this.code = code;
        this.what = cause;
    }

    /** Reports several problems at once, so that a user can mend them all before trying again. */
    public static CdcException of(ErrorCode code, List<Problem> problems) {
        if (problems.size() == 1) {
            return new CdcException(
                    code, problems.get(0).cause(), problems.get(0).fix());
        }
        StringBuilder text = new StringBuilder().append(problems.size()).append(" problems:");
        for (int i = 0; i < problems.size(); i++) {
            text.append("\n").append(i + 1).append(". ").append(problems.get(i));
        }
        return new CdcException(code, text.toString(), "");
    }

    /** Restores the thread's interrupt flag, which catching the exception cleared. */
    public static CdcException interrupted(InterruptedException origin) {
        Thread.currentThread().interrupt();
        return new CdcException(ErrorCode.CANCELLED, "The work was cancelled.", "", origin);
    }

    /** Gives the failure itself if it is one of ours, and reports it as a defect otherwise. */
    public static CdcException from(Throwable failure) {
        return failure instanceof CdcException known
                ? known
                : new CdcException(
                        ErrorCode.INTERNAL,
                        "Unexpected failure: " + failure + ".",
                        "Please report it with the server's log.",
                        failure);
    }

    /** The innermost cause, which is the failure itself if it has none. */
    public static Throwable rootCause(Throwable failure) {
        Throwable cause = failure.getCause();
        return cause == null ? failure : rootCause(cause);
    }

    public ErrorCode code() {
        return code;
    }

    /** The message without its fix. */
    public String what() {
        return what;
    }

    @Override
    public String getMessage() {
        return String.valueOf(super.getMessage());
    }
}
