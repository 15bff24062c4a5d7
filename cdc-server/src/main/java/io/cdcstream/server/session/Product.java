package io.cdcstream.server.session;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNull;

import java.io.IOException;
import java.io.InputStream;
import java.io.UncheckedIOException;

/** How the server names itself. */
public final class Product {
    public static final String VERSION = readVersion();

    /** Drivers choose what to send by the MySQL version at its start. */
    public static final String SERVER_VERSION = "8.0.33-cdc-stream-" + VERSION;

    private Product() {}

    private static String readVersion() {
        try (InputStream in = requireNonNull(Product.class.getResourceAsStream("version.txt"))) {
            return new String(in.readAllBytes(), UTF_8).strip();
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }
}
