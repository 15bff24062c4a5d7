package io.cdcstream.target.embedded.dialect;

import org.jspecify.annotations.Nullable;

/**
 * What the place of an expression allows.
 *
 * @param name the place, for messages
 */
record Clause(String name, boolean aggregates, boolean windows, Aliases aliases) {
    /** Finds the select item that a bare name stands for, or null if it is to be taken for a column. */
    interface Aliases {
        Aliases NONE = name -> null;

        @Nullable
        Typed find(Expr.Name name);
    }

    static Clause perRow(String name) {
        return new Clause(name, false, false, Aliases.NONE);
    }
}
