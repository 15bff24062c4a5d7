package io.cdcstream.source;

import io.cdcstream.error.CdcException;
import io.cdcstream.error.ErrorCode;

/** A password, in a type that does not print it. */
public record Secret(String reveal) {
    /** Reads the variable that the setting {@code key} names. */
    public static Secret fromEnvironment(String variable, String key) {
        String value = System.getenv(variable);
        if (value == null) {
            throw new CdcException(
                    ErrorCode.INVALID_STATEMENT,
                    "The environment variable %s, which %s names, is not set.".formatted(variable, key),
                    "Export it to the process that reads it, and restart that process.");
        }
        return new Secret(value);
    }

    @Override
    public String toString() {
        return "***";
    }
}
