package io.cdcstream.regression.faults;

import java.sql.SQLException;
import java.util.Random;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.Executors;
import java.util.concurrent.Future;
import java.util.concurrent.ScheduledExecutorService;
import java.util.concurrent.TimeUnit;

/** The clients of a round: those that write all the time, and one that writes the accounts when the run asks. */
final class Workload implements AutoCloseable {
    private static final long REST_MILLIS = 200;

    private final ScheduledExecutorService thread = Executors.newSingleThreadScheduledExecutor();
    private final Books books;
    private final Writer steady;
    private final Writer onDemand;
    private final Future<?> writes;

    Workload(Accounts table, Books books, Random random) {
        this.books = books;
        steady = new Writer(table, random.nextLong());
        onDemand = new Writer(table, random.nextLong());
        writes = thread.scheduleWithFixedDelay(() -> writeBoth(steady), 0, REST_MILLIS, TimeUnit.MILLISECONDS);
    }

    /** A transaction on the accounts, and one on the books. */
    void writeBoth() {
        writeBoth(onDemand);
    }

    private void writeBoth(Writer accounts) {
        accounts.writeSmall();
        books.write();
    }

    Writer writer() {
        return onDemand;
    }

    /** Throws if the steady writer had failed. */
    @Override
    public void close() throws SQLException {
        thread.shutdown();
        try (steady;
                onDemand) {
            if (!thread.awaitTermination(2, TimeUnit.MINUTES)) {
                throw new IllegalStateException("A write to the source does not end");
            }
            if (!writes.isCancelled()) {
                writes.get();
            }
        } catch (ExecutionException | InterruptedException e) {
            throw new IllegalStateException(e);
        }
    }
}
