package io.cdcstream.reader;

import io.cdcstream.source.Source;
import io.cdcstream.source.SourceConfig;

/** Opens the source that a configuration names. */
public final class Sources {
    private Sources() {}

    @SuppressWarnings("DoNotCallSuggester")
    public static Source open(SourceConfig config) {
        throw new IllegalArgumentException("No source for " + config.getClass().getSimpleName());
    }
}
