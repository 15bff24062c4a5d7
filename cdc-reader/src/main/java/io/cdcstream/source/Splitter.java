package io.cdcstream.source;

import java.util.List;

/** Cuts a whole table into splits, lazily and in key order. Used by one thread at a time. */
public interface Splitter extends AutoCloseable {
    /** Names the algorithm in a job's status. */
    String name();

    /** The bound at which the next split ends, as in {@link KeyRange}; empty if it runs to the end of the table. */
    List<String> nextBound();

    @Override
    void close();
}
