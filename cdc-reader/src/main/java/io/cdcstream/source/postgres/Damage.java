package io.cdcstream.source.postgres;

import io.cdcstream.error.CdcException;
import io.cdcstream.error.ErrorCode;

/** Reports bytes from the server that do not parse. */
final class Damage {
    private Damage() {}

    /** For use inside code whose failures go to {@link #of}. */
    static void unless(boolean sound, String flaw) {
        if (!sound) {
            throw new IllegalArgumentException(flaw);
        }
    }

    /** Gives a failure that is explained already as it is. */
    static CdcException of(String what, RuntimeException failure) {
        if (failure instanceof CdcException explained) {
            return explained;
        }
        String flaw = failure instanceof IllegalArgumentException ? failure.getMessage() : "it is cut short or garbled";
        return new CdcException(
                ErrorCode.UNSUPPORTED_CHANGE,
                "PostgreSQL sent %s that this release cannot read: %.200s.".formatted(what, flaw),
                "If it was damaged on its way, resuming the job reads it again. Otherwise please report it with the"
                        + " PostgreSQL version.",
                failure);
    }
}
