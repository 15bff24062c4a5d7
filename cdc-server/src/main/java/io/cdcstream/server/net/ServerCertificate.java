package io.cdcstream.server.net;

import io.cdcstream.error.CdcException;
import java.io.IOException;
import java.nio.file.Path;
import java.security.GeneralSecurityException;
import java.security.KeyStore;
import java.security.PrivateKey;
import java.security.cert.X509Certificate;
import java.time.Instant;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.stream.Stream;
import javax.net.ssl.KeyManagerFactory;
import javax.net.ssl.SSLContext;
import javax.net.ssl.TrustManager;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** The certificate and key of both ports. They are read again when their files change, so renewal needs no restart. */
public final class ServerCertificate {
    private static final Logger LOG = LoggerFactory.getLogger(ServerCertificate.class);
    private static final char[] NO_PASSWORD = {};

    private final Path certificateFile;
    private final @Nullable Path keyFile;
    private List<Long> fileStamps;
    private Loaded current;

    private record Loaded(SSLContext context, Instant expiry) {}

    /** Without a key file, the key is in the certificate's. Throws with the cause and the fix. */
    public ServerCertificate(Path certificateFile, @Nullable Path keyFile) {
        this.certificateFile = certificateFile;
        this.keyFile = keyFile;
        this.fileStamps = fileStamps();
        this.current = load();
    }

    public Instant expiry() {
        return refreshed().expiry();
    }

    SSLContext context() {
        return refreshed().context();
    }

    private synchronized Loaded refreshed() {
        List<Long> stamps = fileStamps();
        if (!stamps.equals(fileStamps)) {
            fileStamps = stamps;
            try {
                current = load();
                LOG.info("Now using the certificate that is valid until {}", current.expiry());
            } catch (CdcException e) {
                LOG.warn("The earlier certificate stays in use. {}", e.getMessage());
            }
        }
        return current;
    }

    private List<Long> fileStamps() {
        return Stream.of(certificateFile, keyFile == null ? certificateFile : keyFile)
                .map(Path::toFile)
                .flatMap(file -> Stream.of(file.lastModified(), file.length()))
                .toList();
    }

    private Loaded load() {
        PemFile certificates = PemFile.read(certificateFile, "--tls-cert");
        PemFile keys = keyFile == null ? certificates : PemFile.read(keyFile, "--tls-key");
        List<X509Certificate> all = certificates.certificates();
        PemFile.Block block = keys.privateKey();
        for (X509Certificate own : all) {
            Optional<PrivateKey> key = PrivateKeys.matching(own.getPublicKey(), block.label(), keys.decode(block));
            if (key.isPresent()) {
                Instant expiry = own.getNotAfter().toInstant();
                if (expiry.isBefore(Instant.now())) {
                    LOG.warn(
                            "The certificate in {} expired at {}, so clients that check it will refuse",
                            certificateFile,
                            expiry);
                }
                return new Loaded(contextOf(key.get(), chain(own, all)), expiry);
            }
        }
        throw keys.problem(
                "holds a key that does not belong to a certificate in " + certificateFile,
                "Give the RSA, EC or Ed25519 key that the certificate was made for.");
    }

    /** From the server's own certificate upwards, whatever the order in the file. */
    private static List<X509Certificate> chain(X509Certificate own, List<X509Certificate> all) {
        List<X509Certificate> chain = new ArrayList<>(List.of(own));
        for (int i = 0; i < chain.size(); i++) {
            X509Certificate last = chain.get(i);
            all.stream()
                    .filter(other -> !chain.contains(other)
                            && other.getSubjectX500Principal().equals(last.getIssuerX500Principal()))
                    .findFirst()
                    .ifPresent(chain::add);
        }
        return chain;
    }

    private static SSLContext contextOf(PrivateKey key, List<X509Certificate> chain) {
        try {
            // The store never leaves memory, and PKCS12 would spend a while on encrypting it.
            KeyStore store = KeyStore.getInstance("JKS");
            store.load(null, null);
            store.setKeyEntry("server", key, NO_PASSWORD, chain.toArray(X509Certificate[]::new));
            KeyManagerFactory keys = KeyManagerFactory.getInstance("SunX509");
            keys.init(store, NO_PASSWORD);
            SSLContext context = SSLContext.getInstance("TLS");
            context.init(keys.getKeyManagers(), new TrustManager[0], null);
            return context;
        } catch (GeneralSecurityException | IOException e) {
            throw CdcException.from(e);
        }
    }
}
