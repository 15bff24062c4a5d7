package io.cdcstream.target.doris;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.cdcstream.error.CdcException;
import io.cdcstream.error.ErrorCode;
import io.cdcstream.source.Tls;
import io.cdcstream.source.TrustStoreFile;
import io.cdcstream.sql.TableName;
import java.net.URI;
import java.sql.Connection;
import java.sql.SQLException;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Properties;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.atomic.AtomicLong;
import javax.net.ssl.SSLContext;
import org.apache.hc.client5.http.config.ConnectionConfig;
import org.apache.hc.client5.http.impl.classic.CloseableHttpClient;
import org.apache.hc.client5.http.impl.classic.HttpClients;
import org.apache.hc.client5.http.impl.io.ManagedHttpClientConnectionFactory;
import org.apache.hc.client5.http.impl.io.PoolingHttpClientConnectionManagerBuilder;
import org.apache.hc.client5.http.ssl.DefaultClientTlsStrategy;
import org.apache.hc.core5.http.config.CharCodingConfig;
import org.apache.hc.core5.http.config.Http1Config;
import org.apache.hc.core5.http.impl.io.HttpRequestExecutor;
import org.apache.hc.core5.io.CloseMode;
import org.apache.hc.core5.ssl.SSLContexts;
import org.apache.hc.core5.util.Timeout;

/** Opens connections to a cluster, and holds what they share. Safe for several threads. */
final class Cluster implements AutoCloseable {
    /** What Doris is given for one load. It also bounds how long an orphaned load holds its label. */
    static final Duration LOAD_TIMEOUT = Duration.ofMinutes(5);

    /** Longer than a load may take, so that Doris's own verdict comes first. */
    static final Duration REPLY_TIMEOUT = LOAD_TIMEOUT.plusSeconds(30);

    private static final Duration CONNECT_TIMEOUT = Duration.ofSeconds(5);
    private static final Timeout CONTINUE_TIMEOUT = Timeout.ofSeconds(60);
    private static final long LARGEST_LOAD = 96L << 20;
    private static final int MOST_REQUESTS = 1024;

    private final DorisConfig config;
    private final Rotation frontends;
    private final Rotation httpFrontends;
    private final Rotation loaders;
    private final CloseableHttpClient http;
    private final AtomicLong loadLimit = new AtomicLong(LARGEST_LOAD);
    private final Map<TableName, Pace> paces = new ConcurrentHashMap<>();
    private final TrustStoreFile trustStore;

    Cluster(DorisConfig config) {
        this.config = config;
        this.trustStore = new TrustStoreFile(config.rootCertificates().isEmpty() ? List.of() : tls().roots());
        this.frontends = new Rotation(config.frontends());
        this.httpFrontends = new Rotation(config.http());
        this.loaders = config.backends().isEmpty() ? httpFrontends : new Rotation(config.backends());
        this.http =
                httpClient(config.rootCertificates().isEmpty() ? SSLContexts.createSystemDefault() : tls().context());
    }

    DorisConfig config() {
        return config;
    }

    CloseableHttpClient http() {
        return http;
    }

    Rotation httpFrontends() {
        return httpFrontends;
    }

    /** Where loads are sent. */
    Rotation loaders() {
        return loaders;
    }

    Pace paceOf(TableName table) {
        return paces.computeIfAbsent(table, any -> new Pace());
    }

    /** The most bytes to send in one load. */
    long loadLimit() {
        return loadLimit.get();
    }

    void refusedLoadOf(long bytes) {
        loadLimit.accumulateAndGet(bytes * 3 / 4, Math::min);
    }

    /** Connects to the first frontend that answers. */
    Connection connect() {
        List<String> failures = new ArrayList<>();
        for (URI frontend : frontends.inTurn()) {
            try {
                return connect(frontend);
            } catch (SQLException e) {
                if (DorisErrors.isLoginRefused(e)) {
                    throw DorisErrors.loginRefused(String.valueOf(e.getMessage()));
                }
                failures.add(frontend.getAuthority() + " (" + DorisErrors.rootMessage(e) + ")");
                frontends.passOver(frontend);
            }
        }
        throw new CdcException(
                ErrorCode.TARGET_UNAVAILABLE,
                "Cannot reach Doris's SQL port at %s.".formatted(String.join(", ", failures)),
                "Check that a frontend is running, and that --doris names its query port, usually 9030.");
    }

    private Connection connect(URI frontend) throws SQLException {
        Properties options = new Properties();
        options.putAll(Map.of(
                "user",
                config.user(),
                "password",
                config.password().reveal(),
                "characterEncoding",
                "UTF-8",
                "connectTimeout",
                Long.toString(CONNECT_TIMEOUT.toMillis()),
                "socketTimeout",
                Long.toString(CONNECT_TIMEOUT.multipliedBy(2).toMillis()),
                "sslMode",
                config.sqlTls() ? "VERIFY_IDENTITY" : "DISABLED",
                "tinyInt1isBit",
                "false",
                // Else the driver sets variables of its own around the user's statements.
                "netTimeoutForStreamingResults",
                "0",
                "jdbcCompliantTruncation",
                "false",
                "maxAllowedPacket",
                Integer.toString(1 << 30)));
        String url = "jdbc:mysql://" + frontend.getAuthority() + "/";
        if (config.sqlTls() && !config.rootCertificates().isEmpty()) {
            trustStore.addTo(options);
        }
        return new com.mysql.cj.jdbc.Driver().connect(url, options);
    }

    private Tls tls() {
        return new Tls(Tls.Mode.VERIFY_CA, config.rootCertificates());
    }

    /** It neither redirects nor retries by itself: only a label's state may decide whether a load is sent again. */
    private static CloseableHttpClient httpClient(SSLContext tls) {
        return HttpClients.custom()
                .setConnectionManager(PoolingHttpClientConnectionManagerBuilder.create()
                        .setConnectionFactory(ManagedHttpClientConnectionFactory.builder()
                                .charCodingConfig(CharCodingConfig.custom()
                                        .setCharset(UTF_8)
                                        .build())
                                .build())
                        .setTlsSocketStrategy(new DefaultClientTlsStrategy(tls))
                        .setDefaultConnectionConfig(ConnectionConfig.custom()
                                .setConnectTimeout(Timeout.of(CONNECT_TIMEOUT))
                                .build())
                        .setMaxConnPerRoute(MOST_REQUESTS)
                        .setMaxConnTotal(MOST_REQUESTS)
                        .build())
                .setRequestExecutor(new HttpRequestExecutor(
                        Http1Config.custom()
                                .setWaitForContinueTimeout(CONTINUE_TIMEOUT)
                                .build(),
                        null,
                        null))
                .setConnectionReuseStrategy((request, response, context) -> false)
                .setUserAgent("cdc-stream")
                .disableRedirectHandling()
                .disableAutomaticRetries()
                .disableContentCompression()
                .disableCookieManagement()
                .build();
    }

    @Override
    public synchronized void close() {
        http.close(CloseMode.IMMEDIATE);
        trustStore.close();
    }
}
