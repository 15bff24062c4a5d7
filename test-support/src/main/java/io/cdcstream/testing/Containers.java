package io.cdcstream.testing;

import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import org.testcontainers.containers.GenericContainer;
import org.testcontainers.utility.MountableFile;

/** The only class that uses Testcontainers. Public because {@link DockerLauncher} calls it across class loaders. */
public final class Containers {
    private Containers() {}

    /** Gives the action that removes the container; Testcontainers does so itself when the JVM ends. */
    public static Runnable start(
            String image,
            List<String> command,
            Map<String, String> environment,
            Map<Path, Path> folders,
            String ports) {
        GenericContainer<?> container = new GenericContainer<>(image);
        container.setCommand(command.toArray(String[]::new));
        environment.forEach(container::addEnv);
        folders.forEach((outside, inside) ->
                container.withCopyFileToContainer(MountableFile.forHostPath(outside), inside.toString()));
        container.setPortBindings(List.of(ports.split(",")));
        container.start();
        return container::stop;
    }
}
