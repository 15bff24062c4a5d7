package io.cdcstream.target.embedded.dialect;

import java.util.function.Supplier;

/** Bounds recursion, ours and DuckDB's, whose stack overflow would end the process. */
final class Depth {
    static final int LIMIT = 64;

    private int level;

    <T> T descend(Supplier<T> step) {
        if (level >= LIMIT) {
            throw Refusals.invalid(
                    "The statement nests expressions, joins or queries more than " + LIMIT + " levels deep.",
                    "Simplify it, or split it into several statements.");
        }
        level++;
        try {
            return step.get();
        } finally {
            level--;
        }
    }
}
