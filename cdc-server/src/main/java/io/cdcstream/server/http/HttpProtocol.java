package io.cdcstream.server.http;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.cdcstream.server.net.Link;
import io.cdcstream.server.net.Listener;
import io.cdcstream.server.net.ServerCertificate;
import io.cdcstream.server.session.Engine;
import io.cdcstream.server.session.Passwords;
import java.io.IOException;
import java.net.URISyntaxException;
import java.security.MessageDigest;
import java.time.Duration;
import java.util.Base64;
import java.util.HashMap;
import java.util.Map;
import java.util.Objects;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.apache.hc.core5.http.ClassicHttpRequest;
import org.apache.hc.core5.http.Header;
import org.apache.hc.core5.http.HttpException;
import org.apache.hc.core5.http.HttpStatus;
import org.apache.hc.core5.http.MessageConstraintException;
import org.apache.hc.core5.http.RequestHeaderFieldsTooLargeException;
import org.apache.hc.core5.http.config.Http1Config;
import org.apache.hc.core5.http.impl.io.DefaultHttpRequestParser;
import org.apache.hc.core5.http.impl.io.SessionInputBufferImpl;
import org.apache.hc.core5.net.URIBuilder;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * What the HTTP port speaks: one request a connection, and a password for all but the health check.
 *
 * <p>The JDK's own server is not used, because its limits on connections and slow clients are settings of the whole JVM.
 */
public final class HttpProtocol implements Listener.Protocol {
    private static final Logger LOG = LoggerFactory.getLogger(HttpProtocol.class);
    private static final int MOST_CONNECTIONS = 64;
    private static final int LONGEST_LINE = 16 << 10;
    private static final int MOST_HEADERS = 64;
    private static final int TLS_HANDSHAKE = 0x16;
    private static final Duration GOODBYE_TIME = Duration.ofSeconds(2);
    private static final Pattern BASIC = Pattern.compile("(?i)Basic +([a-z0-9+/]++)=*");

    private final Routes routes;
    private final Passwords passwords;
    private final @Nullable ServerCertificate certificate;
    private final Duration exchangeTime;

    public HttpProtocol(
            Engine engine, JobHistory history, Passwords passwords, @Nullable ServerCertificate certificate) {
        this.routes = new Routes(engine, history, certificate);
        this.passwords = passwords;
        this.certificate = certificate;
        this.exchangeTime = engine.limits().loginTime();
    }

    @Override
    public String name() {
        return "http";
    }

    @Override
    public int mostConnections() {
        return MOST_CONNECTIONS;
    }

    @Override
    public void refuse(Link link) throws IOException {
        if (certificate == null) {
            Response.text(
                            HttpStatus.SC_SERVICE_UNAVAILABLE,
                            "Too many connections: this port takes %d.".formatted(MOST_CONNECTIONS))
                    .write(link.out(), true);
        }
    }

    @Override
    public void serve(Link link) throws IOException {
        link.closeAfter(exchangeTime);
        boolean wantsTls = link.awaitRequest(exchangeTime) == TLS_HANDSHAKE;
        if (wantsTls != (certificate != null)) {
            Response.text(
                            HttpStatus.SC_BAD_REQUEST,
                            "Begin the address of this port with " + (wantsTls ? "http://" : "https://"))
                    .write(link.out(), true);
        } else {
            if (certificate != null) {
                link.secure(certificate);
            }
            exchange(link);
        }
        link.sayGoodbye(GOODBYE_TIME);
    }

    private void exchange(Link link) throws IOException {
        Http1Config limits = Http1Config.custom()
                .setMaxLineLength(LONGEST_LINE)
                .setMaxHeaderCount(MOST_HEADERS)
                .build();
        try {
            ClassicHttpRequest request = new DefaultHttpRequestParser(limits)
                    .parse(new SessionInputBufferImpl(LONGEST_LINE, LONGEST_LINE), link.in());
            if (request != null) {
                answer(request, link.host())
                        .write(link.out(), !request.getMethod().equals("HEAD"));
            }
        } catch (MessageConstraintException | RequestHeaderFieldsTooLargeException e) {
            Response.text(
                            HttpStatus.SC_REQUEST_HEADER_FIELDS_TOO_LARGE,
                            "A request may have %d headers, and %d bytes a line.".formatted(MOST_HEADERS, LONGEST_LINE))
                    .write(link.out(), true);
        } catch (HttpException | URISyntaxException | IllegalArgumentException e) {
            Response.text(HttpStatus.SC_BAD_REQUEST, "This is not a well-formed HTTP request.")
                    .write(link.out(), true);
        }
    }

    private Response answer(ClassicHttpRequest request, String host) throws URISyntaxException {
        String target = Objects.toString(request.getPath(), "/");
        String path = target.split("\\?", 2)[0];
        if (!path.equals(Routes.HEALTH) && !isLoggedIn(request.getFirstHeader("Authorization"), host)) {
            return Response.text(
                    HttpStatus.SC_UNAUTHORIZED, "Log in as root or monitor, with the password of the SQL port.");
        }
        if (!request.getMethod().equals("GET") && !request.getMethod().equals("HEAD")) {
            return Response.text(
                    HttpStatus.SC_METHOD_NOT_ALLOWED, "This port only shows things. Use SQL to change them.");
        }
        Map<String, String> query = new HashMap<>();
        new URIBuilder(target)
                .setPlusAsBlank(true)
                .getQueryParams()
                .forEach(pair -> query.put(pair.getName(), Objects.toString(pair.getValue(), "")));
        try {
            return routes.get(path, query);
        } catch (IOException | RuntimeException e) {
            LOG.error("A request failed unexpectedly", e);
            return Response.text(HttpStatus.SC_INTERNAL_SERVER_ERROR, "The request failed. The server's log says why.");
        }
    }

    private boolean isLoggedIn(@Nullable Header authorization, String host) {
        Matcher basic = BASIC.matcher(authorization == null ? "" : authorization.getValue());
        // One character too many is the only way in which these can fail to be Base64.
        if (!basic.matches() || basic.group(1).length() % 4 == 1) {
            return false;
        }
        String[] given = new String(Base64.getDecoder().decode(basic.group(1)), UTF_8).split(":", 2);
        return given.length == 2
                && passwords
                        .logIn(
                                given[0],
                                host,
                                password -> MessageDigest.isEqual(
                                        given[1].getBytes(UTF_8),
                                        password.reveal().getBytes(UTF_8)))
                        .isPresent();
    }
}
