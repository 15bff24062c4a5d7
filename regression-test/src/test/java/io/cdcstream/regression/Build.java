package io.cdcstream.regression;

import java.io.File;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;

/** The server as this run of Maven has built it. */
public final class Build {
    private static final Path SERVER_TARGET =
            Path.of("../cdc-server/target").toAbsolutePath().normalize();

    private Build() {}

    /** Like {@code bin/cdc-stream} without its build step, in a zone that is neither UTC nor the sources'. */
    public static List<String> launcher() throws IOException {
        return List.of(
                Path.of(System.getProperty("java.home"), "bin", "java").toString(),
                "-Xmx512m",
                "-XX:+UseSerialGC",
                "-XX:TieredStopAtLevel=1",
                "-Dfile.encoding=UTF-8",
                "-Duser.timezone=America/New_York",
                "-cp",
                SERVER_TARGET.resolve("classes")
                        + File.pathSeparator
                        + Files.readString(SERVER_TARGET.resolve("classpath.txt")),
                "io.cdcstream.server.cli.Main");
    }
}
