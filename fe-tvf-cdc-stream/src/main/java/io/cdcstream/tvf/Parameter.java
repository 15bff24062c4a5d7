package io.cdcstream.tvf;

import java.util.Optional;
import java.util.Set;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/**
 * A parameter of {@code cdc_stream}, or a key of {@code FROM ... TO}.
 *
 * @param sources those that it applies to
 * @param requiredFor the sources that cannot do without it
 * @param fallback its default as a user would write it; null if it has none, or one that depends on others
 * @param parse empty for a value that is not valid
 * @param valid completes the sentence "Give ..."
 */
record Parameter<T>(
        String key,
        Set<SourceType> sources,
        Set<SourceType> requiredFor,
        @Nullable String fallback,
        Function<String, Optional<T>> parse,
        String valid) {

    static <T> Parameter<T> of(String key, Function<String, Optional<T>> parse, String valid) {
        return new Parameter<>(key, Set.of(SourceType.values()), Set.of(), null, parse, valid);
    }

    Parameter<T> only(SourceType... some) {
        return new Parameter<>(key, Set.of(some), requiredFor, fallback, parse, valid);
    }

    Parameter<T> required() {
        return new Parameter<>(key, sources, sources, fallback, parse, valid);
    }

    Parameter<T> requiredFor(SourceType... some) {
        return new Parameter<>(key, sources, Set.of(some), fallback, parse, valid);
    }

    Parameter<T> orElse(String text) {
        return new Parameter<>(key, sources, Set.of(), text, parse, valid);
    }

    /** Whether Doris asks for it whatever the type. */
    boolean usuallyRequired() {
        return requiredFor.containsAll(SourceType.JDBC);
    }
}
