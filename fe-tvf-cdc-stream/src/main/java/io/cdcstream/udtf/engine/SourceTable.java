package io.cdcstream.udtf.engine;

import io.cdcstream.change.TableSchema;
import io.cdcstream.error.CdcException;
import io.cdcstream.error.ErrorCode;
import io.cdcstream.error.Problem;
import io.cdcstream.reader.Sources;
import io.cdcstream.source.Endpoint;
import io.cdcstream.source.Findings;
import io.cdcstream.source.ReadRequest;
import io.cdcstream.source.Source;
import io.cdcstream.source.SourceConfig;
import io.cdcstream.sql.Report;
import io.cdcstream.tvf.Arguments;
import io.cdcstream.tvf.SourceClaims;
import io.cdcstream.tvf.SourceSettings;
import io.cdcstream.tvf.SourceType;
import java.sql.Driver;
import java.time.Duration;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.UUID;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.TimeUnit;
import java.util.function.Function;

/** The source's table for the length of one call, which ends at its time limit whatever the source does. */
final class SourceTable {
    private static final SourceClaims CLAIMS = new SourceClaims();
    private static final String SOCKET_TIMEOUT = "socketTimeout";
    private static final long POSTGRES_SILENCE_SECONDS = 60;

    private final Arguments arguments;
    private final Source source;
    private final CallLimits limits;
    private final long startNanos = System.nanoTime();
    private final CountDownLatch done = new CountDownLatch(1);
    private volatile boolean expired;

    interface Work<T> {
        T run(SourceTable table) throws InterruptedException;
    }

    private SourceTable(Arguments arguments, Source source, CallLimits limits) {
        this.arguments = arguments;
        this.source = source;
        this.limits = limits;
    }

    static <T> T use(Arguments arguments, Function<SourceType, Driver> drivers, CallLimits limits, Work<T> work) {
        SourceSettings settings = arguments.source();
        try (SourceClaims.Claim claim = CLAIMS.forQuery(settings)) {
            String id = UUID.randomUUID().toString().replace("-", "");
            SourceConfig config = settings.resolve(
                    new SourceSettings.Reader(id, claim.serverId(), settings.zone()),
                    new Bundled(drivers),
                    new Report());
            return new SourceTable(arguments, Sources.open(impatient(config, limits.time())), limits).run(work);
        }
    }

    Arguments arguments() {
        return arguments;
    }

    Source source() {
        return source;
    }

    CallLimits limits() {
        return limits;
    }

    Duration elapsed() {
        return Duration.ofNanos(System.nanoTime() - startNanos);
    }

    ReadRequest request() {
        return arguments.request(Arguments.Use.QUERY);
    }

    /** Throws if anything rules the read out, and gives the warnings. */
    List<Problem> check() {
        Findings findings = source.check(request());
        if (!findings.problems().isEmpty()) {
            throw CdcException.of(ErrorCode.SOURCE_MISCONFIGURED, findings.problems());
        }
        Report report = new Report();
        arguments.checkAgainst(describe(), report);
        report.throwIfRefused();
        return findings.warnings();
    }

    TableSchema describe() {
        return source.describe(arguments.table());
    }

    private <T> T run(Work<T> work) {
        Thread caller = Thread.currentThread();
        Thread watchdog = new Thread(() -> abortAtLimit(caller), "cdc-stream-udtf-limit");
        watchdog.setDaemon(true);
        watchdog.start();
        try {
            return work.run(this);
        } catch (InterruptedException e) {
            throw expired ? outOfTime() : CdcException.interrupted(e);
        } catch (CdcException e) {
            throw expired ? outOfTime() : e;
        } finally {
            done.countDown();
            awaitEnd(watchdog);
            source.close();
        }
    }

    private void abortAtLimit(Thread caller) {
        try {
            if (!done.await(limits.time().toSeconds(), TimeUnit.SECONDS)) {
                expired = true;
                caller.interrupt();
                source.close();
            }
        } catch (InterruptedException e) {
            Thread.currentThread().interrupt();
        }
    }

    private void awaitEnd(Thread watchdog) {
        boolean interrupted = Thread.interrupted();
        while (watchdog.isAlive()) {
            try {
                watchdog.join();
            } catch (InterruptedException e) {
                interrupted = true;
            }
        }
        interrupted |= Thread.interrupted();
        // The watchdog's own interrupt is not passed on.
        if (interrupted && !expired) {
            Thread.currentThread().interrupt();
        }
    }

    private CdcException outOfTime() {
        return new CdcException(
                ErrorCode.SOURCE_UNAVAILABLE,
                "Reading %s took more than the %d seconds that one call may take."
                        .formatted(arguments.table(), limits.time().toSeconds()),
                "Check that the source answers and that no lock holds the table. To raise the limit, set -D%s on the backends."
                        .formatted(CallLimits.SECONDS_PROPERTY));
    }

    /** Closing a source cannot abort a login under way, so the sockets themselves must give up in time. */
    private static SourceConfig impatient(SourceConfig config, Duration limit) {
        Duration patience = limit.plusSeconds(1);
        if (config instanceof SourceConfig.Postgres postgres) {
            long seconds = Math.min(patience.toSeconds(), POSTGRES_SILENCE_SECONDS);
            return new SourceConfig.Postgres(
                    withTimeout(postgres.endpoint(), seconds),
                    postgres.database(),
                    postgres.slot(),
                    postgres.publication());
        }
        long millis = Math.min(patience.toMillis(), Integer.MAX_VALUE);
        SourceConfig.MySql mysql = (SourceConfig.MySql) config;
        return new SourceConfig.MySql(withTimeout(mysql.endpoint(), millis), mysql.serverId());
    }

    private static Endpoint withTimeout(Endpoint endpoint, long longest) {
        Map<String, String> options = new HashMap<>(endpoint.options());
        String given = options.getOrDefault(SOCKET_TIMEOUT, "");
        if (!given.matches("[1-9][0-9]{0,9}") || Long.parseLong(given) > longest) {
            options.put(SOCKET_TIMEOUT, Long.toString(longest));
        }
        return new Endpoint(
                endpoint.host(),
                endpoint.port(),
                options,
                endpoint.driver(),
                endpoint.user(),
                endpoint.password(),
                endpoint.tls(),
                endpoint.zone());
    }

    private record Bundled(Function<SourceType, Driver> drivers) implements SourceSettings.Resources {
        @Override
        public Driver driver(SourceSettings settings, Report report) {
            return drivers.apply(settings.type());
        }

        @Override
        public String certificate(String fileName) {
            throw new CdcException(
                    ErrorCode.INVALID_STATEMENT,
                    "The plugin cannot read FILE:%s, or any file made by CREATE FILE.".formatted(fileName),
                    "Give the certificate's PEM text as ssl_rootcert.");
        }
    }
}
