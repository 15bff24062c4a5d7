package io.cdcstream.tvf;

import io.cdcstream.sql.KeyValues;
import io.cdcstream.sql.Masking;
import io.cdcstream.sql.Report;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;

/** The values of one call, each checked on its own against its {@link Parameter}. */
final class GivenValues {
    private static final int LONGEST_VALUE_SHOWN = 200;

    private final Map<String, String> texts;
    private final Report report;

    static GivenValues ofCall(KeyValues given, Report report) {
        return new GivenValues(given, Parameters.ALL, "Unknown parameter", Map.of(), report);
    }

    static GivenValues ofDatabaseForm(SourceType type, KeyValues given, Report report) {
        return new GivenValues(
                given, Parameters.DATABASE_FORM, "Unexpected key:", Map.of(Parameters.TYPE.key(), type.name()), report);
    }

    private GivenValues(
            KeyValues given, List<Parameter<?>> known, String unknown, Map<String, String> implied, Report report) {
        this.report = report;
        this.texts = given.check(known.stream().map(Parameter::key).toList(), unknown, report);
        texts.putAll(implied);
        if (given.entries().stream()
                .anyMatch(entry -> KeyValues.normalize(entry.getKey()).equals("max_rows_per_second"))) {
            report.refuse(
                    "max_rows_per_second is a property of the job.",
                    "Give it in PROPERTIES (...) after the job's name.");
        }
        String password = Parameters.PASSWORD.key();
        texts.replaceAll((key, text) -> key.equals(password) ? text : KeyValues.strip(text));
        Optional<SourceType> type = type();
        for (Parameter<?> parameter : known) {
            if (!parameter.requiredFor().isEmpty() && !parameter.key().equals(password)) {
                texts.remove(parameter.key(), "");
            }
            check(parameter, type);
        }
    }

    private void check(Parameter<?> parameter, Optional<SourceType> type) {
        String key = parameter.key();
        String text = texts.get(key);
        String fix = "Give " + parameter.valid() + ".";
        if (text == null) {
            if (type.map(parameter.requiredFor()::contains).orElse(parameter.usuallyRequired())) {
                report.refuse(
                        key + " is required" + (parameter.usuallyRequired() ? "." : " for " + type.orElseThrow() + "."),
                        fix);
            }
        } else if (type.isPresent() && !parameter.sources().contains(type.get())) {
            report.warn("%s does not apply to %s and is ignored.".formatted(key, type.get()));
            texts.remove(key);
        } else if (report.attempt(() -> parameter.parse().apply(text).isEmpty()).orElse(false)) {
            report.refuse(invalid(parameter), fix);
        }
    }

    /** Says that the given value is wrong, in each of the phrases that Doris has for it. */
    String invalid(Parameter<?> parameter) {
        // What is wrong with password_env may be that it holds the password itself.
        String text = parameter.equals(Parameters.PASSWORD_ENV)
                ? Masking.MASK
                : Masking.url(texts.getOrDefault(parameter.key(), ""));
        String shown = text.length() > LONGEST_VALUE_SHOWN ? text.substring(0, LONGEST_VALUE_SHOWN) + "..." : text;
        String invalid = "Invalid value for key '%s': %s.".formatted(parameter.key(), shown);
        boolean hasOwnPhrase =
                Set.of(Parameters.TYPE.key(), Parameters.OFFSET.key()).contains(parameter.key());
        return hasOwnPhrase ? "Unsupported %s: %s. %s".formatted(parameter.key(), shown, invalid) : invalid;
    }

    /** Where {@code type} is missing or wrong, a {@code uri} shows what was meant. */
    private Optional<SourceType> type() {
        return find(Parameters.TYPE).or(() -> Optional.of(SourceType.MONGODB).filter(guess -> has(Parameters.URI)));
    }

    boolean isFor(SourceType source) {
        return type().equals(Optional.of(source));
    }

    boolean has(Parameter<?> parameter) {
        return texts.containsKey(parameter.key());
    }

    /** The value or the default; empty if there is neither, or if the value is not valid. */
    <T> Optional<T> find(Parameter<T> parameter) {
        String text = has(parameter) ? texts.get(parameter.key()) : parameter.fallback();
        return new Report()
                .attempt(() -> Optional.ofNullable(text).flatMap(parameter.parse()))
                .flatMap(value -> value);
    }

    /** For a parameter that is required or has a default, once nothing was refused. */
    <T> T get(Parameter<T> parameter) {
        return find(parameter).orElseThrow();
    }
}
