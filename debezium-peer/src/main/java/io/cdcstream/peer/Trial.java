package io.cdcstream.peer;

import java.io.IOException;
import java.io.PrintStream;

/**
 * The child JVM's side of a benchmark run. It prints the count and the checksum after the first rows that come, and after
 * the last; the parent does the timing.
 */
public final class Trial {
    private final Task task;
    private final PrintStream parent = System.out;
    private long rows;
    private long checksum;

    /** Reads the task. */
    public interface Reading {
        void read(Task task, Trial trial) throws Exception;
    }

    private Trial(Task task) {
        this.task = task;
    }

    /** A reader that fails ends the JVM, whatever threads it has left. */
    public static void run(Reading reading) throws IOException {
        Trial trial = new Trial(Task.of(Parent.listen()));
        System.setOut(System.err);
        try {
            reading.read(trial.task, trial);
        } catch (Exception | Error e) {
            e.printStackTrace(System.err);
            Runtime.getRuntime().halt(1);
        }
    }

    public synchronized void add(long moreRows, long theirChecksum) {
        boolean first = rows == 0 && moreRows > 0;
        rows += moreRows;
        checksum += theirChecksum;
        if (first || isDone()) {
            parent.println(rows + " " + checksum);
        }
    }

    public synchronized boolean isDone() {
        return rows >= task.rows();
    }
}
