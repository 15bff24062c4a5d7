package io.cdcstream.source.mongodb;

import static java.util.Objects.requireNonNull;

import io.cdcstream.change.TableId;
import io.cdcstream.error.CdcException;
import io.cdcstream.source.SourceConfig;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import org.bson.BsonArray;
import org.bson.BsonBoolean;
import org.bson.BsonDocument;
import org.bson.BsonInt32;
import org.bson.BsonString;
import org.bson.RawBsonDocument;
import org.jspecify.annotations.Nullable;

/**
 * One change stream for a set of collections, page by page. The driver's own cursor does not serve, since it resumes
 * unasked and cannot vary how long the server waits.
 */
final class ChangeStream implements AutoCloseable {
    private static final int IDLE_WAIT_MILLIS = 100;
    private static final int TRIAL_MILLIS = 1000;
    private static final int PAGE_EVENTS = 4096;
    private static final int[] FIRST_TO_SPLIT_EVENTS = {6, 0, 9};

    private final Server server;
    private final List<TableId> tables;
    private final boolean withDocuments;
    private final StreamPoint start;
    private final List<RawBsonDocument> fragments = new ArrayList<>();
    private Cursor cursor;
    private StreamPoint passed;

    /** The token of the last event, while more of its cluster time may follow. */
    private @Nullable String unfinished;

    private boolean invalidated;

    /** @param withDocuments false to leave out the changes of documents, and give only the other events */
    ChangeStream(Server server, List<TableId> tables, StreamPoint start, boolean withDocuments) {
        this.server = server;
        this.tables = tables;
        this.withDocuments = withDocuments;
        this.start = start;
        this.passed = start;
        this.cursor = start.needsToken() ? openAfter(requireNonNull(start.token())) : open(startAt(start));
    }

    /** The database to watch, or null if it takes a stream of the whole replica set, and wider grants. */
    static @Nullable String onlyDatabase(SourceConfig.Mongo config, List<TableId> tables) {
        String database = config.database();
        return tables.stream().allMatch(table -> table.namespace().equals(database)) ? database : null;
    }

    /** Throws if the server would not serve a stream from the point. It says so at once, so a time-out is a yes. */
    static void tryFrom(Server server, List<TableId> tables, StreamPoint start) {
        BsonArray tokensAlone = BsonArray.parse("[{$project: {_id: 1}}]");
        try (Cursor trial = watch(server, tables, startAt(start), tokensAlone, TRIAL_MILLIS)) {
            trial.next();
        } catch (CdcException e) {
            if (MongoErrors.codeOf(e) != MongoErrors.OUT_OF_TIME) {
                throw e;
            }
        }
    }

    /**
     * The server's token for a time stands both for "about to read it" and "have read it". From a time that is passed
     * already, any later token means the second.
     */
    private static BsonDocument startAt(StreamPoint start) {
        return new BsonDocument("startAtOperationTime", start.passed());
    }

    /** The next events, which may be none. {@code promptly} if the server is not to wait for any. */
    List<Event> next(boolean promptly) {
        if (!cursor.hasNext()) {
            if (!invalidated) {
                throw MongoErrors.unavailable(server.config(), "it ended the change stream", null);
            }
            cursor.close();
            cursor = openAfter(requireNonNull(unfinished));
            invalidated = false;
        }
        Cursor.Page page = cursor.next(new BsonDocument("batchSize", new BsonInt32(PAGE_EVENTS))
                .append("maxTimeMS", new BsonInt32(promptly ? 1 : IDLE_WAIT_MILLIS)));
        List<Event> events = new ArrayList<>();
        for (RawBsonDocument fragment : page.documents()) {
            fragments.add(fragment);
            if (isLast(fragment)) {
                Event event = Event.of(fragments);
                fragments.clear();
                take(event, events);
            }
        }
        notePassed(page);
        return events;
    }

    /** Every event before this point has been given. */
    StreamPoint passed() {
        return passed;
    }

    private void take(Event event, List<Event> events) {
        invalidated = event.type().equals(Event.INVALIDATE);
        unfinished = event.token();
        if (start.hasPassed(event.time())) {
            return;
        }
        if (passed.hasPassed(event.time())) {
            throw new IllegalStateException("An event of %s came after %s".formatted(event.token(), passed));
        }
        events.add(event);
    }

    /** Only an empty page, or a token beyond the last event, shows that the last event ended its transaction. */
    private void notePassed(Cursor.Page page) {
        if (invalidated || !fragments.isEmpty()) {
            return;
        }
        String token = page.fields()
                .getDocument("postBatchResumeToken")
                .getString(StreamPoint.TOKEN_DATA)
                .getValue();
        long time = StreamPoint.timeOf(token);
        boolean complete;
        if (unfinished != null && StreamPoint.timeOf(unfinished) == time) {
            complete = page.documents().isEmpty();
        } else {
            complete = !start.needsToken() || time != start.next();
        }
        if (complete && !passed.hasPassed(time)) {
            passed = StreamPoint.after(token);
        }
    }

    private static boolean isLast(RawBsonDocument fragment) {
        return !(fragment.get("splitEvent") instanceof BsonDocument split)
                || split.getNumber("fragment").intValue()
                        == split.getNumber("of").intValue();
    }

    private Cursor openAfter(String token) {
        return open(new BsonDocument("startAfter", new BsonDocument(StreamPoint.TOKEN_DATA, new BsonString(token))));
    }

    private Cursor open(BsonDocument options) {
        BsonArray stages = new BsonArray();
        stages.add(new BsonDocument("$match", filter()));
        if (withDocuments) {
            options.append("fullDocument", new BsonString("whenAvailable"))
                    .append("fullDocumentBeforeChange", new BsonString("whenAvailable"));
            stages.add(BsonDocument.parse("{$unset: ['updateDescription', 'lsid']}"));
            if (splitsEvents()) {
                stages.add(BsonDocument.parse("{$changeStreamSplitLargeEvent: {}}"));
            }
        }
        return watch(server, tables, options, stages, 0);
    }

    /** @param limitMillis for the first page; 0 for none */
    private static Cursor watch(
            Server server, List<TableId> tables, BsonDocument options, BsonArray stages, int limitMillis) {
        String database = onlyDatabase(server.config(), tables);
        if (database == null) {
            options.append("allChangesForCluster", BsonBoolean.TRUE);
        }
        stages.add(0, new BsonDocument("$changeStream", options));
        return server.cursor(
                database == null ? Server.ADMIN : database,
                BsonDocument.parse("{aggregate: 1, cursor: {batchSize: 1}}")
                        .append("pipeline", stages)
                        .append("maxTimeMS", new BsonInt32(limitMillis)));
    }

    /** Lets through whatever names no collection, so that an event of a new kind is met and not missed. */
    private BsonDocument filter() {
        BsonArray wanted = new BsonArray();
        wanted.add(BsonDocument.parse("{'ns.coll': {$exists: false}}"));
        Catalog.namesByDatabase(tables).forEach((database, names) -> {
            for (String field : List.of("ns", "to")) {
                wanted.add(new BsonDocument(field + ".db", new BsonString(database))
                        .append(field + ".coll", new BsonDocument("$in", names)));
            }
        });
        BsonDocument filter = withDocuments
                ? new BsonDocument()
                : BsonDocument.parse("{operationType: {$nin: ['insert', 'update', 'replace', 'delete']}}");
        return filter.append("$or", wanted);
    }

    private boolean splitsEvents() {
        int[] release = server.run(Server.ADMIN, BsonDocument.parse("{buildInfo: 1}")).getArray("versionArray").stream()
                .mapToInt(part -> part.asNumber().intValue())
                .toArray();
        return Arrays.compare(release, FIRST_TO_SPLIT_EVENTS) >= 0;
    }

    @Override
    public void close() {
        cursor.close();
    }
}
