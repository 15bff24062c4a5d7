package io.cdcstream.tvf;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.stream.Collectors.joining;

import io.cdcstream.source.Secret;
import io.cdcstream.source.Tls;
import io.cdcstream.sql.Masking;
import io.cdcstream.sql.Report;
import java.net.URLEncoder;
import java.time.ZoneId;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * A value of {@code uri}, taken apart.
 *
 * @param srv whether the DNS lists the hosts
 * @param database the one after the hosts, which holds the account unless an option names another; may be empty
 * @param user empty if the URI has no credentials
 */
record MongoUri(
        boolean srv,
        String address,
        String database,
        Map<String, String> options,
        Tls.Mode leastTls,
        String user,
        @Nullable Secret password)
        implements SourceUrl {

    private static final String HOST = "(?:\\[[0-9a-fA-F:.]++]|[\\w.-]++)(?::[0-9]{1,5})?";
    private static final Pattern SCHEME = Pattern.compile("(?i)mongodb(\\+srv)?://");
    private static final Pattern AFTER_CREDENTIALS = Pattern.compile(
            "(?<hosts>%1$s(?:,%1$s){0,49})(?:/(?<database>[^?/;=&]*))?(?:\\?(?<options>.*))?".formatted(HOST));

    /** Messages never quote the URI, since there is no telling where a malformed one has its password. */
    static Optional<MongoUri> parse(String text, Report report) {
        Matcher scheme = SCHEME.matcher(text);
        if (!scheme.lookingAt()) {
            return refuse("it does not begin with mongodb:// or mongodb+srv://", report);
        }
        boolean srv = scheme.group(1) != null;
        String rest = text.substring(scheme.end());
        // Up to the last @, since people leave the one in their password as it is.
        int at = rest.lastIndexOf('@');
        String credentials = rest.substring(0, Math.max(0, at));
        Matcher parts = AFTER_CREDENTIALS.matcher(rest.substring(at + 1));
        if (credentials.equals(Masking.MASK)) {
            return refuse("it has the mask that SHOW CREATE JOB prints in place of the credentials", report);
        }
        if (credentials.matches("(?s).*\\?.*=.*")) {
            return refuse(
                    "it is unclear where its password ends. Write ? in a password as %3F, and @ in an option as %40",
                    report);
        }
        if (!parts.matches() || Stream.of(parts.group("hosts").split(",")).anyMatch(MongoUri::hasBadPort)) {
            return refuse("its hosts, ports or database cannot be read", report);
        }
        if (srv && parts.group("hosts").matches(".*[,:].*")) {
            return refuse("mongodb+srv takes one host name and no port", report);
        }
        MongoUriOptions options = new MongoUriOptions(srv, report);
        UrlText.forEachOption(parts.group("options"), options::add);
        String[] account = credentials.split(":", 2);
        return Optional.of(new MongoUri(
                srv,
                parts.group("hosts"),
                UrlText.decode(Objects.toString(parts.group("database"), "")),
                options.passedOn(),
                options.leastTls(),
                UrlText.decode(account[0]),
                account.length == 1 ? null : new Secret(UrlText.decode(account[1]))));
    }

    private static boolean hasBadPort(String host) {
        return host.matches(".*:[0-9]+")
                && !UrlText.isPort(Integer.parseInt(host.substring(host.lastIndexOf(':') + 1)));
    }

    private static Optional<MongoUri> refuse(String reason, Report report) {
        report.refuse(
                "Invalid value for key 'uri': " + reason + ".",
                "Write it as mongodb://host:27017,host2:27017/?replicaSet=rs0, and give user and password apart or before an @.");
        return Optional.empty();
    }

    @Override
    public SourceType type() {
        return SourceType.MONGODB;
    }

    @Override
    public @Nullable ZoneId zone() {
        return null;
    }

    /** Whether it asks, as MongoDB's clients do, for a certificate that is checked against the system's authorities. */
    boolean verifiesServer() {
        return "true".equals(options.get(MongoUriOptions.TLS));
    }

    /** Without the credentials, and with only the options that are passed on. */
    String forDriver() {
        return options.entrySet().stream()
                .map(option -> option.getKey() + "=" + URLEncoder.encode(option.getValue(), UTF_8))
                .collect(joining(
                        "&",
                        "mongodb%s://%s/%s?".formatted(srv ? "+srv" : "", address, URLEncoder.encode(database, UTF_8)),
                        ""));
    }
}
