package io.cdcstream.benchmark.reader;

import io.cdcstream.peer.Trial;
import java.io.IOException;

/** One thread on a driver, with no splits, checks or positions: about as fast as a JVM can read the source. */
public final class BareLoop {
    private BareLoop() {}

    public static void main(String[] arguments) throws IOException {
        Trial.run((task, trial) -> {
            Trial.Reading reading = task.mysql()
                    ? (task.log() ? BareMySql::readLog : BareMySql::copy)
                    : (task.log() ? BarePostgres::readLog : BarePostgres::copy);
            reading.read(task, trial);
        });
    }
}
