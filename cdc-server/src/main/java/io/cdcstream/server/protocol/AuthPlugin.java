package io.cdcstream.server.protocol;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.cdcstream.job.folder.Digests;
import io.cdcstream.source.Secret;
import java.nio.charset.Charset;
import java.security.MessageDigest;
import java.util.Arrays;
import java.util.Locale;
import java.util.Optional;
import java.util.stream.Stream;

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

    /** A client hashes the password in its own character set, or in UTF-8 whatever that set is. */
    boolean accepts(byte[] response, byte[] nonce, Secret password, Charset clientCharset) {
        String text = password.reveal();
        Charset own = clientCharset.newEncoder().canEncode(text) ? clientCharset : UTF_8;
        return Stream.of(UTF_8, own).anyMatch(charset -> matches(response, nonce, text.getBytes(charset)));
    }

    private boolean matches(byte[] response, byte[] nonce, byte[] password) {
        byte[] hash = digest(password);
        byte[] expected = this == MYSQL_NATIVE_PASSWORD ? digest(nonce, digest(hash)) : digest(digest(hash), nonce);
        for (int i = 0; i < expected.length; i++) {
            expected[i] ^= hash[i];
        }
        return MessageDigest.isEqual(expected, response);
    }

    private byte[] digest(byte[]... parts) {
        MessageDigest digest = Digests.named(algorithm);
        Arrays.stream(parts).forEach(digest::update);
        return digest.digest();
    }
}
