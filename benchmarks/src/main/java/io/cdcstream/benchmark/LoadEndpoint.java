package io.cdcstream.benchmark;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.MappingIterator;
import com.fasterxml.jackson.databind.ObjectMapper;
import io.cdcstream.peer.Checksum;
import io.cdcstream.testing.Ports;
import java.io.IOException;
import java.io.InputStream;
import java.io.RandomAccessFile;
import java.net.InetAddress;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import org.apache.hc.core5.http.ClassicHttpRequest;
import org.apache.hc.core5.http.ClassicHttpResponse;
import org.apache.hc.core5.http.ContentType;
import org.apache.hc.core5.http.impl.bootstrap.HttpServer;
import org.apache.hc.core5.http.impl.bootstrap.ServerBootstrap;
import org.apache.hc.core5.http.io.SocketConfig;
import org.apache.hc.core5.http.io.entity.StringEntity;
import org.apache.hc.core5.http.protocol.HttpContext;
import org.apache.hc.core5.io.CloseMode;

/** Says yes to every Stream Load without parsing it. The bodies wait in a file, to be checked after the timing. */
final class LoadEndpoint implements AutoCloseable {
    private final Path bodies = Files.createTempFile("cdc-stream-loads", ".jsonl");
    private final RandomAccessFile spool = new RandomAccessFile(bodies.toFile(), "rw");
    private final byte[] buffer = new byte[1 << 18];

    /** The JDK's server reads 8 kB at a time, on the cores that are being measured. */
    private final HttpServer server = ServerBootstrap.bootstrap()
            .setLocalAddress(InetAddress.getLoopbackAddress())
            .setSocketConfig(SocketConfig.custom().setTcpNoDelay(true).build())
            .setRequestRouter((request, context) -> this::load)
            .create();

    /** Makes room in the file first, since new pages of it would take longer than all else that a load does. */
    LoadEndpoint(long expectedBytes) throws IOException {
        while (spool.length() < expectedBytes) {
            spool.write(buffer);
        }
        spool.getFD().sync();
        spool.seek(0);
        server.start();
    }

    String address() {
        return Ports.LOOPBACK + ":" + server.getLocalPort();
    }

    /** That of a keyed table with these loads applied. */
    synchronized long checksum(List<Field> fields) throws IOException {
        spool.setLength(spool.getFilePointer());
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
        server.close(CloseMode.IMMEDIATE);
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

    private synchronized void load(ClassicHttpRequest request, ClassicHttpResponse response, HttpContext context)
            throws IOException {
        try (InputStream body = request.getEntity().getContent()) {
            for (int count; (count = body.readNBytes(buffer, 0, buffer.length)) > 0; ) {
                spool.write(buffer, 0, count);
            }
        }
        response.setEntity(new StringEntity("{\"Status\": \"Success\"}", ContentType.APPLICATION_JSON));
    }
}
