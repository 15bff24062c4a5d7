package io.cdcstream.testing;

import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Locale;
import java.util.Optional;
import org.jspecify.annotations.Nullable;
import org.opentest4j.TestAbortedException;

/**
 * Real database servers, found as docs/testing.md describes. All of them stop, and their data is deleted, when the
 * JVM ends. Where no server can be had, the calling test ends as skipped.
 */
public final class TestDatabases {
    private static final Supply MYSQL = new Supply(Engine.MYSQL);
    private static final Supply POSTGRES = new Supply(Engine.POSTGRES);

    private TestDatabases() {}

    /** The MySQL server that all tests in this JVM share. Do not close it. */
    public static SourceServer mysql() {
        return MYSQL.shared();
    }

    /** The PostgreSQL server that all tests in this JVM share. Do not close it. */
    public static SourceServer postgres() {
        return POSTGRES.shared();
    }

    public static SourceServer shared(Engine engine) {
        return supply(engine).shared();
    }

    /** A private server, with settings such as {@code gtid-mode=OFF}, {@code skip-log-bin} or {@code ssl=off}. */
    public static SourceServer start(Engine engine, String... settings) {
        return supply(engine).start(List.of(settings));
    }

    /** The stock {@code mysql} client, if this machine has one. */
    public static Optional<Path> mysqlClient() {
        return MYSQL.launcher().mysqlClient().or(() -> Commands.find("mysql"));
    }

    private static Supply supply(Engine engine) {
        return engine == Engine.MYSQL ? MYSQL : POSTGRES;
    }

    private static final class Supply {
        private final Engine engine;
        private final List<String> refusals = new ArrayList<>();
        private @Nullable Launcher launcher;
        private @Nullable SourceServer shared;

        Supply(Engine engine) {
            this.engine = engine;
        }

        synchronized SourceServer shared() {
            if (shared == null) {
                shared = start(List.of());
            }
            return shared;
        }

        SourceServer start(List<String> settings) {
            try {
                return launcher().start(settings);
            } catch (IOException e) {
                throw new UncheckedIOException(e);
            }
        }

        synchronized Launcher launcher() {
            if (launcher == null && refusals.isEmpty()) {
                launcher = Provider.allowed(engine).stream()
                        .map(this::ask)
                        .flatMap(Optional::stream)
                        .findFirst()
                        .orElse(null);
            }
            if (launcher != null) {
                return launcher;
            }
            String message = "No %s server can be had; see docs/testing.md.\n%s"
                    .formatted(engine.type(), String.join("\n", refusals));
            throw Settings.strict() ? new IllegalStateException(message) : new TestAbortedException(message);
        }

        private Optional<Launcher> ask(Provider provider) {
            String name = provider.name().toLowerCase(Locale.ROOT);
            try {
                Optional<Launcher> found = provider.find(engine);
                if (found.isEmpty()) {
                    refusals.add(name + ": not available");
                }
                return found;
            } catch (IOException e) {
                System.err.println("No " + engine.type() + " from " + name + ": " + e.getMessage());
                refusals.add(name + ": " + e.getMessage());
                return Optional.empty();
            }
        }
    }
}
