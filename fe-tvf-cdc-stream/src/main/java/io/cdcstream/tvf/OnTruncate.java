package io.cdcstream.tvf;

import java.util.Locale;
import java.util.Optional;

/** What happens when the source table is truncated. */
public enum OnTruncate {
    /** The target is emptied too. */
    APPLY,
    IGNORE,
    /** The job pauses, or the query fails, just before it. */
    STOP;

    /** Reads a value of {@code on_truncate}. */
    public static Optional<OnTruncate> named(String text) {
        return Parameters.oneOf(values()).apply(text);
    }

    @Override
    public String toString() {
        return name().toLowerCase(Locale.ROOT);
    }
}
