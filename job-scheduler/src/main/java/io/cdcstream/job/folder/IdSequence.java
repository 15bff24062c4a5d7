package io.cdcstream.job.folder;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.nio.file.Files;
import java.nio.file.Path;
import java.util.concurrent.ThreadLocalRandom;

/** Numbers for jobs and files. They end up in the names of slots, so none may ever come twice. */
public final class IdSequence {
    private static final int IDS_PER_MILLISECOND = 1000;

    private final Path file;
    private final Object writing = new Object();
    private long last;

    public IdSequence(DataFolder folder) {
        this.file = folder.jobs().resolve("last-id");
        String stored = Files.exists(file) ? PrivateFiles.read(file).strip() : "";
        this.last = stored.matches("[0-9]{1,18}") ? Long.parseLong(stored) : 0;
    }

    /** The clock and chance keep apart servers that share a source, and a folder from its own backup. */
    public synchronized long next() {
        long now = System.currentTimeMillis() * IDS_PER_MILLISECOND
                + ThreadLocalRandom.current().nextInt(IDS_PER_MILLISECOND);
        last = Math.max(last + 1, now);
        return last;
    }

    /** Call before an id is put to lasting use, in case the clock is set back. */
    public void persist() {
        // Under a lock of its own, so that no job's task waits for the disk.
        synchronized (writing) {
            PrivateFiles.write(file, (last() + "\n").getBytes(UTF_8));
        }
    }

    private synchronized long last() {
        return last;
    }
}
