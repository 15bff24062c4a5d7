package io.cdcstream.testing;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNull;
import static org.awaitility.Awaitility.await;

import java.io.File;
import java.io.IOException;
import java.io.InputStream;
import java.net.URL;
import java.net.URLClassLoader;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/** Runs the official images through Testcontainers, whose libraries stay in a class loader of their own. */
record DockerLauncher(Engine engine) implements Launcher {
    private static final Path CREDENTIALS_INSIDE = Path.of("/credentials");
    private static @Nullable ClassLoader isolated;

    static boolean engineAnswers() {
        try {
            Commands.run(List.of("docker", "version", "--format", "{{.Server.Version}}"));
            return true;
        } catch (IOException e) {
            return false;
        }
    }

    @Override
    public SourceServer start(List<String> settings) throws IOException {
        Credentials credentials = Credentials.get();
        boolean mysql = engine == Engine.MYSQL;
        // The server's account must own its key, and has the engine's name in both images.
        String script =
                "chown -R %s %s && exec docker-entrypoint.sh \"$@\"".formatted(engine.type(), CREDENTIALS_INSIDE);
        List<String> command = new ArrayList<>(List.of("sh", "-c", script, "sh", mysql ? "mysqld" : "postgres"));
        command.addAll(
                mysql
                        ? ServerOptions.mysql(false, CREDENTIALS_INSIDE, settings)
                        : ServerOptions.postgres(CREDENTIALS_INSIDE, settings));
        int port = Ports.free();
        Runnable stop = startContainer(
                mysql ? "mysql:8.4" : "postgres:18",
                command,
                Map.of(mysql ? "MYSQL_ROOT_PASSWORD" : "POSTGRES_PASSWORD", credentials.password()),
                Map.of(credentials.folder(), CREDENTIALS_INSIDE),
                "%s:%d:%d".formatted(Ports.LOOPBACK, port, mysql ? 3306 : 5432));
        SourceServer server = new SourceServer(engine, Ports.LOOPBACK, port, credentials, stop::run);
        await().pollInSameThread().atMost(Duration.ofMinutes(3)).until(server::acceptsLogins);
        return server;
    }

    @Override
    public Optional<Path> mysqlClient() {
        return Optional.empty();
    }

    static Runnable startContainer(
            String image, List<String> command, Map<String, String> environment, Map<Path, Path> folders, String ports)
            throws IOException {
        Thread thread = Thread.currentThread();
        ClassLoader usual = thread.getContextClassLoader();
        try {
            // Testcontainers finds its ways to reach Docker through the context class loader.
            thread.setContextClassLoader(isolatedLoader());
            return (Runnable) isolatedLoader()
                    .loadClass(DockerLauncher.class.getPackageName() + ".Containers")
                    .getMethod("start", String.class, List.class, Map.class, Map.class, String.class)
                    .invoke(null, image, command, environment, folders, ports);
        } catch (ReflectiveOperationException e) {
            throw new IOException("Cannot start a container of " + image, e);
        } finally {
            thread.setContextClassLoader(usual);
        }
    }

    static synchronized ClassLoader isolatedLoader() throws IOException {
        if (isolated == null) {
            List<URL> classPath = new ArrayList<>();
            classPath.add(
                    DockerLauncher.class.getProtectionDomain().getCodeSource().getLocation());
            try (InputStream list =
                    requireNonNull(DockerLauncher.class.getResourceAsStream("testcontainers.classpath"))) {
                for (String jar : new String(list.readAllBytes(), UTF_8).strip().split(File.pathSeparator)) {
                    classPath.add(Path.of(jar).toUri().toURL());
                }
            }
            isolated = new URLClassLoader(classPath.toArray(URL[]::new), ClassLoader.getPlatformClassLoader());
        }
        return isolated;
    }
}
