package io.cdcstream.server.cli;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import io.cdcstream.server.session.Product;
import io.cdcstream.testing.Engine;
import io.cdcstream.testing.SourceServer;
import io.cdcstream.testing.TestDatabase;
import io.cdcstream.testing.TestDatabases;
import io.cdcstream.testing.Tools;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.jar.JarFile;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import java.util.zip.ZipEntry;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;
import picocli.CommandLine.Command;

/** The archive that {@code mvn package} has built. */
class PackageIT {
    private static final Pattern LISTED = Pattern.compile("(?m)^ +(\\S+):(\\S+):(\\S+)$");

    private static Unpacked unpacked;

    private record Library(String group, String name, String version) {
        String file() {
            return name + "-" + version + ".jar";
        }
    }

    @BeforeAll
    static void unpack(@TempDir Path folder) throws IOException {
        unpacked = Unpacked.into(folder);
    }

    @AfterAll
    static void allowDeleting() throws IOException {
        Tools.run("chmod", "-R", "u+w", unpacked.folder().toString());
        // JUnit would warn of each link that leads out of its folder.
        Tools.run("rm", "-r", unpacked.folder().resolve("bin").toString());
    }

    @ParameterizedTest
    @EnumSource(Engine.class)
    void runsAnExampleThroughItsCopyAndTheLog(Engine engine) throws Exception {
        SourceServer server = TestDatabases.shared(engine);
        try (TestDatabase source = server.newDatabase("source_db")) {
            source.execute(
                    "CREATE TABLE source_table (id INT PRIMARY KEY, name VARCHAR(50), age VARCHAR(3))",
                    "INSERT INTO source_table VALUES (1, 'Ada', '36'), (2, 'Grace', '45'), (3, '老子', NULL)",
                    engine == Engine.MYSQL ? "ANALYZE TABLE source_table" : "ANALYZE source_table");
            Path directory = unpacked.workingDirectory();
            // With more rows than a split holds, Flink CDC's splitter is loaded too.
            String example = Files.readString(unpacked.home().resolve("examples/%s.sql".formatted(engine.type())))
                    .replaceFirst("jdbc:[^\"]+", source.jdbcUrl())
                    .replace("change-me", server.password())
                    .replace("\"offset\"", "\"snapshot_split_size\" = \"1\", \"offset\"");
            Files.writeString(directory.resolve("job.sql"), example).toFile().setReadable(true, false);

            try (Cli run =
                    unpacked.start(directory, "run", "job.sql", "--port", "0").prints("job: following")) {
                source.execute("UPDATE source_table SET age = '37' WHERE id = 1");
                String sql =
                        "WAIT JOB %s_cdc_job; SELECT * FROM db1.from_%s ORDER BY id; SELECT * FROM jobs('type' = 'insert')"
                                .formatted(engine == Engine.MYSQL ? "mysql" : "pg", engine.type());
                assertThat(unpacked.start(directory, "sql", "-e", sql)
                                .exitsWith(0)
                                .out())
                        .contains("1\tAda\t37\n2\tGrace\t45\n3\t老子\tNULL\n", "ChunkSplitter");
                assertThat(run.terminate().exitsWith(0).err()).doesNotContain("Exception", "WARNING");
            }
        }
    }

    @Test
    void everyCommandTellsItsUsageAndVersion() throws Exception {
        Path directory = unpacked.workingDirectory();
        List<String> commands = new ArrayList<>(List.of(""));
        for (Class<?> command : Main.class.getAnnotation(Command.class).subcommands()) {
            commands.add(command.getAnnotation(Command.class).name() + " ");
        }
        for (String command : commands) {
            assertThat(unpacked.start(directory, (command + "--help").split(" "))
                            .exitsWith(0)
                            .out())
                    .startsWith("Usage: cdc-stream " + command);
            assertThat(unpacked.start(directory, (command + "--version").split(" "))
                            .exitsWith(0)
                            .out())
                    .isEqualTo("cdc-stream " + Product.VERSION + "\n");
        }
    }

    @Test
    void theClassPathIsThatOfTheTests() throws IOException {
        List<String> tested = Stream.of(
                        Files.readString(Path.of("target/classpath.txt")).split(":"))
                .map(entry -> Path.of(entry).getFileName().toString())
                .toList();
        try (JarFile jar = new JarFile(inLib("cdc-stream.jar").toFile())) {
            assertThat(jar.getManifest()
                            .getMainAttributes()
                            .getValue("Class-Path")
                            .split(" "))
                    .containsExactlyElementsOf(tested)
                    .allSatisfy(name -> assertThat(inLib(name)).isRegularFile());
        }
    }

    @Test
    void theNoticesListEveryLibraryAndHoldItsLicence() throws IOException {
        String notices = Files.readString(unpacked.home().resolve("THIRD-PARTY.txt"));
        try (Stream<Path> jars = Files.list(inLib(""))) {
            assertThat(jars.map(jar -> jar.getFileName().toString())
                            .filter(jar -> !jar.endsWith("-" + Product.VERSION + ".jar")))
                    .filteredOn(jar -> !jar.equals("cdc-stream.jar"))
                    .hasSameElementsAs(
                            libraries(notices).stream().map(Library::file).toList());
        }
        assertThat(notUnderApache(notices)).isNotEmpty().allSatisfy(library -> {
            String folder = library.group().equals("org.jline") ? "jline" : library.name();
            assertThat(unpacked.home().resolve("licenses/" + folder)).isNotEmptyDirectory();
        });
    }

    @Test
    void soDoThoseOfThePluginsJar() throws IOException {
        try (JarFile plugin =
                new JarFile(unpacked.home().resolve("cdc-stream-udtf.jar").toFile())) {
            List<Library> inside = new ArrayList<>();
            for (Library library : libraries(Files.readString(unpacked.home().resolve("THIRD-PARTY.txt")))) {
                try (JarFile jar = new JarFile(inLib(library.file()).toFile())) {
                    if (jar.stream()
                            .anyMatch(entry ->
                                    entry.getName().endsWith(".class") && plugin.getEntry("engine/" + entry) != null)) {
                        inside.add(library);
                    }
                }
            }
            String notices = new String(
                    plugin.getInputStream(plugin.getEntry("META-INF/THIRD-PARTY.txt"))
                            .readAllBytes(),
                    UTF_8);
            assertThat(libraries(notices)).hasSameElementsAs(inside);
            List<String> entries = plugin.stream().map(ZipEntry::getName).toList();
            assertThat(entries).contains("META-INF/LICENSE");
            assertThat(notUnderApache(notices))
                    .isNotEmpty()
                    .allSatisfy(library -> assertThat(entries)
                            .anyMatch(entry ->
                                    entry.matches("META-INF/licenses/%s/.*LICENSE.*".formatted(library.name()))));
        }
    }

    private static Path inLib(String name) {
        return unpacked.home().resolve("lib").resolve(name);
    }

    private static List<Library> libraries(String notices) {
        return LISTED.matcher(notices)
                .results()
                .map(line -> new Library(line.group(1), line.group(2), line.group(3)))
                .toList();
    }

    /** The text of that licence is our own LICENSE. */
    private static List<Library> notUnderApache(String notices) {
        return libraries(notices.replaceFirst("\nApache-2.0\n( .*\n)+", ""));
    }
}
