package io.cdcstream.testing.doris.wire;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.io.BufferedInputStream;
import java.io.ByteArrayOutputStream;
import java.io.DataInputStream;
import java.io.EOFException;
import java.io.IOException;
import java.io.InputStream;
import java.net.Socket;
import java.net.URLDecoder;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.TreeMap;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.IntStream;
import java.util.stream.Stream;

/** One request and its answer. Headers are raw UTF-8, and the body is read only when it is asked for. */
public final class HttpExchange {
    public interface Handler {
        void handle(HttpExchange exchange) throws IOException;
    }

    private static final Pattern REQUEST = Pattern.compile("([A-Z]+) (/[!-~&&[^?]]*)(?:\\?([!-~]*))? HTTP/1\\.1");

    private final Socket socket;
    private final InputStream input;
    private final Map<String, String> headers = new TreeMap<>();
    private String method = "";
    private String rawPath = "";
    private String query = "";
    private boolean bodyUnread;

    private HttpExchange(Socket socket, InputStream input) {
        this.socket = socket;
        this.input = input;
    }

    /** Serves requests until the client leaves, or one is answered with its body unread. */
    public static void serve(Socket socket, int maxHeaderBytes, Handler handler) throws IOException {
        InputStream input = new BufferedInputStream(socket.getInputStream());
        HttpExchange exchange;
        do {
            exchange = new HttpExchange(socket, input);
            if (!exchange.readHead(maxHeaderBytes)) {
                return;
            }
            handler.handle(exchange);
        } while (!exchange.bodyUnread
                && !exchange.header("connection").orElse("").equalsIgnoreCase("close"));
    }

    private boolean readHead(int maxBytes) throws IOException {
        String first = line();
        Matcher request = REQUEST.matcher(first);
        boolean wellFormed = request.matches();
        int bytes = first.length();
        for (String line = line(); !line.isEmpty(); line = line()) {
            bytes += line.getBytes(UTF_8).length + 2;
            String[] pair = line.split(":", 2);
            wellFormed &= line.matches("(?s)[\\w.-]+:[^\\x00-\\x08\\x0a-\\x1f]*")
                    && headers.put(pair[0].toLowerCase(Locale.ROOT), pair[1].trim()) == null;
        }
        bodyUnread = true;
        if (bytes > maxBytes) {
            reply(431, "<h1>Bad Message 431</h1><pre>reason: Request Header Fields Too Large</pre>");
            return false;
        }
        if (!wellFormed || !headers.containsKey("host")) {
            reply(400, "<h1>Bad Message 400</h1>");
            return false;
        }
        method = request.group(1);
        rawPath = request.group(2);
        query = Objects.toString(request.group(3), "");
        bodyUnread = isChunked() || declaredLength() > 0;
        return true;
    }

    private String line() throws IOException {
        ByteArrayOutputStream line = new ByteArrayOutputStream();
        for (int next = input.read(); next != '\n'; next = input.read()) {
            if (next < 0) {
                throw new EOFException();
            }
            line.write(next);
        }
        String text = line.toString(UTF_8);
        return text.endsWith("\r") ? text.substring(0, text.length() - 1) : text;
    }

    /** The parts of the path that stand at the stars of a route such as {@code GET /api/*}, if it is that route. */
    public Optional<List<String>> match(String route) {
        Matcher parts = Pattern.compile(route.replace("*", "([^/]+)")).matcher(toString());
        if (!parts.matches()) {
            return Optional.empty();
        }
        return Optional.of(IntStream.rangeClosed(1, parts.groupCount())
                .mapToObj(i -> URLDecoder.decode(parts.group(i), UTF_8))
                .toList());
    }

    public String rawPath() {
        return rawPath;
    }

    public String rawQuery() {
        return query;
    }

    public Optional<String> parameter(String name) {
        return Stream.of(query.split("&"))
                .filter(pair -> pair.startsWith(name + "="))
                .map(pair -> URLDecoder.decode(pair.substring(name.length() + 1), UTF_8))
                .findFirst();
    }

    /** By their names in lower case. */
    public Map<String, String> headers() {
        return headers;
    }

    public Optional<String> header(String name) {
        return Optional.ofNullable(headers.get(name)).filter(value -> !value.isEmpty());
    }

    public boolean isChunked() {
        return header("transfer-encoding").orElse("").equalsIgnoreCase("chunked");
    }

    public long declaredLength() {
        return header("content-length").map(Long::parseLong).orElse(0L);
    }

    public byte[] body() throws IOException {
        if (header("expect").isPresent()) {
            socket.getOutputStream().write("HTTP/1.1 100 Continue\r\n\r\n".getBytes(UTF_8));
        }
        ByteArrayOutputStream body = new ByteArrayOutputStream();
        if (isChunked()) {
            int length;
            do {
                length = Integer.parseInt(line(), 16);
                body.write(exactly(length));
                line();
            } while (length > 0);
        } else {
            body.write(exactly(Math.toIntExact(declaredLength())));
        }
        bodyUnread = false;
        return body.toByteArray();
    }

    private byte[] exactly(int length) throws IOException {
        byte[] bytes = new byte[length];
        new DataInputStream(input).readFully(bytes);
        return bytes;
    }

    public void reply(int status, String body, String... headerLines) throws IOException {
        StringBuilder answer = new StringBuilder("HTTP/1.1 " + status + " " + reason(status) + "\r\n");
        for (String line : headerLines) {
            answer.append(line).append("\r\n");
        }
        answer.append(bodyUnread ? "Connection: close\r\n" : "");
        answer.append("Content-Length: ")
                .append(body.getBytes(UTF_8).length)
                .append("\r\n\r\n")
                .append(body);
        socket.getOutputStream().write(answer.toString().getBytes(UTF_8));
    }

    private static String reason(int status) {
        return status == 200 ? "OK" : status == 307 ? "Temporary Redirect" : "Error";
    }

    @Override
    public String toString() {
        return method + " " + rawPath;
    }
}
