package io.cdcstream.target.doris;

import io.cdcstream.error.CdcException;
import io.cdcstream.error.ErrorCode;
import io.cdcstream.job.target.Rejects;
import io.cdcstream.job.target.Shard;
import io.cdcstream.sql.Quoting;
import io.cdcstream.target.BatchImages;
import io.cdcstream.target.ImageCursor;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.function.Function;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** The changes of one source table in one batch, on their way by a route, and by another if Doris refuses that. */
final class Delivery {
    private static final Logger LOG = LoggerFactory.getLogger(Delivery.class);

    private final BatchImages images;
    private final ImageCursor cursor;
    private final Sieve sieve;
    private final Journal journal;
    private final Outbox outbox;
    private Route route;

    /** Sends other steps in place of the refused ones, and tells whether Doris refused those too. */
    interface Resend extends Function<List<Step>, Optional<Dispatch.Refusal>> {}

    Delivery(BatchImages images, Route route, Rejects rejects, Journal journal, Outbox outbox) {
        this.images = images;
        this.cursor = new ImageCursor(images);
        this.sieve = new Sieve(images, rejects);
        this.journal = journal;
        this.outbox = outbox;
        this.route = route;
    }

    Route route() {
        return route;
    }

    /** Does all that comes before the target is touched, and gives what is left. */
    List<Step> prepare() {
        return stepsBy(route);
    }

    /** Whether a refusal would be the end of it, so that its load need not be told from others. */
    boolean hasOneTry() {
        return route instanceof LoadRoute load && !load.computes() && !sieve.hasRatio();
    }

    /** Gets the changes in some other way, or throws. */
    void recover(Dispatch.Refusal first, String staging, Resend resend) {
        Optional<CdcException> failure = Optional.of(first.reason());
        if (route instanceof LoadRoute load && !isFinal(first)) {
            if (load.computes()) {
                failure = stageInstead(first.reason(), staging, resend);
            }
            if (failure.isPresent() && failure.get().code() == ErrorCode.BAD_ROW && sieve.hasRatio()) {
                failure = loadWithoutRejected(load, resend);
            }
        }
        if (failure.isPresent()) {
            throw failure.get();
        }
    }

    /** Only a refusal for what the rows hold is worth another way, and only while none of them is there for good. */
    private static boolean isFinal(Dispatch.Refusal refusal) {
        ErrorCode code = refusal.reason().code();
        return (code != ErrorCode.BAD_ROW && code != ErrorCode.INVALID_STATEMENT)
                || (refusal.part().appends && refusal.part().begun);
    }

    private List<Step> stepsBy(Route way) {
        List<Step> steps = new ArrayList<>();
        if (images.truncates()) {
            steps.add(truncation(way.mapping()));
        }
        if (images.size() > 0) {
            way.prepare(cursor, sieve, journal, outbox).ifPresent(steps::add);
        }
        return steps;
    }

    /** A DELETE whose reply was lost could land after the rows that follow it. Under a label it cannot. */
    private Step truncation(Mapping mapping) {
        Shard shard = Shard.of(mapping.plan());
        if (shard.isWhole() || !mapping.keyed()) {
            return new Step.Truncate(mapping.table().name(), shard.isWhole() ? null : shard.condition());
        }
        String label = outbox.label();
        String stored =
                "%s `stored` WHERE %s".formatted(Quoting.name(mapping.table().name()), shard.condition());
        return new Step.Insert(mapping.table().name(), label, StagedSql.removal(mapping, label, stored), null);
    }

    private Optional<Dispatch.Refusal> send(Route way, Resend resend) {
        Optional<Dispatch.Refusal> refusal = resend.apply(stepsBy(way));
        if (refusal.filter(Delivery::isFinal).isPresent()) {
            throw refusal.get().reason();
        }
        return refusal;
    }

    /** That names the row and the column, if one was the trouble, and can use functions that a load cannot. */
    private Optional<CdcException> stageInstead(CdcException refusal, String staging, Resend resend) {
        Route staged = new StagedRoute(route.mapping(), staging, "Doris refused the columns header");
        try {
            Optional<Dispatch.Refusal> again = send(staged, resend);
            if (again.isPresent()) {
                return Optional.of(afterBoth(refusal, again.get().reason()));
            }
        } catch (CdcException e) {
            throw afterBoth(refusal, e);
        }
        LOG.info("{} now goes through a staging table. {}", images.plan().source(), refusal.getMessage());
        route = staged;
        return Optional.empty();
    }

    private static CdcException afterBoth(CdcException load, CdcException staging) {
        return staging.code() != ErrorCode.INVALID_STATEMENT
                ? staging
                : new CdcException(
                        load.code(), load.getMessage(), "Staging the batch failed too. " + staging.getMessage());
    }

    /**
     * Some rows only Doris can find fault with, such as those that fit no partition. Their number must be in the state
     * before the load, so a refused load counts them. It may stop counting early, hence the loop.
     */
    private Optional<CdcException> loadWithoutRejected(LoadRoute load, Resend resend) {
        Optional<Dispatch.Refusal> refusal = send(load, resend);
        while (refusal.isPresent() && refusal.get().rejectedRows() > sieve.leftToDoris()) {
            sieve.leaveToDoris(refusal.get().rejectedRows(), refusal.get().reason());
            refusal = send(load, resend);
        }
        return refusal.map(Dispatch.Refusal::reason);
    }
}
