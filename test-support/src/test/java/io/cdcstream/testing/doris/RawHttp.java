package io.cdcstream.testing.doris;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.fasterxml.jackson.databind.JsonNode;
import io.cdcstream.testing.doris.storage.Values;
import java.io.EOFException;
import java.io.IOException;
import java.net.Socket;
import java.util.ArrayList;
import java.util.Base64;
import java.util.List;
import java.util.stream.Stream;

/** A client that sends exactly the bytes that a test gives it. */
final class RawHttp {
    record Answer(int status, String head, String body) {
        JsonNode json() throws IOException {
            return Values.JSON.readTree(body);
        }

        String field(String name) throws IOException {
            return json().path(name).asText();
        }
    }

    private RawHttp() {}

    static Answer send(DorisStandIn doris, int port, String request, String body, String... headers)
            throws IOException {
        try (Socket socket = new Socket(doris.host(), port)) {
            String account = Base64.getEncoder().encodeToString(("root:" + doris.password()).getBytes(UTF_8));
            List<String> lines = new ArrayList<>(List.of(request + " HTTP/1.1", "Host: doris", "Connection: close"));
            lines.add("Authorization: Basic " + account);
            lines.add("Content-Length: " + body.getBytes(UTF_8).length);
            lines.addAll(List.of(headers));
            socket.getOutputStream().write((String.join("\r\n", lines) + "\r\n\r\n" + body).getBytes(UTF_8));
            String[] parts = new String(socket.getInputStream().readAllBytes(), UTF_8).split("\r\n\r\n", 2);
            if (parts.length < 2) {
                throw new EOFException("no answer");
            }
            return new Answer(Integer.parseInt(parts[0].substring(9, 12)), parts[0], parts[1]);
        }
    }

    /** Loads JSON lines, written with single quotes, into {@code d.t} on the backend. */
    static Answer load(DorisStandIn doris, String lines, String... headers) throws IOException {
        String[] all = Stream.concat(Stream.of("format: json", "read_json_by_line: true"), Stream.of(headers))
                .toArray(String[]::new);
        return send(doris, doris.backend().httpPort(), "PUT /api/d/t/_stream_load", lines.replace('\'', '"'), all);
    }
}
