package io.cdcstream.server.protocol;

import static java.nio.charset.StandardCharsets.US_ASCII;
import static java.util.Objects.requireNonNull;

import io.cdcstream.server.net.Link;
import io.cdcstream.server.net.ServerCertificate;
import io.cdcstream.server.session.Account;
import io.cdcstream.server.session.CharacterSet;
import io.cdcstream.server.session.Product;
import io.cdcstream.server.session.SqlError;
import io.cdcstream.server.session.SqlFailure;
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

    private final Link link;
    private final Packets packets;
    private final MySqlProtocol protocol;
    private final int offered;
    private final byte[] nonce = new byte[NONCE_BYTES];

    /**
     * What a client said about itself.
     *
     * @param database empty if it named none
     * @param cutsMessages whether it may keep only the first 512 bytes of an error, as the C libraries do
     */
    record Login(
            Account account,
            Capabilities capabilities,
            CharacterSet characterSet,
            String database,
            boolean cutsMessages) {}

    Handshake(Link link, Packets packets, MySqlProtocol protocol) {
        this.link = link;
        this.packets = packets;
        this.protocol = protocol;
        this.offered = Capabilities.OFFERED | (protocol.certificate() == null ? 0 : Capabilities.SSL);
        for (int i = 0; i < nonce.length; i++) {
            // Drivers handle the nonce as ASCII text.
            nonce[i] = (byte) ('!' + RANDOM.nextInt('~' - '!'));
        }
    }

    /** Does all but send the final OK or error. */
    Login perform(long connectionId) throws IOException {
        PayloadReader response = secureIfNeeded(exchange(greeting(connectionId)));
        Capabilities capabilities = new Capabilities(response.int4() & offered);
        if (!capabilities.has(Capabilities.PROTOCOL_41)) {
            throw new SqlFailure(SqlError.BAD_HANDSHAKE, "Bad handshake. This server speaks MySQL's 4.1 protocol.");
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
        Account account = logIn(user, plugin, proof, characterSet);
        if (plugin == AuthPlugin.CACHING_SHA2_PASSWORD) {
            packets.write(new Payload().int1(AUTH_MORE_DATA).int1(FAST_AUTH_SUCCESS));
        }
        boolean isJdbc = capabilities.has(Capabilities.CONNECT_ATTRS)
                && new String(response.rest(), US_ASCII).contains("Connector/J");
        return new Login(account, capabilities, characterSet, database, !isJdbc);
    }

    /** A client that wants TLS sends only the head of its response, and then all of it once TLS is up. */
    private PayloadReader secureIfNeeded(PayloadReader first) throws IOException {
        ServerCertificate certificate = protocol.certificate();
        byte[] response = first.rest();
        boolean wantsTls = (new PayloadReader(response).int4() & Capabilities.SSL) != 0;
        if (certificate == null) {
            if (wantsTls) {
                throw new SqlFailure(
                        SqlError.BAD_HANDSHAKE, "Bad handshake. This server has no TLS; start it with --tls-cert.");
            }
            return new PayloadReader(response);
        }
        if (!wantsTls) {
            throw new SqlFailure(
                    SqlError.TLS_REQUIRED,
                    "This server takes only connections with TLS. Turn it on: --ssl-mode=REQUIRED for the mysql client, or sslMode=REQUIRED in JDBC.");
        }
        link.secure(certificate);
        packets.moveTo(link.in(), link.out());
        return receive();
    }

    private Account logIn(String user, AuthPlugin plugin, byte[] proof, CharacterSet characterSet) {
        return protocol.passwords()
                .logIn(user, link.host(), password -> plugin.accepts(proof, nonce, password, characterSet.charset()))
                .orElseThrow(() -> denied(user, link.host(), proof.length > 1));
    }

    private Payload greeting(long connectionId) {
        return new Payload()
                .int1(PROTOCOL_VERSION)
                .terminated(Product.SERVER_VERSION)
                .int4(connectionId)
                .bytes(Arrays.copyOf(nonce, NONCE_HEAD_BYTES))
                .int1(0)
                .int2(offered)
                .int1(CharacterSet.UTF8MB4.collationId())
                .int2(Replies.AUTOCOMMIT)
                .int2(offered >>> 16)
                .int1(NONCE_BYTES + 1)
                .bytes(new byte[10])
                .bytes(Arrays.copyOfRange(nonce, NONCE_HEAD_BYTES, NONCE_BYTES))
                .int1(0)
                .terminated(AuthPlugin.CACHING_SHA2_PASSWORD.wireName());
    }

    private PayloadReader exchange(Payload payload) throws IOException {
        packets.write(payload);
        packets.flush();
        return receive();
    }

    private PayloadReader receive() throws IOException {
        Packets.Request response = packets.readFromStranger(LARGEST_RESPONSE);
        packets.replyTo(response);
        return new PayloadReader(requireNonNull(response.payload()));
    }

    private static SqlFailure denied(String user, String host, boolean gavePassword) {
        return new SqlFailure(
                SqlError.ACCESS_DENIED,
                ("Access denied for user '%s'@'%s' (using password: %s). The password of root is the"
                                + " server's CDC_STREAM_PASSWORD, else in the file 'password' of its data folder.")
                        .formatted(user, host, gavePassword ? "YES" : "NO"));
    }
}
