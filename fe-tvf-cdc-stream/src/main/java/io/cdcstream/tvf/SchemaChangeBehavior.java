package io.cdcstream.tvf;

import java.util.Arrays;
import java.util.Locale;
import java.util.Optional;

/** What a job of the database form does when a source table's columns change. */
public enum SchemaChangeBehavior {
    /** It alters the target. */
    EVOLVE,
    /** It leaves the target's columns as they are, and writes those that both tables have. */
    IGNORE,
    /** It pauses until someone has altered the target. */
    STOP;

    static Optional<SchemaChangeBehavior> named(String text) {
        return Arrays.stream(values())
                .filter(value -> value.name().equalsIgnoreCase(text))
                .findFirst();
    }

    @Override
    public String toString() {
        return name().toLowerCase(Locale.ROOT);
    }
}
