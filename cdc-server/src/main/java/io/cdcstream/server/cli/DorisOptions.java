package io.cdcstream.server.cli;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNull;

import io.cdcstream.error.CdcException;
import io.cdcstream.source.Secret;
import io.cdcstream.source.Tls;
import io.cdcstream.target.doris.DorisConfig;
import java.io.IOException;
import java.net.URI;
import java.net.URISyntaxException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Locale;
import java.util.Objects;
import java.util.Optional;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Model.CommandSpec;
import picocli.CommandLine.Option;
import picocli.CommandLine.ParameterException;
import picocli.CommandLine.Spec;

/** The options that name a Doris cluster. */
final class DorisOptions {
    private static final int QUERY_PORT = 9030;
    private static final int FRONTEND_HTTP_PORT = 8030;
    private static final int BACKEND_HTTP_PORT = 8040;
    private static final int LARGEST_PORT = 0xFFFF;
    private static final Pattern ADDRESS =
            Pattern.compile("(?i)(?:([a-z]+)://)?(\\[[0-9a-f:.]+]|[-\\w.]+)(?::(\\d{1,5}))?/?");

    @Spec
    @Nullable
    CommandSpec command;

    @Option(
            names = "--doris",
            paramLabel = "HOST[:9030]",
            split = ",",
            description = "The SQL port of one or more Doris frontends. The password is read from DORIS_PASSWORD.")
    List<String> frontends = new ArrayList<>();

    @Option(names = "--doris-user", paramLabel = "USER", description = "The account in Doris (default: root).")
    @Nullable
    String user;

    @Option(
            names = "--doris-http",
            paramLabel = "[https://]HOST[:8030]",
            split = ",",
            description = "The frontends' HTTP port (default: port 8030 of each host of --doris).")
    List<String> http = new ArrayList<>();

    @Option(
            names = "--doris-backend",
            paramLabel = "[https://]HOST[:8040]",
            split = ",",
            description = "Backends to load into, where the addresses that frontends name cannot be reached.")
    List<String> backends = new ArrayList<>();

    @Option(names = "--doris-ca", paramLabel = "FILE", description = "The CA certificates to trust, in PEM form.")
    @Nullable
    Path ca;

    @Option(names = "--doris-tls", description = "Use TLS on the SQL port, and verify the certificate.")
    boolean tls;

    /** Empty without --doris. */
    Optional<DorisConfig> config() {
        if (frontends.isEmpty()) {
            if (user != null || !http.isEmpty() || !backends.isEmpty() || ca != null || tls) {
                throw usage("The other --doris-... options need --doris, which names the cluster's SQL port.");
            }
            return Optional.empty();
        }
        List<URI> sql = addresses("--doris", frontends, List.of("mysql"), QUERY_PORT);
        List<String> webHosts = sql.stream()
                .map(frontend -> frontend.getAuthority().replaceFirst(":\\d+$", ""))
                .toList();
        List<URI> web = addresses(
                "--doris-http", http.isEmpty() ? webHosts : http, List.of("http", "https"), FRONTEND_HTTP_PORT);
        boolean secure = web.get(0).getScheme().equals("https");
        List<URI> loaders = addresses(
                "--doris-backend",
                backends,
                secure ? List.of("https", "http") : List.of("http", "https"),
                BACKEND_HTTP_PORT);
        if (ca != null
                && !tls
                && Stream.concat(web.stream(), loaders.stream())
                        .noneMatch(url -> url.getScheme().equals("https"))) {
            throw usage("--doris-ca would not be used. Give --doris-http as https://HOST:PORT, or add --doris-tls.");
        }
        Secret password = new Secret(Objects.toString(System.getenv("DORIS_PASSWORD"), ""));
        return Optional.of(
                new DorisConfig(sql, web, loaders, Objects.toString(user, "root"), password, certificates(), tls));
    }

    ParameterException usage(String message) {
        return new ParameterException(requireNonNull(command).commandLine(), message);
    }

    /** The first of the schemes is the default. */
    private List<URI> addresses(String option, List<String> given, List<String> schemes, int defaultPort) {
        List<URI> addresses = new ArrayList<>();
        for (String text : given) {
            // What was typed is not shown, since it may hold a password.
            addresses.add(address(text.strip(), schemes, defaultPort)
                    .orElseThrow(() -> usage(
                            "%s takes addresses such as doris.example.com:%d, joined by commas, with no user, password or path."
                                    .formatted(option, defaultPort))));
        }
        return addresses;
    }

    private static Optional<URI> address(String text, List<String> schemes, int defaultPort) {
        Matcher parts = ADDRESS.matcher(text);
        if (!parts.matches()) {
            return Optional.empty();
        }
        String scheme = Objects.toString(parts.group(1), schemes.get(0)).toLowerCase(Locale.ROOT);
        int port = parts.group(3) == null ? defaultPort : Integer.parseInt(parts.group(3));
        try {
            URI address = new URI(scheme + "://" + parts.group(2) + ":" + port);
            return Optional.of(address).filter(any -> schemes.contains(scheme) && port > 0 && port <= LARGEST_PORT);
        } catch (URISyntaxException e) {
            return Optional.empty();
        }
    }

    private String certificates() {
        if (ca == null) {
            return "";
        }
        try {
            String text = new String(Files.readAllBytes(ca), UTF_8).replace("\uFEFF", "");
            new Tls(Tls.Mode.VERIFY_CA, text).roots();
            return text;
        } catch (IOException e) {
            throw new CommandFailure("Cannot read %s, the file of --doris-ca: %s.".formatted(ca, e), e);
        } catch (CdcException e) {
            throw new CommandFailure(
                    "%s holds no certificate. Give --doris-ca the CA's certificate in PEM form.".formatted(ca), e);
        }
    }
}
