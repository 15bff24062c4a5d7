package io.cdcstream.tvf;

import io.cdcstream.source.Tls;
import io.cdcstream.sql.Report;
import java.time.ZoneId;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/**
 * A value of {@code jdbc_url}, taken apart. It holds no credentials.
 *
 * @param database empty if the URL names none
 */
record JdbcUrl(
        SourceType type,
        String host,
        int port,
        String database,
        Map<String, String> options,
        @Nullable ZoneId zone,
        Tls.Mode leastTls)
        implements SourceUrl {
    private static final Pattern AFTER_PREFIX = Pattern.compile(
            "(?:\\[(?<ipv6>[0-9a-fA-F:.]+)]|(?<host>[\\w.-]+))(?::(?<port>[0-9]{1,5}))?(?:/(?<database>[^?/@;=&]*))?(?:\\?(?<options>.*))?");

    /** Messages never quote the URL, since there is no telling where a malformed one has its password. */
    static Optional<JdbcUrl> parse(String text, Report report) {
        for (SourceType type : SourceType.JDBC) {
            if (text.regionMatches(
                    true, 0, type.urlPrefix(), 0, type.urlPrefix().length())) {
                return parse(type, text.substring(type.urlPrefix().length()), report);
            }
        }
        report.refuse(
                "Failed to parse db type from jdbcUrl.",
                "Begin jdbc_url with jdbc:mysql:// or jdbc:postgresql://"
                        + (text.startsWith("mongodb") ? ". For MongoDB, give it as uri, with the type mongodb." : ""));
        return Optional.empty();
    }

    private static Optional<JdbcUrl> parse(SourceType type, String rest, Report report) {
        Matcher parts = AFTER_PREFIX.matcher(rest);
        boolean wellFormed = parts.matches() && !rest.matches("[^=]*@.*");
        int port =
                wellFormed && parts.group("port") != null ? Integer.parseInt(parts.group("port")) : type.defaultPort();
        if (!wellFormed || !UrlText.isPort(port)) {
            report.refuse(
                    "Invalid value for key 'jdbc_url': " + diagnose(rest) + ".",
                    "Write it as %shost:%d/database?option=value".formatted(type.urlPrefix(), type.defaultPort()));
            return Optional.empty();
        }
        JdbcUrlOptions options = new JdbcUrlOptions(type, report);
        UrlText.forEachOption(parts.group("options"), options::add);
        return Optional.of(new JdbcUrl(
                type,
                parts.group("host") != null ? parts.group("host") : parts.group("ipv6"),
                port,
                UrlText.decode(Objects.toString(parts.group("database"), "")),
                options.passedOn(),
                options.zone(),
                options.leastTls()));
    }

    private static String diagnose(String rest) {
        String address = rest.split("\\?", 2)[0];
        if (rest.contains("@")) {
            return "it holds credentials before the host, which belong in the parameters user and password";
        }
        if (address.contains(",")) {
            return "it names several hosts, and a log position belongs to one server";
        }
        return address.chars().anyMatch(c -> c <= ' ' || c > '~')
                ? "it holds a blank or a character that is not ASCII"
                : "its host, port or database cannot be read";
    }

    @Override
    public String address() {
        return (host.contains(":") ? "[" + host + "]" : host) + ":" + port;
    }
}
