package io.cdcstream.benchmark;

import java.util.Locale;

/** The two kinds of work in a workload. */
enum Phase {
    COPY,
    LOG;

    @Override
    public String toString() {
        return name().toLowerCase(Locale.ROOT);
    }
}
