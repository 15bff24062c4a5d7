package io.cdcstream.target.doris;

import io.cdcstream.error.CdcException;
import io.cdcstream.error.ErrorCode;
import java.time.Duration;
import java.util.List;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.TimeUnit;

/** Lets another thread end whatever a client is waiting for, and all that it would wait for later. */
final class Interruption {
    private final CountDownLatch fired = new CountDownLatch(1);
    private final List<Interruption> others = new CopyOnWriteArrayList<>();
    private volatile Runnable abort = () -> {};

    void fire() {
        fired.countDown();
        abort.run();
        others.forEach(Interruption::fire);
    }

    /** One that fires with this one. */
    Interruption forAnotherThread() {
        Interruption other = new Interruption();
        others.add(other);
        throwIfFired();
        return other;
    }

    /** Names how to end the wait that is about to begin. */
    void arm(Runnable action) {
        abort = action;
        throwIfFired();
    }

    void throwIfFired() {
        if (fired.getCount() == 0) {
            throw new CdcException(ErrorCode.CANCELLED, "The work was cancelled.", "");
        }
    }

    void pause(Duration time) {
        try {
            if (fired.await(time.toNanos(), TimeUnit.NANOSECONDS)) {
                throwIfFired();
            }
        } catch (InterruptedException e) {
            throw CdcException.interrupted(e);
        }
    }
}
