package io.cdcstream.job.target;

import io.cdcstream.sql.KeyValues;
import io.cdcstream.sql.Report;
import java.time.ZoneId;
import java.util.Optional;

/** Makes the targets of feeds from the keys after {@code TO ROCKETMQ}. No method reaches a server or a file. */
public interface FeedTargets {
    /**
     * Throws if the report then holds any problem.
     *
     * @return the zone in which the format needs the source's instants, if it needs one
     */
    Optional<ZoneId> check(KeyValues keys, Report report);

    /** The same for a job that is altered, which may not change them all. */
    void checkChange(KeyValues before, KeyValues after, Report report);

    /** Is cheap. All targets of one job share its state, until one of them forgets it. */
    FeedTarget of(KeyValues keys, FeedTarget.Origin origin);
}
