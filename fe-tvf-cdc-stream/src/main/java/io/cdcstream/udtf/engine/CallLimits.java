package io.cdcstream.udtf.engine;

import io.cdcstream.error.CdcException;
import io.cdcstream.error.ErrorCode;
import java.time.Duration;

/**
 * What one call may take of a backend, whose operator can change it with system properties.
 *
 * @param bytes of heap for the result
 */
record CallLimits(long bytes, Duration time) {
    static final String BYTES_PROPERTY = "cdcstream.udtf.maxBytes";
    static final String SECONDS_PROPERTY = "cdcstream.udtf.maxSeconds";
    private static final long DEFAULT_BYTES = 16L << 20;
    private static final long DEFAULT_SECONDS = 120;
    private static final int STRING_OVERHEAD_BYTES = 48;
    private static final char LAST_LATIN_1 = 0xFF;

    static CallLimits ofSystem() {
        return new CallLimits(
                property(BYTES_PROPERTY, DEFAULT_BYTES),
                Duration.ofSeconds(property(SECONDS_PROPERTY, DEFAULT_SECONDS)));
    }

    /** The heap that a row takes. */
    static long sizeOf(String row) {
        boolean wide = row.chars().anyMatch(c -> c > LAST_LATIN_1);
        return STRING_OVERHEAD_BYTES + row.length() * (wide ? 2L : 1L);
    }

    /** The start of a sentence says what is too large, and the fix is one that needs no restart, if there is any. */
    CdcException tooLarge(String what, String fix) {
        return new CdcException(
                ErrorCode.INVALID_STATEMENT,
                "%s more than the %d bytes that one call may return.".formatted(what, bytes),
                (fix + " To raise the limit, set -D%s on the backends.".formatted(BYTES_PROPERTY)).strip());
    }

    private static long property(String name, long fallback) {
        String text = System.getProperty(name, Long.toString(fallback));
        if (!text.matches("[1-9][0-9]{0,9}")) {
            throw new CdcException(
                    ErrorCode.INVALID_STATEMENT,
                    "The backend's system property %s is %s.".formatted(name, text),
                    "Give a whole number above 0, of at most ten digits and without a unit.");
        }
        return Long.parseLong(text);
    }
}
