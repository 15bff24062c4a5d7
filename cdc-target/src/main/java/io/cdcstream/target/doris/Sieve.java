package io.cdcstream.target.doris;

import io.cdcstream.error.CdcException;
import io.cdcstream.error.ErrorCode;
import io.cdcstream.job.target.Rejects;
import io.cdcstream.target.BatchImages;
import java.util.Arrays;
import java.util.BitSet;
import java.util.function.IntConsumer;
import java.util.function.Supplier;

/** Which images of a batch are left out under a filter ratio, however often and by whichever route it is sent. */
final class Sieve {
    private final BatchImages images;
    private final Rejects rejects;
    private final BitSet dropped = new BitSet();
    private long leftToDoris;

    Sieve(BatchImages images, Rejects rejects) {
        this.images = images;
        this.rejects = rejects;
    }

    long room() {
        return rejects.room();
    }

    /** Throws the fault if there is no room. */
    void drop(int image, Supplier<CdcException> fault) {
        images.reject(image, rejects, fault);
        dropped.set(image);
    }

    /** Those that are not dropped, after dropping the ones for which {@code check} finds a bad value. */
    int[] pass(BitSet candidates, IntConsumer check) {
        int[] passed = new int[candidates.cardinality()];
        int count = 0;
        for (int image = candidates.nextSetBit(0); image >= 0; image = candidates.nextSetBit(image + 1)) {
            if (!dropped.get(image) && (!rejects.hasRatio() || passes(image, check))) {
                passed[count++] = image;
            }
        }
        return Arrays.copyOf(passed, count);
    }

    /** The same for all images. */
    int[] pass(IntConsumer check) {
        BitSet all = new BitSet();
        all.set(0, images.size());
        return pass(all, check);
    }

    private boolean passes(int image, IntConsumer check) {
        try {
            check.accept(image);
            return true;
        } catch (CdcException e) {
            if (e.code() != ErrorCode.BAD_ROW) {
                throw e;
            }
            drop(image, () -> e);
            return false;
        }
    }

    /** Lets a load go without this many rows in all, which Doris rejects without naming them. Throws if there is no room. */
    void leaveToDoris(long rows, CdcException refusal) {
        rejects.dropUnknown(images.plan().source(), rows - leftToDoris, () -> refusal);
        leftToDoris = rows;
    }

    long leftToDoris() {
        return leftToDoris;
    }

    boolean hasRatio() {
        return rejects.hasRatio();
    }
}
