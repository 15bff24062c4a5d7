package io.cdcstream.tvf;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.net.URLDecoder;
import java.util.Objects;
import java.util.function.BiConsumer;
import org.jspecify.annotations.Nullable;

/** Reads the parts of a URL as people write them. */
final class UrlText {
    private static final int LARGEST_PORT = 65535;

    private UrlText() {}

    static boolean isPort(int number) {
        return number >= 1 && number <= LARGEST_PORT;
    }

    /** Gives each key and value of what follows the question mark. */
    static void forEachOption(@Nullable String options, BiConsumer<String, String> taker) {
        for (String option : Objects.toString(options, "").split("&(?:amp;)?")) {
            if (!option.isBlank()) {
                String[] keyAndValue = option.split("=", 2);
                taker.accept(decode(keyAndValue[0]).strip(), keyAndValue.length == 1 ? "" : decode(keyAndValue[1]));
            }
        }
    }

    /** A plus stays a plus, since people write {@code serverTimezone=GMT+8}, and so does a stray percent sign. */
    static String decode(String text) {
        return URLDecoder.decode(text.replaceAll("%(?![0-9a-fA-F]{2})", "%25").replace("+", "%2B"), UTF_8);
    }
}
