package io.cdcstream.server.cli;

import com.mysql.cj.jdbc.Driver;
import io.cdcstream.server.net.PemFile;
import io.cdcstream.server.session.Account;
import io.cdcstream.source.Secret;
import io.cdcstream.source.TrustStoreFile;
import java.nio.file.Path;
import java.security.cert.CertificateException;
import java.sql.Connection;
import java.sql.SQLException;
import java.sql.Statement;
import java.util.Map;
import java.util.Properties;
import javax.net.ssl.SSLException;
import org.jspecify.annotations.Nullable;

/**
 * How the {@code sql} command reaches a server.
 *
 * @param database may be empty
 * @param ca without one, TLS is used if the server has it, and any certificate is accepted
 */
record SqlLogin(
        String address,
        Account account,
        Secret password,
        String database,
        @Nullable Path ca) {
    Connection connect() {
        Properties settings = new Properties();
        settings.putAll(Map.of(
                "user", account.user(),
                "password", password.reveal(),
                "dbname", database,
                "sslMode", ca == null ? "PREFERRED" : "VERIFY_IDENTITY",
                "connectTimeout", "30000",
                "socketTimeout", "30000",
                "characterEncoding", "UTF-8",
                "jdbcCompliantTruncation", "false",
                "netTimeoutForStreamingResults", "0"));
        if (ca != null) {
            trust(ca, settings);
        }
        try {
            Connection connection = new Driver().connect("jdbc:mysql://" + address + "/", settings);
            try (Statement statement = connection.createStatement()) {
                // Someone may be reading the rows in a pager.
                statement.execute("SET net_write_timeout = 3600");
            }
            // The time limit is for logging in, in case something else has the port. A statement may take any time.
            connection.setNetworkTimeout(Runnable::run, 0);
            return connection;
        } catch (SQLException e) {
            throw new CommandFailure(explain(e), e);
        }
    }

    private static void trust(Path pem, Properties settings) {
        TrustStoreFile roots = new TrustStoreFile(PemFile.read(pem, "--tls-ca").certificates());
        Runtime.getRuntime().addShutdownHook(new Thread(roots::close));
        try {
            roots.addTo(settings);
        } catch (SQLException e) {
            throw new CommandFailure(String.valueOf(e.getMessage()), e);
        }
    }

    private String explain(SQLException failure) {
        if (failure.getErrorCode() != 0) {
            return String.valueOf(failure.getMessage());
        }
        for (Throwable cause = failure; cause != null; cause = cause.getCause()) {
            if (cause instanceof SSLException || cause instanceof CertificateException) {
                return "TLS with %s failed: %s. Give --tls-ca the CA that signed the server's certificate, and --host a name that the certificate holds."
                        .formatted(address, String.valueOf(cause.getMessage()).replaceFirst("\\.$", ""));
            }
            if (String.valueOf(cause.getMessage()).startsWith("SSL Connection required")) {
                return "The server on %s has no TLS, which --tls-ca insists on. Start it with --tls-cert."
                        .formatted(address);
            }
        }
        return "No server answers on %s. Start one with 'cdc-stream serve', or name the running one's --data-dir or --port."
                .formatted(address);
    }
}
