import static java.nio.charset.StandardCharsets.UTF_8;

import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;
import org.apache.rocketmq.client.consumer.DefaultMQPushConsumer;
import org.apache.rocketmq.client.consumer.listener.ConsumeOrderlyStatus;
import org.apache.rocketmq.client.consumer.listener.MessageListenerOrderly;
import org.apache.rocketmq.client.exception.MQClientException;
import org.apache.rocketmq.common.consumer.ConsumeFromWhere;
import org.apache.rocketmq.common.message.MessageExt;

/**
 * Prints each change of a feed once, and those of one key in order. It needs only rocketmq-client. With a JDK, in the
 * unpacked package or in a built checkout:
 *
 * <pre>
 * java -cp lib/cdc-stream.jar examples/FeedConsumer.java 127.0.0.1:9876 shop_changes
 * java -cp "$(cat cdc-server/target/classpath.txt)" examples/FeedConsumer.java 127.0.0.1:9876 shop_changes
 * </pre>
 */
public final class FeedConsumer {
    /** To drop repeats across its own restarts too, an application stores these together with what it writes. */
    private static final Map<String, Long> HIGHEST_POSITIONS = new ConcurrentHashMap<>();

    private FeedConsumer() {}

    public static void main(String[] arguments) throws MQClientException {
        if (arguments.length != 2 || arguments[0].isBlank()) {
            System.err.println("Give the name server's address and the topic.");
            System.exit(2);
        }
        DefaultMQPushConsumer consumer = new DefaultMQPushConsumer("feed_example");
        consumer.setNamesrvAddr(arguments[0]);
        // Or some tables only, as in "orders || customers".
        consumer.subscribe(arguments[1], "*");
        consumer.setConsumeFromWhere(ConsumeFromWhere.CONSUME_FROM_FIRST_OFFSET);
        consumer.registerMessageListener((MessageListenerOrderly) (messages, context) -> {
            messages.forEach(FeedConsumer::handle);
            return ConsumeOrderlyStatus.SUCCESS;
        });
        consumer.start();
        Runtime.getRuntime().addShutdownHook(new Thread(consumer::shutdown));
    }

    private static void handle(MessageExt message) {
        String stream = message.getUserProperty("CDC_JOB") + "/" + message.getBrokerName() + "/" + message.getQueueId();
        long position = Long.parseLong(message.getUserProperty("CDC_POSITION"));
        if (position > HIGHEST_POSITIONS.getOrDefault(stream, 0L)) {
            System.out.println(
                    message.getTags() + " " + message.getKeys() + " " + new String(message.getBody(), UTF_8));
            HIGHEST_POSITIONS.put(stream, position);
        }
    }
}
