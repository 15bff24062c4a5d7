package io.cdcstream.job.runner;

import static java.util.Objects.requireNonNull;

import io.cdcstream.error.CdcException;
import io.cdcstream.job.form.JobForm;
import io.cdcstream.job.live.Services;
import io.cdcstream.job.state.JobDefinition;
import io.cdcstream.job.thread.Cancellable;
import io.cdcstream.job.thread.Threads;
import io.cdcstream.source.Source;
import io.cdcstream.sql.Report;
import io.cdcstream.tvf.JobArguments;
import io.cdcstream.tvf.SourceSettings;
import io.cdcstream.tvf.SourceType;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.Optional;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.RejectedExecutionException;
import java.util.concurrent.ScheduledExecutorService;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.TimeoutException;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** Removes what a dropped or half-created job has left, and keeps trying while the source is away. */
public final class Janitor implements AutoCloseable {
    private static final Logger LOG = LoggerFactory.getLogger(Janitor.class);
    private static final Duration FIRST_DELAY = Duration.ofSeconds(1);
    private static final Duration LONGEST_DELAY = Duration.ofMinutes(1);
    private static final Duration PATIENCE = Duration.ofSeconds(15);
    private static final Duration STOP_TIMEOUT = Duration.ofSeconds(10);

    private final Services services;
    private final ScheduledExecutorService clock = Threads.clock("cdc-janitor");

    /** A source that does not answer holds up only its own job's clean-up. */
    private final ExecutorService executor = Threads.asNeeded("cdc-janitor-work");

    public Janitor(Services services) {
        this.services = services;
    }

    /** The objects that the job makes on its source, such as "publication doris_pub_1". */
    public static List<String> ownObjects(JobDefinition job, JobArguments arguments) {
        return ownObjects(job, arguments, "replication slot %s", "publication %s");
    }

    private static List<String> ownObjects(
            JobDefinition job, JobArguments arguments, String slotText, String publicationText) {
        SourceSettings source = arguments.source();
        List<String> objects = new ArrayList<>();
        if (source.type() == SourceType.POSTGRES && arguments.offset().readsLog()) {
            if (source.slot() == null) {
                objects.add(String.format(
                        slotText, source.slotOf(Long.toString(job.id())).name()));
            }
            if (source.publication() == null) {
                objects.add(String.format(
                        publicationText,
                        source.publicationOf(Long.toString(job.id())).name()));
            }
        }
        return objects;
    }

    /** Tries now, for a while. If that fails, says what is left, and goes on trying by itself. */
    public Optional<String> clean(JobDefinition job) {
        try {
            return executor.submit(() -> {
                        Optional<String> left = attempt(job);
                        left.ifPresent(any -> schedule(job, FIRST_DELAY));
                        return left;
                    })
                    .get(PATIENCE.toMillis(), TimeUnit.MILLISECONDS);
        } catch (TimeoutException | RejectedExecutionException e) {
            return Optional.of(leftOver(job, "There is no answer yet."));
        } catch (InterruptedException e) {
            throw CdcException.interrupted(e);
        } catch (ExecutionException e) {
            throw CdcException.from(requireNonNull(e.getCause()));
        }
    }

    /** Waits a moment, since the source may still be at work on a request whose sender is gone. */
    public void cleanSoon(JobDefinition job) {
        schedule(job, FIRST_DELAY);
    }

    @SuppressWarnings("FutureReturnValueIgnored") // An attempt reports its own failure.
    private void schedule(JobDefinition job, Duration delay) {
        Runnable retry = () -> attempt(job).ifPresent(left -> {
            if (delay.compareTo(FIRST_DELAY) <= 0) {
                LOG.warn("{}", left);
            }
            schedule(job, Collections.min(List.of(delay.multipliedBy(2).plus(FIRST_DELAY), LONGEST_DELAY)));
        });
        try {
            clock.schedule(() -> executor.execute(retry), delay.toMillis(), TimeUnit.MILLISECONDS);
        } catch (RejectedExecutionException stopping) {
            LOG.debug("The next start will clean up after {}", job);
        }
    }

    private Optional<String> attempt(JobDefinition job) {
        JobArguments arguments = JobForm.of(job).arguments();
        try {
            release(job, arguments);
        } catch (RuntimeException e) {
            return Optional.of(leftOver(job, CdcException.from(e).getMessage()));
        }
        try {
            services.targetOf(job).forget(job.id());
            services.store().delete(job.id());
            return Optional.empty();
        } catch (RuntimeException e) {
            return Optional.of(stateLeftOver(job, CdcException.from(e).getMessage()));
        }
    }

    private static String leftOver(JobDefinition job, String reason) {
        JobArguments arguments = JobForm.of(job).arguments();
        List<String> objects = ownObjects(job, arguments);
        if (objects.isEmpty()) {
            return stateLeftOver(job, reason);
        }
        List<String> removals =
                ownObjects(job, arguments, "SELECT pg_drop_replication_slot('%s');", "DROP PUBLICATION IF EXISTS %s;");
        return ("Of %s, these may be left in database %s at %s: %s. A slot keeps WAL until it is dropped. %s"
                        + " This server goes on trying; to remove them yourself, run there: %s")
                .formatted(
                        job,
                        arguments.source().database(),
                        arguments.source().url().address(),
                        String.join(", ", objects),
                        reason,
                        String.join(" ", removals));
    }

    private static String stateLeftOver(JobDefinition job, String reason) {
        return "The stored state of %s is not removed yet. %s This server goes on trying.".formatted(job, reason);
    }

    private void release(JobDefinition job, JobArguments arguments) {
        if (!ownObjects(job, arguments).isEmpty()) {
            try (Source source = services.openSource(job, arguments, new Report())) {
                Cancellable.call(source, () -> {
                    source.release();
                    return true;
                });
            }
        }
    }

    @Override
    public void close() {
        clock.shutdownNow();
        executor.shutdownNow();
        try {
            if (!executor.awaitTermination(STOP_TIMEOUT.toMillis(), TimeUnit.MILLISECONDS)) {
                LOG.warn("A clean-up is still under way; the next start will repeat it");
            }
        } catch (InterruptedException e) {
            Thread.currentThread().interrupt();
        }
    }
}
