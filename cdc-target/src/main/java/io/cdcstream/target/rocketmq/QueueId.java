package io.cdcstream.target.rocketmq;

/** One of a topic's queues. A stored format. */
record QueueId(String broker, int number) {
    @Override
    public String toString() {
        return "queue %d of %s".formatted(number, broker);
    }
}
