package io.cdcstream.source.mongodb;

import static java.util.Objects.requireNonNull;

import io.cdcstream.change.TableId;
import io.cdcstream.change.TableSchema;
import io.cdcstream.error.CdcException;
import java.util.Collection;
import java.util.HashMap;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.function.Function;
import org.bson.BsonArray;
import org.bson.BsonDocument;
import org.bson.BsonInt32;
import org.bson.BsonString;
import org.bson.BsonValue;
import org.bson.RawBsonDocument;
import org.jspecify.annotations.Nullable;

/**
 * Reads the documents of updates whose post-image was not kept, for a run of events at a time.
 *
 * <p>A keyed target gets the newest version, and later events put it right. Where images must be exact, the read is of
 * the server's snapshot as of the change, for as long as the server has that.
 */
final class LookUps {
    private static final int MOST_EVENTS = 2048;
    private static final long MOST_BYTES = 8L << 20;
    /** SnapshotTooOld and SnapshotUnavailable. */
    private static final Set<Integer> NO_SNAPSHOT = Set.of(239, 246);

    private final Server server;
    private final Catalog catalog;
    private final boolean exact;
    private final Function<TableId, @Nullable TableSchema> wanted;
    private final Map<Key, RawBsonDocument> found = new HashMap<>();
    private final Set<TableId> late = new HashSet<>();
    private int window = MOST_EVENTS;
    private long bytes;

    private record Key(TableId table, String id) {
        static Key of(Event event) {
            return new Key(
                    requireNonNull(event.table()),
                    IdText.of(requireNonNull(event.key())).text());
        }
    }

    /** @param wanted a collection's schema, or null if its documents are not needed */
    LookUps(Server server, boolean exact, Function<TableId, @Nullable TableSchema> wanted) {
        this.server = server;
        this.catalog = new Catalog(server);
        this.exact = exact;
        this.wanted = wanted;
    }

    /** Reads for the first of the events, as many as fit in memory, and gives those. */
    List<Event> prepare(List<Event> events) {
        while (true) {
            List<Event> run = events.subList(0, Math.min(window, events.size()));
            if (exact) {
                run = withinOneSnapshot(run);
            }
            if (read(run)) {
                if (bytes < MOST_BYTES / 4) {
                    window = Math.min(MOST_EVENTS, window * 2);
                }
                return run;
            }
            window = Math.max(1, run.size() / 4);
        }
    }

    /** Null if it was deleted by then, or its collection is gone. */
    @Nullable
    RawBsonDocument documentOf(Event event) {
        return found.get(Key.of(event));
    }

    /** Whether the collection's documents may be newer than their events. */
    boolean isLate(TableId table) {
        return late.contains(table);
    }

    /** The first events, such that the snapshot as of the last shows each document as its own transaction left it. */
    private static List<Event> withinOneSnapshot(List<Event> events) {
        Map<Key, Long> lookedUp = new HashMap<>();
        int timeBegins = 0;
        for (int i = 0; i < events.size(); i++) {
            Event event = events.get(i);
            if (event.time() != events.get(timeBegins).time()) {
                timeBegins = i;
            }
            if (event.operation() != null && (event.needsLookUp() || !lookedUp.isEmpty())) {
                Key key = Key.of(event);
                if (lookedUp.getOrDefault(key, event.time()) != event.time()) {
                    break;
                }
                if (event.needsLookUp()) {
                    lookedUp.put(key, event.time());
                }
            }
        }
        // The last transaction that was met either changes a document again, or may do so in events yet to come.
        long first = events.get(0).time();
        return timeBegins > 0
                ? events.subList(0, timeBegins)
                : events.stream().takeWhile(event -> event.time() == first).toList();
    }

    /** False if the documents are too large together. */
    private boolean read(List<Event> run) {
        found.clear();
        late.clear();
        bytes = 0;
        Map<TableSchema, Map<Key, BsonValue>> ids = new LinkedHashMap<>();
        for (Event event : run) {
            TableSchema table = event.needsLookUp() ? wanted.apply(requireNonNull(event.table())) : null;
            if (table != null) {
                ids.computeIfAbsent(table, same -> new HashMap<>())
                        .put(Key.of(event), requireNonNull(event.key()).get(Catalog.ID));
            }
        }
        StreamPoint end = StreamPoint.after(run.get(run.size() - 1).time());
        long limit = run.size() == 1 ? Long.MAX_VALUE : MOST_BYTES;
        return ids.entrySet().stream().allMatch(table -> read(table.getKey(), table.getValue(), end, limit));
    }

    private boolean read(TableSchema table, Map<Key, BsonValue> ids, StreamPoint end, long limit) {
        if (exact) {
            try {
                BsonDocument snapshot =
                        new BsonDocument("level", new BsonString("snapshot")).append("atClusterTime", end.passed());
                if (!find(table.id(), ids.values(), snapshot, limit)) {
                    return false;
                }
                // Before 7.0, no snapshot has a collection that was dropped since.
                if (found.keySet().containsAll(ids.keySet()) || !catalog.isGone(table)) {
                    return true;
                }
            } catch (CdcException e) {
                if (!NO_SNAPSHOT.contains(MongoErrors.codeOf(e))) {
                    throw e;
                }
            }
        }
        late.add(table.id());
        if (!find(table.id(), ids.values(), IdScanner.majorityAfter(end), limit)) {
            return false;
        }
        if (catalog.isGone(table)) {
            found.keySet().removeAll(ids.keySet());
        }
        return true;
    }

    private boolean find(TableId table, Collection<BsonValue> ids, BsonDocument readConcern, long limit) {
        BsonDocument find = new BsonDocument("find", new BsonString(table.name()))
                .append(
                        "filter",
                        new BsonDocument(Catalog.ID, new BsonDocument("$in", new BsonArray(List.copyOf(ids)))))
                .append("batchSize", new BsonInt32(ids.size() + 1))
                .append("readConcern", readConcern);
        try (Cursor cursor = server.cursor(table.namespace(), find)) {
            while (cursor.hasNext() && bytes <= limit) {
                for (RawBsonDocument document : cursor.next().documents()) {
                    bytes += document.getByteBuffer().remaining();
                    found.put(new Key(table, IdText.of(document).text()), document);
                }
            }
        }
        return bytes <= limit;
    }
}
