package io.cdcstream.source.mongodb;

import com.mongodb.MongoCommandException;
import com.mongodb.MongoException;
import com.mongodb.MongoIncompatibleDriverException;
import com.mongodb.MongoSecurityException;
import io.cdcstream.error.CdcException;
import io.cdcstream.error.ErrorCode;
import io.cdcstream.source.SourceConfig;
import java.util.Objects;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/** Words the driver's failures, and decides which are worth another try. */
final class MongoErrors {
    static final String COPY_AGAIN = "Run RESYNC JOB to copy the collection again.";
    static final int UNAUTHORIZED = 13;
    static final int OUT_OF_TIME = 50;

    private static final int TOO_LARGE = 10334;
    private static final int TOKEN_NOT_FOUND = 280;
    /** CappedPositionLost and ChangeStreamHistoryLost. */
    private static final Set<Integer> HISTORY_LOST = Set.of(136, 286);
    /** Elections, shutdowns, time-outs, overload, and cursors or sessions that were ended. */
    private static final Set<Integer> PASSING = Set.of(
            6, 7, 24, 43, 50, 89, 91, 94, 133, 134, 175, 189, 206, 211, 234, 237, 262, 462, 9001, 10107, 11600, 11601,
            11602, 13435, 13436);

    private MongoErrors() {}

    /** The server's error code behind a failure that {@link #explain} made, or 0. */
    static int codeOf(CdcException failure) {
        return failure.getCause() instanceof MongoCommandException refusal ? refusal.getErrorCode() : 0;
    }

    static CdcException explain(MongoException failure, SourceConfig.Mongo config) {
        String server = "MongoDB at " + config.address();
        if (failure instanceof MongoSecurityException
                && (failure.getCause() == null
                        || (failure.getCause() instanceof MongoCommandException refusal && !passes(refusal)))) {
            return new CdcException(
                    ErrorCode.SOURCE_MISCONFIGURED,
                    "%s refused the login of %s.".formatted(server, config.user()),
                    "Check the user and the password, and name the database that holds the account with authSource in the uri.",
                    failure);
        }
        if (failure instanceof MongoIncompatibleDriverException) {
            return new CdcException(
                    ErrorCode.SOURCE_MISCONFIGURED, server + " is too old.", "Upgrade it to 6.0 or later.", failure);
        }
        if (failure instanceof MongoCommandException refusal && !passes(refusal)) {
            return refused(server, refusal);
        }
        return unavailable(config, describe(failure), failure);
    }

    static CdcException unavailable(SourceConfig.Mongo config, String reason, @Nullable Throwable origin) {
        return new CdcException(
                ErrorCode.SOURCE_UNAVAILABLE,
                "Cannot read from MongoDB at %s: %s.".formatted(config.address(), reason),
                "Check the uri and ssl_mode, that the replica set has a primary, and that the network lets us through.",
                origin);
    }

    static CdcException historyLost(String cause, @Nullable Throwable origin) {
        return new CdcException(
                ErrorCode.POSITION_LOST,
                cause,
                COPY_AGAIN + " To keep the oplog longer, use replSetResizeOplog with minRetentionHours.",
                origin);
    }

    private static boolean passes(MongoCommandException refusal) {
        return PASSING.contains(refusal.getErrorCode()) || refusal.hasErrorLabel("ResumableChangeStreamError");
    }

    private static CdcException refused(String server, MongoCommandException refusal) {
        int code = refusal.getErrorCode();
        if (HISTORY_LOST.contains(code)) {
            return historyLost("The oplog of %s no longer reaches back to the position.".formatted(server), refusal);
        }
        if (code == TOKEN_NOT_FOUND) {
            return new CdcException(
                    ErrorCode.POSITION_LOST,
                    "%s has no event of these collections with that resume token.".formatted(server),
                    "Give a token of the same collection and replica set, or a cluster_time. " + COPY_AGAIN,
                    refusal);
        }
        if (code == TOO_LARGE) {
            return new CdcException(
                    ErrorCode.UNSUPPORTED_CHANGE,
                    "A change is larger than the 16 MB that %s can send.".formatted(server),
                    "Upgrade it to 6.0.9 or later, which sends such a change in parts, and resume the job.",
                    refusal);
        }
        // The rest of this message repeats the whole command.
        String reason = refusal.getErrorMessage().split(" to execute command", 2)[0];
        return new CdcException(
                ErrorCode.SOURCE_MISCONFIGURED,
                "%s answered with error %d: %s.".formatted(server, code, reason),
                code == UNAUTHORIZED ? "Log in as an account with the role read on the database." : "",
                refusal);
    }

    static String describe(Throwable failure) {
        if (failure instanceof MongoCommandException refusal) {
            return refusal.getErrorMessage();
        }
        Throwable cause = failure.getCause();
        return cause != null ? describe(cause) : Objects.toString(failure.getMessage(), failure.toString());
    }
}
