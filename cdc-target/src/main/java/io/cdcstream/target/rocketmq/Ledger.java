package io.cdcstream.target.rocketmq;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNull;

import io.cdcstream.job.folder.PrivateFiles;
import io.cdcstream.job.folder.StoredJson;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.TreeMap;
import java.util.TreeSet;
import java.util.concurrent.TimeUnit;
import org.jspecify.annotations.Nullable;

/**
 * What the job's folder remembers of a feed. A stored format.
 *
 * @param state the job's, as of the last batch whose messages are all stored
 * @param pending the batch in the outbox
 * @param lastPosition no message has had a higher one
 * @param topic the one that {@code lanes} belong to
 * @param lanes the queues that keys are spread over, fixed when the topic is first written
 * @param warnings by their subject
 */
record Ledger(
        @Nullable String state,
        @Nullable Pending pending,
        long lastPosition,
        String topic,
        List<Lane> lanes,
        long dropped,
        Map<String, String> warnings) {
    private static final Ledger NEW = new Ledger(null, null, 0, "", List.of(), 0, Map.of());

    /**
     * @param state the job's, once the messages from {@code first} to {@code lastPosition} are stored
     * @param refused the position of a message that a broker found too large, or 0
     */
    record Pending(String state, long first, long refused, Set<Long> leftOut) {}

    /**
     * @param position of the last message that the queue is known to have stored
     * @param nextOffset the least offset that its next message can get, unless it has lost some
     */
    record Lane(QueueId queue, long position, long nextOffset) {}

    static Ledger read(Path file) {
        return Files.exists(file) ? StoredJson.read(PrivateFiles.read(file), Ledger.class, file.toString()) : NEW;
    }

    void write(Path file) {
        PrivateFiles.write(file, StoredJson.write(this).getBytes(UTF_8));
    }

    /** The clock keeps a data folder that was restored from a backup from using a position again. */
    long nextPosition() {
        return Math.max(lastPosition + 1, TimeUnit.MILLISECONDS.toMicros(System.currentTimeMillis()));
    }

    List<QueueId> queuesOf(String wanted) {
        return topic.equals(wanted) ? lanes.stream().map(Lane::queue).toList() : List.of();
    }

    Ledger spreadOver(String other, List<QueueId> queues) {
        List<Lane> fresh = queues.stream().map(queue -> new Lane(queue, 0, 0)).toList();
        return new Ledger(state, pending, lastPosition, other, fresh, dropped, warnings);
    }

    Ledger begun(String next, long first, long last) {
        return new Ledger(state, new Pending(next, first, 0, Set.of()), last, topic, lanes, dropped, warnings);
    }

    /** With nothing pending. */
    Ledger at(@Nullable String reached) {
        return new Ledger(reached, null, lastPosition, topic, lanes, dropped, warnings);
    }

    Ledger withLanes(List<Lane> others) {
        return new Ledger(state, pending, lastPosition, topic, others, dropped, warnings);
    }

    Ledger withWarning(String subject, String warning) {
        Map<String, String> more = new TreeMap<>(warnings);
        more.put(subject, warning);
        return new Ledger(state, pending, lastPosition, topic, lanes, dropped, more);
    }

    Ledger refusing(long position) {
        Pending batch = requireNonNull(pending);
        Pending asked = new Pending(batch.state(), batch.first(), position, batch.leftOut());
        return new Ledger(state, asked, lastPosition, topic, lanes, dropped, warnings);
    }

    Ledger droppingRefused() {
        Pending batch = requireNonNull(pending);
        Set<Long> leftOut = new TreeSet<>(batch.leftOut());
        leftOut.add(batch.refused());
        Pending answered = new Pending(batch.state(), batch.first(), 0, leftOut);
        return new Ledger(state, answered, lastPosition, topic, lanes, dropped + 1, warnings)
                .withWarning(
                        "dropped",
                        "RESUME JOB has dropped messages that a broker found too large: %d in all."
                                .formatted(dropped + 1));
    }
}
