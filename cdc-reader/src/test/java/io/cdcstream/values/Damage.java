package io.cdcstream.values;

import static java.nio.charset.StandardCharsets.US_ASCII;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.fail;

import com.sun.management.ThreadMXBean;
import io.cdcstream.error.CdcException;
import io.cdcstream.error.ErrorCode;
import java.lang.management.ManagementFactory;
import java.util.Arrays;
import java.util.HexFormat;
import java.util.List;
import java.util.Random;
import java.util.function.Consumer;

/** Feeds a decoder every truncation of good input, and seeded damage to it. */
public final class Damage {
    private static final int ROUNDS = 40 * Workload.RANDOM_ROWS;
    private static final long MOST_BYTES = 8 << 20;
    private static final ThreadMXBean THREADS = (ThreadMXBean) ManagementFactory.getThreadMXBean();
    private static final byte[] TELLING = "\0\1\177\"\\{}(),-.:e9".getBytes(US_ASCII);

    private Damage() {}

    /** Each attempt must decode or fail with a clear error, and allocate little. Gives how many failed. */
    public static int inflict(List<byte[]> samples, Consumer<byte[]> decoder) {
        Random random = new Random(Workload.SEED);
        int refused = 0;
        for (byte[] sample : samples) {
            decoder.accept(sample);
            for (int length = 0; length < sample.length; length++) {
                refused += attempt(Arrays.copyOf(sample, length), decoder);
            }
            for (int round = 0; round < ROUNDS; round++) {
                refused += attempt(damaged(sample, random), decoder);
            }
        }
        return refused;
    }

    private static byte[] damaged(byte[] sample, Random random) {
        byte[] bytes = Arrays.copyOf(
                sample, sample.length + (sample.length == 0 || random.nextInt(8) == 0 ? random.nextInt(1, 12) : 0));
        for (int harms = random.nextInt(1, 4); harms > 0; harms--) {
            int at = random.nextInt(bytes.length);
            int end = Math.min(bytes.length, at + random.nextInt(1, 10));
            switch (random.nextInt(5)) {
                case 0 -> bytes[at] ^= (byte) (1 << random.nextInt(8));
                case 1 -> bytes[at] = (byte) random.nextInt();
                case 2 -> bytes[at] = TELLING[random.nextInt(TELLING.length)];
                case 3 -> Arrays.fill(bytes, at, end, random.nextBoolean() ? (byte) 0xFF : (byte) '9');
                default -> System.arraycopy(bytes, at, bytes, random.nextInt(bytes.length - (end - at) + 1), end - at);
            }
        }
        return bytes;
    }

    private static int attempt(byte[] input, Consumer<byte[]> decoder) {
        long before = THREADS.getCurrentThreadAllocatedBytes();
        int refused = 0;
        try {
            decoder.accept(input);
        } catch (CdcException e) {
            assertThat(e.code()).isEqualTo(ErrorCode.UNSUPPORTED_CHANGE);
            refused = 1;
        } catch (RuntimeException | StackOverflowError e) {
            fail("No clear error for " + HexFormat.of().formatHex(input), e);
        }
        if (THREADS.getCurrentThreadAllocatedBytes() - before > MOST_BYTES) {
            fail("A huge allocation for " + HexFormat.of().formatHex(input));
        }
        return refused;
    }
}
