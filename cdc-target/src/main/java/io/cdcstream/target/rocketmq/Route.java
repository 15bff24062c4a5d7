package io.cdcstream.target.rocketmq;

import static java.util.Objects.requireNonNull;

import io.cdcstream.error.CdcException;
import io.cdcstream.error.ErrorCode;
import java.util.ArrayList;
import java.util.Collection;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import java.util.stream.IntStream;
import org.apache.rocketmq.common.MixAll;
import org.apache.rocketmq.common.constant.PermName;
import org.apache.rocketmq.remoting.protocol.route.BrokerData;
import org.apache.rocketmq.remoting.protocol.route.QueueData;
import org.apache.rocketmq.remoting.protocol.route.TopicRouteData;

/**
 * Where a topic is, as a name server tells it now.
 *
 * @param masters the addresses of the brokers that can be written, by their names
 * @param queues by broker, how many of the topic's queues consumers read
 * @param writable those that take messages, in a fixed order
 */
record Route(Map<String, String> masters, Map<String, Integer> queues, List<QueueId> writable) {
    static final String IF_GONE = "If a broker is gone for good, pause the job and name another topic with ALTER JOB.";

    static Route of(TopicRouteData data) {
        Map<String, String> masters = mastersOf(data.getBrokerDatas());
        Map<String, Integer> queues = new TreeMap<>();
        List<QueueId> writable = new ArrayList<>();
        for (QueueData broker : data.getQueueDatas().stream().sorted().toList()) {
            String name = broker.getBrokerName();
            queues.put(name, broker.getReadQueueNums());
            if (masters.containsKey(name) && PermName.isWriteable(broker.getPerm())) {
                IntStream.range(0, Math.min(broker.getReadQueueNums(), broker.getWriteQueueNums()))
                        .forEach(number -> writable.add(new QueueId(name, number)));
            }
        }
        return new Route(masters, queues, writable);
    }

    static Map<String, String> mastersOf(Collection<BrokerData> brokers) {
        Map<String, String> masters = new TreeMap<>();
        for (BrokerData broker : brokers) {
            String master = broker.getBrokerAddrs().get(MixAll.MASTER_ID);
            if (master != null) {
                masters.put(broker.getBrokerName(), master);
            }
        }
        return masters;
    }

    /** The queues for a job that begins to write the topic. */
    List<QueueId> allWritable(String topic) {
        if (writable.isEmpty()) {
            throw Remoting.unavailable(
                    "No queue of the topic %s takes messages.".formatted(topic),
                    "Start its brokers, and let the topic be written.");
        }
        return writable;
    }

    /** Throws rather than name another queue, which would let a key's changes overtake each other. */
    String addressOf(QueueId queue, String topic) {
        if (writable.contains(queue)) {
            return requireNonNull(masters.get(queue.broker()));
        }
        if (queues.getOrDefault(queue.broker(), Integer.MAX_VALUE) <= queue.number()) {
            throw new CdcException(
                    ErrorCode.DECISION_NEEDED,
                    "The topic %s no longer has %s, which keeps some keys in order.".formatted(topic, queue),
                    "Give the topic its queues back, or name another topic with ALTER JOB. Then RESUME JOB.");
        }
        throw Remoting.unavailable(
                "The topic %s takes no messages in %s, which keeps some keys in order.".formatted(topic, queue),
                "Start that broker, or let the topic be written there; the job waits for it. " + IF_GONE);
    }
}
