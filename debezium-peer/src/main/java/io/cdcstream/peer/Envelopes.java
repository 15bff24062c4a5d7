package io.cdcstream.peer;

import java.util.Map;
import java.util.Properties;
import org.apache.kafka.connect.data.Field;
import org.apache.kafka.connect.data.Struct;
import org.apache.kafka.connect.source.SourceRecord;
import org.jspecify.annotations.Nullable;

/** Reads every value of Debezium's records, which Flink CDC gives too, without the cost of turning them into JSON. */
public final class Envelopes {
    private static final String PREFIX = "debezium.";

    private Envelopes() {}

    /**
     * The peers' settings for speed; by default they sleep for half a second whenever their queue is empty. A system
     * property {@code debezium.NAME} tries another.
     */
    public static Properties tuning() {
        Properties settings = new Properties();
        settings.putAll(Map.of("poll.interval.ms", "5", "max.batch.size", "4096", "max.queue.size", "16384"));
        System.getProperties().stringPropertyNames().stream()
                .filter(name -> name.startsWith(PREFIX))
                .forEach(name -> settings.put(name.substring(PREFIX.length()), System.getProperty(name)));
        return settings;
    }

    public static void count(SourceRecord record, Trial trial) {
        if (record.value() instanceof Struct envelope && envelope.schema().field("op") != null) {
            trial.add(1, hash(envelope.getStruct("after")) - hash(envelope.getStruct("before")));
        }
    }

    private static long hash(@Nullable Struct image) {
        long hash = 0;
        if (image != null) {
            for (Field field : image.schema().fields()) {
                hash = Checksum.next(hash, Checksum.of(image.get(field)));
            }
        }
        return hash;
    }
}
