package io.cdcstream.source;

import io.cdcstream.change.Position;

/** Where reading begins. */
public sealed interface StartOffset {
    /** The offsets that have a name. */
    enum Keyword implements StartOffset {
        INITIAL,
        SNAPSHOT,
        LATEST,
        EARLIEST
    }

    /** An offset given as JSON. The source checks its fields. */
    record At(Position position) implements StartOffset {}

    default boolean copiesTables() {
        return this == Keyword.INITIAL || this == Keyword.SNAPSHOT;
    }

    default boolean readsLog() {
        return this != Keyword.SNAPSHOT;
    }
}
