package io.cdcstream.source.postgres;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.cdcstream.error.CdcException;
import io.cdcstream.error.ErrorCode;
import io.cdcstream.source.Endpoint;
import io.cdcstream.source.SourceConfig;
import io.cdcstream.source.Tls;
import io.cdcstream.source.jdbc.Connections;
import java.io.IOException;
import java.net.URLEncoder;
import java.nio.file.Files;
import java.nio.file.Path;
import java.security.GeneralSecurityException;
import java.sql.Connection;
import java.sql.Driver;
import java.sql.SQLException;
import java.time.Duration;
import java.util.Arrays;
import java.util.Locale;
import java.util.Map;
import java.util.Properties;
import java.util.Set;
import java.util.regex.Pattern;
import javax.net.ssl.SSLHandshakeException;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** Opens connections that all print values alike, whatever the server, role or JVM prefers, and explains their failures. */
final class Connector {
    static final String UNDEFINED_TABLE = "42P01";
    static final String UNDEFINED_COLUMN = "42703";
    static final String NO_PRIVILEGE = "42501";
    static final String DUPLICATE_OBJECT = "42710";
    static final String LOCK_NOT_AVAILABLE = "55P03";
    static final String UNDEFINED_SCHEMA = "3F000";
    static final String UNDEFINED_FUNCTION = "42883";
    static final String DEADLOCK = "40P01";
    static final String UNDEFINED_OBJECT = "42704";

    private static final String[] NOT_UNICODE = {"22021", "22P05"};
    private static final Logger LOG = LoggerFactory.getLogger(Connector.class);
    private static final Driver BUNDLED = new org.postgresql.Driver();
    private static final int DEFAULT_SILENCE_SECONDS = 60;
    private static final Set<String> OVERRIDDEN_OPTIONS =
            Set.of("ssl", "sslfactory", "sslfactoryarg", "sslrootcert", "replication", "readonly", "autosave");
    private static final Pattern TRANSIENT_STATE = Pattern.compile("(08|40|53|57|58)...|55006|55P03");

    /**
     * The condition leaves out settings that the server's version lacks. A wait for a lock ends before we would give the
     * connection up, or else each retry would leave another process waiting.
     */
    private static final String SETTINGS = """
            SELECT pg_catalog.set_config(name, value, false)
            FROM (VALUES ('search_path', 'pg_catalog'), ('TimeZone', 'UTC'), ('DateStyle', 'ISO, MDY'),
                ('IntervalStyle', 'postgres'), ('extra_float_digits', '3'), ('bytea_output', 'hex'),
                ('standard_conforming_strings', 'on'), ('quote_all_identifiers', 'off'), ('array_nulls', 'on'),
                ('row_security', 'off'), ('client_min_messages', 'warning'), ('jit', 'off'),
                ('default_transaction_isolation', 'read committed'), ('default_transaction_read_only', 'off'),
                ('statement_timeout', '0'), ('lock_timeout', '%2$dms'), ('transaction_timeout', '0'),
                ('idle_session_timeout', '0'), ('idle_in_transaction_session_timeout', '%1$ds'),
                ('wal_sender_timeout', '%1$ds')) wanted (name, value)
            WHERE pg_catalog.current_setting(name, true) IS NOT NULL""";

    private final Endpoint endpoint;
    private final String database;

    Connector(SourceConfig.Postgres config) {
        this.endpoint = config.endpoint();
        this.database = config.database();
    }

    /** How long the server may say nothing before the connection counts as lost. */
    Duration silenceLimit() {
        String seconds = endpoint.options().getOrDefault("socketTimeout", "");
        return Duration.ofSeconds(
                seconds.matches("[1-9][0-9]{0,5}") ? Integer.parseInt(seconds) : DEFAULT_SILENCE_SECONDS);
    }

    /** Connections of the user's driver. */
    Connections newPool() {
        return new Connections(this::open, this::explain);
    }

    /** Connections that a {@link Wire} can take over. */
    Connections newBundledPool() {
        return new Connections(() -> logIn(BUNDLED, Map.of()), this::explain);
    }

    Connection open() {
        return logIn(endpoint.driver(), Map.of());
    }

    Connection openReplication() {
        return logIn(
                BUNDLED,
                Map.of("replication", "database", "assumeMinServerVersion", "10", "preferQueryMode", "simple"));
    }

    CdcException explain(SQLException failure) {
        boolean passing = isTransient(failure);
        String fix = hasState(failure, NO_PRIVILEGE)
                ? "Give the role what EXPLAIN CREATE JOB lists, and BYPASSRLS for a table with row-level security. Then try again."
                : hasState(failure, NOT_UNICODE)
                        ? "Correct that text at the source, then try again. The log keeps its bytes, so a job that met them there needs RESYNC JOB."
                        : "Mend that on the source, then try again.";
        return new CdcException(
                passing ? ErrorCode.SOURCE_UNAVAILABLE : ErrorCode.SOURCE_MISCONFIGURED,
                "PostgreSQL at %s failed: %s".formatted(endpoint.address(), words(failure)),
                passing ? "Check the server and the network; a job tries again by itself." : fix,
                failure);
    }

    static boolean hasState(@Nullable Throwable failure, String... states) {
        return failure instanceof SQLException sql && Arrays.asList(states).contains(sql.getSQLState());
    }

    /** The server's or the driver's message as one sentence. */
    static String words(SQLException failure) {
        String text = String.valueOf(failure.getMessage())
                .replaceFirst("^(ERROR|FATAL): ", "")
                .replaceAll("(?s)\\s+(Position|Where): .*", "")
                .replaceAll("\\.?\\s*\\n\\s*", ". ");
        return text.endsWith(".") ? text : text + ".";
    }

    private Connection logIn(Driver driver, Map<String, String> extra) {
        Properties properties = properties();
        properties.putAll(extra);
        Path roots = null;
        try {
            if (endpoint.tls().mode() == Tls.Mode.VERIFY_CA) {
                // A file is the one way to name several roots that every version of the driver knows.
                endpoint.tls().roots();
                roots = Files.createTempFile("cdc-stream-roots", ".pem");
                Files.writeString(roots, endpoint.tls().rootCertificates());
                properties.setProperty("sslrootcert", roots.toString());
            }
            String url = "jdbc:postgresql://" + endpoint.address() + "/" + URLEncoder.encode(database, UTF_8);
            Connection connection = driver.connect(url, properties);
            if (connection == null) {
                throw new CdcException(
                        ErrorCode.INVALID_STATEMENT,
                        "The driver %s does not accept %s."
                                .formatted(driver.getClass().getName(), url),
                        "Set driver_class to org.postgresql.Driver, and check jdbc_url.");
            }
            try {
                return Sql.execute(
                        connection,
                        SETTINGS.formatted(
                                silenceLimit().toSeconds(), silenceLimit().toMillis() * 3 / 4));
            } catch (SQLException e) {
                Connections.abort(connection);
                throw e;
            }
        } catch (SQLException e) {
            throw refused(e);
        } catch (IOException e) {
            throw new CdcException(
                    ErrorCode.TARGET_UNAVAILABLE,
                    "The root certificates cannot be put in a temporary file: " + e + ".",
                    "Make the folder that java.io.tmpdir names writable.",
                    e);
        } finally {
            if (roots != null && !roots.toFile().delete()) {
                LOG.debug("Could not delete {}", roots);
            }
        }
    }

    private Properties properties() {
        Properties properties = new Properties();
        properties.setProperty("ApplicationName", "cdc-stream");
        properties.setProperty("tcpKeepAlive", "true");
        endpoint.options().forEach((key, value) -> {
            if (!OVERRIDDEN_OPTIONS.contains(key.toLowerCase(Locale.ROOT))) {
                properties.setProperty(key, value);
            }
        });
        properties.setProperty("user", endpoint.user());
        properties.setProperty("password", endpoint.password().reveal());
        properties.setProperty("socketTimeout", Long.toString(silenceLimit().toSeconds()));
        properties.setProperty("gssEncMode", "disable");
        properties.setProperty(
                "sslmode",
                switch (endpoint.tls().mode()) {
                    case DISABLE -> "disable";
                    case REQUIRE -> "require";
                    case VERIFY_CA -> "verify-ca";
                });
        return properties;
    }

    private CdcException refused(SQLException failure) {
        String cause = words(failure);
        String fix = "Check jdbc_url, and that the server is running and can be reached from here.";
        boolean passing = isTransient(failure);
        if (failure.getCause() instanceof SSLHandshakeException handshake
                && handshake.getCause() instanceof GeneralSecurityException) {
            passing = false;
            fix = "Set ssl_rootcert to the certificate of the authority that signed the server's.";
        } else if (hasState(failure, "28P01", "28000")) {
            cause = "Access denied for user '%s': %s".formatted(endpoint.user(), cause);
            fix = "Check user and password, and that pg_hba.conf admits this host with this ssl_mode.";
        } else if (hasState(failure, "08004") && !cause.contains("SCRAM client initialization")) {
            // With those words, and no cause, the driver reports a connection lost in the list of mechanisms.
            passing = false;
            fix = "Check the password, and that ssl_mode suits the server.";
        } else if (hasState(failure, "3D000")) {
            fix = "Check database, or the database in jdbc_url.";
        }
        return new CdcException(
                passing ? ErrorCode.SOURCE_UNAVAILABLE : ErrorCode.SOURCE_MISCONFIGURED,
                "can not connect to jdbc source %s: %s".formatted(endpoint.address(), cause),
                fix,
                failure);
    }

    private static boolean isTransient(SQLException failure) {
        return failure.getSQLState() == null
                || TRANSIENT_STATE.matcher(failure.getSQLState()).matches();
    }
}
