package io.cdcstream.server.http;

import static java.util.Objects.requireNonNull;

import io.cdcstream.server.net.ServerCertificate;
import io.cdcstream.server.session.Engine;
import java.io.IOException;
import java.io.InputStream;
import java.util.List;
import java.util.Map;
import org.apache.hc.core5.http.HttpStatus;
import org.jspecify.annotations.Nullable;

/** What each path gives. The monitor account may see all of it. */
record Routes(Engine engine, JobHistory history, @Nullable ServerCertificate certificate) {
    static final String HEALTH = "/healthz";

    Response get(String path, Map<String, String> query) throws IOException {
        return switch (path) {
            case HEALTH ->
                history.isCurrent()
                        ? Response.text(HttpStatus.SC_OK, "ok")
                        : Response.text(
                                HttpStatus.SC_SERVICE_UNAVAILABLE,
                                "The scheduler has stopped answering. Restart the server.");
            case "/metrics" -> {
                List<Metric> metrics = Metrics.of(engine, certificate);
                yield "json".equals(query.get("type"))
                        ? MetricFormats.json(metrics)
                        : MetricFormats.prometheus(metrics);
            }
            case "/" -> file("index.html", "text/html");
            case "/page.css" -> file("page.css", "text/css");
            case "/page.js" -> file("page.js", "text/javascript");
            case "/icon.svg" -> file("icon.svg", "image/svg+xml");
            case "/status.json" ->
                StatusJson.of(
                        engine,
                        history,
                        ChartSpan.named(query.getOrDefault("span", "")),
                        query.getOrDefault("name", ""));
            default -> Response.text(HttpStatus.SC_NOT_FOUND, "There are /, /metrics and /healthz.");
        };
    }

    private static Response file(String name, String type) throws IOException {
        try (InputStream in = requireNonNull(Routes.class.getResourceAsStream(name))) {
            return Response.ok(type + "; charset=utf-8", in.readAllBytes());
        }
    }
}
