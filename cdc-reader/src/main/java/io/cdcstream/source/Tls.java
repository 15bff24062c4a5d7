package io.cdcstream.source;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.cdcstream.error.CdcException;
import io.cdcstream.error.ErrorCode;
import java.io.ByteArrayInputStream;
import java.io.IOException;
import java.security.GeneralSecurityException;
import java.security.KeyStore;
import java.security.cert.Certificate;
import java.security.cert.CertificateException;
import java.security.cert.CertificateFactory;
import java.security.cert.X509Certificate;
import java.util.List;
import javax.net.ssl.SSLContext;
import javax.net.ssl.TrustManager;
import javax.net.ssl.TrustManagerFactory;
import javax.net.ssl.X509TrustManager;

/**
 * How connections to a source are protected.
 *
 * @param rootCertificates PEM text, used by {@link Mode#VERIFY_CA} alone
 */
public record Tls(Mode mode, String rootCertificates) {
    public static final Tls DISABLED = new Tls(Mode.DISABLE, "");

    /** The values of {@code ssl_mode}. */
    public enum Mode {
        DISABLE,
        /** Encrypt, and accept any certificate. */
        REQUIRE,
        /** Encrypt, and accept a certificate signed by one of the roots, whatever its host name. */
        VERIFY_CA
    }

    /** A context that trusts what the mode says. */
    public SSLContext context() {
        try {
            SSLContext context = SSLContext.getInstance("TLS");
            context.init(null, mode == Mode.VERIFY_CA ? trustRoots() : new TrustManager[] {new AnyServer()}, null);
            return context;
        } catch (GeneralSecurityException | IOException e) {
            throw unreadable(e);
        }
    }

    /** The root certificates, of which there is at least one. */
    public List<Certificate> roots() {
        try {
            List<Certificate> roots = List.copyOf(CertificateFactory.getInstance("X.509")
                    .generateCertificates(new ByteArrayInputStream(rootCertificates.getBytes(UTF_8))));
            if (roots.isEmpty()) {
                throw new CertificateException("it is empty");
            }
            return roots;
        } catch (CertificateException e) {
            throw unreadable(e);
        }
    }

    static KeyStore storeOf(List<Certificate> roots) throws GeneralSecurityException, IOException {
        KeyStore store = KeyStore.getInstance("JKS");
        store.load(null, null);
        for (Certificate root : roots) {
            store.setCertificateEntry("root-" + store.size(), root);
        }
        return store;
    }

    private TrustManager[] trustRoots() throws GeneralSecurityException, IOException {
        TrustManagerFactory factory = TrustManagerFactory.getInstance(TrustManagerFactory.getDefaultAlgorithm());
        factory.init(storeOf(roots()));
        return factory.getTrustManagers();
    }

    private static CdcException unreadable(Exception origin) {
        return new CdcException(
                ErrorCode.INVALID_STATEMENT,
                "The file of ssl_rootcert holds no certificate: " + origin.getMessage() + ".",
                "Upload the CA certificate in PEM form with CREATE FILE.",
                origin);
    }

    private static final class AnyServer implements X509TrustManager {
        @Override
        public void checkClientTrusted(X509Certificate[] chain, String authType) throws CertificateException {
            throw new CertificateException("This context is for clients only.");
        }

        @Override
        public void checkServerTrusted(X509Certificate[] chain, String authType) {
            // ssl_mode=require asks for encryption alone.
        }

        @Override
        public X509Certificate[] getAcceptedIssuers() {
            return new X509Certificate[0];
        }
    }
}
