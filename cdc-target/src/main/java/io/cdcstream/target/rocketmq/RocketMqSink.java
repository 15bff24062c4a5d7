package io.cdcstream.target.rocketmq;

import static java.util.Objects.requireNonNull;

import io.cdcstream.change.Batch;
import io.cdcstream.change.TableId;
import io.cdcstream.change.TableSchema;
import io.cdcstream.job.target.FeedTarget;
import io.cdcstream.job.target.Rejects;
import io.cdcstream.job.target.Sink;
import io.cdcstream.source.DurableFiles;
import io.cdcstream.tvf.InsertPlan;
import java.io.IOException;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.function.Supplier;

/** Writes a batch into the outbox, has it delivered, and only then counts it as done. */
final class RocketMqSink implements Sink {
    private final Settings settings;
    private final FeedTarget.Origin origin;
    private final Format format;
    private final Map<TableId, InsertPlan> plans = new HashMap<>();
    private final Journal journal;
    private final Courier courier;

    RocketMqSink(
            Settings settings, FeedTarget.Origin origin, List<InsertPlan> plans, Journal journal, Courier courier) {
        this.settings = settings;
        this.origin = origin;
        this.format =
                settings.canal() ? new CanalFormat(origin.source()) : new DebeziumFormat(origin, settings.epochTimes());
        plans.forEach(plan -> this.plans.put(plan.source(), plan));
        this.journal = journal;
        this.courier = courier;
    }

    @Override
    public void apply(Batch batch, Rejects rejects, Supplier<String> state) {
        if (journal.ledger().pending() != null) {
            throw new IllegalStateException("The last batch is not settled");
        }
        long first = journal.ledger().nextPosition();
        long last = batch.entries().isEmpty() ? 0 : fillOutbox(batch, rejects, first);
        if (last < first) {
            journal.save(journal.ledger().at(state.get()));
            return;
        }
        journal.save(journal.ledger().begun(state.get(), first, last));
        if (!courier.deliver()) {
            throw DurableFiles.failure(journal.outbox(), new IOException("it does not read back as it was written"));
        }
    }

    private long fillOutbox(Batch batch, Rejects rejects, long first) {
        int limit = courier.limit();
        try (Outbox.Writer outbox = new Outbox.Writer(journal.outbox())) {
            long last = new Composer(settings, format, this::subject, rejects, new Composer.Into(outbox, first, limit))
                    .compose(batch);
            outbox.sync();
            return last;
        } catch (IOException e) {
            throw DurableFiles.failure(journal.outbox(), e);
        }
    }

    private Subject subject(TableSchema schema) {
        return Subject.of(schema, requireNonNull(plans.get(schema.id())), origin.source());
    }

    @Override
    public void close() {
        courier.close();
    }
}
