package io.cdcstream.target.rocketmq;

import io.cdcstream.job.target.FeedTarget;
import io.cdcstream.job.target.FeedTargets;
import io.cdcstream.sql.KeyValues;
import io.cdcstream.sql.Report;
import java.time.ZoneId;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.ConcurrentHashMap;

/** The feeds of one server. */
public final class RocketMqTargets implements FeedTargets {
    private final Map<Long, Journal> journals = new ConcurrentHashMap<>();

    @Override
    public Optional<ZoneId> check(KeyValues keys, Report report) {
        return Settings.parse(keys, report).canal() ? Optional.empty() : Optional.of(ZoneId.of("UTC"));
    }

    @Override
    public void checkChange(KeyValues before, KeyValues after, Report report) {
        Settings old = Settings.parse(before, new Report());
        Settings now = Settings.parse(after, report);
        if (old.canal() != now.canal() || old.epochTimes() != now.epochTimes()) {
            report.refuse("The format of a feed cannot be changed.", "Create another job, with a topic of its own.");
        }
        if (old.ordersTables() != now.ordersTables() && old.topic().equals(now.topic())) {
            report.refuse(
                    "Another order would move keys to other queues, where their changes could overtake the earlier ones.",
                    "Give another topic with it.");
        }
        report.throwIfRefused();
    }

    @Override
    public FeedTarget of(KeyValues keys, FeedTarget.Origin origin) {
        return new RocketMqTarget(Settings.parse(keys, new Report()), origin, journals);
    }
}
