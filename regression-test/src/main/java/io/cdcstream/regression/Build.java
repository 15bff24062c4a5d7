package io.cdcstream.regression;

import java.io.File;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;

/** The server as Maven has built it. */
public final class Build {
    /** As seen from a module's tests. */
    public static final Path CHECKOUT = Path.of("..").toAbsolutePath().normalize();

    private Build() {}

    /** Like {@code bin/cdc-stream} without its build step, in a zone that is neither UTC nor the sources'. */
    public static List<String> launcher() throws IOException {
        return launcher(classPath(CHECKOUT));
    }

    public static List<String> launcher(String classPath, String... jvmOptions) {
        List<String> command = new ArrayList<>(List.of(
                Path.of(System.getProperty("java.home"), "bin", "java").toString(),
                "-Xmx512m",
                "-XX:+UseSerialGC",
                "-XX:TieredStopAtLevel=1",
                "-Dfile.encoding=UTF-8",
                "-Duser.timezone=America/New_York"));
        command.addAll(List.of(jvmOptions));
        command.addAll(List.of("-cp", classPath, "io.cdcstream.server.cli.Main"));
        return List.copyOf(command);
    }

    public static String classPath(Path checkout) throws IOException {
        Path target = checkout.resolve("cdc-server/target");
        return target.resolve("classes") + File.pathSeparator + Files.readString(target.resolve("classpath.txt"));
    }
}
