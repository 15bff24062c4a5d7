package io.cdcstream.regression.faults;

import io.cdcstream.testing.Engine;
import java.util.HashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/** The command line of {@code bin/fault-run}. */
record Options(
        Engine source,
        Target target,
        int faults,
        long seed,
        boolean ddl,
        @Nullable Sabotage sabotage) {
    static final String USAGE = """
            Usage: bin/fault-run --source mysql|postgres [--target embedded|doris-stand-in] [--faults 40] [--seed 1]
                                 [--ddl on|off] [--sabotage position-first|rows-first]""";

    enum Target {
        EMBEDDED,
        DORIS_STAND_IN
    }

    private enum Switch {
        ON,
        OFF
    }

    /** Throws {@link IllegalArgumentException} for wrong usage. */
    static Options parse(List<String> arguments) {
        Map<String, String> given =
                new HashMap<>(Map.of("--source", "", "--target", "embedded", "--faults", "40", "--seed", "1"));
        given.putAll(Map.of("--ddl", "on", "--sabotage", ""));
        for (int i = 0; i < arguments.size(); i += 2) {
            if (i + 1 == arguments.size() || given.replace(arguments.get(i), arguments.get(i + 1)) == null) {
                throw new IllegalArgumentException(arguments.get(i) + " is not an option, or lacks its value.");
            }
        }
        return new Options(
                choice(Engine.values(), "--source", given),
                choice(Target.values(), "--target", given),
                number("--faults", given),
                number("--seed", given),
                choice(Switch.values(), "--ddl", given) == Switch.ON,
                "".equals(given.get("--sabotage")) ? null : choice(Sabotage.values(), "--sabotage", given));
    }

    private static <E extends Enum<E>> E choice(E[] values, String option, Map<String, String> given) {
        for (E value : values) {
            if (spelling(value).equals(given.get(option))) {
                return value;
            }
        }
        throw new IllegalArgumentException("%s cannot be '%s'.".formatted(option, given.get(option)));
    }

    private static int number(String option, Map<String, String> given) {
        String text = given.getOrDefault(option, "");
        if (!text.matches("[1-9][0-9]{0,8}")) {
            throw new IllegalArgumentException(option + " takes a positive number of up to nine digits.");
        }
        return Integer.parseInt(text);
    }

    private static String spelling(Enum<?> value) {
        return value.name().toLowerCase(Locale.ROOT).replace('_', '-');
    }

    @Override
    public String toString() {
        return "--source %s --target %s --faults %d --seed %d%s%s"
                .formatted(
                        spelling(source),
                        spelling(target),
                        faults,
                        seed,
                        ddl ? "" : " --ddl off",
                        sabotage == null ? "" : " --sabotage " + spelling(sabotage));
    }
}
