package io.cdcstream.target.doris;

import io.cdcstream.error.CdcException;
import io.cdcstream.error.ErrorCode;
import java.time.Duration;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.TimeUnit;

/** Lets another thread end whatever a client is waiting for, and all that it would wait for later. */
final class Interruption {
    private final CountDownLatch fired = new CountDownLatch(1);
    private volatile Runnable abort = () -> {};

    void fire() {
        fired.countDown();
        abort.run();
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
