package io.cdcstream.target.rocketmq;

import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import org.apache.rocketmq.common.message.Message;
import org.apache.rocketmq.common.message.MessageDecoder;
import org.apache.rocketmq.remoting.protocol.RemotingCommand;
import org.apache.rocketmq.remoting.protocol.RequestCode;
import org.apache.rocketmq.remoting.protocol.ResponseCode;
import org.apache.rocketmq.remoting.protocol.header.SendMessageRequestHeader;
import org.apache.rocketmq.remoting.protocol.header.SendMessageRequestHeaderV2;
import org.jspecify.annotations.Nullable;

/** Sends to one queue, one request at a time, so that a message is sent only once all before it are stored. */
final class QueueSender {
    private static final int MOST_MESSAGES = 1024;
    private static final int MOST_BYTES = 4 << 20;
    private static final int TRIES_WHILE_BUSY = 10;
    private static final Duration REST_WHILE_BUSY = Duration.ofMillis(100);

    private final Remoting remoting;
    private final String topic;
    private final String job;
    private final String address;
    private final List<Letter> waiting = new ArrayList<>();
    private Ledger.Lane lane;
    private long batchBytes;
    private long lost;
    private int sending;
    private int busy;
    private Remoting.@Nullable Call call;

    /** A broker will not take this message even alone. */
    static final class TooLarge extends Exception {
        private static final long serialVersionUID = 1L;

        final long position;

        TooLarge(Letter letter, QueueId queue) {
            super("The broker %s refused %s, whose %d bytes are more than it takes."
                    .formatted(queue.broker(), letter, letter.body().length));
            position = letter.position();
        }
    }

    /** @param limit the longest body that the broker is thought to take */
    QueueSender(Remoting remoting, String topic, String job, String address, Ledger.Lane lane, int limit) {
        this.remoting = remoting;
        this.topic = topic;
        this.job = job;
        this.address = address;
        this.lane = lane;
        this.batchBytes = Math.min(limit, MOST_BYTES);
    }

    /** How far the queue has come. */
    Ledger.Lane lane() {
        return lane;
    }

    /** How many stored messages the queue has turned out to lack. */
    long lost() {
        return lost;
    }

    /** Leaves out one that an earlier try got stored. */
    void add(Letter letter) {
        if (letter.position() > lane.position()) {
            waiting.add(letter);
        }
    }

    boolean hasWaiting() {
        return !waiting.isEmpty();
    }

    /** Sends the next batch, if there is one, without waiting for the reply. */
    void begin() {
        sending = 0;
        long bytes = 0;
        while (sending < Math.min(waiting.size(), MOST_MESSAGES)) {
            bytes += waiting.get(sending).size();
            if (bytes > batchBytes && sending > 0) {
                break;
            }
            sending++;
        }
        call = sending == 0 ? null : remoting.begin(address, request(waiting.subList(0, sending)));
    }

    /** Waits for the reply to {@link #begin}. Only plain success counts: the other codes leave the flush in doubt. */
    void end() throws TooLarge {
        if (call == null) {
            return;
        }
        RemotingCommand reply = remoting.await(call);
        List<Letter> sent = waiting.subList(0, sending);
        if (reply.getCode() == ResponseCode.SUCCESS) {
            long offset = Long.parseLong(reply.getExtFields().getOrDefault("queueOffset", "-1"));
            lost += offset < 0 ? 0 : Math.max(0, lane.nextOffset() - offset);
            lane = new Ledger.Lane(lane.queue(), sent.get(sending - 1).position(), offset < 0 ? 0 : offset + sending);
            sent.clear();
            busy = 0;
        } else if (isAboutSize(reply) && sending > 1) {
            batchBytes = sent.stream().mapToLong(Letter::size).sum() / 2;
        } else if (isAboutSize(reply)) {
            throw new TooLarge(sent.get(0), lane.queue());
        } else if (reply.getCode() == ResponseCode.SYSTEM_BUSY && ++busy < TRIES_WHILE_BUSY) {
            Topic.pause(REST_WHILE_BUSY);
        } else {
            throw remoting.refusal(address, "to store messages in " + topic, reply);
        }
    }

    /** A batch that is too large fails with an exception in the broker, a single message with a code of its own. */
    private static boolean isAboutSize(RemotingCommand reply) {
        String remark = String.valueOf(reply.getRemark());
        return reply.getCode() == ResponseCode.MESSAGE_ILLEGAL
                ? remark.contains("length") || remark.contains("size")
                : reply.getCode() == ResponseCode.SYSTEM_ERROR && remark.contains("size exceeded");
    }

    private RemotingCommand request(List<Letter> letters) {
        List<Message> messages =
                letters.stream().map(letter -> letter.toMessage(topic, job)).toList();
        boolean batch = messages.size() > 1;
        SendMessageRequestHeader header = new SendMessageRequestHeader();
        header.setProducerGroup("cdc-stream");
        header.setTopic(topic);
        header.setBrokerName(lane.queue().broker());
        header.setQueueId(lane.queue().number());
        // No template, so that a broker does not make a deleted topic again with queues of its own choice.
        header.setDefaultTopic(topic);
        header.setDefaultTopicQueueNums(0);
        header.setSysFlag(0);
        header.setFlag(0);
        header.setBornTimestamp(System.currentTimeMillis());
        header.setBatch(batch);
        header.setProperties(MessageDecoder.messageProperties2String(
                batch ? Map.of("WAIT", "true") : messages.get(0).getProperties()));
        RemotingCommand request = RemotingCommand.createRequestCommand(
                batch ? RequestCode.SEND_BATCH_MESSAGE : RequestCode.SEND_MESSAGE_V2,
                SendMessageRequestHeaderV2.createSendMessageRequestHeaderV2(header));
        request.setBody(
                batch
                        ? MessageDecoder.encodeMessages(messages)
                        : messages.get(0).getBody());
        return request;
    }
}
