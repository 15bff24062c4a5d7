package io.cdcstream.target.rocketmq;

import io.cdcstream.error.CdcException;
import io.cdcstream.error.ErrorCode;
import io.cdcstream.job.target.FeedTarget;
import io.cdcstream.job.target.Sink;
import io.cdcstream.sql.KeyValues;
import io.cdcstream.sql.Report;
import io.cdcstream.tvf.InsertPlan;
import java.time.ZoneId;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/** One job's feed into one topic. */
public final class RocketMqTarget implements FeedTarget {
    private final Settings settings;
    private final Origin origin;
    private final Journal journal;
    private volatile @Nullable Courier courier;

    /** A {@link FeedTarget.Factory}. */
    public RocketMqTarget(KeyValues settings, Origin origin, Report report) {
        this.settings = Settings.parse(settings, report);
        this.origin = origin;
        this.journal = new Journal(origin.folder());
    }

    @Override
    public String destination() {
        return "RocketMQ topic " + settings.topic();
    }

    @Override
    public Optional<ZoneId> zone() {
        return settings.canal() ? Optional.empty() : Optional.of(ZoneId.of("UTC"));
    }

    @Override
    public List<String> probe() {
        try (Remoting remoting = new Remoting(settings)) {
            Topic topic = new Topic(settings, remoting);
            Optional<Route> route = topic.find();
            Map<String, String> brokers = route.map(Route::masters).orElseGet(topic::clusterMasters);
            brokers.values().forEach(topic::greet);
            String names = String.join(", ", brokers.keySet());
            return List.of(
                    route.map(found -> "The topic has %d queues, on %s."
                                    .formatted(
                                            found.allWritable(settings.topic()).size(), names))
                            .orElse("The topic is created, with %d queues on each of %s."
                                    .formatted(settings.queues(), names)),
                    "Each change is one message in %s, of at most %d bytes."
                            .formatted(
                                    settings.canal() ? "Canal's flat JSON" : "Debezium's JSON",
                                    topic.limit(brokers.values())),
                    "The changes of one %s keep their order.".formatted(settings.ordersTables() ? "table" : "key"));
        }
    }

    @Override
    public void provide() {
        try (Remoting remoting = new Remoting(settings)) {
            new Topic(settings, remoting).findOrCreate(journal.ledger().queuesOf(settings.topic()));
        }
    }

    @Override
    public void checkChangeFrom(KeyValues earlier, Report report) {
        Settings before = Settings.parse(earlier, new Report());
        if (before.canal() != settings.canal() || before.epochTimes() != settings.epochTimes()) {
            report.refuse("The format of a feed cannot be changed.", "Create another job, with a topic of its own.");
        }
        if (before.ordersTables() != settings.ordersTables() && before.topic().equals(settings.topic())) {
            report.refuse(
                    "Another order would move keys to other queues, where their changes could overtake the earlier ones.",
                    "Give another topic with it.");
        }
    }

    @Override
    public void settle(long jobId) {
        if (journal.ledger().pending() != null) {
            try (Courier resending = newCourier()) {
                resending.deliver();
            }
        }
    }

    @Override
    public Optional<String> recover(long jobId) {
        return Optional.ofNullable(journal.ledger().state());
    }

    @Override
    public Sink open(long jobId, InsertPlan plan) {
        return open(jobId, List.of(plan));
    }

    @Override
    public Sink open(long jobId, List<InsertPlan> plans) {
        return new RocketMqSink(settings, origin, plans, journal, newCourier());
    }

    private Courier newCourier() {
        Courier made = new Courier(settings, origin.jobId(), journal);
        courier = made;
        return made;
    }

    @Override
    public void interrupt(long jobId) {
        Courier current = courier;
        if (current != null) {
            current.cancel();
        }
    }

    @Override
    public Set<String> decisions() {
        return Set.of(Courier.ON_OVERSIZE);
    }

    @Override
    public void decide(long jobId, String property, String answer) {
        Ledger.Pending pending = journal.ledger().pending();
        if (pending == null || pending.refused() == 0) {
            throw new CdcException(
                    ErrorCode.INVALID_STATEMENT,
                    "The job was not paused for that, so %s has nothing to decide.".formatted(property),
                    "Its ErrorMsg in jobs() says what to do.");
        }
        if (!answer.equalsIgnoreCase("drop")) {
            throw new CdcException(
                    ErrorCode.INVALID_STATEMENT,
                    "Invalid value for key '%s': %s.".formatted(property, answer),
                    "Give drop.");
        }
        journal.save(journal.ledger().droppingRefused());
    }

    @Override
    public List<String> warnings(long jobId) {
        return List.copyOf(journal.ledger().warnings().values());
    }
}
