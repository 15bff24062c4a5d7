package io.cdcstream.testing;

import static java.util.Objects.requireNonNullElse;

import com.sun.management.ThreadMXBean;
import java.lang.management.ManagementFactory;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Collections;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.TreeMap;
import java.util.function.Consumer;
import java.util.function.Predicate;
import java.util.regex.MatchResult;
import java.util.regex.Pattern;
import java.util.stream.Stream;

/** Seeded damage to sound input, for the tests of parsers. {@code -Dcdc.test.rounds=N} tries N times as much. */
public final class Vandal {
    public static final int ROUNDS = Integer.getInteger("cdc.test.rounds", 1);

    private static final Pattern PIECE = Pattern.compile("\\w+\\s*|.\\s*", Pattern.DOTALL);
    private static final List<String> SPLINTERS = List.of(
            "(",
            ")",
            "[",
            "]",
            "{",
            "}",
            "'",
            "\"",
            "`",
            "\\",
            ",",
            ".",
            ";",
            "*",
            "-",
            "=",
            "?",
            "@",
            "@@",
            "%s",
            "/*",
            "*/",
            "/*+",
            "--",
            "#",
            "\n",
            "\0",
            "\uFEFF",
            "\u201C",
            "\uD83D",
            "\uD83D\uDE00",
            "''",
            "``",
            " NULL ",
            " NOT ",
            " AND ",
            " SELECT ",
            " CASE ",
            " -1 ",
            " 0 ",
            "0x",
            "1e999",
            "2147483648",
            "99999999999999999999");
    private static final int[] TELLING_BYTES = {0, 1, 0x7F, 0x80, 0xFB, 0xFC, 0xFD, 0xFE, 0xFF};
    private static final int FLOOD = 5_000;
    private static final int TEXTS_FOR_A_FLOOD = 50;
    private static final long BYTES_FOR_ANY_TEXT = 32 << 20;
    private static final long BYTES_FOR_A_CHARACTER = 4_000;

    private final Random random;

    public Vandal(long seed) {
        this.random = new Random(seed);
    }

    public <T> T oneOf(List<T> choices) {
        return choices.get(random.nextInt(choices.size()));
    }

    /** Cuts the text short, or drops, swaps, inserts or repeats some of its words and signs. */
    public String damage(String text) {
        List<String> pieces = new ArrayList<>(
                PIECE.matcher(text).results().map(MatchResult::group).toList());
        for (int left = 1 + random.nextInt(2); left > 0 && !pieces.isEmpty(); left--) {
            int at = random.nextInt(pieces.size());
            List<String> run = pieces.subList(at, Math.min(pieces.size(), at + 1 + random.nextInt(4)));
            if (random.nextInt(TEXTS_FOR_A_FLOOD) == 0) {
                pieces.add(at, (random.nextBoolean() ? String.join("", run) : oneOf(SPLINTERS)).repeat(FLOOD));
                break;
            }
            switch (random.nextInt(6)) {
                case 0 -> {
                    String whole = String.join("", pieces);
                    return whole.substring(0, random.nextInt(whole.length()));
                }
                case 1 -> run.clear();
                case 2 -> Collections.swap(pieces, at, random.nextInt(pieces.size()));
                case 3 -> pieces.addAll(random.nextInt(pieces.size()), List.copyOf(run));
                case 4 -> pieces.add(at, oneOf(SPLINTERS));
                default -> pieces.set(at, oneOf(SPLINTERS));
            }
        }
        return String.join("", pieces);
    }

    /** Cuts the bytes short or pads them, or overwrites some with random ones or with those that announce a length. */
    public byte[] damage(byte[] bytes) {
        if (random.nextInt(3) == 0) {
            return Arrays.copyOf(bytes, random.nextInt(bytes.length + 4));
        }
        byte[] damaged = bytes.clone();
        int at = random.nextInt(damaged.length);
        for (int left = 1 + random.nextInt(4); left > 0 && at < damaged.length; left--) {
            damaged[at++] = (byte)
                    (random.nextBoolean() ? random.nextInt() : TELLING_BYTES[random.nextInt(TELLING_BYTES.length)]);
        }
        return damaged;
    }

    /**
     * Feeds damaged texts to a parser. Gives, with an example each, the failures that are not clear and the runs that
     * took much heap, whether or not it was freed again.
     */
    public Map<String, String> defects(
            List<String> sound, int tries, Consumer<String> parser, Predicate<Throwable> clear) {
        ThreadMXBean threads = (ThreadMXBean) ManagementFactory.getThreadMXBean();
        Map<String, String> defects = new TreeMap<>();
        int refused = 0;
        for (int i = 0; i < tries * ROUNDS; i++) {
            String text = damage(oneOf(sound));
            long before = threads.getCurrentThreadAllocatedBytes();
            try {
                parser.accept(text);
            } catch (RuntimeException | StackOverflowError e) {
                refused++;
                if (!clear.test(e)) {
                    defects.put(describe(e), excerpt(text));
                }
            }
            long allocated = threads.getCurrentThreadAllocatedBytes() - before;
            if (allocated > BYTES_FOR_ANY_TEXT + BYTES_FOR_A_CHARACTER * text.length()) {
                defects.put("took %d MB".formatted(allocated >> 20), excerpt(text));
            }
        }
        if (refused == 0 || refused == tries * ROUNDS) {
            defects.put("all texts had the same outcome", refused + " refused");
        }
        return defects;
    }

    private static String describe(Throwable failure) {
        Throwable origin = requireNonNullElse(failure.getCause(), failure);
        return String.valueOf(origin).lines().findFirst().orElse("").replaceFirst("(.{100}).*", "$1") + " at "
                + Stream.of(origin.getStackTrace())
                        .filter(frame -> frame.getClassName().startsWith("io.cdcstream"))
                        .limit(1)
                        .toList();
    }

    private static String excerpt(String text) {
        return text.length() <= 400 ? text : text.substring(0, 300) + " ... " + text.substring(text.length() - 100);
    }
}
