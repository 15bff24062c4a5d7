package io.cdcstream.target.doris;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNull;
import static java.util.stream.Collectors.joining;

import com.fasterxml.jackson.core.JsonProcessingException;
import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.ObjectMapper;
import com.fasterxml.jackson.databind.node.MissingNode;
import io.cdcstream.error.CdcException;
import io.cdcstream.error.ErrorCode;
import java.io.IOException;
import java.net.ConnectException;
import java.net.NoRouteToHostException;
import java.net.URI;
import java.net.URLEncoder;
import java.net.UnknownHostException;
import java.time.Duration;
import java.util.Base64;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.TimeUnit;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import javax.net.ssl.SSLHandshakeException;
import javax.net.ssl.SSLPeerUnverifiedException;
import org.apache.hc.client5.http.ConnectTimeoutException;
import org.apache.hc.client5.http.classic.methods.HttpUriRequestBase;
import org.apache.hc.client5.http.config.RequestConfig;
import org.apache.hc.core5.http.ClassicHttpResponse;
import org.apache.hc.core5.http.Header;
import org.apache.hc.core5.http.HttpEntity;
import org.apache.hc.core5.http.HttpHeaders;
import org.apache.hc.core5.http.HttpStatus;
import org.apache.hc.core5.util.Timeout;
import org.jspecify.annotations.Nullable;

/** Requests to Doris's HTTP ports, with its redirects followed. One thread at a time. */
final class HttpPort {
    private static final ObjectMapper JSON = new ObjectMapper();
    private static final Duration QUESTION_TIMEOUT = Duration.ofSeconds(20);
    private static final int MOST_REDIRECTS = 3;
    private static final int LONGEST_REPLY = 64 << 10;

    /** A redirect holds the password in the clear and unescaped, which a URI parser would choke on, and quote. */
    private static final Pattern LOCATION = Pattern.compile("(?s)(https?)://(?:.*@)?([-\\w.:\\[\\]]+)/.*");

    private final Cluster cluster;
    private final Interruption interruption;

    /** The answer of {@code server}, which was the last in a chain of redirects. */
    record Reply(URI server, int status, String text) {
        /** Missing if the text is no JSON. */
        JsonNode json() {
            try {
                return JSON.readTree(text);
            } catch (JsonProcessingException e) {
                return MissingNode.getInstance();
            }
        }

        /** Doris has several shapes of error, and sends most with the status 200. */
        String complaint() {
            JsonNode json = json();
            String said = Stream.of("Message", "msg", "data")
                    .map(field -> json.path(field).asText(""))
                    .filter(part -> !part.isEmpty())
                    .collect(joining(": "));
            if (status == HttpStatus.SC_UNAUTHORIZED) {
                return "Unauthorized. " + said;
            }
            return said.isEmpty()
                    ? "%s gave HTTP %d and no answer of Doris's".formatted(server.getAuthority(), status)
                    : said;
        }
    }

    /** No answer came. */
    static final class Silence extends Exception {
        private static final long serialVersionUID = 1L;

        private final boolean mayHaveArrived;

        Silence(String message, boolean mayHaveArrived) {
            super(message);
            this.mayHaveArrived = mayHaveArrived;
        }

        boolean mayHaveArrived() {
            return mayHaveArrived;
        }

        CdcException toFailure() {
            return new CdcException(ErrorCode.TARGET_UNAVAILABLE, String.valueOf(getMessage()), "");
        }
    }

    private record Request(
            String method,
            String path,
            Map<String, String> headers,
            @Nullable HttpEntity body,
            boolean logsIn) {}

    private record Hop(Reply reply, @Nullable String location) {}

    HttpPort(Cluster cluster, Interruption interruption) {
        this.cluster = cluster;
        this.interruption = interruption;
    }

    static String escape(String part) {
        return URLEncoder.encode(part, UTF_8).replace("+", "%20");
    }

    /** Tries the next server only if the last one surely did not get the load. */
    Reply load(String path, Map<String, String> headers, HttpEntity body) throws Silence {
        return toAny(cluster.loaders(), new Request("PUT", path, headers, body, true));
    }

    Reply ask(String path) throws Silence {
        return toAny(cluster.httpFrontends(), new Request("GET", path, Map.of(), null, true));
    }

    Reply ask(URI server, String path, boolean logsIn) throws Silence {
        return follow(server, new Request("GET", path, Map.of(), null, logsIn));
    }

    private Reply toAny(Rotation servers, Request request) throws Silence {
        Silence last = null;
        for (URI server : servers.inTurn()) {
            try {
                Reply reply = follow(server, request);
                if (reply.status() >= HttpStatus.SC_SERVER_ERROR) {
                    servers.passOver(server);
                }
                return reply;
            } catch (Silence e) {
                servers.passOver(server);
                if (request.body() != null && e.mayHaveArrived()) {
                    throw e;
                }
                last = e;
            }
        }
        throw requireNonNull(last);
    }

    private Reply follow(URI first, Request request) throws Silence {
        URI server = first;
        for (int redirects = 0; redirects <= MOST_REDIRECTS; redirects++) {
            Hop hop;
            try {
                hop = exchange(server, request);
            } catch (IOException e) {
                interruption.throwIfFired();
                throw silence(server, redirects > 0, e);
            }
            if (hop.location() == null) {
                return hop.reply();
            }
            server = redirected(server, hop.location());
        }
        throw new Silence("Doris at %s redirects without end.".formatted(first.getAuthority()), false);
    }

    private static URI redirected(URI from, String location) throws Silence {
        Matcher parts = LOCATION.matcher(location);
        if (!parts.matches()) {
            throw new Silence("Doris at %s sent a redirect that cannot be read.".formatted(from.getAuthority()), false);
        }
        if (from.getScheme().equals("https") && parts.group(1).equals("http")) {
            throw new Silence(
                    ("Doris at %s redirects from HTTPS to plain HTTP, where the password would go unencrypted. Name the"
                                    + " backends with --doris-backend, as https://HOST:PORT or, to allow that, http://HOST:PORT.")
                            .formatted(from.getAuthority()),
                    false);
        }
        return URI.create(parts.group(1) + "://" + parts.group(2));
    }

    private static Silence silence(URI server, boolean redirected, IOException failure) {
        boolean untrusted = failure instanceof SSLHandshakeException || failure instanceof SSLPeerUnverifiedException;
        boolean unreachable = failure instanceof ConnectException
                || failure instanceof ConnectTimeoutException
                || failure instanceof NoRouteToHostException
                || failure instanceof UnknownHostException;
        String cause = "No answer from Doris at %s: %s"
                .formatted(server.getAuthority(), DorisErrors.sentence(DorisErrors.rootMessage(failure)));
        if (untrusted) {
            cause += " Give its CA certificate with --doris-ca, and use a host name that its certificate holds.";
        } else if (unreachable) {
            cause += redirected
                    ? " A frontend named that address; if it is internal to the cluster, give --doris-backend."
                    : " Check --doris-http and --doris-backend.";
        }
        return new Silence(cause, !untrusted && !unreachable);
    }

    private Hop exchange(URI server, Request request) throws IOException {
        Duration timeout = request.body() == null ? QUESTION_TIMEOUT : Cluster.REPLY_TIMEOUT;
        HttpUriRequestBase message = new HttpUriRequestBase(request.method(), URI.create(server + request.path()));
        message.setConfig(RequestConfig.custom()
                .setAuthenticationEnabled(false)
                .setProtocolUpgradeEnabled(false)
                .setResponseTimeout(Timeout.of(timeout))
                .build());
        if (request.logsIn()) {
            String account =
                    cluster.config().user() + ":" + cluster.config().password().reveal();
            message.setHeader(
                    HttpHeaders.AUTHORIZATION, "Basic " + Base64.getEncoder().encodeToString(account.getBytes(UTF_8)));
        }
        message.setHeader(HttpHeaders.CONNECTION, "close");
        request.headers().forEach(message::setHeader);
        if (request.body() != null) {
            message.setHeader(HttpHeaders.EXPECT, "100-continue");
            message.setEntity(request.body());
        }
        interruption.arm(message::cancel);
        // A socket's timeout covers reading, but not a write that the other end has stopped taking.
        CompletableFuture<Boolean> done =
                new CompletableFuture<Boolean>().completeOnTimeout(false, timeout.toSeconds(), TimeUnit.SECONDS);
        CompletableFuture<Boolean> watchdog = done.thenApply(inTime -> inTime || message.cancel());
        try {
            return cluster.http().execute(message, response -> read(server, response));
        } catch (IllegalStateException cancelled) {
            throw new IOException(cancelled);
        } finally {
            done.complete(true);
            watchdog.join();
        }
    }

    private static Hop read(URI server, ClassicHttpResponse response) throws IOException {
        HttpEntity entity = response.getEntity();
        String text = entity == null ? "" : new String(entity.getContent().readNBytes(LONGEST_REPLY), UTF_8);
        Header location = response.getFirstHeader(HttpHeaders.LOCATION);
        boolean redirects = location != null && response.getCode() / 100 == 3;
        return new Hop(new Reply(server, response.getCode(), text), redirects ? location.getValue() : null);
    }
}
