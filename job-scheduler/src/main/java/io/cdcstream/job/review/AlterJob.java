package io.cdcstream.job.review;

import io.cdcstream.job.form.FeedForm;
import io.cdcstream.job.form.JobForm;
import io.cdcstream.job.live.Job;
import io.cdcstream.job.live.Services;
import io.cdcstream.job.runner.Janitor;
import io.cdcstream.job.runner.JobLifecycle;
import io.cdcstream.job.state.JobErrors;
import io.cdcstream.job.state.JobRecord;
import io.cdcstream.job.state.Progress;
import io.cdcstream.job.state.Warning;
import io.cdcstream.job.thread.Cancellable;
import io.cdcstream.source.Source;
import io.cdcstream.statement.JobStatement;
import io.cdcstream.tvf.SourceClaims;
import io.cdcstream.tvf.SourceSettings;
import java.util.List;
import java.util.Objects;
import org.jspecify.annotations.Nullable;

/** Carries an ALTER JOB out. A statement that is refused, cancelled or cut short by a crash leaves the job as it was. */
public final class AlterJob {
    private final Job job;
    private final Services services;
    private volatile @Nullable Source source;

    private AlterJob(Job job, Services services) {
        this.job = job;
        this.services = services;
    }

    /** Gives the client's warnings. */
    public static List<String> run(
            JobStatement.AlterJob statement, JobLifecycle lifecycle, @Nullable String database, Services services) {
        Job job = lifecycle.job();
        AlterJob alter = new AlterJob(job, services);
        return lifecycle.whilePaused(
                alter::cancel, () -> alter.apply(AlterRequest.of(statement, job.definition(), database)));
    }

    private List<String> apply(AlterRequest amendment) {
        if (!amendment.needsChecks()) {
            JobRecord stored = job.record();
            save(amendment, new JobRecord(amendment.definition(), stored.start(), stored.control()), job.claim());
            return amendment.report().warnings();
        }
        SourceSettings before = job.arguments().source();
        SourceClaims.Claim old = job.claim();
        SourceClaims.Claim claim = !amendment.changesServer()
                        && Objects.equals(
                                before.serverIds(),
                                amendment.arguments().source().serverIds())
                ? old
                : services.claims()
                        .instead(
                                old,
                                amendment.arguments(),
                                Long.toString(job.definition().id()));
        try {
            save(amendment, check(amendment.withServerId(claim.serverId())), claim);
        } finally {
            if (!claim.equals(old)) {
                (claim.equals(job.claim()) ? old : claim).close();
            }
        }
        List<String> own = Janitor.ownObjects(job.definition(), job.arguments());
        if (amendment.changesServer() && !own.isEmpty()) {
            amendment
                    .report()
                    .warn("If %s is another server that lives on, drop the %s there, or it keeps WAL for ever."
                            .formatted(before.url().address(), own.get(0)));
        }
        return amendment.report().warnings();
    }

    private JobRecord check(AlterRequest amendment) {
        if (JobForm.of(amendment.definition()) instanceof FeedForm feed && job.form() instanceof FeedForm before) {
            // Its last batch is sent once the job runs: this statement may be what mends the way to the brokers.
            feed.checkChange(before, services.feeds(), amendment.report());
            feed.checkTarget(services.targetOf(amendment.definition()));
        } else {
            // A commit that was cut short could otherwise move the job after the fact.
            job.target().settle(job.definition().id());
        }
        Progress progress = job.recover();
        List<Warning> warnings = job.state().warnings();
        try (Source opened = services.openSource(amendment.definition(), amendment.arguments(), amendment.report())) {
            source = opened;
            AlterReview alteration = new AlterReview(amendment, job.record(), progress, opened, services);
            JobRecord altered = Cancellable.call(opened, () -> alteration.check(warnings));
            services.drivers().keep(amendment.arguments().source().driverUrl());
            return altered;
        }
    }

    private void save(AlterRequest amendment, JobRecord altered, SourceClaims.Claim claim) {
        if (altered.equals(job.record()) && amendment.offset().isEmpty()) {
            throw JobErrors.refusal(
                    "No properties or sql are changed: %s is already as the statement says."
                            .formatted(job.definition()),
                    "");
        }
        job.altered(altered, claim);
    }

    private void cancel() {
        Source open = source;
        if (open != null) {
            open.close();
        }
    }
}
