package io.cdcstream.reader;

import static java.util.stream.Collectors.joining;
import static org.assertj.core.api.Assertions.assertThat;

import io.cdcstream.change.Checkpoint;
import io.cdcstream.change.LogPoint;
import io.cdcstream.change.TableId;
import io.cdcstream.source.ReadRequest;
import io.cdcstream.source.Source;
import io.cdcstream.source.StartOffset;
import io.cdcstream.testing.ChildJvm;
import io.cdcstream.testing.Engine;
import io.cdcstream.testing.SourceServer;
import io.cdcstream.testing.TestDatabase;
import io.cdcstream.testing.TestDatabases;
import java.io.BufferedReader;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.sql.Connection;
import java.sql.SQLException;
import java.sql.Statement;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.concurrent.Callable;
import java.util.concurrent.FutureTask;
import java.util.function.Predicate;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** Two tables through one reader, which is killed again and again while both are being written. */
class KilledReaderTest {
    private static final int ROWS = 3000;
    private static final List<String> TABLES = List.of("numbered", "named");

    @TempDir
    Path folder;

    @ParameterizedTest(name = "{0}, parallelism {1}, backfill {2}")
    @CsvSource({"MYSQL, 4, true", "POSTGRES, 4, true", "MYSQL, 2, false", "POSTGRES, 1, false"})
    void targetsComeOutExact(Engine engine, int parallelism, boolean backfill) throws Exception {
        try (TestDatabase database = TestDatabases.shared(engine).newDatabase();
                Source source = Sources.open(SourceConfigs.of(database))) {
            fill(database);
            List<TableId> tables = TABLES.stream()
                    .map(name -> SourceConfigs.table(database, name))
                    .toList();
            Checkpoint first = source.start(new ReadRequest(tables, StartOffset.Keyword.INITIAL, false));
            Files.writeString(folder.resolve("journal"), JournalingReader.COMMIT + first.toJson() + "\n");
            Writer writer = new Writer(database);
            FutureTask<Void> writing = new FutureTask<>(writer);
            new Thread(writing).start();
            try {
                List<String> command = command(database, parallelism, backfill);
                for (int table = 0; table < TABLES.size(); table++) {
                    int copying = table;
                    Checkpoint killedAt =
                            runAndKill(command, checkpoint -> copiedRows(checkpoint, copying) > ROWS / 10);
                    assertThat(killedAt.tables().get(table).copy())
                            .as("killed in mid-snapshot")
                            .isNotNull();
                }
                writer.stopped = true;
                writing.get();
                LogPoint end = source.logEnd();
                runAndKill(
                        command,
                        checkpoint -> !checkpoint.copying()
                                && source.locate(checkpoint.position()).reaches(end));
            } finally {
                writer.stopped = true;
                source.release();
            }

            List<String> journal = JournalingReader.committed(folder.resolve("journal"));
            for (String table : TABLES) {
                List<String[]> changes = journal.stream()
                        .filter(line -> line.startsWith(table + ","))
                        .map(line -> line.split(",", -1))
                        .toList();
                assertKeyedTargetEqualsSource(changes, database.query("SELECT id, version FROM " + table), backfill);
                assertAppendingTargetHasEachChange(changes, writer.written.get(table), backfill);
            }
        }
    }

    private static void assertKeyedTargetEqualsSource(
            List<String[]> changes, List<List<String>> source, boolean backfill) {
        Map<String, String> target = new HashMap<>();
        Map<String, Long> newest = new HashMap<>();
        for (String[] change : changes) {
            target.remove(change[2]);
            if (!change[1].equals("d")) {
                target.put(change[3], change[4]);
                Long before = newest.put(change[3], Long.parseLong(change[4]));
                if (backfill && before != null) {
                    assertThat(Long.parseLong(change[4]))
                            .as("the key %s moves on in time", change[3])
                            .isGreaterThan(before);
                }
            }
        }
        assertThat(target).isEqualTo(source.stream().collect(Collectors.toMap(row -> row.get(0), row -> row.get(1))));
    }

    private static void assertAppendingTargetHasEachChange(
            List<String[]> changes, List<String> written, boolean backfill) {
        assertThat(written).hasSizeGreaterThan(50);
        assertThat(changes.stream()
                        .filter(change -> !change[1].equals("r"))
                        .map(change -> change[1] + change[4])
                        .toList())
                .isEqualTo(written);
        if (backfill) {
            List<String> states = changes.stream()
                    .filter(change -> !change[1].equals("d"))
                    .map(change -> change[4])
                    .toList();
            assertThat(new HashSet<>(states)).as("no state twice").hasSameSizeAs(states);
        }
    }

    private static long copiedRows(Checkpoint checkpoint, int table) {
        Checkpoint.Copy copy = checkpoint.tables().get(table).copy();
        return copy == null ? Long.MAX_VALUE : copy.rows();
    }

    private List<String> command(TestDatabase database, int parallelism, boolean backfill) {
        SourceServer server = database.server();
        return Stream.<Object>of(
                        ChildJvm.program("java"),
                        "-XX:TieredStopAtLevel=1",
                        "-XX:+UseSerialGC",
                        "-Dorg.slf4j.simpleLogger.defaultLogLevel=warn",
                        "-cp",
                        System.getProperty("java.class.path"),
                        JournalingReader.class.getName(),
                        folder,
                        parallelism,
                        backfill,
                        server.engine(),
                        server.host(),
                        server.port(),
                        server.user(),
                        server.password(),
                        database.name())
                .map(String::valueOf)
                .toList();
    }

    /** Starts the reader again if it ends by itself, as it may while the source still counts the last one as connected. */
    private Checkpoint runAndKill(List<String> command, Predicate<Checkpoint> farEnough) throws Exception {
        Path errors = folder.resolve("errors");
        for (int attempt = 0; attempt < 3; attempt++) {
            Process process =
                    new ProcessBuilder(command).redirectError(errors.toFile()).start();
            try (BufferedReader checkpoints = process.inputReader()) {
                for (String line = step(process, checkpoints); line != null; line = step(process, checkpoints)) {
                    if (!line.isEmpty() && farEnough.test(Checkpoint.fromJson(line))) {
                        process.getOutputStream().write(0);
                        process.getOutputStream().flush();
                        return Checkpoint.fromJson(line);
                    }
                }
            } finally {
                process.destroyForcibly().waitFor();
            }
        }
        throw new AssertionError(Files.readString(errors));
    }

    private static String step(Process process, BufferedReader checkpoints) throws IOException {
        process.getOutputStream().write(0);
        process.getOutputStream().flush();
        return checkpoints.readLine();
    }

    private static void fill(TestDatabase database) {
        boolean mysql = database.server().engine() == Engine.MYSQL;
        database.execute(
                "CREATE TABLE numbered (id INT PRIMARY KEY, version BIGINT, padding TEXT)",
                "CREATE TABLE named (id VARCHAR(20) %s PRIMARY KEY, version BIGINT, padding TEXT)"
                        .formatted(mysql ? "COLLATE utf8mb4_general_ci" : ""));
        for (String table : TABLES) {
            database.execute(
                    IntStream.range(0, ROWS)
                            .mapToObj(n -> "(%s, %s, repeat('x', 60))".formatted(key(table, 2 * n, n % 3 == 0), -n - 1))
                            .collect(joining(",", "INSERT INTO " + table + " VALUES ", "")),
                    (mysql ? "ANALYZE TABLE " : "ANALYZE ") + table);
        }
    }

    /** Text keys start with letters of either case, which Java and a case-insensitive collation put in different orders. */
    private static String key(String table, int number, boolean upperCase) {
        return table.equals("numbered")
                ? Integer.toString(number)
                : "'" + (char) ((upperCase ? 'A' : 'a') + number / 2 % 26) + number + "'";
    }

    /** Inserts, updates, deletes and changes keys at random, and lists what it did. */
    private static final class Writer implements Callable<Void> {
        private static final int MOST_CHANGES = 1500;

        final Map<String, List<String>> written = Map.of("numbered", new ArrayList<>(), "named", new ArrayList<>());
        volatile boolean stopped;
        private final TestDatabase database;

        Writer(TestDatabase database) {
            this.database = database;
        }

        @Override
        public Void call() throws SQLException {
            Random random = new Random(7);
            String pause = database.server().engine() == Engine.MYSQL ? "DO SLEEP(0.004)" : "SELECT pg_sleep(0.004)";
            try (Connection connection = database.connect();
                    Statement statement = connection.createStatement()) {
                for (int version = 1; !stopped && version < 100 * MOST_CHANGES; version++) {
                    change(statement, TABLES.get(random.nextInt(2)), version, random);
                    // Paced, so that most keys are left for the snapshot to copy however slow the machine is.
                    for (int i = 0; i <= version / MOST_CHANGES * 20; i++) {
                        statement.execute(pause);
                    }
                }
            }
            return null;
        }

        private void change(Statement statement, String table, int version, Random random) throws SQLException {
            int number = random.nextInt(2 * ROWS);
            String key = key(table, number, number / 2 % 3 == 0);
            String other = key(table, random.nextBoolean() ? number : random.nextInt(2 * ROWS), random.nextBoolean());
            int kind = random.nextInt(4);
            String sql = switch (kind) {
                case 0 -> "INSERT INTO %s VALUES (%s, %s, 'new')".formatted(table, key, version);
                case 1 -> "DELETE FROM %s WHERE id = %s".formatted(table, key);
                case 2 -> "UPDATE %s SET version = %s WHERE id = %s".formatted(table, version, key);
                default -> "UPDATE %s SET version = %s, id = %s WHERE id = %s".formatted(table, version, other, key);
            };
            try {
                if (statement.executeUpdate(sql) > 0) {
                    written.get(table).add(kind == 0 ? "c" + version : kind == 1 ? "d" : "u" + version);
                }
            } catch (SQLException e) {
                if (!e.getSQLState().startsWith("23")) {
                    throw e;
                }
            }
        }
    }
}
