package io.cdcstream.target.embedded.dialect;

import java.util.function.Function;

/** A Doris function for some numbers of arguments, and its translation. */
record Builtin(Role role, int least, int most, Function<Call, Typed> body) {
    static final int MANY = 1000;

    /** What the answer depends on. */
    enum Role {
        PURE,
        /** The time of the statement. */
        CLOCK,
        /** Chance, or the session. */
        CHANGING,
        AGGREGATE,
        WINDOW
    }
}
