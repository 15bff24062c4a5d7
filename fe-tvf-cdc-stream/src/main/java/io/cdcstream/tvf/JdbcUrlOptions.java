package io.cdcstream.tvf;

import io.cdcstream.source.Tls;
import io.cdcstream.sql.Report;
import java.time.DateTimeException;
import java.time.ZoneId;
import java.util.Collections;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/**
 * Sorts the options of a JDBC URL. Only those known to be harmless reach the driver: among the rest are some that read
 * local files, load classes, or change what a snapshot returns, such as {@code maxRows}.
 */
final class JdbcUrlOptions {
    private static final Map<SourceType, List<String>> PASSED_ON = Map.of(
            SourceType.MYSQL,
            List.of(
                    "allowPublicKeyRetrieval",
                    "connectTimeout",
                    "socketTimeout",
                    "tcpKeepAlive",
                    "tcpNoDelay",
                    "tcpRcvBuf",
                    "tcpSndBuf",
                    "useCompression",
                    "tinyInt1isBit",
                    "connectionAttributes",
                    "tlsVersions",
                    "enabledTLSProtocols",
                    "tlsCiphersuites",
                    "enabledSSLCipherSuites"),
            SourceType.POSTGRES,
            List.of(
                    "ApplicationName",
                    "connectTimeout",
                    "loginTimeout",
                    "socketTimeout",
                    "tcpKeepAlive",
                    "tcpNoDelay",
                    "receiveBufferSize",
                    "sendBufferSize",
                    "options",
                    "channelBinding",
                    "sslNegotiation"));

    /** Common in pasted URLs, and about things that the reader settles for itself. */
    private static final Pattern NEEDLESS = Pattern.compile(
            "useunicode|characterencoding|autoreconnect|usecursorfetch"
                    + "|rewritebatched.*|allowmultiqueries|useserverprepstmts|cacheprepstmts|prepstmtcache.*|currentschema"
                    + "|uselegacydatetimecode|usejdbccomplianttimezoneshift|failoverreadonly|stringtype|default(row)?fetchsize");

    private static final Pattern UNSAFE = Pattern.compile(
            ".*(infile|interceptors|factory|keystore|truststore|plugins?"
                    + "|classname|callback|configfile|keyfile|logfile|loggerfile|transform|deserialize|handler|provider|listener).*"
                    + "|logger|useconfigs|sslcert|sslkey|sslrootcert|sslhostnameverifier|service|passfile|ha\\.loadbalancestrategy");

    private static final Set<String> TLS_KEYS =
            Set.of("ssl", "sslmode", "usessl", "requiressl", "verifyservercertificate");
    private static final Set<String> ZONE_KEYS = Set.of("servertimezone", "connectiontimezone", "timezone");

    private final SourceType type;
    private final Report report;
    private final Map<String, String> passedOn = new LinkedHashMap<>();
    private @Nullable ZoneId zone;
    private Tls.Mode leastTls = Tls.Mode.DISABLE;
    private boolean namesSslMode;
    private boolean postgresSslFlag;
    private boolean credentialsSeen;

    JdbcUrlOptions(SourceType type, Report report) {
        this.type = type;
        this.report = report;
    }

    void add(String key, String value) {
        String name = key.toLowerCase(Locale.ROOT);
        Optional<String> known = PASSED_ON.getOrDefault(type, List.of()).stream()
                .filter(key::equalsIgnoreCase)
                .findFirst();
        if (known.isPresent()) {
            passedOn.put(known.get(), value);
        } else if (ZONE_KEYS.contains(name)) {
            setZone(key, value.strip());
        } else if (TLS_KEYS.contains(name)) {
            addTls(name, value.strip().toLowerCase(Locale.ROOT).replace('_', '-'));
        } else if (name.matches("user|password[123]?")) {
            credentialsSeen = true;
            report.warn("The credentials in jdbc_url are ignored: the parameters user and password count.");
        } else if (UNSAFE.matcher(name).matches() && !value.equalsIgnoreCase("false")) {
            report.refuse(
                    "%s of jdbc_url is not allowed: it would read a local file or load a class."
                            .formatted(describe(key)),
                    "Take it out. For a CA certificate, use ssl_mode=verify-ca with ssl_rootcert.");
        } else if (name.equals("gssencmode") && value.equalsIgnoreCase("require")) {
            report.refuse("jdbc_url asks for GSS encryption, which is not supported.", "Use ssl_mode instead.");
        } else if (!NEEDLESS.matcher(name).matches()) {
            report.warn("%s of jdbc_url is ignored.".formatted(describe(key)));
        }
    }

    /** What follows a password may be the rest of it, after an ampersand that was not escaped. */
    private String describe(String key) {
        return credentialsSeen || !key.matches("[\\w.]{1,64}") ? "An option" : "The option " + key;
    }

    private void setZone(String key, String value) {
        try {
            ZoneId named = value.equalsIgnoreCase("LOCAL")
                    ? ZoneId.systemDefault()
                    : ZoneId.of(
                            value.matches("(?i)(utc|gmt).*") ? value.toUpperCase(Locale.ROOT) : value,
                            Map.of("CTT", "Asia/Shanghai"));
            if (zone != null && !zone.getRules().equals(named.getRules())) {
                report.refuse("jdbc_url names two time zones, %s and %s.".formatted(zone, named), "Keep one.");
            }
            zone = named;
        } catch (DateTimeException e) {
            report.refuse(
                    "The option %s of jdbc_url does not name one time zone: %s."
                            .formatted(key, value.split("[;?]", 2)[0]),
                    "Give a name such as Asia/Shanghai or UTC, or an offset such as GMT%2B8.");
        }
    }

    private void addTls(String name, String value) {
        namesSslMode |= name.equals("sslmode");
        switch (value) {
            case "false", "no", "disable", "disabled" -> {}
            case "allow", "prefer", "preferred" ->
                report.warn("jdbc_url prefers TLS, but only ssl_mode decides whether it is used.");
            case "require", "required" -> ask(Tls.Mode.REQUIRE);
            case "verify-ca" -> ask(Tls.Mode.VERIFY_CA);
            case "verify-full", "verify-identity" -> refuseHostNameCheck("asks");
            case "true", "yes", "" -> {
                postgresSslFlag |= type == SourceType.POSTGRES && name.equals("ssl");
                ask(name.equals("verifyservercertificate") ? Tls.Mode.VERIFY_CA : Tls.Mode.REQUIRE);
            }
            default ->
                report.refuse(
                        "The option %s of jdbc_url has an unknown value.".formatted(name),
                        "Take it out and set ssl_mode.");
        }
    }

    private void ask(Tls.Mode mode) {
        if (mode.compareTo(leastTls) > 0) {
            leastTls = mode;
        }
    }

    private void refuseHostNameCheck(String asks) {
        report.refuse(
                "jdbc_url %s for the server's host name to be verified, which is not supported.".formatted(asks),
                "Take the option out, and set ssl_mode to verify-ca or require.");
    }

    /** Call once, after the last option. */
    Tls.Mode leastTls() {
        if (postgresSslFlag && !namesSslMode) {
            refuseHostNameCheck("has ssl=true, which asks");
        }
        return leastTls;
    }

    Map<String, String> passedOn() {
        return Collections.unmodifiableMap(passedOn);
    }

    @Nullable
    ZoneId zone() {
        return zone;
    }
}
