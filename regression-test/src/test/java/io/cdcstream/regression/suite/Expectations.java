package io.cdcstream.regression.suite;

import static java.util.stream.Collectors.joining;

import java.util.List;
import java.util.function.BiPredicate;
import java.util.regex.Pattern;
import java.util.stream.IntStream;

/** Compares what came back with the lines after {@code ----}. */
final class Expectations {
    private static final String REGEX = "<REGEX>:";
    private static final String ABSENT = "<ABSENT>:";

    private Expectations() {}

    static List<String> render(List<List<String>> rows) {
        return rows.stream()
                .map(row -> row.stream().map(Expectations::render).collect(joining("\t")))
                .toList();
    }

    private static String render(String value) {
        if (value == null) {
            return "NULL";
        }
        return value.isEmpty() ? "(empty)" : value.replace("\t", "\\t").replace("\n", "\\n");
    }

    /** Whether there are exactly these rows, in this order. */
    static boolean rowsMatch(List<String> expected, List<String> actual) {
        return allMatch(
                expected,
                actual,
                (wanted, row) -> allMatch(
                        List.of(wanted.split("\t", -1)), List.of(row.split("\t", -1)), Expectations::valueMatches));
    }

    private static boolean valueMatches(String expected, String actual) {
        return expected.startsWith(REGEX)
                ? actual.matches(expected.substring(REGEX.length()))
                : expected.equals(actual);
    }

    private static boolean allMatch(List<String> expected, List<String> actual, BiPredicate<String, String> matches) {
        return expected.size() == actual.size()
                && IntStream.range(0, expected.size()).allMatch(i -> matches.test(expected.get(i), actual.get(i)));
    }

    /** Whether the text holds every fragment, in any order. */
    static boolean textMatches(List<String> fragments, String text) {
        return fragments.stream().allMatch(fragment -> {
            if (fragment.startsWith(REGEX)) {
                return Pattern.compile(fragment.substring(REGEX.length()), Pattern.DOTALL)
                        .matcher(text)
                        .find();
            }
            return fragment.startsWith(ABSENT)
                    ? !text.contains(fragment.substring(ABSENT.length()))
                    : text.contains(fragment);
        });
    }
}
