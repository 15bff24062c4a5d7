package io.cdcstream.source.mysql;

import io.cdcstream.data.ValueText;
import java.math.BigDecimal;
import java.math.BigInteger;
import java.util.stream.IntStream;
import java.util.stream.LongStream;

/** MySQL's storage formats for decimals and times, which rows and binary JSON share. */
final class PackedValues {
    private static final int GROUP_DIGITS = 9;
    private static final int[] BYTES_FOR_DIGITS = {0, 1, 1, 2, 2, 3, 3, 4, 4, 4};
    private static final long[] POWERS_OF_TEN =
            LongStream.iterate(1, power -> power * 10).limit(GROUP_DIGITS + 1).toArray();
    private static final int FRACTION_BITS = 24;

    private PackedValues() {}

    /** How many digits each group of a decimal has. They are stored in nines, counted from the point outwards. */
    static int[] digitGroups(int precision, int scale) {
        int leading = (precision - scale) % GROUP_DIGITS;
        IntStream.Builder groups = IntStream.builder();
        for (int done = 0; done < precision; ) {
            int digits = done == 0 && leading > 0 ? leading : Math.min(GROUP_DIGITS, precision - done);
            groups.add(digits);
            done += digits;
        }
        return groups.build().toArray();
    }

    /** A decimal of at most 18 digits, without its point. */
    static long unscaledDecimal(ByteReader in, int[] digitGroups) {
        boolean negative = isNegative(in);
        long value = 0;
        for (int i = 0; i < digitGroups.length; i++) {
            value = value * POWERS_OF_TEN[digitGroups[i]] + group(in, digitGroups[i], i == 0, negative);
        }
        return negative ? -value : value;
    }

    static BigDecimal decimal(ByteReader in, int[] digitGroups, int scale) {
        boolean negative = isNegative(in);
        BigInteger value = BigInteger.ZERO;
        for (int i = 0; i < digitGroups.length; i++) {
            value = value.multiply(BigInteger.valueOf(POWERS_OF_TEN[digitGroups[i]]))
                    .add(BigInteger.valueOf(group(in, digitGroups[i], i == 0, negative)));
        }
        return new BigDecimal(negative ? value.negate() : value, scale);
    }

    /** The fraction that follows a DATETIME or a TIMESTAMP, in microseconds. */
    static long fraction(ByteReader in, int digits) {
        int length = (digits + 1) / 2;
        return checked(in.bigEndian(length) * POWERS_OF_TEN[6 - 2 * length], ValueText.MICROS_PER_SECOND);
    }

    /** A TIME column's value in microseconds. Clock and fraction together are one number, stored with a bias. */
    static long time(ByteReader in, int digits) {
        int fractionBytes = (digits + 1) / 2;
        int fractionBits = 8 * fractionBytes;
        long signed = in.bigEndian(3 + fractionBytes) - (0x800000L << fractionBits);
        long magnitude = Math.abs(signed);
        long fraction = (magnitude & ((1L << fractionBits) - 1)) * POWERS_OF_TEN[6 - 2 * fractionBytes];
        return Long.signum(signed) * clock(magnitude >> fractionBits, fraction);
    }

    /** Hours, minutes and seconds in 10, 6 and 6 bits, in microseconds. */
    static long clock(long packed, long micros) {
        return Values.micros(
                packed >> 12 & 0x3FF,
                checked(packed >> 6 & 63, 60),
                checked(packed & 63, 60),
                checked(micros, ValueText.MICROS_PER_SECOND));
    }

    /** A date and a time of day in 39 bits. */
    record DateTime(int year, int month, int day, long microsOfDay) {
        static DateTime unpack(long packed, long micros) {
            int months = (int) (packed >> 22 & 0x1FFFF);
            long microsOfDay = checked(clock(packed & 0x1FFFF, micros), ValueText.MICROS_PER_DAY);
            return new DateTime(months / 13, months % 13, (int) (packed >> 17 & 31), microsOfDay);
        }

        /** From the form that has the microseconds in its low bits, as JSON has it. */
        static DateTime unpack(long packedWithMicros) {
            return unpack(packedWithMicros >> FRACTION_BITS, packedWithMicros & ((1 << FRACTION_BITS) - 1));
        }
    }

    private static boolean isNegative(ByteReader in) {
        return in.remaining() > 0 && in.array()[in.position()] >= 0;
    }

    /** The first bit of a decimal is inverted, and so is every bit of a negative one. */
    private static long group(ByteReader in, int digits, boolean first, boolean negative) {
        int bits = 8 * BYTES_FOR_DIGITS[digits];
        long group = in.bigEndian(bits / 8) ^ (first ? 1L << (bits - 1) : 0) ^ (negative ? (1L << bits) - 1 : 0);
        return checked(group, POWERS_OF_TEN[digits]);
    }

    private static long checked(long field, long limit) {
        if (field >= limit) {
            throw ByteReader.damaged();
        }
        return field;
    }
}
