package io.cdcstream.regression.rocketmq;

import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import com.fasterxml.jackson.databind.JsonNode;
import io.cdcstream.regression.Build;
import io.cdcstream.regression.ServerProcess;
import io.cdcstream.testing.ChildJvm;
import io.cdcstream.testing.Engine;
import io.cdcstream.testing.SourceServer;
import io.cdcstream.testing.TestDatabase;
import io.cdcstream.testing.TestDatabases;
import io.cdcstream.testing.rocketmq.RocketMq;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;
import org.junit.jupiter.api.io.TempDir;

/** A feed while the broker and the server fail. */
@Tag("long")
class FeedFaultTest {
    private static final int ROWS = 20_000;

    @Test
    @Timeout(600)
    void everyChangeArrivesOnceAndInOrderAcrossRestartsAndKills() throws Exception {
        try (RocketMq broker = RocketMq.start("maxMessageSize=16384");
                ServerProcess server = new ServerProcess(Build.launcher()).start();
                TestDatabase source = TestDatabases.mysql().newDatabase()) {
            source.execute(
                    "CREATE TABLE t (id int PRIMARY KEY, n int)",
                    "SET cte_max_recursion_depth = " + ROWS,
                    "INSERT INTO t WITH RECURSIVE s (i) AS (SELECT 1 UNION ALL SELECT i + 1 FROM s WHERE i < %d) SELECT i, 0 FROM s"
                            .formatted(ROWS));
            Feeds feeds = new Feeds(server, broker);
            server.execute(feeds.statement("j", Feeds.from(source, "snapshot_split_size", "10000")));
            try (Inbox inbox = new Inbox(broker, "j")) {
                killWhileSending(server);
                source.execute("UPDATE t SET n = n + 1 WHERE id % 3 = 0", "DELETE FROM t WHERE id % 100 = 0");
                server.start();
                feeds.catchUp("j");

                source.execute("UPDATE t SET n = n + 1");
                awaitSending(server);
                broker.crash();
                source.execute("UPDATE t SET id = -id WHERE id % 7 = 0");
                feeds.awaitStatus("j", "ErrorMsg", "RocketMQ");
                server.kill();
                server.start();
                feeds.awaitStatus("j", "ErrorMsg", "RocketMQ does not answer");
                assertThat(feeds.status("j", "Status")).isNotEqualTo("PAUSED");
                broker.resume("maxMessageSize=16384");
                feeds.catchUp("j");

                source.execute("UPDATE t SET n = n + 1");
                killWhileSending(server);
                server.start();
                source.execute("INSERT INTO t VALUES (0, 0)");
                feeds.catchUp("j");

                Map<Integer, Integer> rows = new HashMap<>();
                source.query("SELECT id, n FROM t")
                        .forEach(row -> rows.put(Integer.valueOf(row.get(0)), Integer.valueOf(row.get(1))));
                await().atMost(Duration.ofMinutes(3))
                        .pollInterval(Duration.ofSeconds(3))
                        .untilAsserted(() -> {
                            Map<Integer, Integer> consumed = replay(inbox.kept());
                            assertThat(consumed.size()).isEqualTo(rows.size());
                            assertThat(rows.entrySet().stream()
                                            .filter(row -> !row.getValue().equals(consumed.get(row.getKey())))
                                            .limit(9))
                                    .isEmpty();
                        });
                assertThat(inbox.withRepeats().size())
                        .isGreaterThan(inbox.kept().size());
                assertThat(inbox.kept().stream().map(Inbox.Received::queue).distinct())
                        .hasSize(4);
                assertThat(feeds.status("j", "Warnings")).doesNotContain("lost");
            }
        }
    }

    /** Each change must find its row as the one before left it. The log's first may come in place of the copied row. */
    private static Map<Integer, Integer> replay(List<Inbox.Received> messages) {
        Map<Integer, Integer> rows = new HashMap<>();
        Set<Integer> seen = new HashSet<>();
        for (Inbox.Received message : messages) {
            JsonNode json = message.json();
            int id = Integer.parseInt(message.key());
            Integer held =
                    json.hasNonNull("after") ? rows.put(id, json.at("/after/n").asInt()) : rows.remove(id);
            Integer before = json.hasNonNull("before") ? json.at("/before/n").asInt() : null;
            if (!seen.add(id) && !Objects.equals(before, held)) {
                throw new AssertionError(message + " found " + held);
            }
        }
        return rows;
    }

    private static void killWhileSending(ServerProcess server) {
        awaitSending(server);
        server.kill();
    }

    /** Until a batch has been pending for some tens of milliseconds, by when a part of it is stored. */
    private static void awaitSending(ServerProcess server) {
        await().atMost(Duration.ofMinutes(1))
                .pollInterval(Duration.ofMillis(5))
                .during(Duration.ofMillis(150))
                .ignoreExceptions()
                .until(() -> {
                    try (Stream<Path> jobs = Files.list(server.dataFolder().resolve("jobs"))) {
                        return Files.readString(jobs.filter(Files::isDirectory)
                                        .findFirst()
                                        .orElseThrow()
                                        .resolve("feed/ledger.json"))
                                .contains("\"pending\":{");
                    }
                });
    }

    @Test
    void aBrokerThatLosesMessagesIsNoticedAndResyncSendsTheRowsAgain() throws Exception {
        try (RocketMq broker = RocketMq.start();
                ServerProcess server = new ServerProcess(Build.launcher()).start();
                TestDatabase source = TestDatabases.mysql().newDatabase()) {
            source.execute("CREATE TABLE t (id int PRIMARY KEY)", "INSERT INTO t VALUES (1), (2)");
            Feeds feeds = new Feeds(server, broker);
            server.execute(feeds.statement("j", Feeds.from(source), "queues", "1"));
            feeds.catchUp("j");
            broker.halt();
            broker.loseMessages();
            broker.resume();
            source.execute("INSERT INTO t VALUES (3)");
            feeds.catchUp("j");
            assertThat(feeds.status("j", "Warnings")).contains("lost at least 2 messages");
            assertThat(feeds.status("j", "Health")).isEqualTo("may_differ");

            server.execute("RESYNC JOB j");
            feeds.catchUp("j");
            feeds.awaitStatus("j", "Health", "ok");
            try (Inbox inbox = new Inbox(broker, "j")) {
                assertThat(inbox.take(4)).extracting(Inbox.Received::key).containsExactly("3", "1", "2", "3");
            }
        }
    }

    @Test
    void aBatchThatIsPartlySentOutlivesAFailoverOfTheSource() throws Exception {
        try (RocketMq broker = RocketMq.start("maxMessageSize=16384");
                ServerProcess server = new ServerProcess(Build.launcher()).start();
                SourceServer primary = TestDatabases.start(Engine.POSTGRES)) {
            TestDatabase source = primary.newDatabase();
            source.execute("CREATE TABLE t (id int PRIMARY KEY, v text)");
            Feeds feeds = new Feeds(server, broker);
            server.execute(feeds.statement("j", Feeds.from(source), "queues", "1", "max_message_bytes", "1000000"));
            feeds.catchUp("j");
            source.execute("INSERT INTO t SELECT n, repeat('x', n / 99 * 20000) FROM generate_series(1, 99) n");
            feeds.awaitStatus("j", "ErrorMsg", "the message of t with the key 99");
            server.kill();
            try (SourceServer successor = primary.startCopy()) {
                primary.close();
                broker.halt();
                broker.resume();
                server.start();
                source.on(successor).execute("INSERT INTO t VALUES (100, '')");
                server.execute(
                        "ALTER JOB j FROM POSTGRES ('jdbc_url' = '%s') TO ROCKETMQ"
                                .formatted(source.on(successor).jdbcUrl()),
                        "RESUME JOB j");
                feeds.catchUp("j");
                try (Inbox inbox = new Inbox(broker, "j")) {
                    assertThat(inbox.take(100))
                            .extracting(message -> Integer.valueOf(message.key()))
                            .containsExactlyElementsOf(
                                    IntStream.rangeClosed(1, 100).boxed().toList());
                    assertThat(inbox.withRepeats().size()).isGreaterThan(100);
                }
            }
        }
    }

    @Test
    void theExamplesRun(@TempDir Path folder) throws Exception {
        try (RocketMq broker = RocketMq.start();
                ServerProcess server = new ServerProcess(Build.launcher()).start();
                TestDatabase source = TestDatabases.mysql().newDatabase()) {
            source.execute("CREATE TABLE orders (id int PRIMARY KEY)", "INSERT INTO orders VALUES (7)");
            Path examples = Build.CHECKOUT.resolve("examples");
            server.execute(Files.readString(examples.resolve("rocketmq.sql"))
                    .replace("jdbc:mysql://127.0.0.1:3306", source.jdbcUrl())
                    .replace("\"root\"", "\"" + source.server().user() + "\"")
                    .replace("change-me", source.server().password())
                    .replace("source_db", source.name())
                    .replace("127.0.0.1:9876", broker.nameServer()));
            Path output = folder.resolve("output");
            Path home = Files.createDirectory(folder.resolve("home"));
            Process consumer = new ProcessBuilder(
                            ChildJvm.program("java"),
                            "-Duser.home=" + home,
                            "-cp",
                            Build.classPath(Build.CHECKOUT),
                            examples.resolve("FeedConsumer.java").toString(),
                            broker.nameServer(),
                            "shop_changes")
                    .redirectErrorStream(true)
                    .redirectOutput(output.toFile())
                    .start();
            try {
                await().atMost(Duration.ofMinutes(2))
                        .untilAsserted(() -> assertThat(output)
                                .content()
                                .startsWith("orders 7 {\"before\":null,\"after\":{\"id\":7}"));
                assertThat(home).isEmptyDirectory();
            } finally {
                consumer.destroyForcibly();
            }
        }
    }
}
