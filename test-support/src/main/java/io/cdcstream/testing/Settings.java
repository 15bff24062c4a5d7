package io.cdcstream.testing;

import java.util.Locale;
import java.util.Optional;

/** Settings read from a system property, or else from the environment variable of the same name in capitals. */
final class Settings {
    static final String PROVIDER = "cdc.test.provider";
    static final String STRICT = "cdc.test.strict";
    static final String CACHE = "cdc.test.cache";

    private Settings() {}

    static Optional<String> get(String name) {
        return Optional.ofNullable(System.getProperty(name))
                .or(() -> Optional.ofNullable(
                        System.getenv(name.toUpperCase(Locale.ROOT).replace('.', '_'))))
                .map(String::strip)
                .filter(value -> !value.isEmpty());
    }

    /** The release that was asked for, such as {@code 8.0}, {@code mariadb-10.11} or {@code 17}. */
    static Optional<String> version(Product product) {
        return get("cdc.test.%s.version".formatted(product.type())).map(value -> value.toLowerCase(Locale.ROOT));
    }

    /** Whether a missing server is a failure rather than a skip, and MariaDB may not stand in for MySQL unasked. */
    static boolean strict() {
        String value = get(STRICT).orElse("false").toLowerCase(Locale.ROOT);
        if (!value.equals("true") && !value.equals("false")) {
            throw new IllegalArgumentException(STRICT + " must be true or false, not " + value);
        }
        return value.equals("true");
    }
}
