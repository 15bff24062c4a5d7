package io.cdcstream.server.http;

import static java.nio.charset.StandardCharsets.US_ASCII;
import static java.nio.charset.StandardCharsets.UTF_8;

import java.io.IOException;
import java.io.OutputStream;
import java.util.ArrayList;
import java.util.List;
import java.util.Locale;
import org.apache.hc.core5.http.HttpStatus;
import org.apache.hc.core5.http.impl.EnglishReasonPhraseCatalog;

/** An answer, after which the connection ends. No header holds anything that a user wrote. */
@SuppressWarnings("ArrayRecordComponent") // Never compared.
record Response(int status, String contentType, byte[] body) {
    static final String JSON = "application/json";

    private static final String POLICY = "default-src 'none'; script-src 'self'; style-src 'self'; img-src 'self';"
            + " connect-src 'self'; base-uri 'none'; form-action 'none'; frame-ancestors 'none';"
            + " require-trusted-types-for 'script'";

    static Response ok(String contentType, byte[] body) {
        return new Response(HttpStatus.SC_OK, contentType, body);
    }

    static Response text(int status, String line) {
        return new Response(status, "text/plain; charset=utf-8", (line + "\n").getBytes(UTF_8));
    }

    void write(OutputStream out, boolean withBody) throws IOException {
        List<String> lines = new ArrayList<>(List.of(
                "HTTP/1.1 " + status + " " + EnglishReasonPhraseCatalog.INSTANCE.getReason(status, Locale.ROOT),
                "Content-Type: " + contentType,
                "Content-Length: " + body.length,
                "Content-Security-Policy: " + POLICY,
                "X-Content-Type-Options: nosniff",
                "Cache-Control: no-store",
                "Connection: close"));
        if (status == HttpStatus.SC_UNAUTHORIZED) {
            lines.add("WWW-Authenticate: Basic realm=\"cdc-stream\", charset=\"UTF-8\"");
        } else if (status == HttpStatus.SC_METHOD_NOT_ALLOWED) {
            lines.add("Allow: GET, HEAD");
        }
        out.write((String.join("\r\n", lines) + "\r\n\r\n").getBytes(US_ASCII));
        if (withBody) {
            out.write(body);
        }
        out.flush();
    }
}
