package io.cdcstream.target.embedded;

import io.cdcstream.error.CdcException;
import io.cdcstream.error.ErrorCode;

/** The two ways in which a statement that parses is turned down. */
final class Refusals {
    private Refusals() {}

    /** Doris would refuse it too. */
    static CdcException invalid(String cause, String fix) {
        return new CdcException(ErrorCode.INVALID_STATEMENT, cause, fix);
    }

    /** Doris might run it, but here it would not do the same. */
    static CdcException unsupported(String feature, String fix) {
        return invalid(feature + " is not supported by the embedded target.", fix);
    }
}
