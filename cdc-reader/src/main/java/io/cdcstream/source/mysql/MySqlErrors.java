package io.cdcstream.source.mysql;

import com.github.shyiko.mysql.binlog.network.ServerException;
import io.cdcstream.error.CdcException;
import io.cdcstream.error.ErrorCode;
import io.cdcstream.source.Endpoint;
import java.io.IOException;
import java.security.cert.CertPathValidatorException;
import java.security.cert.CertificateException;
import java.sql.SQLException;
import java.util.Objects;
import java.util.Set;
import javax.net.ssl.SSLException;

/** Explains the failures of both kinds of connection, by the server's error number. */
final class MySqlErrors {
    static final int NO_SUCH_TABLE = 1146;
    static final int NO_SUCH_COLUMN = 1054;
    static final int TABLE_DEFINITION_CHANGED = 1412;

    private static final int ACCESS_DENIED = 1045;
    private static final int NO_SUCH_DATABASE = 1049;
    private static final int CANNOT_SEND_BINLOG = 1236;
    private static final int TLS_REQUIRED = 3159;
    private static final int MARIADB_SAME_SERVER_ID = 4052;
    private static final Set<Integer> DENIED = Set.of(1044, 1142, 1143, 1227);
    /** Too many connections, shutdown, lock waits, network failures, and a killed or timed-out query. */
    private static final Set<Integer> PASSING =
            Set.of(1040, 1053, 1152, 1158, 1159, 1160, 1161, 1203, 1205, 1213, 1226, 1317, 1927, 3024, 3169, 4031);

    private static final String TLS_FIX =
            "Check that the server has TLS on, and that ssl_rootcert is the CA that signed its certificate.";

    private MySqlErrors() {}

    static boolean isDenied(SQLException failure) {
        return DENIED.contains(failure.getErrorCode());
    }

    static boolean isMissing(SQLException failure) {
        return failure.getErrorCode() == NO_SUCH_TABLE || failure.getErrorCode() == NO_SUCH_DATABASE;
    }

    /** Logging in worked if the log was refused for want of a privilege, which MySQL reports under either number. */
    static boolean isDenied(IOException failure) {
        return failure instanceof ServerException refusal
                && (DENIED.contains(refusal.getErrorCode()) || refusal.getErrorCode() == ACCESS_DENIED);
    }

    static CdcException ofJdbc(Endpoint endpoint, SQLException failure) {
        String state = Objects.requireNonNullElse(failure.getSQLState(), "");
        return explain(endpoint, failure.getErrorCode(), state.startsWith("08"), failure);
    }

    static CdcException ofBinlog(Endpoint endpoint, BinlogPoint at, long serverId, IOException failure) {
        if (!(failure instanceof ServerException refusal)) {
            return explain(endpoint, 0, true, failure);
        }
        String message = String.valueOf(refusal.getMessage());
        // MySQL gives one number to every reason for not sending the log; MariaDB has its own for this one.
        if (message.contains("same server_uuid/server_id") || refusal.getErrorCode() == MARIADB_SAME_SERVER_ID) {
            return new CdcException(
                    ErrorCode.SOURCE_MISCONFIGURED,
                    "Another reader of %s uses the server_id %d too, and displaced this one."
                            .formatted(endpoint.address(), serverId),
                    "Give each job and replica its own server_id, or leave the parameter out.",
                    failure);
        }
        if (refusal.getErrorCode() == CANNOT_SEND_BINLOG) {
            return new CdcException(
                    ErrorCode.POSITION_LOST,
                    "MySQL at %s cannot send its binlog from %s: %s.".formatted(endpoint.address(), at, message),
                    Stops.KEEP_LOG_LONGER + " " + Stops.COPY_AGAIN,
                    failure);
        }
        return explain(endpoint, refusal.getErrorCode(), false, failure);
    }

    private static CdcException explain(Endpoint endpoint, int number, boolean network, Exception failure) {
        Throwable root = failure;
        boolean certificate = false;
        for (Throwable cause = failure; cause != null; cause = cause.getCause()) {
            certificate |= cause instanceof CertificateException || cause instanceof CertPathValidatorException;
            root = cause;
        }
        String reason = Objects.requireNonNullElse(root.getMessage(), root.toString())
                .strip()
                .replaceFirst("\\.$", "");
        // Connector/J gives no network state to a connection that is lost in the middle of some answers.
        boolean lost = number == 0 && root instanceof IOException;
        String cannotConnect = "can not connect to jdbc at %s: %s.".formatted(endpoint.address(), reason);
        if (number == ACCESS_DENIED) {
            return misconfigured(
                    cannotConnect, "Check user and password, and ssl_mode if the account requires TLS.", failure);
        } else if (number == TLS_REQUIRED) {
            return misconfigured(cannotConnect, "Set \"ssl_mode\" to \"require\" or \"verify-ca\".", failure);
        } else if (certificate) {
            return misconfigured(cannotConnect, TLS_FIX, failure);
        } else if (network || lost || PASSING.contains(number)) {
            boolean tls = root instanceof SSLException || reason.contains("SSL");
            return new CdcException(
                    ErrorCode.SOURCE_UNAVAILABLE,
                    cannotConnect,
                    tls ? TLS_FIX : "Check the address in jdbc_url, and that the server is up.",
                    failure);
        }
        return misconfigured(
                "MySQL at %s refused a request: %s.".formatted(endpoint.address(), reason),
                "EXPLAIN CREATE JOB lists the settings and grants that a job needs.",
                failure);
    }

    private static CdcException misconfigured(String cause, String fix, Exception failure) {
        return new CdcException(ErrorCode.SOURCE_MISCONFIGURED, cause, fix, failure);
    }
}
