package io.cdcstream.regression;

import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.ObjectMapper;
import com.fasterxml.jackson.databind.node.ObjectNode;
import io.cdcstream.testing.Folders;
import io.cdcstream.testing.Tools;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.net.URI;
import java.net.http.HttpClient;
import java.net.http.WebSocket;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CompletionStage;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/** One tab of a headless Chromium, driven over its DevTools protocol. It can reach loopback only. */
final class Browser implements AutoCloseable {
    private static final Duration DEADLINE = Duration.ofMinutes(2);
    private static final ObjectMapper JSON = new ObjectMapper();

    private final Path profile;
    private final Process process;
    private final WebSocket socket;
    private final Map<Integer, JsonNode> replies = new ConcurrentHashMap<>();
    private final List<JsonNode> events = new CopyOnWriteArrayList<>();
    private String session;
    private int lastId;

    Browser() throws IOException {
        Path chromium = Tools.require("chromium", "chromium-browser", "google-chrome");
        profile = Files.createTempDirectory("cdc-browser");
        List<String> command = new ArrayList<>(List.of(
                chromium.toString(),
                "--headless",
                "--disable-gpu",
                "--disable-quic",
                "--no-first-run",
                "--disable-background-networking",
                "--disable-component-update",
                "--disable-sync",
                "--disable-dev-shm-usage",
                "--no-proxy-server",
                "--host-resolver-rules=MAP * ~NOTFOUND, EXCLUDE 127.0.0.1",
                "--remote-debugging-port=0",
                "--user-data-dir=" + profile,
                "about:blank"));
        if (System.getProperty("user.name").equals("root")) {
            command.add(1, "--no-sandbox");
        }
        Path log = profile.resolve("log");
        ProcessBuilder builder =
                new ProcessBuilder(command).redirectErrorStream(true).redirectOutput(log.toFile());
        builder.environment().put("TMPDIR", profile.toString());
        process = builder.start();
        try {
            Pattern listening = Pattern.compile("(ws://\\S+)\\R");
            await().atMost(DEADLINE)
                    .until(() -> !process.isAlive()
                            || listening.matcher(Files.readString(log)).find());
            Matcher address = listening.matcher(Files.readString(log));
            assertThat(address.find()).as(Files.readString(log)).isTrue();
            socket = HttpClient.newHttpClient()
                    .newWebSocketBuilder()
                    .buildAsync(URI.create(address.group(1)), new Inbox())
                    .join();
            String tab = call("Target.createTarget", Map.of("url", "about:blank"))
                    .get("targetId")
                    .asText();
            session = call("Target.attachToTarget", Map.of("targetId", tab, "flatten", true))
                    .get("sessionId")
                    .asText();
            List.of("Log", "Network", "Runtime").forEach(domain -> call(domain + ".enable", Map.of()));
        } catch (IOException | RuntimeException | AssertionError e) {
            close();
            throw e;
        }
    }

    void open(String url) {
        call("Page.navigate", Map.of("url", url));
    }

    /** The value of a JavaScript expression, as text. */
    String evaluate(String expression) {
        return call("Runtime.evaluate", Map.of("expression", expression))
                .at("/result/value")
                .asText();
    }

    void awaitText(String... fragments) {
        await().atMost(DEADLINE)
                .untilAsserted(
                        () -> assertThat(evaluate("document.body?.innerText")).contains(fragments));
    }

    List<String> requestedUrls() {
        return events.stream()
                .map(event -> event.at("/params/request/url").asText())
                .filter(url -> !url.isEmpty())
                .toList();
    }

    /** Uncaught exceptions, failed loads and violations of the page's policy. */
    List<String> errors() {
        return events.stream()
                .filter(event -> event.at("/params/entry/level").asText().equals("error")
                        || event.path("method").asText().equals("Runtime.exceptionThrown"))
                .map(JsonNode::toString)
                .toList();
    }

    private JsonNode call(String method, Map<String, Object> parameters) {
        int id = ++lastId;
        ObjectNode request =
                JSON.createObjectNode().put("id", id).put("method", method).putPOJO("params", parameters);
        if (session != null) {
            request.put("sessionId", session);
        }
        socket.sendText(request.toString(), true).join();
        await().pollInterval(Duration.ofMillis(10)).atMost(DEADLINE).until(() -> replies.containsKey(id));
        return replies.remove(id).path("result");
    }

    @Override
    public void close() {
        List<ProcessHandle> helpers = process.descendants().toList();
        process.destroy();
        try {
            await().atMost(DEADLINE).until(() -> !process.isAlive());
        } finally {
            process.destroyForcibly();
            helpers.forEach(ProcessHandle::destroyForcibly);
        }
        // Its helpers may write for a moment longer.
        await().atMost(DEADLINE).ignoreExceptions().untilAsserted(() -> Folders.delete(profile));
    }

    private final class Inbox implements WebSocket.Listener {
        private final StringBuilder text = new StringBuilder();

        @Override
        public CompletionStage<?> onText(WebSocket from, CharSequence part, boolean last) {
            text.append(part);
            if (last) {
                try {
                    JsonNode message = JSON.readTree(text.toString());
                    if (message.has("id")) {
                        replies.put(message.get("id").asInt(), message);
                    } else {
                        events.add(message);
                    }
                } catch (IOException e) {
                    throw new UncheckedIOException(e);
                }
                text.setLength(0);
            }
            from.request(1);
            return null;
        }
    }
}
