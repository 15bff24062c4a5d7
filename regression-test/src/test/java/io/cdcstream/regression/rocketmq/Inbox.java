package io.cdcstream.regression.rocketmq;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.ObjectMapper;
import io.cdcstream.testing.rocketmq.RocketMq;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import java.util.concurrent.atomic.AtomicInteger;
import org.apache.rocketmq.acl.common.AclClientRPCHook;
import org.apache.rocketmq.acl.common.SessionCredentials;
import org.apache.rocketmq.client.consumer.DefaultMQPushConsumer;
import org.apache.rocketmq.client.consumer.listener.ConsumeOrderlyStatus;
import org.apache.rocketmq.client.consumer.listener.MessageListenerOrderly;
import org.apache.rocketmq.client.exception.MQClientException;
import org.apache.rocketmq.common.consumer.ConsumeFromWhere;
import org.apache.rocketmq.common.message.MessageExt;

/** RocketMQ's own orderly consumer of one topic, with the manual's rule for repeats. */
final class Inbox implements AutoCloseable {
    private static final ObjectMapper JSON = new ObjectMapper();
    private static final AtomicInteger GROUPS = new AtomicInteger();

    private final DefaultMQPushConsumer consumer;
    private final List<Received> all = new ArrayList<>();

    record Received(String job, int queue, long position, String tag, String key, String body) {
        JsonNode json() {
            try {
                return JSON.readTree(body);
            } catch (IOException e) {
                throw new UncheckedIOException(e);
            }
        }

        /** The tag, and the change in either format. */
        String brief() {
            JsonNode json = json();
            String text = json.has("op")
                    ? "%s %s %s %s".formatted(tag, json.get("op").asText(), json.get("before"), json.get("after"))
                    : "%s %s %s %s".formatted(tag, json.path("type").asText(), json.get("old"), json.get("data"));
            return text.replace('"', '\'');
        }
    }

    Inbox(RocketMq broker, String topic) throws MQClientException {
        String group = "inbox" + GROUPS.incrementAndGet();
        consumer = new DefaultMQPushConsumer(
                group, new AclClientRPCHook(new SessionCredentials(RocketMq.ACCESS_KEY, RocketMq.SECRET_KEY)));
        consumer.setNamesrvAddr(broker.nameServer());
        consumer.setInstanceName(group);
        consumer.setHeartbeatBrokerInterval(1000);
        consumer.setPollNameServerInterval(1000);
        consumer.setPullBatchSize(512);
        consumer.setConsumeFromWhere(ConsumeFromWhere.CONSUME_FROM_FIRST_OFFSET);
        consumer.subscribe(topic, "*");
        consumer.registerMessageListener((MessageListenerOrderly) (messages, context) -> {
            messages.forEach(this::receive);
            return ConsumeOrderlyStatus.SUCCESS;
        });
        consumer.start();
    }

    private synchronized void receive(MessageExt message) {
        all.add(new Received(
                message.getUserProperty("CDC_JOB"),
                message.getQueueId(),
                Long.parseLong(message.getUserProperty("CDC_POSITION")),
                message.getTags(),
                message.getKeys(),
                new String(message.getBody(), UTF_8)));
    }

    synchronized List<Received> withRepeats() {
        return List.copyOf(all);
    }

    /** In the order of arrival. Fails if the rule drops anything but an exact repeat. */
    List<Received> kept() {
        Map<String, TreeMap<Long, Received>> streams = new HashMap<>();
        List<Received> kept = new ArrayList<>();
        for (Received message : withRepeats()) {
            TreeMap<Long, Received> earlier =
                    streams.computeIfAbsent(message.job() + "/" + message.queue(), any -> new TreeMap<>());
            if (earlier.isEmpty() || message.position() > earlier.lastKey()) {
                earlier.put(message.position(), message);
                kept.add(message);
            } else {
                assertThat(message).isEqualTo(earlier.get(message.position()));
            }
        }
        return kept;
    }

    /** Waits for so many, and gives them in the job's order. */
    List<Received> take(int count) {
        await().atMost(Duration.ofMinutes(2))
                .untilAsserted(() -> assertThat(kept().size()).isGreaterThanOrEqualTo(count));
        return kept().stream()
                .sorted(Comparator.comparingLong(Received::position))
                .toList();
    }

    List<String> briefs(int count) {
        return take(count).stream().map(Received::brief).toList();
    }

    @Override
    public void close() {
        consumer.shutdown();
    }
}
