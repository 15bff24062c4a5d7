package io.cdcstream.server.cli;

import com.mysql.cj.jdbc.Driver;
import io.cdcstream.server.net.PemFile;
import io.cdcstream.server.session.Account;
import io.cdcstream.source.Secret;
import java.io.IOException;
import java.io.OutputStream;
import java.nio.file.Files;
import java.nio.file.Path;
import java.security.GeneralSecurityException;
import java.security.KeyStore;
import java.security.cert.CertificateException;
import java.security.cert.X509Certificate;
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
    private static final String STORE_PASSWORD = "certificates";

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
            settings.putAll(Map.of(
                    "trustCertificateKeyStoreUrl",
                    trustStore(ca).toUri().toString(),
                    "trustCertificateKeyStoreType",
                    "JKS",
                    "trustCertificateKeyStorePassword",
                    STORE_PASSWORD));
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

    /** The driver takes only a file, and reads it again for the connection that cancels a statement. */
    private static Path trustStore(Path pem) {
        try {
            KeyStore store = KeyStore.getInstance("JKS");
            store.load(null, null);
            for (X509Certificate root : PemFile.read(pem, "--tls-ca").certificates()) {
                store.setCertificateEntry("root-" + store.size(), root);
            }
            Path file = Files.createTempFile("cdc-stream-ca", null);
            file.toFile().deleteOnExit();
            try (OutputStream out = Files.newOutputStream(file)) {
                store.store(out, STORE_PASSWORD.toCharArray());
            }
            return file;
        } catch (IOException | GeneralSecurityException e) {
            throw new CommandFailure("Cannot write the CA to a temporary file: " + e, e);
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
