package io.cdcstream.change;

import java.util.Map;

/** A commit boundary in the terms of one source. Immutable, and only compared with points of the same source. */
public interface LogPoint {
    /** The fields of the offset JSON. */
    Map<String, String> fields();

    /** Whether a reader at this point has passed every commit before {@code other}. */
    boolean reaches(LogPoint other);

    /** Roughly the memory that this point does not share with the one before it. */
    default long byteSize() {
        return 32;
    }
}
