package io.cdcstream.testing.doris;

import com.fasterxml.jackson.databind.node.ObjectNode;
import io.cdcstream.testing.Ports;
import io.cdcstream.testing.doris.storage.DorisError;
import io.cdcstream.testing.doris.storage.Values;
import io.cdcstream.testing.doris.wire.HttpExchange;
import io.cdcstream.testing.doris.wire.Listener;
import java.io.IOException;
import java.util.List;
import java.util.Optional;
import javax.net.ssl.SSLContext;

/** A frontend, with its SQL port and its HTTP port. The first of a cluster that is up is the master. */
public final class Frontend {
    /** The default of {@code jetty_server_max_http_header_size} in older versions. */
    private static final int MAX_HEADER_BYTES = 10_240;

    private final Cluster cluster;
    private final String scheme;
    private final Listener sql;
    private final Listener http;

    Frontend(Cluster cluster, Optional<SSLContext> tls) {
        this.cluster = cluster;
        this.scheme = tls.isPresent() ? "https" : "http";
        this.sql = new Listener(socket -> new SqlConnection(cluster, socket, tls).serve());
        this.http = new Listener(socket -> HttpExchange.serve(
                tls.isPresent() ? Listener.secure(socket, tls.get()) : socket, MAX_HEADER_BYTES, this::handle));
    }

    public int queryPort() {
        return sql.port();
    }

    public int httpPort() {
        return http.port();
    }

    public String httpUrl() {
        return scheme + "://" + Ports.LOOPBACK + ":" + httpPort();
    }

    public void start() {
        sql.start();
        http.start();
    }

    public void stop() {
        sql.stop();
        http.stop();
    }

    boolean isUp() {
        return http.isUp();
    }

    Frontend master() {
        return cluster.frontends.stream().filter(Frontend::isUp).findFirst().orElse(this);
    }

    void close() {
        sql.close();
        http.close();
    }

    private void handle(HttpExchange request) throws IOException {
        Optional<List<String>> table = request.match("PUT /api/*/*/_stream_load");
        Optional<List<String>> database = request.match("GET /api/*/get_load_state");
        if (!cluster.authorizes(request)) {
            envelope(request, 401, "Unauthorized", "Access denied for " + Cluster.USER + "@" + Ports.LOOPBACK);
        } else if (table.isPresent()) {
            redirectLoad(request);
        } else if (database.isPresent()) {
            loadState(request, database.get().get(0));
        } else {
            cluster.noted(DorisError.unknown("this route of a frontend"), request);
            envelope(request, 404, "Not Found", request.rawPath());
        }
    }

    private void redirectLoad(HttpExchange request) throws IOException {
        if (request.header("expect").isEmpty()) {
            failed(request, "There is no 100-continue header");
        } else if (!cluster.backendAlive) {
            failed(request, new DorisError("No backend load available.").detail());
        } else {
            String backend = cluster.backendUrl(Cluster.USER + ":" + cluster.password + "@");
            request.reply(307, "", "Location: " + backend + request.rawPath() + "?");
        }
    }

    private void loadState(HttpExchange request, String database) throws IOException {
        Optional<String> label = request.parameter("label");
        if (!master().equals(this)) {
            request.reply(307, "", "Location: " + master().httpUrl() + request.rawPath() + "?" + request.rawQuery());
        } else if (label.isEmpty()) {
            envelope(request, 403, "Bad Request", "No label selected");
        } else if (!cluster.locked(() -> cluster.catalog.has(database))) {
            envelope(request, 1, "Error", new DorisError("unknown database, database=" + database).detail());
        } else {
            envelope(request, 0, "success", cluster.locked(() -> cluster.transactions.stateOf(database, label.get())));
        }
    }

    private static void failed(HttpExchange request, String message) throws IOException {
        answer(request, Values.JSON.createObjectNode().put("status", "FAILED").put("msg", message));
    }

    private static void envelope(HttpExchange request, int code, String message, String data) throws IOException {
        answer(
                request,
                Values.JSON
                        .createObjectNode()
                        .put("msg", message)
                        .put("code", code)
                        .put("data", data)
                        .put("count", 0));
    }

    private static void answer(HttpExchange request, ObjectNode json) throws IOException {
        request.reply(200, json.toString(), "Content-Type: application/json");
    }
}
