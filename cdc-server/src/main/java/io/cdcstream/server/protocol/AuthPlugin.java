package io.cdcstream.server.protocol;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.cdcstream.source.Secret;
import java.security.MessageDigest;
import java.security.NoSuchAlgorithmException;
import java.util.Arrays;
import java.util.Locale;
import java.util.Optional;

/** The ways in which a client proves that it knows the password, without sending it. */
enum AuthPlugin {
    MYSQL_NATIVE_PASSWORD("SHA-1"),
    CACHING_SHA2_PASSWORD("SHA-256");

    private final String algorithm;

    AuthPlugin(String algorithm) {
        this.algorithm = algorithm;
    }

    static Optional<AuthPlugin> named(String name) {
        return Arrays.stream(values())
                .filter(plugin -> plugin.wireName().equals(name))
                .findFirst();
    }

    String wireName() {
        return name().toLowerCase(Locale.ROOT);
    }

    boolean accepts(byte[] response, byte[] nonce, Secret password) {
        byte[] hash = digest(password.reveal().getBytes(UTF_8));
        byte[] expected = this == MYSQL_NATIVE_PASSWORD ? digest(nonce, digest(hash)) : digest(digest(hash), nonce);
        for (int i = 0; i < expected.length; i++) {
            expected[i] ^= hash[i];
        }
        return MessageDigest.isEqual(expected, response);
    }

    private byte[] digest(byte[]... parts) {
        try {
            MessageDigest digest = MessageDigest.getInstance(algorithm);
            Arrays.stream(parts).forEach(digest::update);
            return digest.digest();
        } catch (NoSuchAlgorithmException e) {
            throw new IllegalStateException(e);
        }
    }
}
