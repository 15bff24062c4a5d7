package io.cdcstream.values;

import static java.util.stream.Collectors.joining;

import java.math.BigDecimal;
import java.math.BigInteger;
import java.time.LocalDate;
import java.util.HexFormat;
import java.util.List;
import java.util.Locale;
import java.util.Random;
import java.util.function.Supplier;
import java.util.stream.Stream;

/** Random values that favour the awkward ones. */
final class Randoms {
    private static final int[] AWKWARD =
            " \t\n\r\u0001\u007F\"'\\,{}()[]?%_aAbBzZ09éÉßı€中語ｱ한я\u00A0\u0301\u2028\uFEFF\uFFFD😀𠀀"
                    .codePoints()
                    .toArray();

    private Randoms() {}

    static <T> T pick(Random random, List<T> choices) {
        return choices.get(random.nextInt(choices.size()));
    }

    static String several(Random random, int least, int most, String separator, Supplier<String> one) {
        return Stream.generate(one).limit(random.nextInt(least, most + 1)).collect(joining(separator));
    }

    /** Every magnitude is as likely as any other. */
    static BigInteger integer(Random random, int bits, boolean signed) {
        BigInteger magnitude = new BigInteger(random.nextInt(signed ? bits : bits + 1), random);
        return signed && random.nextBoolean() ? magnitude.not() : magnitude;
    }

    static String decimal(Random random, int precision, int scale, boolean signed) {
        String digits = several(random, 1, precision, "", () -> random.nextBoolean() ? "0" : "" + random.nextInt(10));
        BigDecimal value = new BigDecimal(new BigInteger(digits), scale);
        return (signed && random.nextBoolean() ? value.negate() : value).toPlainString();
    }

    static double anyDouble(Random random) {
        double value = random.nextBoolean() ? Double.longBitsToDouble(random.nextLong()) : random.nextInt() / 1e4;
        return Double.isFinite(value) ? value : 0;
    }

    static float anyFloat(Random random) {
        float value = random.nextBoolean() ? Float.intBitsToFloat(random.nextInt()) : random.nextInt(99_999) / 1e2f;
        return Float.isFinite(value) ? value : 0;
    }

    static String text(Random random, int longest) {
        return several(random, 0, longest, "", () -> {
            int any = random.nextInt(1, random.nextBoolean() ? 0x500 : Character.MIN_SURROGATE);
            return Character.toString(random.nextInt(4) == 0 ? any : AWKWARD[random.nextInt(AWKWARD.length)]);
        });
    }

    static String word(Random random) {
        return several(random, 1, 5, "", () -> Character.toString("abzABZ".charAt(random.nextInt(6))));
    }

    static String hex(Random random, int least, int most) {
        return several(
                random,
                least,
                most,
                "",
                () -> HexFormat.of().toHexDigits((byte)
                        (random.nextBoolean() ? random.nextInt() : pick(random, List.of(0, 0, 32, 255)))));
    }

    static String date(Random random) {
        boolean recent = random.nextBoolean();
        return LocalDate.ofYearDay(
                        recent ? random.nextInt(1880, 2040) : random.nextInt(1, 10_000), random.nextInt(1, 366))
                .toString();
    }

    static String clock(Random random, int hours, int scale) {
        String fraction = several(random, 0, scale, "", () -> "" + random.nextInt(10));
        return String.format(
                Locale.ROOT,
                "%02d:%02d:%02d%s",
                random.nextInt(hours),
                random.nextInt(60),
                random.nextBoolean() ? 0 : random.nextInt(60),
                fraction.isEmpty() ? "" : "." + fraction);
    }

    static String json(Random random, int depth) {
        return switch (random.nextInt(depth > 0 ? 7 : 4)) {
            case 0 -> pick(random, List.of("null", "true", "false"));
            case 1 -> integer(random, 64, random.nextBoolean()).toString();
            case 2 -> Double.toString(anyDouble(random));
            case 3 -> Texts.jsonString(text(random, 8));
            case 4 -> "[" + several(random, 0, 4, ",", () -> json(random, depth - 1)) + "]";
            default ->
                "{"
                        + several(
                                random,
                                0,
                                4,
                                " ,",
                                () -> Texts.jsonString(text(random, 3)) + ":" + json(random, depth - 1))
                        + "}";
        };
    }
}
