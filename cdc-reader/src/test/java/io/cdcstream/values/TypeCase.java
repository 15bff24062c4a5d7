package io.cdcstream.values;

import java.util.List;
import java.util.Random;
import java.util.function.Function;
import java.util.function.UnaryOperator;
import java.util.stream.Stream;

/**
 * A column type, values for it as SQL, and how to learn from the server what should arrive. None of it uses the product.
 *
 * @param oracle SQL over the column {@code @v}, which is not NULL there
 * @param finish turns the oracle's text into the expected one, where SQL cannot
 * @param json whether the text is compared as a JSON document
 */
record TypeCase(
        String type,
        List<String> boundaries,
        Function<Random, String> random,
        String oracle,
        UnaryOperator<String> finish,
        boolean json) {
    /** What an oracle gives for a value that the Doris type cannot hold. */
    static final String UNREPRESENTABLE = "<unrepresentable>";

    TypeCase(String type, String oracle, Function<Random, String> random, List<String> boundaries) {
        this(type, boundaries, random, oracle, UnaryOperator.identity(), false);
    }

    TypeCase finishedBy(UnaryOperator<String> function) {
        return new TypeCase(type, boundaries, random, oracle, function, json);
    }

    TypeCase asJson() {
        return new TypeCase(type, boundaries, random, oracle, finish, true);
    }

    /** Without the values that match. */
    TypeCase without(String pattern) {
        List<String> kept =
                boundaries.stream().filter(value -> !value.matches(pattern)).toList();
        Function<Random, String> allowed = source -> Stream.generate(() -> random.apply(source))
                .filter(value -> !value.matches(pattern))
                .findFirst()
                .orElseThrow();
        return new TypeCase(type, kept, allowed, oracle, finish, json);
    }

    /** The boundaries come first, and random values after them. */
    String value(int index, Random source) {
        return index < boundaries.size() ? boundaries.get(index) : random.apply(source);
    }

    @Override
    public String toString() {
        return type.length() > 60 ? type.substring(0, 60) + "..." : type;
    }
}
