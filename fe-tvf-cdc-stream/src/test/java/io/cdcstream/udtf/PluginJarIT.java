package io.cdcstream.udtf;

import static io.cdcstream.udtf.Orders.brief;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.awaitility.Awaitility.await;

import io.cdcstream.testing.Engine;
import io.cdcstream.testing.Feature;
import java.io.IOException;
import java.io.InputStream;
import java.lang.ref.WeakReference;
import java.lang.reflect.Method;
import java.lang.reflect.Modifier;
import java.net.InetAddress;
import java.net.ServerSocket;
import java.net.URL;
import java.nio.file.Files;
import java.nio.file.NoSuchFileException;
import java.nio.file.Path;
import java.sql.Connection;
import java.sql.SQLException;
import java.sql.Statement;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.stream.Stream;
import java.util.zip.ZipEntry;
import java.util.zip.ZipFile;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.EnumSource;

/** What the jar is, what it accepts, and what it leaves in the backend. */
class PluginJarIT {
    private static final Backend BACKEND = new Backend();

    @AfterAll
    static void close() throws IOException {
        BACKEND.close();
    }

    @ParameterizedTest
    @CsvSource({"CdcChanges, String Integer", "CdcSplits, String", "CdcSnapshot, String String"})
    void eachClassIsWhatTheFrontendDemands(String name, String parameters) throws ReflectiveOperationException {
        Class<?> function = BACKEND.loader.loadClass("io.cdcstream.udtf." + name);

        assertThat(function.getConstructors())
                .singleElement()
                .matches(constructor -> constructor.getParameterCount() == 0);
        assertThat(function.getDeclaredMethods()).hasSize(1);
        Method evaluate = function.getDeclaredMethods()[0];
        assertThat(evaluate.getName()).isEqualTo("evaluate");
        assertThat(evaluate.getModifiers()).isEqualTo(Modifier.PUBLIC);
        assertThat(evaluate.getGenericReturnType().getTypeName()).isEqualTo("java.util.ArrayList<java.lang.String>");
        assertThat(evaluate.getParameterTypes())
                .extracting(Class::getSimpleName)
                .containsExactly(parameters.split(" "));
    }

    @Test
    void theBackendsLibrariesReallyClash() throws ClassNotFoundException {
        assertThat(BACKEND.loader
                        .loadClass("com.fasterxml.jackson.databind.JsonNode")
                        .getMethods())
                .extracting(Method::getName)
                .doesNotContain("valueStream", "properties");
    }

    @Test
    void ofTwoCopiesOfAClassTheJarHasTheOneThatTheServerUses() throws IOException {
        int copies = 0;
        try (ZipFile jar = new ZipFile(Backend.JAR.toFile())) {
            for (ZipEntry entry : Collections.list(jar.entries())) {
                String name = entry.getName();
                if (name.matches("engine/(io/debezium|com/github/shyiko)/.*\\.class")) {
                    List<URL> found =
                            Collections.list(ClassLoader.getSystemResources(name.substring("engine/".length())));
                    if (found.size() > 1) {
                        copies++;
                        try (InputStream first = found.get(0).openStream()) {
                            assertThat(jar.getInputStream(entry).readAllBytes())
                                    .as(name)
                                    .isEqualTo(first.readAllBytes());
                        }
                    }
                } else if (name.endsWith(".class") && !name.startsWith("engine/")) {
                    assertThat(name).matches("io/cdcstream/udtf/[^/]+");
                }
            }
        }
        assertThat(copies).isPositive();
    }

    @ParameterizedTest
    @EnumSource(Engine.class)
    void aQueryLeavesNothingBehind(Engine engine) throws IOException {
        try (Orders orders = new Orders(engine)) {
            orders.server.assume(Feature.TLS);
            WeakReference<ClassLoader> loader = queryAndCheck(orders);

            await().atMost(Duration.ofSeconds(20)).until(() -> {
                System.gc();
                return loader.refersTo(null);
            });
        }
    }

    private static WeakReference<ClassLoader> queryAndCheck(Orders orders) throws IOException {
        boolean compresses = orders.server.supports(Feature.MYSQL_8);
        String root = Files.readString(orders.server.caCertificate());
        Set<Thread> threads = Thread.getAllStackTraces().keySet();
        List<String> files = temporaryFiles();
        List<String> sockets = sockets();
        try (Backend query = new Backend()) {
            Map<String, Object> properties = orders.properties("ssl_mode", "verify-ca", "ssl_rootcert", root);
            String split = query.splits(properties).get(0);
            // A compressed transaction loads a native library.
            orders.execute(
                    compresses ? "SET binlog_transaction_compression = ON" : "SELECT 1",
                    "INSERT INTO orders VALUES (1, repeat('a', 1000)), (2, 'b')");
            assertThat(query.snapshot(properties, split)).hasSize(2);
            assertThatThrownBy(() -> query.splits(orders.properties("password", "wrong")))
                    .hasMessageContaining("denied");
            properties.put("offset", Backend.parse(List.of(split)).get(0).get(Orders.OFFSET));
            assertThat(brief(query.changes(properties, 1))).containsExactly("c +1");

            assertThat(Thread.getAllStackTraces().keySet()).isSubsetOf(threads);
            // Other processes share the folder, and their files come and go.
            await().pollInSameThread()
                    .untilAsserted(() -> assertThat(temporaryFiles()).isSubsetOf(files));
            assertThat(sockets()).isSubsetOf(sockets);
            return new WeakReference<>(query.loader);
        }
    }

    @ParameterizedTest
    @EnumSource(Engine.class)
    void aLockedTableEndsTheCallAtItsTimeLimit(Engine engine) throws SQLException {
        try (Orders orders = new Orders(engine);
                Connection locker = orders.database.connect();
                Statement statement = locker.createStatement()) {
            String split = BACKEND.splits(orders.properties()).get(0);
            locker.setAutoCommit(false);
            statement.execute(engine == Engine.MYSQL ? "LOCK TABLES orders WRITE" : "LOCK TABLE orders");

            Backend.withLimit(
                    "maxSeconds",
                    1,
                    () -> assertThatThrownBy(() -> BACKEND.snapshot(orders.properties(), split))
                            .hasMessageContaining("more than the 1 seconds"));
            assertThat(Thread.getAllStackTraces().keySet())
                    .noneMatch(thread -> thread.getName().startsWith("cdc-"));
        }
    }

    @ParameterizedTest
    @EnumSource(Engine.class)
    void soDoesAServerThatSaysNothing(Engine engine) throws IOException {
        try (Orders orders = new Orders(engine);
                ServerSocket silent = new ServerSocket(0, 10, InetAddress.getLoopbackAddress())) {
            String url = orders.database.jdbcUrl().replaceFirst("//[^/]+", "//127.0.0.1:" + silent.getLocalPort());

            Backend.withLimit(
                    "maxSeconds",
                    1,
                    () -> assertThatThrownBy(() -> BACKEND.splits(orders.properties("jdbc_url", url)))
                            .hasMessageContaining("more than the 1 seconds"));
        }
    }

    @Test
    void thePasswordComesFromTheEnvironment() {
        try (Orders orders = new Orders(Engine.MYSQL)) {
            orders.execute(
                    "CREATE USER plugin IDENTIFIED BY 'from the environment'",
                    "GRANT SELECT, REPLICATION SLAVE, REPLICATION CLIENT ON *.* TO plugin");

            assertThat(BACKEND.splits(orders.properties(
                            "user", "plugin", "password", null, "password_env", "CDC_SECRET_PLUGIN_TEST")))
                    .hasSize(1);
        }
    }

    @ParameterizedTest
    @CsvSource(
            delimiter = '|',
            value = {
                "type|mongodb|reads MySQL and PostgreSQL, but not MongoDB",
                "tabel|orders|Unknown parameter 'tabel'",
                "offset|initial|cdc_changes reads only the log",
                "slot_name||slot_name and publication_name are required",
                "publication_name||slot_name and publication_name are required",
                "publication_name|missing|publication does not exist",
                "driver_url|/opt/driver.jar|only the drivers in its jar",
                "include_delete_sign|false|always have the delete sign",
                "on_truncate|apply|no target to empty",
                "password_env|PATH|begins with CDC_SECRET_"
            })
    void refusesWithTheCause(String key, String value, String phrase) {
        try (Orders orders = new Orders(Engine.POSTGRES)) {
            assertThatThrownBy(() -> BACKEND.changes(orders.properties("offset", "latest", key, value), 1))
                    .isExactlyInstanceOf(IllegalStateException.class)
                    .hasMessageContaining(phrase)
                    .hasMessageNotContaining(orders.server.password());
        }
    }

    @Test
    void refusesWhatItCannotRead() throws IOException {
        try (Orders orders = new Orders(Engine.POSTGRES)) {
            String wrongRoot = Files.readString(orders.server.wrongCaCertificate());

            assertThatThrownBy(() -> BACKEND.evaluate("CdcSplits", (Object) null))
                    .hasMessageContaining("NULL or empty");
            assertThatThrownBy(() -> BACKEND.evaluate("CdcSplits", "{\"password\": hunter2}"))
                    .hasMessageContaining("not valid JSON")
                    .hasMessageNotContaining("hunter2");
            assertThatThrownBy(() -> BACKEND.evaluate("CdcSplits", "{\"user\": \"a\", \"user\": \"b\"}"))
                    .hasMessageContaining("repeated");
            assertThatThrownBy(() -> BACKEND.changes(orders.from("latest"), null))
                    .hasMessageContaining("max_rows is NULL");
            assertThatThrownBy(() ->
                            BACKEND.splits(orders.properties("password", null, "password_env", "CDC_SECRET_UNSET")))
                    .hasMessageContaining("CDC_SECRET_UNSET, which password_env names, is not set");
            assertThatThrownBy(() ->
                            BACKEND.splits(orders.properties("ssl_mode", "verify-ca", "ssl_rootcert", "FILE:ca.pem")))
                    .hasMessageContaining("PEM text");
            orders.server.assume(Feature.TLS);
            assertThatThrownBy(
                            () -> BACKEND.splits(orders.properties("ssl_mode", "verify-ca", "ssl_rootcert", wrongRoot)))
                    .hasMessageContaining("authority that signed");
        }
    }

    private static List<String> temporaryFiles() throws IOException {
        try (Stream<Path> files = Files.list(Path.of(System.getProperty("java.io.tmpdir")))) {
            return files.map(Path::toString)
                    .filter(name -> name.matches(".*(cdc-stream-(udtf|roots)|zstd).*"))
                    .toList();
        }
    }

    /** Known on Linux alone. */
    private static List<String> sockets() throws IOException {
        Path descriptors = Path.of("/proc/self/fd");
        if (!Files.isDirectory(descriptors)) {
            return List.of();
        }
        List<String> sockets = new ArrayList<>();
        try (Stream<Path> links = Files.list(descriptors)) {
            for (Path link : links.toList()) {
                try {
                    sockets.add(Files.readSymbolicLink(link).toString());
                } catch (NoSuchFileException closedMeanwhile) {
                    continue;
                }
            }
        }
        return sockets.stream().filter(target -> target.contains("socket:")).toList();
    }
}
