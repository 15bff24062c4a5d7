package io.cdcstream.regression;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.ObjectMapper;
import io.cdcstream.testing.TestDatabase;
import io.cdcstream.testing.TestDatabases;
import java.io.IOException;
import java.net.URI;
import java.net.http.HttpClient;
import java.net.http.HttpRequest;
import java.net.http.HttpResponse;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.attribute.PosixFilePermissions;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Base64;
import java.util.List;
import java.util.stream.Stream;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.MethodOrderer;
import org.junit.jupiter.api.Order;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.TestMethodOrder;

/**
 * What the person on call sees of one server: a healthy job, one whose target may differ, and one that a bad row has
 * paused. The last has markup, quotes and control characters in its name, its table's name and its error.
 */
@TestMethodOrder(MethodOrderer.OrderAnnotation.class)
class OperationsTest {
    private static final Duration DEADLINE = Duration.ofMinutes(2);
    private static final String ODD_JOB = "<img src=x>\"} 1\\';--";
    private static final String ODD_TABLE = "<b>t\";\n--'";
    private static final String ODD_KEY = "<script>document.title=1</script>\n\u001B[2J";
    private static final String SOURCE_PASSWORD = "hunter2' \"&@/;hunter2";

    private static ServerProcess server;
    private static TestDatabase mysql;
    private static TestDatabase postgres;

    @BeforeAll
    static void start() throws IOException {
        server = new ServerProcess(Build.launcher(), "--log-level", "debug").start();
        mysql = TestDatabases.mysql().newDatabase();
        postgres = TestDatabases.postgres().newDatabase();
        String user = mysql.name();
        mysql.execute(
                "CREATE USER %s IDENTIFIED BY '%s'".formatted(user, SOURCE_PASSWORD.replace("'", "''")),
                "GRANT ALL ON *.* TO " + user,
                "SET sql_mode = ''",
                "CREATE TABLE dates (id INT PRIMARY KEY, day DATE)",
                "INSERT INTO dates VALUES (1, '0000-00-00')",
                "CREATE TABLE `%s` (id VARCHAR(50) PRIMARY KEY, v VARCHAR(50))".formatted(ODD_TABLE),
                "INSERT INTO `%s` VALUES ('%s', 'too long for its column')".formatted(ODD_TABLE, ODD_KEY));
        postgres.execute(
                "CREATE TABLE orders (id INT PRIMARY KEY)", "INSERT INTO orders SELECT generate_series(1, 1000)");
        server.execute("CREATE DATABASE db1");
        server.in("db1")
                .execute(
                        "CREATE TABLE orders (id INT) UNIQUE KEY (id)",
                        "CREATE TABLE dates (id INT, day DATE) UNIQUE KEY (id)",
                        "CREATE TABLE narrow (id VARCHAR(200), v VARCHAR(2)) UNIQUE KEY (id)",
                        job("orders", "orders (id, __DORIS_DELETE_SIGN__)", postgres, "table", "orders"),
                        job(
                                "dates",
                                "dates (id, day, __DORIS_DELETE_SIGN__)",
                                mysql,
                                "table",
                                "dates",
                                "user",
                                user,
                                "password",
                                SOURCE_PASSWORD,
                                "jdbc_url",
                                mysql.jdbcUrl() + "?password=hunter2"),
                        job(
                                ODD_JOB,
                                "narrow (id, v, __DORIS_DELETE_SIGN__)",
                                mysql,
                                "table",
                                ODD_TABLE,
                                "user",
                                user,
                                "password",
                                SOURCE_PASSWORD),
                        "WAIT JOB orders TIMEOUT 120",
                        "WAIT JOB dates TIMEOUT 120");
        await().atMost(DEADLINE)
                .until(() -> !server.query("SELECT 1 FROM jobs('type' = 'insert') WHERE Health = 'paused'")
                        .isEmpty());
    }

    @AfterAll
    static void stop() {
        server.close();
        // Where either source cannot be had, the tests were skipped.
        if (postgres != null) {
            mysql.execute("DROP USER " + mysql.name());
            mysql.close();
            postgres.close();
        }
    }

    @Test
    @Order(1)
    void metricsTellEachJobsStateAndKeepItsNameAsText() throws Exception {
        String text = get("metrics");

        assertThat(text)
                .contains(
                        "doris_fe_job{job=\"load\",state=\"RUNNING\",type=\"STREAMING_JOB\"} 2.0",
                        "\ndoris_fe_streaming_job_total_rows 1001.0")
                .containsPattern(
                        "\ndoris_fe_streaming_job_per_job_scanned_rows\\{job_id=\"\\d+\",job_name=\"orders\"} 1000.0")
                .contains("job_name=\"<img src=x>\\\"} 1\\\\';--\"", ".<b>t\\\";\\n--'\"");
        assertThat(text.lines()).allMatch(line -> line.matches("(# HELP |# TYPE )?(doris_fe|cdc_stream)_.*"));
        assertThat(metric("cdc_stream_job_health", "orders", "health", "ok")).containsExactly(1L);
        assertThat(metric("cdc_stream_job_health", "dates", "health", "ok")).containsExactly(0L);
        assertThat(metric("cdc_stream_job_warnings", "dates")).singleElement().isNotEqualTo(0L);
        assertThat(metric("cdc_stream_job_error", ODD_JOB, "code", "TOO_MANY_FAILURE_ROWS_ERR"))
                .containsExactly(1L);
        assertThat(metric("cdc_stream_job_error", "orders")).isEmpty();
        assertThat(metric("cdc_stream_job_held_log_bytes", "dates")).isEmpty();
        await().atMost(DEADLINE)
                .until(() -> metric("cdc_stream_job_lag_seconds", "orders").equals(List.of(0L)));
    }

    @Test
    @Order(2)
    void thePasswordOfAFailingJobIsNowhereButItsReasonIs() throws Exception {
        mysql.execute("ALTER USER %s IDENTIFIED BY 'changed'".formatted(mysql.name()));
        server.execute("PAUSE JOB dates", "RESUME JOB dates");
        String error = "SELECT ErrorMsg FROM jobs('type' = 'insert') WHERE Name = 'dates'";
        await().atMost(DEADLINE).until(() -> server.queryValue(error).contains("Access denied"));

        List<String> shown = new ArrayList<>(List.of(get("status.json"), server.log()));
        assertThat(shown).allSatisfy(text -> assertThat(text).contains("Access denied"));
        shown.addAll(List.of(get("metrics"), get("metrics?type=json")));
        for (String sql : List.of(
                "SELECT * FROM jobs('type' = 'insert')",
                "SELECT * FROM tasks('type' = 'insert')",
                "SHOW CREATE JOB dates",
                "SHOW FULL PROCESSLIST")) {
            shown.add(server.query(sql).toString());
        }
        assertThat(shown)
                .allSatisfy(text -> assertThat(text)
                        .doesNotContain(
                                "hunter2",
                                postgres.server().password(),
                                ServerProcess.PASSWORD,
                                ServerProcess.MONITOR_PASSWORD));
    }

    @Test
    @Order(3)
    void theLogHasOneLineForEachEventAndNoneFromLibraries() {
        assertThat(server.log()).contains(ODD_JOB, "</script>\\n\\x1B[2J");
        assertThat(server.log().lines())
                .allMatch(line -> line.matches(
                        "\\d{4}-\\d\\d-\\d\\dT\\S+ (DEBUG|INFO |WARN |ERROR) [A-Z]\\w+: [^\\x00-\\x08\\x0A-\\x1F]*"));
    }

    @Test
    @Order(3)
    void onlyItsOwnerCanEnterTheDataFolder() throws IOException {
        assertThat(PosixFilePermissions.toString(Files.getPosixFilePermissions(server.dataFolder())))
                .isEqualTo("rwx------");
        try (Stream<Path> files = Files.walk(server.dataFolder())) {
            List<Path> definitions =
                    files.filter(file -> file.endsWith("job.json")).toList();
            assertThat(definitions)
                    .hasSize(3)
                    .allSatisfy(file -> assertThat(PosixFilePermissions.toString(Files.getPosixFilePermissions(file)))
                            .isEqualTo("rw-------"));
        }
    }

    @Test
    @Order(4)
    void thePageShowsTheJobsAndSaysWhenItHasLostTheServer() throws Exception {
        try (Browser browser = new Browser()) {
            String page = server.statusPage();
            browser.open(page.replace("//", "//monitor:" + ServerProcess.MONITOR_PASSWORD + "@"));
            browser.awaitText(
                    "2 of 3 jobs need attention",
                    "public.orders → db1.orders",
                    "Following the log",
                    "1,000 rows read",
                    ODD_JOB,
                    "<b>t",
                    "<script>document.title=1</script>",
                    "Stopped.",
                    "The target may differ.");
            assertThat(browser.evaluate("document.querySelectorAll('#jobs :is(img, script), .route b').length"))
                    .isEqualTo("0");

            browser.evaluate("filter.value = 'ORD'; filter.dispatchEvent(new Event('input', {bubbles: true}))");
            await().atMost(DEADLINE)
                    .until(() -> browser.evaluate("document.querySelectorAll('article').length")
                            .equals("1"));
            postgres.execute("INSERT INTO orders SELECT generate_series(1001, 1500)");
            browser.awaitText("1,500 rows read", "peak");
            assertThat(browser.evaluate("document.querySelector('.throughput .line').getBBox().height"))
                    .asDouble()
                    .isBetween(90.0, 100.0);
            assertThat(browser.errors()).isEmpty();
            assertThat(browser.requestedUrls())
                    .isNotEmpty()
                    .allMatch(url -> url.replaceFirst("//.*@", "//").startsWith(page));

            server.stop();
            browser.awaitText("Lost the server", "1,500 rows read");
        }
    }

    private static String job(String name, String target, TestDatabase source, String... parameters) {
        String[] all = Stream.concat(
                        Stream.of("offset", "initial", "include_delete_sign", "true"), Stream.of(parameters))
                .toArray(String[]::new);
        return "CREATE JOB `%s` ON STREAMING DO INSERT INTO %s SELECT * FROM %s"
                .formatted(name, target, SourceParameters.call(source, all));
    }

    /** The job's values of a metric, of those with a label of this name and value if one is given. */
    private static List<Long> metric(String name, String job, String... label) throws Exception {
        List<Long> values = new ArrayList<>();
        for (JsonNode entry : new ObjectMapper().readTree(get("metrics?type=json"))) {
            JsonNode tags = entry.get("tags");
            if (tags.get("metric").asText().equals(name)
                    && tags.path("job_name").asText().equals(job)
                    && (label.length == 0 || tags.path(label[0]).asText().equals(label[1]))) {
                values.add(entry.get("value").asLong());
            }
        }
        return values;
    }

    private static String get(String path) throws Exception {
        String account =
                Base64.getEncoder().encodeToString(("monitor:" + ServerProcess.MONITOR_PASSWORD).getBytes(UTF_8));
        HttpResponse<String> response = HttpClient.newHttpClient()
                .send(
                        HttpRequest.newBuilder(URI.create(server.statusPage() + path))
                                .header("Authorization", "Basic " + account)
                                .build(),
                        HttpResponse.BodyHandlers.ofString());
        assertThat(response.statusCode()).isEqualTo(200);
        return response.body();
    }
}
