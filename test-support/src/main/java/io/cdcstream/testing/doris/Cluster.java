package io.cdcstream.testing.doris;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.stream.Collectors.joining;

import io.cdcstream.testing.Ports;
import io.cdcstream.testing.doris.sql.QueryEngine;
import io.cdcstream.testing.doris.storage.Catalog;
import io.cdcstream.testing.doris.storage.DorisError;
import io.cdcstream.testing.doris.wire.HttpExchange;
import java.util.ArrayList;
import java.util.Base64;
import java.util.Collections;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.UUID;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.function.Supplier;

/** What the frontends and the backend share. The catalog's monitor guards the tables, the labels and the engine. */
final class Cluster {
    static final String USER = "root";

    final ClusterOptions options;
    final String password = "doris-" + UUID.randomUUID();
    final Catalog catalog = new Catalog();
    final Transactions transactions = new Transactions();
    final SchemaChanges schemaChanges = new SchemaChanges(transactions);
    final QueryEngine engine = new QueryEngine();
    final Faults faults = new Faults();
    final Map<String, String> globalVariables;
    final List<Frontend> frontends = new CopyOnWriteArrayList<>();
    final List<Write> writes = new CopyOnWriteArrayList<>();
    final List<String> statements = Collections.synchronizedList(new ArrayList<>());
    final List<String> unknownCalls = new CopyOnWriteArrayList<>();
    private final Map<String, String> errorLogs = new ConcurrentHashMap<>();
    /** The port by which the cluster names its backend. */
    volatile int backendPort;

    volatile boolean backendAlive;
    volatile int defaultReplicas = 1;

    Cluster(ClusterOptions options) {
        this.options = options;
        this.globalVariables = new ConcurrentHashMap<>(Variables.defaults(options));
    }

    <T> T locked(Supplier<T> work) {
        synchronized (catalog) {
            return work.get();
        }
    }

    void change(Runnable work) {
        synchronized (catalog) {
            work.run();
        }
    }

    /** Notes a call that the stand-in does not know, so that a test can tell it from one that Doris refuses. */
    DorisError noted(DorisError error, Object call) {
        if (error.isUnknownCall()) {
            unknownCalls.add(error.getMessage() + ", in: " + call);
        }
        return error;
    }

    boolean authorizes(HttpExchange request) {
        String account = Base64.getEncoder().encodeToString((USER + ":" + password).getBytes(UTF_8));
        return request.header("authorization").orElse("").equals("Basic " + account);
    }

    String backendUrl(String userInfo) {
        String scheme = options.https() == ClusterOptions.Https.EVERYWHERE ? "https" : "http";
        return "%s://%s%s:%d".formatted(scheme, userInfo, Ports.LOOPBACK, backendPort);
    }

    /** Gives the URL of the log, which holds the first fifty lines as Doris's does. */
    String saveErrorLog(List<String> lines) {
        String file = "__shard_0/error_log_insert_stmt_" + UUID.randomUUID();
        errorLogs.put(file, lines.stream().limit(50).collect(joining("\n", "", "\n")));
        return backendUrl("") + "/api/_load_error_log?file=" + file;
    }

    Optional<String> errorLog(String file) {
        return Optional.ofNullable(errorLogs.get(file));
    }
}
