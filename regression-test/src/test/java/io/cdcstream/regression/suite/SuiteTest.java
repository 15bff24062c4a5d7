package io.cdcstream.regression.suite;

import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;
import static org.junit.jupiter.api.Assertions.fail;
import static org.junit.jupiter.api.Named.named;

import io.cdcstream.regression.Build;
import io.cdcstream.regression.ServerProcess;
import io.cdcstream.regression.suite.SuiteFile.SourceChoice;
import io.cdcstream.testing.Engine;
import io.cdcstream.testing.MongoServer;
import io.cdcstream.testing.MongoTestDatabase;
import io.cdcstream.testing.Ports;
import io.cdcstream.testing.SourceServer;
import io.cdcstream.testing.TestDatabase;
import io.cdcstream.testing.TestDatabases;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.sql.SQLException;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Locale;
import java.util.function.Predicate;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.TestInstance;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.Arguments;
import org.junit.jupiter.params.provider.MethodSource;

/** Each file under {@code suites}, once for each of its sources. {@code -Dsuite=REGEX} picks some by name. */
@TestInstance(TestInstance.Lifecycle.PER_CLASS)
class SuiteTest {
    private static final Path SUITES = Path.of("suites");

    @TempDir
    static Path folder;

    private SharedFiles files;
    ServerProcess server;

    ServerProcess newServer(String... options) throws IOException {
        return new ServerProcess(Build.launcher(), options);
    }

    boolean runs(String suite) {
        return !suite.startsWith("doris/");
    }

    @BeforeAll
    void startServer() throws IOException {
        files = new SharedFiles(folder.resolve("files"));
        server = newServer("--allow-location", files.folder() + "/", "--allow-location", files.url() + "/");
        server.start();
        SharedFiles.copyDrivers(Files.createDirectories(server.dataFolder().resolve("jdbc_drivers")));
    }

    @AfterAll
    void stopServer() {
        // There is none if its target could not be had.
        if (server != null) {
            server.close();
        }
        files.close();
    }

    List<Arguments> suites() throws IOException {
        Predicate<String> wanted =
                Pattern.compile(System.getProperty("suite", "")).asPredicate().and(this::runs);
        List<Arguments> runs = new ArrayList<>();
        try (Stream<Path> tree = Files.walk(SUITES)) {
            for (Path file : tree.filter(Files::isRegularFile).sorted().toList()) {
                SuiteFile suite = SuiteFile.parse(SUITES.relativize(file).toString(), Files.readString(file));
                if (suite.sources().isEmpty() && wanted.test(suite.name())) {
                    runs.add(Arguments.of(named(suite.name(), suite), null));
                }
                for (SourceChoice source : suite.sources()) {
                    String name = suite.name() + " on " + source.type();
                    if (wanted.test(name)) {
                        runs.add(Arguments.of(named(name, suite), source));
                    }
                }
            }
        }
        return runs;
    }

    @ParameterizedTest(name = "{0}")
    @MethodSource("suites")
    void suite(SuiteFile suite, SourceChoice choice) throws Exception {
        if (choice == null) {
            run(suite, null);
            return;
        }
        String[] settings = choice.settings().toArray(String[]::new);
        if (choice.type().equals("mongodb")) {
            try (MongoServer own = settings.length == 0 ? null : TestDatabases.startMongodb(settings)) {
                runOn(suite, own == null ? TestDatabases.mongodb() : own);
            }
        } else {
            Engine engine = Engine.valueOf(choice.type().toUpperCase(Locale.ROOT));
            try (SourceServer own = settings.length == 0 ? null : TestDatabases.start(engine, settings)) {
                runOn(suite, own == null ? TestDatabases.shared(engine) : own);
            }
        }
    }

    private void runOn(SuiteFile suite, MongoServer sourceServer) throws Exception {
        try (MongoTestDatabase source = sourceServer.newDatabase()) {
            runOn(suite, new SuiteSource.Mongo(source));
        }
    }

    private void runOn(SuiteFile suite, SourceServer sourceServer) throws Exception {
        try (TestDatabase source = sourceServer.newDatabase()) {
            runOn(suite, new SuiteSource.Sql(source));
            if (sourceServer.engine() == Engine.POSTGRES) {
                await("no slot or publication of a dropped job is left")
                        .pollDelay(Duration.ZERO)
                        .atMost(Duration.ofSeconds(30))
                        .untilAsserted(() -> assertThat(source.query("""
                                SELECT slot_name FROM pg_replication_slots
                                WHERE database = current_database() AND slot_name NOT LIKE 'my\\_%'
                                UNION ALL SELECT pubname FROM pg_publication WHERE pubname NOT LIKE 'my\\_%'
                                """)).isEmpty());
            }
        }
    }

    private void runOn(SuiteFile suite, SuiteSource source) throws SQLException, IOException {
        files.addCertificates(source.server().caCertificate(), source.server().wrongCaCertificate());
        run(suite, source);
        assertThat(server.log()).as("the server's log").doesNotContain(source.password());
    }

    private void run(SuiteFile suite, SuiteSource source) throws SQLException, IOException {
        Variables variables = new Variables();
        variables.put("files", files.folder().toString());
        variables.put("http", files.url());
        variables.put(
                "not_allowed",
                Files.writeString(folder.resolve("not-allowed.jar"), "").toString());
        variables.put("closed_port", String.valueOf(Ports.free()));
        if (source != null) {
            variables.describe(source);
        }
        if (!server.isAlive()) {
            server.start();
        }
        server.execute("CREATE DATABASE " + SuiteRun.DATABASE);
        int logStart = server.log().length();
        try (SuiteRun run = new SuiteRun(server, source, variables)) {
            List<String> failures = run.run(suite);
            if (!failures.isEmpty()) {
                fail("%s\n%s\n\nThe server's log:\n%s"
                        .formatted(
                                source == null ? "" : "On " + source.type() + ":",
                                String.join("\n\n", failures),
                                server.log().substring(logStart)));
            }
        } finally {
            emptyServer();
        }
    }

    private void emptyServer() {
        for (List<String> job : server.query("SELECT Name FROM jobs('type' = 'insert')")) {
            server.execute("DROP JOB `%s`".formatted(job.get(0)));
        }
        for (List<String> file : server.query("SHOW FILE FROM " + SuiteRun.DATABASE)) {
            server.execute("DROP FILE '%s' FROM %s PROPERTIES ('catalog' = '%s')"
                    .formatted(file.get(3), SuiteRun.DATABASE, file.get(2)));
        }
        server.execute("DROP DATABASE " + SuiteRun.DATABASE);
    }
}
