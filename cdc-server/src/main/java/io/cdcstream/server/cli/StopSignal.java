package io.cdcstream.server.cli;

import java.time.Duration;
import java.util.List;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.TimeUnit;
import org.jline.utils.Signals;

/** SIGTERM and Ctrl-C as a request to stop. A shutdown hook could clean up too, but not exit with status 0. */
final class StopSignal {
    private final CountDownLatch latch = new CountDownLatch(1);

    static StopSignal install() {
        StopSignal signal = new StopSignal();
        for (String name : List.of("TERM", "INT", "HUP")) {
            Signals.register(name, signal::receive);
        }
        return signal;
    }

    /** The second signal is from someone who will not wait. Jobs resume exactly even so. */
    private void receive() {
        if (latch.getCount() == 0) {
            System.exit(1);
        }
        latch.countDown();
    }

    void await() throws InterruptedException {
        latch.await();
    }

    boolean await(Duration timeout) throws InterruptedException {
        return latch.await(timeout.toMillis(), TimeUnit.MILLISECONDS);
    }
}
