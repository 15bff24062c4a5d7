package io.cdcstream.target.doris;

import io.cdcstream.error.CdcException;
import io.cdcstream.error.ErrorCode;
import java.sql.SQLException;
import java.util.Objects;
import java.util.regex.Pattern;

/** Sorts Doris's failures. It has no error codes to speak of, so their text must do; an unknown one is tried again. */
final class DorisErrors {
    private static final int ACCESS_DENIED = 1045;
    private static final int LONGEST_MESSAGE = 2000;
    private static final Pattern WRAPPING = Pattern.compile("errCode = \\d+, detailMessage = ");
    private static final Pattern URL = Pattern.compile("(?i)https?://\\S+");
    private static final Pattern STACK_TRACE = Pattern.compile("(?s)\\s+0#\\s.*");
    private static final Pattern BAD_ROWS =
            words("too many filtered rows|filtered data|DATA_QUALITY_ERROR|no partition for this tuple|in strict mode"
                    + "|src line \\[");
    private static final Pattern OVERLOADED =
            words("-235\\b|TOO_MANY_VERSION|version count.*exceed|running txns on db");
    private static final Pattern TOO_LARGE = words("streaming_load_max_mb|body exceed max size|body size.*exceed");
    private static final Pattern PASSING =
            words("\\b(backends?|replicas?|time ?out|timed out|not ready|master|rpc)\\b");
    private static final Pattern DENIED = words("denied|NOT_AUTHORIZED|unauthorized|no valid Basic");
    private static final Pattern NO_DATABASE = words("unknown database|database \\S+ does not exist");
    private static final Pattern NO_TABLE = words("unknown table|table \\S+ (does not|doesn't) exist");
    private static final Pattern WRONG = words("ANALYSIS_ERROR|INVALID_ARGUMENT|unknown (column|system variable)|syntax"
            + "|mismatched input|extraneous input|no viable alternative|can ?not (found|find|cast)|ambiguous|not support"
            + "|unsupported|replication num|need to specify|no default value");
    private static final Pattern BUSY = words("is not NORMAL");
    private static final Pattern ILLEGAL = words("can ?not (change|modify|drop|add|shorten)|incorrect \\w+ name");

    private DorisErrors() {}

    private static Pattern words(String alternatives) {
        return Pattern.compile(alternatives, Pattern.CASE_INSENSITIVE);
    }

    /** {@code what} says what Doris refused, as in "the load into d.t". */
    static CdcException refusal(String what, String message) {
        ErrorCode code = codeOf(message);
        String fix = "";
        if (code == ErrorCode.BAD_ROW) {
            fix = "Change the target so that it takes the row, then resume the job.";
        } else if (isOverloaded(message)) {
            fix = "Doris is behind with its work, so the job now sends fewer, larger loads.";
        } else if (DENIED.matcher(message).find()) {
            fix = "Grant the privilege to the account of --doris-user, or check DORIS_PASSWORD.";
        }
        return new CdcException(code, "Doris refused %s: %s".formatted(what, sentence(message)), fix);
    }

    static CdcException refusal(String what, SQLException failure) {
        if (isLinkFailure(failure)) {
            return new CdcException(
                    ErrorCode.TARGET_UNAVAILABLE,
                    "The connection to Doris was lost during %s: %s".formatted(what, sentence(rootMessage(failure))),
                    "");
        }
        return refusal(what, String.valueOf(failure.getMessage()));
    }

    /** Doris has many words for what it will never do to a table, so here an unknown refusal is a lasting one. */
    static CdcException refusedDefinition(String what, SQLException failure) {
        CdcException refusal = refusal(what, failure);
        String message = String.valueOf(failure.getMessage());
        boolean passing = isLinkFailure(failure)
                || BUSY.matcher(message).find()
                || (PASSING.matcher(message).find() && !ILLEGAL.matcher(message).find());
        return refusal.code().isTransient() && !passing
                ? new CdcException(ErrorCode.INVALID_STATEMENT, refusal.what(), "")
                : refusal;
    }

    static CdcException loginRefused(String message) {
        return new CdcException(
                ErrorCode.INVALID_STATEMENT,
                "Doris refused the login: " + sentence(message),
                "Check --doris-user and the environment variable DORIS_PASSWORD.");
    }

    private static ErrorCode codeOf(String message) {
        if (BAD_ROWS.matcher(message).find()) {
            return ErrorCode.BAD_ROW;
        }
        if (NO_DATABASE.matcher(message).find()) {
            return ErrorCode.UNKNOWN_DATABASE;
        }
        if (NO_TABLE.matcher(message).find()) {
            return ErrorCode.UNKNOWN_TABLE;
        }
        if (DENIED.matcher(message).find() || message.contains("replication num")) {
            return ErrorCode.INVALID_STATEMENT;
        }
        boolean passing = isOverloaded(message) || PASSING.matcher(message).find();
        return !passing && WRONG.matcher(message).find() ? ErrorCode.INVALID_STATEMENT : ErrorCode.TARGET_UNAVAILABLE;
    }

    static boolean isOverloaded(String message) {
        return OVERLOADED.matcher(message).find();
    }

    static boolean isTooLarge(String message) {
        return TOO_LARGE.matcher(message).find();
    }

    static boolean isLinkFailure(SQLException failure) {
        return String.valueOf(failure.getSQLState()).startsWith("08");
    }

    static boolean isLoginRefused(SQLException failure) {
        return failure.getErrorCode() == ACCESS_DENIED;
    }

    static String rootMessage(Throwable failure) {
        Throwable root = CdcException.rootCause(failure);
        String message = Objects.toString(root.getMessage(), root.getClass().getSimpleName());
        return withoutUrls(message.lines().findFirst().orElse(""));
    }

    /** Doris's text on one line, and fit to be shown. */
    static String sentence(String message) {
        String text = withoutTrace(message);
        text = withoutUrls(WRAPPING.matcher(text).replaceAll(""))
                .replaceAll("\\s+", " ")
                .strip();
        text = text.length() > LONGEST_MESSAGE ? text.substring(0, LONGEST_MESSAGE) + "..." : text;
        return text.endsWith(".") ? text : text + ".";
    }

    /** A backend may end its message with a stack trace. */
    static String withoutTrace(String message) {
        return STACK_TRACE.matcher(message).replaceFirst("");
    }

    /** One of Doris's URLs may hold the password or a token. */
    private static String withoutUrls(String text) {
        return URL.matcher(text).replaceAll("(URL)");
    }
}
