package io.cdcstream.tvf;

import java.util.Locale;

/** What a job of the database form does when a source table's columns change. */
public enum SchemaChangeBehavior {
    /** It alters the target. */
    EVOLVE,
    /** It leaves the target's columns as they are, and writes those that both tables have. */
    IGNORE,
    /** It pauses until someone has altered the target. */
    STOP;

    @Override
    public String toString() {
        return name().toLowerCase(Locale.ROOT);
    }
}
