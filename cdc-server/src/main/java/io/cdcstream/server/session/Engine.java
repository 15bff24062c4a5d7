package io.cdcstream.server.session;

import io.cdcstream.job.Scheduler;
import io.cdcstream.job.folder.DataFolder;
import io.cdcstream.job.status.Counters;
import io.cdcstream.job.status.JobStatus;
import io.cdcstream.job.thread.Threads;
import io.cdcstream.target.doris.DorisConfig;
import io.cdcstream.target.doris.DorisTarget;
import io.cdcstream.target.embedded.EmbeddedDatabase;
import io.cdcstream.target.rocketmq.RocketMqTargets;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.concurrent.ConcurrentSkipListMap;
import java.util.concurrent.ScheduledExecutorService;
import java.util.concurrent.ScheduledThreadPoolExecutor;
import java.util.concurrent.atomic.AtomicLong;
import org.jspecify.annotations.Nullable;

/** The embedded database, the scheduler that writes to it, and the sessions that use both. */
public final class Engine implements AutoCloseable {
    private final Path dataFolder;
    private final EmbeddedDatabase database;
    private final @Nullable DorisTarget doris;
    private final Scheduler scheduler;
    private final CreationLog creations;
    private final ServerLimits limits;
    private final KnownVariables variables;
    private final Map<Long, Session> sessions = new ConcurrentSkipListMap<>();
    private final AtomicLong lastClientId = new AtomicLong();
    private final AtomicLong statements = new AtomicLong();
    private final long startNanos = System.nanoTime();
    private final ScheduledThreadPoolExecutor timer = new ScheduledThreadPoolExecutor(1, Threads.named("cdc-timer"));

    /** Totals since the start. */
    public record Statistics(Duration uptime, int sessions, long statements) {}

    private Engine(
            Path dataFolder,
            EmbeddedDatabase database,
            @Nullable DorisTarget doris,
            Scheduler scheduler,
            CreationLog creations,
            ServerLimits limits) {
        this.dataFolder = dataFolder;
        this.database = database;
        this.doris = doris;
        this.scheduler = scheduler;
        this.creations = creations;
        this.limits = limits;
        this.variables = new KnownVariables(limits);
        timer.setRemoveOnCancelPolicy(true);
    }

    /** Opens the database and resumes the jobs. The caller closes the folder, after the engine. With a cluster, jobs write to that, and the embedded database only runs queries of the table functions. */
    public static Engine start(
            DataFolder folder,
            long memoryLimit,
            List<String> allowedLocations,
            ServerLimits limits,
            @Nullable DorisConfig cluster) {
        EmbeddedDatabase database = EmbeddedDatabase.open(folder.embedded(), memoryLimit);
        DorisTarget doris = null;
        try {
            doris = cluster == null ? null : DorisTarget.open(cluster, folder.doris());
            Scheduler scheduler =
                    Scheduler.start(folder, doris == null ? database : doris, new RocketMqTargets(), allowedLocations);
            return new Engine(folder.root(), database, doris, scheduler, new CreationLog(folder.statements()), limits);
        } catch (RuntimeException e) {
            if (doris != null) {
                doris.close();
            }
            database.close();
            throw e;
        }
    }

    public long nextClientId() {
        return lastClientId.incrementAndGet();
    }

    public synchronized Session newSession(Client client) {
        if (client.isMonitor() && sessionsSeenBy(client).size() >= MonitorRules.MOST_CONNECTIONS) {
            throw MonitorRules.tooManyConnections();
        }
        Variables own = new Variables(variables, client);
        DorisRelay relay = doris == null || client.isMonitor() ? null : new DorisRelay(doris.newSession());
        Session session = new Session(this, client, own, database.newSession(own), relay);
        sessions.put(client.id(), session);
        return session;
    }

    public List<JobStatus> jobs() {
        return scheduler.jobs();
    }

    public Counters counters() {
        return scheduler.counters();
    }

    /** Where jobs write, for a heading. */
    public String targetName() {
        return doris == null ? "embedded tables" : "Doris";
    }

    public Path dataFolder() {
        return dataFolder;
    }

    public ServerLimits limits() {
        return limits;
    }

    public Statistics statistics() {
        return new Statistics(Duration.ofNanos(System.nanoTime() - startNanos), sessions.size(), statements.get());
    }

    /** Whether no client is running a statement, or has run one within that time. The monitor account does not count. */
    public boolean isQuietFor(Duration time) {
        return sessions.values().stream()
                .filter(session -> !session.client().isMonitor())
                .map(session -> session.activity().snapshot())
                .allMatch(now -> now.sql() == null && now.duration().compareTo(time) >= 0);
    }

    public ScheduledExecutorService timer() {
        return timer;
    }

    /** Cancels what a session is running, and unless {@code onlyQuery} drops its connection. */
    public void kill(Client killer, long id, boolean onlyQuery) {
        Session victim = sessions.get(id);
        if (victim == null || !killer.sees(victim.client())) {
            throw new SqlFailure(
                    SqlError.UNKNOWN_CONNECTION, "Unknown thread id: %d. SHOW PROCESSLIST lists them.".formatted(id));
        }
        if (onlyQuery) {
            victim.activity().cancel();
        } else {
            victim.client().disconnect().run();
            victim.abandon();
        }
    }

    Scheduler scheduler() {
        return scheduler;
    }

    CreationLog creations() {
        return creations;
    }

    List<Session> sessionsSeenBy(Client client) {
        return sessions.values().stream()
                .filter(session -> client.sees(session.client()))
                .toList();
    }

    void countStatement() {
        statements.incrementAndGet();
    }

    void remove(Session session) {
        sessions.remove(session.id());
    }

    /** Sessions are closed first, by their owners. */
    @Override
    public void close() {
        try (database;
                doris) {
            scheduler.close();
        } finally {
            timer.shutdownNow();
        }
    }
}
