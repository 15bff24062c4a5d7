package io.cdcstream.regression;

import io.cdcstream.testing.ChildJvm;
import java.io.IOException;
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
        List<String> options = new ArrayList<>(List.of(
                "-Xmx512m",
                "-XX:+UseSerialGC",
                "-XX:TieredStopAtLevel=1",
                "-Dfile.encoding=UTF-8",
                "-Duser.timezone=America/New_York"));
        options.addAll(List.of(jvmOptions));
        return ChildJvm.command(options, classPath, "io.cdcstream.server.cli.Main");
    }

    public static String classPath(Path checkout) throws IOException {
        return ChildJvm.classPath(checkout.resolve("cdc-server/target/classes"));
    }
}
