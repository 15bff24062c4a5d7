package io.cdcstream.sql;

import java.util.Collection;
import java.util.Comparator;
import java.util.Locale;
import java.util.Optional;
import java.util.stream.IntStream;

/** Finds what someone probably meant to type. */
public final class Spelling {
    private static final int LONGEST_NAME = 256;

    private Spelling() {}

    /** "Did you mean ...?" if a name is near, and otherwise a sentence that lists them all. */
    public static String suggest(String typed, Collection<String> names) {
        return nearest(typed, names)
                .map(name -> "Did you mean '" + name + "'?")
                .orElseGet(() -> "The valid names are: " + String.join(", ", names) + ".");
    }

    public static Optional<String> nearest(String typed, Collection<String> names) {
        if (typed.length() > LONGEST_NAME) {
            return Optional.empty();
        }
        String wanted = typed.toLowerCase(Locale.ROOT);
        return names.stream()
                .filter(name -> isNear(wanted, name.toLowerCase(Locale.ROOT)))
                .min(Comparator.comparingInt(name -> distance(wanted, name.toLowerCase(Locale.ROOT))));
    }

    private static boolean isNear(String typed, String name) {
        return distance(typed, name) <= Math.max(2, name.length() / 3)
                || (Math.min(typed.length(), name.length()) > 2 && (name.contains(typed) || typed.contains(name)));
    }

    private static int distance(String a, String b) {
        int[] row = IntStream.rangeClosed(0, b.length()).toArray();
        for (int i = 1; i <= a.length(); i++) {
            int diagonal = row[0];
            row[0] = i;
            for (int j = 1; j <= b.length(); j++) {
                int replaced = diagonal + (a.charAt(i - 1) == b.charAt(j - 1) ? 0 : 1);
                diagonal = row[j];
                row[j] = Math.min(replaced, Math.min(row[j], row[j - 1]) + 1);
            }
        }
        return row[b.length()];
    }
}
