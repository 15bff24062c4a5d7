package io.cdcstream.benchmark;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.MappingIterator;
import com.fasterxml.jackson.databind.ObjectMapper;
import com.sun.net.httpserver.HttpExchange;
import com.sun.net.httpserver.HttpServer;
import io.cdcstream.peer.Checksum;
import io.cdcstream.testing.Ports;
import java.io.IOException;
import java.io.InputStream;
import java.io.OutputStream;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.HashMap;
import java.util.List;
import java.util.Map;

/** Says yes to every Stream Load without parsing it. The bodies wait in a file, to be checked after the timing. */
final class LoadEndpoint implements AutoCloseable {
    private static final byte[] SUCCESS = "{\"Status\": \"Success\"}".getBytes(UTF_8);

    private final Path bodies = Files.createTempFile("cdc-stream-loads", ".jsonl");
    private final OutputStream spool = Files.newOutputStream(bodies);
    private final HttpServer server = HttpServer.create(new InetSocketAddress(InetAddress.getLoopbackAddress(), 0), 0);
    private final byte[] buffer = new byte[1 << 18];

    LoadEndpoint() throws IOException {
        server.createContext("/", this::load);
        server.start();
    }

    String address() {
        return Ports.LOOPBACK + ":" + server.getAddress().getPort();
    }

    /** That of a keyed table with these loads applied. */
    long checksum(List<Field> fields) throws IOException {
        Map<String, Long> rows = new HashMap<>();
        try (MappingIterator<JsonNode> lines =
                new ObjectMapper().readerFor(JsonNode.class).readValues(bodies.toFile())) {
            while (lines.hasNext()) {
                JsonNode line = lines.next();
                String key = line.get("id").asText();
                if (line.path("__DORIS_DELETE_SIGN__").asInt() == 1) {
                    rows.remove(key);
                } else {
                    rows.put(key, hash(line, fields));
                }
            }
        }
        return rows.values().stream().mapToLong(Long::longValue).sum();
    }

    @Override
    public void close() throws IOException {
        server.stop(0);
        spool.close();
        Files.delete(bodies);
    }

    private static long hash(JsonNode line, List<Field> fields) {
        long hash = 0;
        for (Field field : fields) {
            Object value = field.type().parser().apply(line.get(field.name()).asText());
            hash = Checksum.next(hash, Checksum.of(value));
        }
        return hash;
    }

    private void load(HttpExchange exchange) throws IOException {
        try (exchange;
                InputStream body = exchange.getRequestBody()) {
            for (int count; (count = body.readNBytes(buffer, 0, buffer.length)) > 0; ) {
                spool.write(buffer, 0, count);
            }
            exchange.sendResponseHeaders(200, SUCCESS.length);
            exchange.getResponseBody().write(SUCCESS);
        }
    }
}
