package io.cdcstream.job;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.awaitility.Awaitility.await;

import com.sun.net.httpserver.HttpServer;
import io.cdcstream.job.folder.DataFolder;
import io.cdcstream.job.resource.AllowedLocations;
import io.cdcstream.job.resource.Drivers;
import io.cdcstream.sql.Report;
import io.cdcstream.sql.TokenCursor;
import io.cdcstream.testing.Engine;
import io.cdcstream.testing.Feature;
import io.cdcstream.testing.SourceServer;
import io.cdcstream.tvf.Arguments;
import io.cdcstream.tvf.InsertStatement;
import java.io.IOException;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.nio.file.Files;
import java.nio.file.Path;
import java.sql.Driver;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.FutureTask;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;

class FilesAndDriversTest {
    private HttpServer web;
    private String site;
    private Path served;
    private Path open;
    private Bench bench;

    @BeforeEach
    void start(@TempDir Path folder) throws IOException {
        served = folder.resolve("served");
        open = Files.createDirectories(served.resolve("open"));
        Files.writeString(open.resolve("a.txt"), "abc");
        Files.writeString(Files.createDirectories(served.resolve("open-not")).resolve("a.txt"), "private");
        web = HttpServer.create(new InetSocketAddress(InetAddress.getLoopbackAddress(), 0), 0);
        web.createContext("/", exchange -> {
            Path file = served.resolve(exchange.getRequestURI().getPath().substring(1));
            if (exchange.getRequestURI().getQuery() != null) {
                exchange.getResponseHeaders()
                        .add("Location", exchange.getRequestURI().getQuery());
                exchange.sendResponseHeaders(302, -1);
            } else if (Files.exists(file)) {
                exchange.sendResponseHeaders(200, Files.size(file));
                Files.copy(file, exchange.getResponseBody());
            } else {
                exchange.sendResponseHeaders(404, -1);
            }
            exchange.close();
        });
        web.start();
        site = "http://127.0.0.1:" + web.getAddress().getPort();
        bench = new Bench(folder.resolve("data"), open.toString(), site + "/open");
    }

    @AfterEach
    void stop() {
        web.stop(0);
        bench.close();
    }

    private List<String> createFile(String url, String more) {
        return bench.run(
                "CREATE FILE 'ca.pem' PROPERTIES ('url' = '%s', 'catalog' = 'streaming_job'%s)".formatted(url, more));
    }

    private Path copyDriver(Class<?> driver, Path folder) throws Exception {
        return Files.copy(
                Path.of(driver.getProtectionDomain()
                        .getCodeSource()
                        .getLocation()
                        .toURI()),
                folder.resolve("driver.jar"));
    }

    @Test
    void keepsAFileUntilItIsDropped() {
        createFile(site + "/open/moved?/open/a.txt", ", 'md5' = '900150983CD24FB0D6963F7D28E17F72'");
        bench.restart();
        assertThat(bench.run("SHOW FILE"))
                .singleElement()
                .asString()
                .endsWith(",db,streaming_job,ca.pem,3,true,900150983cd24fb0d6963f7d28e17f72");
        assertThatThrownBy(() -> createFile(site + "/open/a.txt", "")).hasMessageContaining("already exists");
        bench.run("DROP FILE 'ca.pem' FROM db PROPERTIES ('catalog' = 'streaming_job')");
        bench.restart();
        assertThat(bench.run("SHOW FILE IN db")).isEmpty();
    }

    @Test
    void fetchesOnlyFromTheAllowList() throws IOException {
        Files.createSymbolicLink(open.resolve("link"), served.resolve("open-not"));
        for (String base : List.of(site, served.toString(), "file://" + served)) {
            assertThatThrownBy(() -> createFile(base + "/open-not/a.txt", "")).hasMessageContaining("allow list");
            assertThatThrownBy(() -> createFile(base + "/open/../open-not/a.txt", ""))
                    .hasMessageContaining("allow list");
        }
        for (String url : List.of(
                open + "/link/a.txt", site + "/open/%2e%2e/open-not/a.txt", site + "/open/moved?/open-not/a.txt")) {
            assertThatThrownBy(() -> createFile(url, "")).hasMessageContaining("allow list");
        }
    }

    @Test
    void aDownloadThatIsNeverAnsweredCanBeCancelled() {
        CountDownLatch asked = new CountDownLatch(1);
        web.createContext("/open/silent", exchange -> asked.countDown());
        FutureTask<List<String>> running = new FutureTask<>(() -> createFile(site + "/open/silent", ""));
        Thread statement = new Thread(running);
        statement.start();
        await().atMost(Bench.PATIENCE).until(() -> asked.getCount() == 0);

        statement.interrupt();

        assertThatThrownBy(running::get).hasMessageContaining("The work was cancelled");
    }

    @Test
    void refusesAFileThatIsNotRight() throws IOException {
        Files.write(open.resolve("big"), new byte[(1 << 20) + 1]);
        assertThatThrownBy(() -> createFile(open + "/big", "")).hasMessageContaining("limit of 1 MB");
        assertThatThrownBy(() -> createFile(open + "/a.txt", ", 'md5' = '0'")).hasMessageContaining("does not match");
        assertThatThrownBy(() -> createFile(site + "/open/absent", "")).hasMessageContaining("HTTP 404");
        assertThatThrownBy(() -> createFile(site.replace("//", "//u:hunter2@") + "/open/a.txt", ""))
                .hasMessageContaining("without a user")
                .hasMessageNotContaining("hunter2");
        assertThat(bench.run("SHOW FILE")).isEmpty();
    }

    @Test
    void loadsAJarApartFromTheBundledDriver() throws Exception {
        Path jar = copyDriver(org.postgresql.Driver.class, open);
        copyDriver(org.postgresql.Driver.class, bench.root.resolve("jdbc_drivers"));
        bench.on(Engine.POSTGRES).stop();
        try (DataFolder folder = DataFolder.open(bench.root);
                Drivers drivers = new Drivers(folder, new AllowedLocations(List.of(open.toString(), site)))) {
            for (String url :
                    List.of("driver.jar", jar.toString(), jar.toUri().toString(), site + "/open/driver.jar")) {
                InsertStatement insert = InsertStatement.parse(
                        TokenCursor.of("INSERT INTO t SELECT * FROM " + bench.call("driver_url=" + url)));
                Report report = new Report();
                Driver driver = drivers.load(
                        Arguments.parse(insert.arguments(), Arguments.Use.JOB, report)
                                .source(),
                        report);
                assertThat(driver.getClass())
                        .isNotEqualTo(org.postgresql.Driver.class)
                        .hasToString("class org.postgresql.Driver");
                assertThat(report.warnings()).isEmpty();
            }
        }
    }

    @Test
    void refusesADriverThatIsNotRight() throws Exception {
        Path jar = copyDriver(com.mysql.cj.jdbc.Driver.class, open);
        bench.on(Engine.POSTGRES);
        Map.of(
                        List.of("driver_url=" + jar), "Cannot load driver_class",
                        List.of("driver_url=" + jar, "driver_class=java.lang.String"), "Cannot load driver_class",
                        List.of("driver_url=" + jar, "driver_class=com.mysql.cj.jdbc.Driver"),
                                "not a driver for PostgreSQL",
                        List.of("driver_url=" + site + "/open/a.txt"), "is not a jar",
                        List.of("driver_url=" + open + "/absent.jar"), "There is no file",
                        List.of("driver_url=../driver.jar"), "neither an absolute path",
                        List.of("driver_class=a.B"), "not the bundled driver")
                .forEach((changes, phrase) -> assertThatThrownBy(
                                () -> bench.run(bench.mirror(changes.toArray(String[]::new))))
                        .hasMessageContaining(phrase));
    }

    @ParameterizedTest
    @EnumSource
    void aJobWithADownloadedDriverAndACertificateRestartsOffline(Engine engine) throws Exception {
        SourceServer server = bench.on(engine).source.server().assume(Feature.TLS);
        copyDriver(engine == Engine.MYSQL ? com.mysql.cj.jdbc.Driver.class : org.postgresql.Driver.class, open);
        Files.copy(server.caCertificate(), open.resolve("ca.pem"));
        String create = bench.mirror(
                "driver_url=" + site + "/open/driver.jar", "ssl_mode=verify-ca", "ssl_rootcert=FILE:ca.pem");
        assertThatThrownBy(() -> bench.run(create)).hasMessageContaining("ssl root cert file not found");
        assertThat(bench.root.resolve("jdbc_drivers")).isEmptyDirectory();

        createFile(site + "/open/ca.pem", "");
        assertThat(bench.run(create)).isEmpty();
        web.stop(0);
        bench.restart();
        bench.source.execute("INSERT INTO t VALUES (3, 'c')");
        bench.catchUp();
        assertThat(bench.target.rows("keyed")).hasSize(3);
        assertThat(bench.run("DROP FILE 'ca.pem' PROPERTIES ('catalog' = 'streaming_job')"))
                .singleElement()
                .asString()
                .contains("job j");
    }
}
