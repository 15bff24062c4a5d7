package io.cdcstream.testing;

import static org.awaitility.Awaitility.await;

import io.cdcstream.testing.doris.DorisCluster;
import java.io.IOException;
import java.sql.Connection;
import java.sql.DriverManager;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.sql.Statement;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.stream.Stream;

/** A real Doris cluster: the one that the settings name, or else the all-in-one image if Docker answers. */
public final class RealDoris implements DorisCluster, AutoCloseable {
    private static final String ADDRESS = "cdc.test.doris";
    private static final String IMAGE = "apache/doris:all-in-one-4.1.3";

    private final String address;
    private final String user;
    private final String password;
    private final List<String> httpOptions;
    private final Runnable stop;

    private RealDoris(String address, String user, String password, List<String> httpOptions, Runnable stop) {
        this.address = address;
        this.user = user;
        this.password = password;
        this.httpOptions = httpOptions;
        this.stop = stop;
    }

    public static boolean isAvailable() {
        return Settings.get(ADDRESS)
                .map(value -> !value.equalsIgnoreCase("none"))
                .orElseGet(DockerLauncher::engineAnswers);
    }

    /** Only if one {@link #isAvailable}. */
    public static RealDoris open() throws IOException {
        Optional<String> address = Settings.get(ADDRESS);
        return address.isPresent() ? named(address.get()) : inContainer();
    }

    private static RealDoris named(String address) {
        List<String> options = new ArrayList<>();
        for (String kind : List.of("http", "backend")) {
            Settings.get(ADDRESS + "." + kind).ifPresent(value -> options.addAll(List.of("--doris-" + kind, value)));
        }
        return new RealDoris(
                address.contains(":") ? address : address + ":9030",
                Settings.get(ADDRESS + ".user").orElse("root"),
                Settings.get(ADDRESS + ".password").orElse(""),
                options,
                () -> {});
    }

    /** Redirects name the backend's address inside the container, so loads go straight to its published port. */
    private static RealDoris inContainer() throws IOException {
        List<String> outside = Stream.generate(Ports::free)
                .distinct()
                .limit(3)
                .map(port -> Ports.LOOPBACK + ":" + port)
                .toList();
        Runnable stop = DockerLauncher.startContainer(
                Settings.get(ADDRESS + ".image").orElse(IMAGE),
                List.of(),
                Map.of(),
                Map.of(),
                "%s:9030,%s:8030,%s:8040".formatted(outside.get(0), outside.get(1), outside.get(2)));
        RealDoris doris = new RealDoris(
                outside.get(0),
                "root",
                "",
                List.of("--doris-http", outside.get(1), "--doris-backend", outside.get(2)),
                stop);
        await("a backend with disk space")
                .pollInSameThread()
                .pollInterval(Duration.ofSeconds(1))
                .ignoreExceptions()
                .atMost(Duration.ofMinutes(4))
                .until(doris::takesTables);
        return doris;
    }

    private boolean takesTables() throws SQLException {
        try (Connection connection = connect();
                Statement statement = connection.createStatement();
                ResultSet backend = statement.executeQuery("SHOW BACKENDS")) {
            return backend.next()
                    && Boolean.parseBoolean(backend.getString("Alive"))
                    && !backend.getString("TotalCapacity").startsWith("0.000");
        }
    }

    @Override
    public List<String> commandLine() {
        return Stream.concat(Stream.of("--doris", address, "--doris-user", user), httpOptions.stream())
                .toList();
    }

    @Override
    public String password() {
        return password;
    }

    @Override
    public Connection connect() throws SQLException {
        return DriverManager.getConnection("jdbc:mysql://" + address + "/", user, password);
    }

    @Override
    public void close() {
        stop.run();
    }
}
