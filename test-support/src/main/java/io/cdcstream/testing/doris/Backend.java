package io.cdcstream.testing.doris;

import io.cdcstream.testing.doris.storage.DorisError;
import io.cdcstream.testing.doris.wire.HttpExchange;
import io.cdcstream.testing.doris.wire.Listener;
import java.io.IOException;
import java.net.Socket;
import java.util.List;
import java.util.Optional;
import javax.net.ssl.SSLContext;

/** The one backend, which takes Stream Loads and serves their error logs. */
public final class Backend {
    private static final int MAX_HEADER_BYTES = 1 << 20;

    private final Cluster cluster;
    private final Listener http;

    Backend(Cluster cluster, Optional<SSLContext> tls) {
        this.cluster = cluster;
        this.http = new Listener(socket -> HttpExchange.serve(
                tls.isPresent() ? Listener.secure(socket, tls.get()) : socket,
                MAX_HEADER_BYTES,
                request -> handle(socket, request)));
    }

    public int httpPort() {
        return http.port();
    }

    public void start() {
        http.start();
        cluster.backendAlive = true;
    }

    /** Cuts its connections, and aborts every load that has not committed. */
    public void stop() {
        cluster.backendAlive = false;
        http.stop();
        cluster.change(cluster.transactions::abortAllOpen);
    }

    void close() {
        http.close();
    }

    private void handle(Socket socket, HttpExchange request) throws IOException {
        Optional<List<String>> table = request.match("PUT /api/*/*/_stream_load");
        if (table.isPresent()) {
            new StreamLoad(
                            cluster,
                            socket,
                            request,
                            table.get().get(0),
                            table.get().get(1))
                    .handle();
        } else if (request.match("GET /api/_load_error_log").isPresent()) {
            Optional<String> log = request.parameter("file").flatMap(cluster::errorLog);
            request.reply(log.isPresent() ? 200 : 404, log.orElse("Not Found"));
        } else {
            cluster.noted(DorisError.unknown("this route of a backend"), request);
            request.reply(404, "Not Found");
        }
    }
}
