package io.cdcstream.testing;

import java.io.IOException;
import java.io.InputStream;
import java.nio.file.Files;
import java.nio.file.Path;
import java.security.GeneralSecurityException;
import java.security.KeyFactory;
import java.security.KeyStore;
import java.security.PrivateKey;
import java.security.cert.Certificate;
import java.security.cert.CertificateFactory;
import java.security.spec.PKCS8EncodedKeySpec;
import java.util.Base64;
import javax.net.ssl.KeyManagerFactory;
import javax.net.ssl.SSLContext;

/** The certificate of the test databases, for a server that runs in this JVM. */
public record ServerTls(SSLContext context, Path caCertificate) {
    public static ServerTls load() {
        try {
            Path folder = Credentials.get().folder();
            String pem = Files.readString(folder.resolve(Credentials.KEY)).replaceAll("-----.*-----", "");
            PrivateKey key = KeyFactory.getInstance("RSA")
                    .generatePrivate(
                            new PKCS8EncodedKeySpec(Base64.getMimeDecoder().decode(pem)));
            KeyStore store = KeyStore.getInstance("PKCS12");
            store.load(null, null);
            char[] password = "in memory".toCharArray();
            try (InputStream file = Files.newInputStream(folder.resolve(Credentials.CERTIFICATE))) {
                Certificate[] chain = {CertificateFactory.getInstance("X.509").generateCertificate(file)};
                store.setKeyEntry("server", key, password, chain);
            }
            KeyManagerFactory keys = KeyManagerFactory.getInstance("SunX509");
            keys.init(store, password);
            SSLContext context = SSLContext.getInstance("TLS");
            context.init(keys.getKeyManagers(), null, null);
            return new ServerTls(context, folder.resolve(Credentials.CA));
        } catch (IOException | GeneralSecurityException e) {
            throw new IllegalStateException("Cannot load the test certificate", e);
        }
    }
}
