package io.cdcstream.server.cli;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import io.cdcstream.server.session.Product;
import io.cdcstream.testing.Tools;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardCopyOption;
import java.nio.file.attribute.FileTime;
import java.time.Instant;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** Runs bin/cdc-stream in a pretended checkout, where mvn and java only record how they were called. */
class LauncherTest {
    @TempDir
    Path temp;

    private Path root;

    @BeforeEach
    void layOutCheckout() throws IOException {
        temp = temp.toRealPath();
        root = temp.resolve("my checkout");
        for (String module : List.of("cdc-reader", "fe-tvf-cdc-stream", "job-scheduler", "cdc-target", "cdc-server")) {
            Files.createDirectories(root.resolve(module + "/src/main"));
            Files.createFile(root.resolve(module + "/pom.xml"));
        }
        Files.createFile(root.resolve("pom.xml"));
        Tools.run("cp", "-R", Path.of("../bin").toAbsolutePath().toString(), root.toString());
        Files.createSymbolicLink(temp.resolve("link"), Path.of("my checkout/bin/cdc-stream"));
        script("tools/mvn", """
                echo built >> ../builds
                echo 'noise from Maven'
                [ -e ../broken ] && exit 1
                module=$6
                mkdir -p $module/target/classes cdc-reader/target/classes
                touch z.jar a.jar
                printf %s "$PWD/cdc-reader/target/classes:$PWD/z.jar:$PWD/a.jar" > $module/target/classpath.txt
                """);
        script("jdk/bin/java", "echo \"pid=$$\"; echo \"$CLASSPATH\"; printf '[%s]' \"$@\"; locale charmap");
    }

    @Test
    void becomesJavaWithTheArgumentsAndMavensClassPath() throws Exception {
        Process process = launch("sql", "-e", "SELECT *  FROM t");
        assertThat(output(process))
                .startsWith("pid=" + process.pid() + "\n")
                .contains("%1$s/cdc-server/target/classes:%1$s/cdc-reader/target/classes:%1$s/z.jar:%1$s/a.jar\n"
                        .formatted(root))
                .endsWith("[-Xmx1g][*][io.cdcstream.server.cli.Main][sql][-e][SELECT *  FROM t]UTF-8\n")
                .doesNotContain("noise");
    }

    @Test
    void buildsOnceForConcurrentStartsAndAgainWhenStale() throws Exception {
        for (Process process : List.of(launch(), launch(), launch())) {
            assertThat(output(process)).startsWith("pid=");
        }
        assertThat(builds()).isOne();

        Files.delete(root.resolve("a.jar"));
        output(launch());
        assertThat(builds()).isEqualTo(2);

        Path source = Files.createFile(root.resolve("job-scheduler/src/main/New.java"));
        Files.setLastModifiedTime(source, FileTime.from(Instant.now().plusSeconds(2)));
        output(launch());
        assertThat(builds()).isEqualTo(3);
    }

    @Test
    void takesOverTheLockOfAKilledBuild() throws Exception {
        Process gone = new ProcessBuilder("true").start();
        gone.waitFor();
        Files.createDirectories(root.resolve("target"));
        Files.createSymbolicLink(root.resolve("target/build.lock"), Path.of(String.valueOf(gone.pid())));
        assertThat(output(launch())).startsWith("pid=");
    }

    @Test
    void aFailedBuildShowsItsOutputAndStartsNothing() throws Exception {
        Files.createFile(temp.resolve("broken"));
        Process process = launch();
        assertThat(output(process)).contains("noise from Maven", "build failed").doesNotContain("pid=");
        assertThat(process.waitFor()).isOne();
    }

    @Test
    void anOlderJavaIsNamed() throws Exception {
        Files.writeString(temp.resolve("jdk/release"), "IMPLEMENTOR=\"x\"\nJAVA_VERSION=\"11.0.2\"\n");
        assertThat(output(launch())).contains("is Java 11.0.2", "17 or later").doesNotContain("pid=");
    }

    @ParameterizedTest
    @ValueSource(strings = {"demo", "fault-run", "benchmark"})
    void theOtherScriptsTellTheVersionWithoutBuilding(String script) throws Exception {
        Files.copy(Path.of("../pom.xml"), root.resolve("pom.xml"), StandardCopyOption.REPLACE_EXISTING);
        Files.delete(temp.resolve("link"));
        Files.createSymbolicLink(temp.resolve("link"), root.resolve("bin").resolve(script));
        assertThat(output(launch("--version"))).isEqualTo("cdc-stream " + Product.VERSION + "\n");
        assertThat(temp.resolve("builds")).doesNotExist();
        assertThat(output(launch("--help"))).contains("[%s][--help]".formatted(root));
    }

    private void script(String name, String body) throws IOException {
        Path file = temp.resolve(name);
        Files.createDirectories(file.getParent());
        Files.writeString(file, "#!/bin/sh\n" + body);
        assertThat(file.toFile().setExecutable(true)).isTrue();
    }

    private Process launch(String... arguments) throws IOException {
        ProcessBuilder builder =
                new ProcessBuilder("./link").directory(temp.toFile()).redirectErrorStream(true);
        builder.command().addAll(List.of(arguments));
        builder.environment()
                .putAll(Map.of(
                        "PATH",
                        temp.resolve("tools") + ":" + System.getenv("PATH"),
                        "JAVA_HOME",
                        temp.resolve("jdk").toString(),
                        "JAVA_OPTS",
                        "-Xmx1g *",
                        "LC_ALL",
                        "C"));
        return builder.start();
    }

    private int builds() throws IOException {
        return Files.readAllLines(temp.resolve("builds")).size();
    }

    private static String output(Process process) throws IOException {
        return new String(process.getInputStream().readAllBytes(), UTF_8);
    }
}
