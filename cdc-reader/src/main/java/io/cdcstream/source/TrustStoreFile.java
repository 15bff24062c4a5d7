package io.cdcstream.source;

import java.io.File;
import java.io.IOException;
import java.io.OutputStream;
import java.nio.file.Files;
import java.security.GeneralSecurityException;
import java.security.KeyStore;
import java.security.cert.Certificate;
import java.sql.SQLException;
import java.util.Collection;
import java.util.List;
import java.util.Properties;
import org.jspecify.annotations.Nullable;

/**
 * Trusted roots in a temporary file, the only form in which Connector/J takes them. It reads the file at a login, and
 * again whenever it cancels a statement.
 */
public final class TrustStoreFile implements AutoCloseable {
    private static final String PASSWORD = "public-certificates";

    private final List<Certificate> roots;
    private @Nullable File file;

    public TrustStoreFile(Collection<? extends Certificate> roots) {
        this.roots = List.copyOf(roots);
    }

    /** Writes the file unless it is there, since a cleaner of temporary files may have taken it. */
    public synchronized void addTo(Properties driverSettings) throws SQLException {
        try {
            KeyStore store = Tls.storeOf(roots);
            if (file == null || !file.exists()) {
                file = write(store);
            }
            driverSettings.setProperty(
                    "trustCertificateKeyStoreUrl", file.toURI().toString());
            driverSettings.setProperty("trustCertificateKeyStoreType", store.getType());
            driverSettings.setProperty("trustCertificateKeyStorePassword", PASSWORD);
        } catch (IOException | GeneralSecurityException e) {
            throw new SQLException("Cannot write the root certificates to a temporary file: " + e, "08001", e);
        }
    }

    private static File write(KeyStore store) throws IOException, GeneralSecurityException {
        File written = Files.createTempFile("cdc-stream-roots", null).toFile();
        try (OutputStream out = Files.newOutputStream(written.toPath())) {
            store.store(out, PASSWORD.toCharArray());
        } catch (IOException e) {
            written.delete();
            throw e;
        }
        return written;
    }

    @Override
    public synchronized void close() {
        if (file != null) {
            file.delete();
        }
    }
}
