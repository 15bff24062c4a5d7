package io.cdcstream.server.protocol;

import static java.nio.charset.StandardCharsets.US_ASCII;
import static java.util.Objects.requireNonNull;

import io.cdcstream.server.session.CharacterSet;
import io.cdcstream.server.session.Product;
import io.cdcstream.server.session.SqlError;
import io.cdcstream.server.session.SqlFailure;
import io.cdcstream.source.Secret;
import java.io.IOException;
import java.security.SecureRandom;
import java.util.Arrays;
import java.util.Optional;

/** Greets a client and checks its password. */
final class Handshake {
    private static final SecureRandom RANDOM = new SecureRandom();
    private static final int PROTOCOL_VERSION = 10;
    private static final int NONCE_BYTES = 20;
    private static final int NONCE_HEAD_BYTES = 8;
    private static final int LARGEST_RESPONSE = 128 << 10;
    private static final int AUTH_SWITCH = 0xFE;
    private static final int AUTH_MORE_DATA = 1;
    private static final int FAST_AUTH_SUCCESS = 3;

    private final Packets packets;
    private final byte[] nonce = new byte[NONCE_BYTES];

    /**
     * What a client said about itself.
     *
     * @param database empty if it named none
     * @param cutsMessages whether it may keep only the first 512 bytes of an error, as the C libraries do
     */
    record Login(Capabilities capabilities, CharacterSet characterSet, String database, boolean cutsMessages) {}

    Handshake(Packets packets) {
        this.packets = packets;
        for (int i = 0; i < nonce.length; i++) {
            // Drivers handle the nonce as ASCII text.
            nonce[i] = (byte) ('!' + RANDOM.nextInt('~' - '!'));
        }
    }

    /** Does all but send the final OK or error. */
    Login perform(long connectionId, Secret password, String host) throws IOException {
        PayloadReader response = exchange(greeting(connectionId));
        int flags = response.int4();
        Capabilities capabilities = new Capabilities(flags & Capabilities.OFFERED);
        if ((flags & Capabilities.SSL) != 0 || !capabilities.has(Capabilities.PROTOCOL_41)) {
            throw new SqlFailure(
                    SqlError.BAD_HANDSHAKE, "Bad handshake. This server speaks MySQL's 4.1 protocol, without TLS.");
        }
        response.int4(); // the client's largest packet
        CharacterSet characterSet = CharacterSet.ofCollation(response.int1());
        response.bytes(23);
        String user = new String(response.terminated(), characterSet.charset());
        byte[] proof = capabilities.has(Capabilities.PLUGIN_AUTH_LENENC_DATA)
                ? response.lengthPrefixed()
                : response.bytes(response.int1());
        String database = capabilities.has(Capabilities.CONNECT_WITH_DB)
                ? new String(response.terminated(), characterSet.charset())
                : "";

        AuthPlugin plugin = AuthPlugin.MYSQL_NATIVE_PASSWORD;
        if (capabilities.has(Capabilities.PLUGIN_AUTH)) {
            Optional<AuthPlugin> named = AuthPlugin.named(new String(response.terminated(), US_ASCII));
            plugin = named.orElse(plugin);
            // A client that prefers another plugin than the greeting's waits to be asked again.
            if (named.isEmpty() || proof.length == 0) {
                proof = exchange(new Payload()
                                .int1(AUTH_SWITCH)
                                .terminated(plugin.wireName())
                                .bytes(nonce)
                                .int1(0))
                        .rest();
            }
        }
        boolean knowsPassword = plugin.accepts(proof, nonce, password, characterSet.charset());
        if (!knowsPassword || !user.equals(Product.USER)) {
            throw denied(user, host, proof.length > 1);
        }
        if (plugin == AuthPlugin.CACHING_SHA2_PASSWORD) {
            packets.write(new Payload().int1(AUTH_MORE_DATA).int1(FAST_AUTH_SUCCESS));
        }
        boolean isJdbc = capabilities.has(Capabilities.CONNECT_ATTRS)
                && new String(response.rest(), US_ASCII).contains("Connector/J");
        return new Login(capabilities, characterSet, database, !isJdbc);
    }

    private Payload greeting(long connectionId) {
        return new Payload()
                .int1(PROTOCOL_VERSION)
                .terminated(Product.SERVER_VERSION)
                .int4(connectionId)
                .bytes(Arrays.copyOf(nonce, NONCE_HEAD_BYTES))
                .int1(0)
                .int2(Capabilities.OFFERED)
                .int1(CharacterSet.UTF8MB4.collationId())
                .int2(Replies.AUTOCOMMIT)
                .int2(Capabilities.OFFERED >>> 16)
                .int1(NONCE_BYTES + 1)
                .bytes(new byte[10])
                .bytes(Arrays.copyOfRange(nonce, NONCE_HEAD_BYTES, NONCE_BYTES))
                .int1(0)
                .terminated(AuthPlugin.CACHING_SHA2_PASSWORD.wireName());
    }

    private PayloadReader exchange(Payload payload) throws IOException {
        packets.write(payload);
        packets.flush();
        Packets.Request response = packets.readFromStranger(LARGEST_RESPONSE);
        packets.replyTo(response);
        return new PayloadReader(requireNonNull(response.payload()));
    }

    private static SqlFailure denied(String user, String host, boolean gavePassword) {
        return new SqlFailure(
                SqlError.ACCESS_DENIED,
                ("Access denied for user '%s'@'%s' (using password: %s). The account is root; its password is the"
                                + " server's CDC_STREAM_PASSWORD, else in the file 'password' of its data folder.")
                        .formatted(user, host, gavePassword ? "YES" : "NO"));
    }
}
