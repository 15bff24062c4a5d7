package io.cdcstream.testing;

import static org.awaitility.Awaitility.await;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.function.BooleanSupplier;
import java.util.function.Predicate;
import org.awaitility.core.ConditionTimeoutException;

/** Brings a server up on a free port, in a temporary folder that holds a copy of the credentials. */
final class Startup {
    private static final int PORT_ATTEMPTS = 3;

    private Startup() {}

    interface Launch {
        Supervised launch(Path folder, int port) throws IOException;
    }

    interface Handle<S> {
        S of(Path folder, int port, Supervised process);
    }

    static <S> S run(Installation installation, Launch launch, Handle<S> handle, Predicate<S> isUp) throws IOException {
        for (int attempt = 1; ; attempt++) {
            Path folder = Files.createTempDirectory(
                    "cdc-stream-" + installation.product().type());
            Folders.copy(Credentials.get().folder(), folder.resolve("credentials"));
            int port = Ports.free();
            Supervised process = launch.launch(folder, port);
            S server = handle.of(folder, port, process);
            if (comesUp(process, () -> isUp.test(server))) {
                return server;
            }
            String log = process.log();
            process.close();
            // Another process can take a free port before the server binds it.
            if (attempt == PORT_ATTEMPTS || !log.contains("already in use")) {
                throw new IOException(installation.banner() + " did not start:\n" + log);
            }
        }
    }

    private static boolean comesUp(Supervised process, BooleanSupplier isUp) {
        try {
            await().pollInSameThread()
                    .pollInterval(Duration.ofMillis(50))
                    .atMost(Duration.ofMinutes(3))
                    .until(() -> process.hasStopped() || isUp.getAsBoolean());
            return !process.hasStopped();
        } catch (ConditionTimeoutException e) {
            return false;
        }
    }
}
