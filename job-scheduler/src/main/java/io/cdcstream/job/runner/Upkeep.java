package io.cdcstream.job.runner;

import static java.util.Objects.requireNonNull;

import io.cdcstream.change.Position;
import io.cdcstream.error.CdcException;
import io.cdcstream.job.live.Job;
import io.cdcstream.job.live.Services;
import io.cdcstream.job.state.JobDefinition;
import io.cdcstream.job.status.LagMeter;
import io.cdcstream.job.thread.Threads;
import io.cdcstream.source.Source;
import io.cdcstream.sql.Report;
import java.time.Duration;
import java.util.Collections;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.RejectedExecutionException;
import java.util.concurrent.ScheduledExecutorService;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * Does for each job what its runner cannot: measures the lag while the job is paused or stuck at its target, and has
 * it try again after a failure. Each piece of work gets a thread of its own, so a dead source holds up no other job.
 */
public final class Upkeep implements AutoCloseable {
    private static final Logger LOG = LoggerFactory.getLogger(Upkeep.class);
    private static final Duration TICK = Duration.ofMillis(500);

    /** A running job measures more often by itself, over the connection that it has. */
    private static final Duration SHORTEST_REST = Duration.ofSeconds(4);

    private static final Duration LONGEST_REST = Duration.ofSeconds(10);

    /** Many failed logins can lock an account. */
    private static final Duration REST_AFTER_REFUSAL = Duration.ofMinutes(5);

    private final Services services;
    private final Supplier<List<JobLifecycle>> jobs;
    private final Map<JobLifecycle, Watch> watches = new ConcurrentHashMap<>();
    private final ScheduledExecutorService clock = Threads.clock("cdc-upkeep");
    private final ExecutorService workers = Threads.asNeeded("cdc-upkeep-work");

    private static final class Watch {
        final AtomicBoolean probing = new AtomicBoolean();
        final AtomicBoolean resuming = new AtomicBoolean();
        volatile @Nullable Source source;
        volatile @Nullable JobDefinition refusedFor;

        void abort() {
            Source open = source;
            if (open != null) {
                open.close();
            }
        }
    }

    public Upkeep(Services services, Supplier<List<JobLifecycle>> jobs) {
        this.services = services;
        this.jobs = jobs;
    }

    @SuppressWarnings("FutureReturnValueIgnored") // A tick only hands work out, and that reports its own failure.
    public void start() {
        clock.scheduleWithFixedDelay(this::tick, TICK.toMillis(), TICK.toMillis(), TimeUnit.MILLISECONDS);
    }

    private void tick() {
        Set<JobLifecycle> current = Set.copyOf(jobs.get());
        watches.forEach((job, watch) -> {
            if (!current.contains(job)) {
                watches.remove(job);
                hand(new AtomicBoolean(), watch::abort);
            }
        });
        long now = System.currentTimeMillis();
        for (JobLifecycle lifecycle : current) {
            Job job = lifecycle.job();
            Watch watch = watches.computeIfAbsent(lifecycle, any -> new Watch());
            if (job.pauses().isTryDue(now)) {
                hand(watch.resuming, () -> lifecycle.autoResume(now));
            }
            if (job.arguments().offset().readsLog() && job.state().meter().isProbeDue(now, rest(job, watch))) {
                hand(watch.probing, () -> probe(job, watch));
            }
        }
    }

    private static Duration rest(Job job, Watch watch) {
        if (job.definition().equals(watch.refusedFor)) {
            return REST_AFTER_REFUSAL;
        }
        return Collections.max(
                List.of(SHORTEST_REST, Collections.min(List.of(job.properties().maxInterval(), LONGEST_REST))));
    }

    private void hand(AtomicBoolean busy, Runnable work) {
        if (busy.getAndSet(true)) {
            return;
        }
        try {
            workers.execute(() -> {
                try {
                    work.run();
                } catch (RuntimeException e) {
                    LOG.warn("The upkeep of a job failed", e);
                } finally {
                    busy.set(false);
                }
            });
        } catch (RejectedExecutionException stopping) {
            busy.set(false);
        }
    }

    private void probe(Job job, Watch watch) {
        JobDefinition definition = job.definition();
        Position position = requireNonNull(job.state().progress().checkpoint().position());
        LagMeter meter = job.state().meter();
        try (Source source = services.openSource(definition, job.arguments(), new Report())) {
            watch.source = source;
            LagProbe.take(source, source.locate(position), meter, services);
            watch.refusedFor = null;
        } catch (CdcException e) {
            meter.sawNothing(System.currentTimeMillis());
            watch.refusedFor = e.code().isTransient() ? null : definition;
        } finally {
            watch.source = null;
        }
    }

    @Override
    public void close() {
        clock.shutdownNow();
        workers.shutdown();
        watches.values().forEach(Watch::abort);
    }
}
