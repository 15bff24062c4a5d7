package io.cdcstream.target.rocketmq;

import org.apache.rocketmq.common.message.Message;
import org.apache.rocketmq.common.message.MessageClientIDSetter;

/**
 * A message before it has a queue.
 *
 * @param position grows from each of a job's messages to the next
 * @param spread chooses the queue; {@link #EVERY_QUEUE}, or else not negative
 * @param key empty if it has none
 */
@SuppressWarnings("ArrayRecordComponent")
record Letter(long position, int spread, String tag, String key, byte[] body) {
    static final int EVERY_QUEUE = -1;

    /** More than the other properties take, together with the fields that a broker adds. */
    private static final int OVERHEAD = 512;

    /** At least what it adds to a batch. */
    long size() {
        return body.length + 3L * (tag.length() + key.length()) + OVERHEAD;
    }

    Message toMessage(String topic, String job) {
        Message message = new Message(topic, tag, key, body);
        message.putUserProperty("CDC_JOB", job);
        message.putUserProperty("CDC_POSITION", Long.toString(position));
        MessageClientIDSetter.setUniqID(message);
        return message;
    }

    @Override
    public String toString() {
        return key.isEmpty() ? "a message of " + tag : "the message of %s with the key %s".formatted(tag, key);
    }
}
