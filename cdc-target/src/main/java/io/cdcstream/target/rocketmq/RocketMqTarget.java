package io.cdcstream.target.rocketmq;

import io.cdcstream.job.target.FeedTarget;
import io.cdcstream.job.target.Sink;
import io.cdcstream.target.Answers;
import io.cdcstream.tvf.InsertPlan;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;

/** One job's feed into one topic. */
final class RocketMqTarget implements FeedTarget {
    private final Settings settings;
    private final Origin origin;
    private final Map<Long, Journal> journals;

    RocketMqTarget(Settings settings, Origin origin, Map<Long, Journal> journals) {
        this.settings = settings;
        this.origin = origin;
        this.journals = journals;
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
            new Topic(settings, remoting).findOrCreate(journal().ledger().queuesOf(settings.topic()));
        }
    }

    @Override
    public void settle(long jobId) {
        if (journal().ledger().pending() != null) {
            try (Courier resending = journal().newCourier(settings, jobId)) {
                resending.deliver();
            }
        }
    }

    @Override
    public Optional<String> recover(long jobId) {
        return Optional.ofNullable(journal().ledger().state());
    }

    @Override
    public Sink open(long jobId, List<InsertPlan> plans) {
        return new RocketMqSink(settings, origin, plans, journal(), journal().newCourier(settings, jobId));
    }

    @Override
    public Set<String> decisions() {
        return Set.of(Courier.ON_OVERSIZE);
    }

    @Override
    public void decide(long jobId, String property, String answer) {
        Ledger.Pending pending = journal().ledger().pending();
        if (pending == null || pending.refused() == 0) {
            throw Answers.notAsked(property);
        }
        Answers.choose(property, answer, List.of("drop"));
        journal().save(journal().ledger().droppingRefused());
    }

    @Override
    public List<String> warnings(long jobId) {
        return List.copyOf(journal().ledger().warnings().values());
    }

    @Override
    public void interrupt(long jobId) {
        journal().cancelCourier();
    }

    @Override
    public void forget(long jobId) {
        journals.remove(jobId);
    }

    private Journal journal() {
        return journals.computeIfAbsent(origin.jobId(), any -> new Journal(origin.folder()));
    }
}
