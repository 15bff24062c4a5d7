package io.cdcstream.testing.doris;

import static io.cdcstream.testing.doris.storage.DorisError.require;

import com.fasterxml.jackson.databind.node.ObjectNode;
import io.cdcstream.testing.Ports;
import io.cdcstream.testing.doris.storage.DorisError;
import io.cdcstream.testing.doris.storage.Row;
import io.cdcstream.testing.doris.storage.Sink;
import io.cdcstream.testing.doris.storage.Table;
import io.cdcstream.testing.doris.storage.Values;
import io.cdcstream.testing.doris.wire.HttpExchange;
import java.io.IOException;
import java.net.Socket;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.TreeMap;
import java.util.UUID;

/** A backend's handling of one Stream Load, which it answers with HTTP 200 whatever the outcome. */
final class StreamLoad {
    private static final String TRUTH = "(?i)true|false";
    private static final Set<String> HTTP_HEADERS = Set.of(
            "host",
            "user-agent",
            "accept",
            "accept-encoding",
            "authorization",
            "expect",
            "connection",
            "content-length",
            "content-type",
            "transfer-encoding");
    /** Doris ignores a header that it does not know, which would hide a misspelt one. */
    private static final Map<String, String> LOAD_HEADERS = Map.of(
            "label", ".*",
            "format", "(?i)csv|json",
            "read_json_by_line", "(?i)true",
            "column_separator", ".+",
            "columns", "(?s).+",
            "hidden_columns", "__DORIS_DELETE_SIGN__(,__DORIS_SEQUENCE_COL__)?|__DORIS_SEQUENCE_COL__",
            "strict_mode", TRUTH,
            "max_filter_ratio", "[01](\\.\\d+)?",
            "timeout", "[1-9]\\d{0,5}",
            "timezone", "[+-]\\d\\d:\\d\\d|UTC|CST|\\w+(/[\\w+-]+)+");

    private final Cluster cluster;
    private final HttpExchange request;
    private final Load load;
    private final ObjectNode answer = Values.JSON.createObjectNode();
    private long bytes;

    StreamLoad(Cluster cluster, Socket socket, HttpExchange request, String database, String table) {
        this.cluster = cluster;
        this.request = request;
        String label = request.header("label").orElseGet(() -> UUID.randomUUID().toString());
        this.bytes = request.declaredLength();
        this.load = new Load(cluster, socket, database, table, label, bytes == 0 && !request.isChunked());
        answer.put("TxnId", -1).put("Label", label).put("Comment", "").put("TwoPhaseCommit", "false");
        count(0, 0);
    }

    void handle() throws IOException {
        try {
            boolean visible = load.run(this::checkHeaders, this::read);
            answer.put("Status", visible ? "Success" : "Publish Timeout");
            answer.put(
                    "Message",
                    visible
                            ? "OK"
                            : "[PUBLISH_TIMEOUT]transaction commit successfully, BUT data will be visible later");
        } catch (DorisError e) {
            cluster.noted(e, request);
            answer.put("Status", load.earlier().isPresent() ? "Label Already Exists" : "Fail");
            load.earlier()
                    .ifPresent(earlier -> answer.put(
                            "ExistingJobStatus", earlier.state == Transaction.State.PREPARE ? "RUNNING" : "FINISHED"));
            answer.put("Message", code(e) + e.getMessage());
        } finally {
            Map<String, String> headers = new TreeMap<>(request.headers());
            headers.keySet().removeAll(HTTP_HEADERS);
            load.record(Write.Kind.STREAM_LOAD, headers, bytes);
        }
        request.reply(200, answer.put("TxnId", load.transactionId()).toPrettyString() + "\n");
    }

    /** The backend's status code, with the frontend's prefix on what a frontend found. */
    private String code(DorisError error) {
        String message = String.valueOf(error.getMessage());
        if (answer.has("ErrorURL") && message.startsWith("too many filtered rows")) {
            return "[DATA_QUALITY_ERROR]";
        }
        if (message.matches("(?s)(tablet error|body exceed|please do not|no valid|content_length).*")) {
            return "[INTERNAL_ERROR]";
        }
        if (message.startsWith("failed to call")) {
            return "[THRIFT_RPC_ERROR]";
        }
        return (load.earlier().isPresent() ? "[LABEL_ALREADY_EXISTS]" : "[ANALYSIS_ERROR]")
                + "TStatus: errCode = 2, detailMessage = ";
    }

    private void checkHeaders() {
        require(request.header("authorization").isPresent(), "no valid Basic authorization");
        require(cluster.authorizes(request), "Access denied for user '" + Cluster.USER + "@" + Ports.LOOPBACK + "'");
        boolean hasLength = request.header("content-length").isPresent();
        require(hasLength || request.isChunked(), "content_length is empty and transfer-encoding!=chunked");
        require(!hasLength || !request.isChunked(), "please do not set both content_length and transfer-encoding");
        checkSize();
        request.headers().forEach((name, value) -> {
            if (!HTTP_HEADERS.contains(name) && !value.matches(LOAD_HEADERS.getOrDefault(name, "(?!)"))) {
                throw DorisError.unknown("the header " + name + ": " + value);
            }
        });
    }

    private void checkSize() {
        long limit = cluster.options.maxBodyBytes();
        require(bytes <= limit, "body exceed max size: %d, data: %d".formatted(limit, bytes));
    }

    private List<Row> read(Table table) throws IOException {
        ColumnMapping mapping = cluster.locked(() -> new ColumnMapping(table, request, cluster.engine));
        byte[] body = request.body();
        bytes = body.length;
        checkSize();
        Sink sink = cluster.locked(() -> mapping.load(body));
        count(sink.accepted().size(), sink.rejected().size());
        if (!sink.rejected().isEmpty()) {
            answer.put("ErrorURL", cluster.saveErrorLog(sink.rejected()));
        }
        require(
                !sink.exceeds(
                        Double.parseDouble(request.header("max_filter_ratio").orElse("0"))),
                "too many filtered rows");
        return sink.accepted();
    }

    private void count(int loaded, int filtered) {
        answer.put("NumberTotalRows", loaded + filtered)
                .put("NumberLoadedRows", loaded)
                .put("NumberFilteredRows", filtered)
                .put("NumberUnselectedRows", 0)
                .put("LoadBytes", bytes)
                .put("LoadTimeMs", 0);
    }
}
