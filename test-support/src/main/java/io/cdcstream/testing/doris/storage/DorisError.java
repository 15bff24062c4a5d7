package io.cdcstream.testing.doris.storage;

/** A refusal, in Doris's words where Doris refuses too. */
public final class DorisError extends RuntimeException {
    private static final long serialVersionUID = 1;
    private final boolean unknownCall;

    public DorisError(String message) {
        this(message, false);
    }

    private DorisError(String message, boolean unknownCall) {
        super(message);
        this.unknownCall = unknownCall;
    }

    /** For what Doris may well accept, but the stand-in cannot vouch for. */
    public static DorisError unknown(String what) {
        return new DorisError("The Doris stand-in does not know " + what, true);
    }

    public static void require(boolean holds, String message) {
        if (!holds) {
            throw new DorisError(message);
        }
    }

    public boolean isUnknownCall() {
        return unknownCall;
    }

    /** With the prefix that a frontend puts before its messages. */
    public String detail() {
        return "errCode = 2, detailMessage = " + getMessage();
    }
}
