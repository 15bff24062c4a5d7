package io.cdcstream.target.rocketmq;

import static java.util.Objects.requireNonNull;

import io.cdcstream.error.CdcException;
import io.cdcstream.error.ErrorCode;
import io.cdcstream.job.folder.PrivateFiles;
import io.cdcstream.source.DurableFiles;
import java.io.IOException;
import java.time.Duration;
import java.time.Instant;
import java.util.List;
import java.util.Set;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** Takes a feed's outbox to the brokers. One thread at a time, but for {@link #cancel}. */
final class Courier implements AutoCloseable {
    static final String ON_OVERSIZE = "on_oversize";

    private static final Logger LOG = LoggerFactory.getLogger(Courier.class);
    private static final long BYTES_IN_MEMORY = 8 << 20;
    private static final long ROUTE_NANOS = Duration.ofSeconds(30).toNanos();

    private final Settings settings;
    private final String job;
    private final Journal journal;
    private final Remoting remoting;
    private @Nullable Way way;

    /** @param addresses for each of the ledger's lanes */
    private record Way(List<String> addresses, int limit, long foundNanos) {}

    Courier(Settings settings, long jobId, Journal journal) {
        this.settings = settings;
        this.job = Long.toString(jobId);
        this.journal = journal;
        this.remoting = new Remoting(settings);
    }

    /** The longest body that the brokers take. */
    int limit() {
        return way().limit();
    }

    private Way way() {
        if (way == null || System.nanoTime() - way.foundNanos() > ROUTE_NANOS) {
            Topic topic = new Topic(settings, remoting);
            List<QueueId> queues = journal.ledger().queuesOf(settings.topic());
            Route route = topic.findOrCreate(queues);
            if (queues.isEmpty()) {
                queues = route.allWritable(settings.topic());
                journal.save(journal.ledger().spreadOver(settings.topic(), queues));
            }
            List<String> addresses = queues.stream()
                    .map(queue -> route.addressOf(queue, settings.topic()))
                    .toList();
            way = new Way(addresses, topic.limit(Set.copyOf(addresses)), System.nanoTime());
        }
        return way;
    }

    /** Sends what is pending, and then makes its state the job's. Says whether the outbox still held it. */
    boolean deliver() {
        Way found = way();
        Ledger ledger = journal.ledger();
        Ledger.Pending batch = requireNonNull(ledger.pending());
        List<QueueSender> senders = IntStream.range(0, ledger.lanes().size())
                .mapToObj(lane -> new QueueSender(
                        remoting,
                        settings.topic(),
                        job,
                        found.addresses().get(lane),
                        ledger.lanes().get(lane),
                        found.limit()))
                .toList();
        boolean whole = true;
        try (Outbox.Reader letters = new Outbox.Reader(journal.outbox(), batch.first(), ledger.lastPosition())) {
            while (letters.hasNext()) {
                share(letters, batch.leftOut(), senders);
                drain(senders);
            }
        } catch (Outbox.Damaged e) {
            LOG.warn("{} is damaged, so its changes are read from the source again.", journal.outbox());
            whole = false;
        } catch (IOException e) {
            throw DurableFiles.failure(journal.outbox(), e);
        } catch (QueueSender.TooLarge e) {
            journal.save(ledger.refusing(e.position));
            throw new CdcException(
                    ErrorCode.DECISION_NEEDED,
                    String.valueOf(e.getMessage()),
                    "Raise the broker's maxMessageSize and RESUME JOB, or drop the message: RESUME JOB with PROPERTIES (\"%s\" = \"drop\")."
                            .formatted(ON_OVERSIZE));
        } finally {
            note(senders);
        }
        journal.save(journal.ledger().at(whole ? batch.state() : ledger.state()));
        PrivateFiles.delete(journal.outbox());
        return whole;
    }

    private static void share(Outbox.Reader letters, Set<Long> leftOut, List<QueueSender> senders) throws IOException {
        for (long bytes = 0; bytes < BYTES_IN_MEMORY && letters.hasNext(); ) {
            Letter letter = letters.next();
            if (leftOut.contains(letter.position())) {
                continue;
            }
            bytes += letter.size();
            if (letter.spread() == Letter.EVERY_QUEUE) {
                senders.forEach(sender -> sender.add(letter));
            } else {
                senders.get(letter.spread() % senders.size()).add(letter);
            }
        }
    }

    /** Hears every reply of a round, so that a queue that fails for long does not make the others get repeats. */
    private static void drain(List<QueueSender> senders) throws QueueSender.TooLarge {
        while (senders.stream().anyMatch(QueueSender::hasWaiting)) {
            senders.forEach(QueueSender::begin);
            CdcException failure = null;
            QueueSender.TooLarge tooLarge = null;
            for (QueueSender sender : senders) {
                try {
                    sender.end();
                } catch (CdcException e) {
                    failure = failure == null ? e : failure;
                } catch (QueueSender.TooLarge e) {
                    tooLarge = tooLarge == null ? e : tooLarge;
                }
            }
            if (failure != null) {
                throw failure;
            } else if (tooLarge != null) {
                throw tooLarge;
            }
        }
    }

    private void note(List<QueueSender> senders) {
        journal.remember(journal.ledger()
                .withLanes(senders.stream().map(QueueSender::lane).toList()));
        long lost = senders.stream().mapToLong(QueueSender::lost).sum();
        if (lost > 0) {
            journal.save(journal.ledger()
                    .withWarning(
                            "lost",
                            "By %s the topic %s had lost at least %d messages that its brokers had stored. RESYNC JOB sends every row again."
                                    .formatted(Instant.now(), settings.topic(), lost)));
        }
    }

    void cancel() {
        remoting.cancel();
    }

    @Override
    public void close() {
        remoting.close();
    }
}
