package io.cdcstream.regression.rocketmq;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.awaitility.Awaitility.await;

import io.cdcstream.change.Batch;
import io.cdcstream.change.Checkpoint;
import io.cdcstream.change.SourceColumn;
import io.cdcstream.change.TableChanges;
import io.cdcstream.change.TableId;
import io.cdcstream.change.TableSchema;
import io.cdcstream.data.DataType;
import io.cdcstream.data.Rows;
import io.cdcstream.job.target.FeedTarget;
import io.cdcstream.job.target.Sink;
import io.cdcstream.sql.KeyValues;
import io.cdcstream.sql.TableName;
import io.cdcstream.target.rocketmq.RocketMqTargets;
import io.cdcstream.testing.rocketmq.RocketMq;
import io.cdcstream.tvf.InsertPlan;
import io.cdcstream.tvf.ResultSchema;
import io.cdcstream.tvf.SourceType;
import io.cdcstream.tvf.TargetTable;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.ZoneOffset;
import java.util.Arrays;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.stream.IntStream;
import org.apache.rocketmq.client.impl.MQClientAPIImpl;
import org.apache.rocketmq.client.producer.DefaultMQProducer;
import org.apache.rocketmq.common.TopicConfig;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** The target by itself on a real broker, in states that a test cannot time from outside the server. */
@Tag("long")
class RocketMqTargetTest {
    private static final int LIMIT = 4096;
    private static final TableSchema TABLE = new TableSchema(
            new TableId("d", "t"),
            1,
            List.of(
                    new SourceColumn("id", DataType.INT, false, "int", Map.of()),
                    new SourceColumn("v", DataType.STRING, true, "text", Map.of())),
            List.of(0),
            true,
            Map.of());
    private static final InsertPlan PLAN = new InsertPlan(
            TABLE.id(),
            new ResultSchema(TABLE.newRows().columns(), false, false, ZoneOffset.UTC),
            new TargetTable(new TableName("", "t"), TargetTable.Model.DUPLICATE, List.of(), List.of(), Set.of()),
            List.of(),
            null,
            false);

    private static RocketMq broker;
    private static DefaultMQProducer admin;

    @TempDir
    private Path folder;

    @BeforeAll
    static void start() throws Exception {
        // Without its timers, a broker fails to delete a topic.
        broker = RocketMq.start("maxMessageSize=" + LIMIT, "autoCreateTopicEnable=true", "timerWheelEnable=true");
        admin = new DefaultMQProducer("admin");
        admin.setNamesrvAddr(broker.nameServer());
        admin.start();
    }

    @AfterAll
    static void stop() {
        try (RocketMq stopping = broker) {
            admin.shutdown();
        }
    }

    @Test
    void aKeyKeepsItsQueueWhateverBecomesOfTheTopic() throws Exception {
        send(target("routes"), "a", rows(0, 200, ""));
        setQueues("routes", 16);
        send(target("routes"), "b", rows(0, 200, ""));
        Map<String, Integer> queues = new HashMap<>();
        try (Inbox inbox = new Inbox(broker, "routes")) {
            inbox.take(400)
                    .forEach(message -> assertThat(queues.computeIfAbsent(message.key(), any -> message.queue()))
                            .isEqualTo(message.queue()));
        }
        // Keys may not move between releases either.
        assertThat(IntStream.range(0, 8).mapToObj(key -> queues.get(Integer.toString(key))))
                .containsExactly(3, 0, 0, 3, 0, 1, 2, 0);
        assertThat(Set.copyOf(queues.values())).containsExactlyInAnyOrder(0, 1, 2, 3);

        setQueues("routes", 3);
        assertThatThrownBy(() -> send(target("routes"), "c", rows(0, 1, "")))
                .hasMessageContaining("no longer has queue 3 of broker-a");

        api().deleteTopicInBroker(brokerAddress("routes"), "routes", 10_000);
        api().deleteTopicInNameServer(broker.nameServer(), "routes", 10_000);
        send(target("routes"), "d", rows(0, 200, ""));
        assertThat(target("routes").probe()).contains("The topic has 4 queues, on broker-a.");
        assertThat(target("routes").warnings(1)).singleElement().asString().contains("had lost at least 400 messages");
    }

    @Test
    void aBatchThatWasCutShortIsSentAgainAsItWas() throws Exception {
        leavePending("again");
        FeedTarget restarted = target("again");
        assertThat(restarted.recover(1)).contains("first");
        restarted.decide(1, "on_oversize", "drop");
        restarted.settle(1);
        assertThat(restarted.recover(1)).contains("second");
        try (Inbox inbox = new Inbox(broker, "again")) {
            assertThat(inbox.take(101))
                    .hasSize(101)
                    .extracting(Inbox.Received::key)
                    .doesNotHaveDuplicates();
            assertThat(inbox.withRepeats().size()).isGreaterThan(101);
        }
    }

    @ParameterizedTest
    @ValueSource(strings = {"missing", "cut", "flipped"})
    void aDamagedOutboxIsReadFromTheSourceAgain(String damage) throws Exception {
        leavePending(damage);
        Path outbox = folder.resolve("outbox");
        byte[] bytes = Files.readAllBytes(outbox);
        bytes[bytes.length / 3] ^= (byte) (damage.equals("flipped") ? 1 : 0);
        Files.write(outbox, damage.equals("cut") ? Arrays.copyOf(bytes, bytes.length / 3) : bytes);
        if (damage.equals("missing")) {
            Files.delete(outbox);
        }
        FeedTarget restarted = target(damage);
        restarted.settle(1);
        assertThat(restarted.recover(1)).contains("first");
        send(restarted, "third", rows(1, 2, ""));
        assertThat(target(damage).recover(1)).contains("third");
    }

    @Test
    void aRestoredFolderUsesNoPositionAgain() throws Exception {
        send(target("restored"), "a", rows(0, 1, "old"));
        byte[] backup = Files.readAllBytes(folder.resolve("ledger.json"));
        send(target("restored"), "b", rows(0, 1, "lost"));
        Files.write(folder.resolve("ledger.json"), backup);
        send(target("restored"), "c", rows(0, 1, "new"));
        try (Inbox inbox = new Inbox(broker, "restored")) {
            assertThat(inbox.take(3))
                    .extracting(message -> message.json().at("/after/v").asText())
                    .containsExactly("old", "lost", "new");
        }
    }

    /** The broker stores a hundred messages of the second batch, and refuses its last. */
    private void leavePending(String topic) {
        FeedTarget target = target(topic);
        send(target, "first", rows(0, 1, ""));
        Rows rows = rows(1, 101, "");
        rows.appendFrom(rows(101, 102, "x".repeat(LIMIT)), 0);
        assertThatThrownBy(() -> send(target, "second", rows))
                .hasMessageContaining("the message of t with the key 101");
    }

    private FeedTarget target(String topic) {
        Map<String, String> keys = Map.of(
                "name_server", broker.nameServer(), "topic", topic, "queues", "4", "max_message_bytes", "1000000");
        return new RocketMqTargets()
                .of(
                        new KeyValues(List.copyOf(keys.entrySet())),
                        new FeedTarget.Origin(1, "j", SourceType.MYSQL, "d", folder));
    }

    private static void send(FeedTarget target, String state, Rows rows) {
        Checkpoint checkpoint = Checkpoint.first("source", null, List.of(TABLE), true);
        try (Sink sink = target.open(1, List.of(PLAN))) {
            sink.apply(new Batch(List.of(TableChanges.copied(TABLE, rows)), checkpoint, null), state);
        }
    }

    private static Rows rows(int from, int to, String value) {
        Rows rows = TABLE.newRows();
        for (int id = from; id < to; id++) {
            rows.vector(0).appendLong(id);
            rows.vector(1).appendText(value);
        }
        return rows;
    }

    private static void setQueues(String topic, int count) throws Exception {
        api().createTopic(brokerAddress(topic), topic, new TopicConfig(topic, count, count), 10_000);
        await().until(() -> api().getTopicRouteInfoFromNameServer(topic, 10_000)
                        .getQueueDatas()
                        .get(0)
                        .getReadQueueNums()
                == count);
    }

    private static String brokerAddress(String topic) throws Exception {
        return api().getTopicRouteInfoFromNameServer(topic, 10_000)
                .getBrokerDatas()
                .get(0)
                .selectBrokerAddr();
    }

    private static MQClientAPIImpl api() {
        return admin.getDefaultMQProducerImpl().getMqClientFactory().getMQClientAPIImpl();
    }
}
