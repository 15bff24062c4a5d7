package io.cdcstream.source.mysql;

import java.util.LinkedHashMap;
import java.util.Locale;
import java.util.Map;

/**
 * The latest savepoints of a transaction. Some frameworks set one with a new name for every row, and the binlog does not
 * say when one is released.
 */
final class Savepoints {
    static final int REMEMBERED = 10_000;

    private final Map<String, Long> eventsBefore = new LinkedHashMap<>();

    /** @param events how many captured events of the transaction came before it */
    void set(String name, long events) {
        String key = name.toLowerCase(Locale.ROOT);
        eventsBefore.remove(key);
        eventsBefore.put(key, events);
        if (eventsBefore.size() > REMEMBERED) {
            eventsBefore.remove(eventsBefore.keySet().iterator().next());
        }
    }

    /** One that is forgotten counts as the transaction's start, so that no rollback of rows is overlooked. */
    long eventsBefore(String name) {
        return eventsBefore.getOrDefault(name.toLowerCase(Locale.ROOT), 0L);
    }

    void clear() {
        eventsBefore.clear();
    }
}
