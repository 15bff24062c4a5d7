package io.cdcstream.source.mongodb;

import io.cdcstream.change.KeyRange;
import io.cdcstream.change.TableSchema;
import io.cdcstream.data.Rows;
import io.cdcstream.error.CdcException;
import io.cdcstream.error.ErrorCode;
import io.cdcstream.source.TableScanner;
import java.util.Arrays;
import java.util.Base64;
import java.util.List;
import org.bson.BSONException;
import org.bson.BsonDocument;
import org.bson.BsonInt32;
import org.bson.BsonInt64;
import org.bson.BsonMaxKey;
import org.bson.BsonString;
import org.bson.ByteBuf;
import org.bson.RawBsonDocument;
import org.bson.json.JsonMode;
import org.bson.json.JsonParseException;
import org.bson.json.JsonWriterSettings;

/**
 * Reads a collection by ranges of its {@code _id} index. They are given as the index's own bounds, because {@code $gte}
 * and {@code $lt} match only values of the bound's type.
 */
final class IdScanner implements TableScanner {
    private static final JsonWriterSettings EXACT =
            JsonWriterSettings.builder().outputMode(JsonMode.EXTENDED).build();
    private static final int FIRST_PAGE = 8;
    private static final BsonDocument ID_ALONE = new BsonDocument(Catalog.ID, new BsonInt32(1));
    private static final BsonDocument HIGHEST = new BsonDocument(Catalog.ID, new BsonMaxKey());

    private final Server server;
    private final TableSchema table;
    private final BsonDocument readConcern;

    IdScanner(Server server, TableSchema table) {
        this.server = server;
        this.table = table;
        this.readConcern = majorityAfter(Member.ask(server).end());
    }

    /** A read that waits to see all before the point, and sees nothing that a failover can undo. */
    static BsonDocument majorityAfter(StreamPoint point) {
        return new BsonDocument("level", new BsonString("majority")).append("afterClusterTime", point.passed());
    }

    @Override
    public List<String> keyAfter(KeyRange range, int rows) {
        BsonDocument find = find(range)
                .append("projection", ID_ALONE)
                .append("skip", new BsonInt32(rows))
                .append("limit", new BsonInt32(1));
        return server.list(table.id().namespace(), find).stream()
                .filter(key -> !isHighest(key))
                .map(IdScanner::format)
                .toList();
    }

    @Override
    public Outcome read(KeyRange range, Rows into, long byteLimit) {
        BsonDocument find = find(range).append("batchSize", new BsonInt32(FIRST_PAGE));
        RawBsonDocument last = null;
        try (Cursor cursor = server.cursor(table.id().namespace(), find)) {
            while (cursor.hasNext()) {
                for (RawBsonDocument document :
                        cursor.next(pageThatFits(into, byteLimit)).documents()) {
                    if (last != null && into.byteSize() > byteLimit && !isHighest(document)) {
                        return Outcome.TOO_LARGE;
                    }
                    Documents.append(IdText.of(document), document, into);
                    last = document;
                }
            }
        }
        // Given only a lower bound, the server takes MaxKey as the upper one, and leaves it out.
        if (range.to().isEmpty() && (last == null || !isHighest(last))) {
            server.list(table.id().namespace(), find(KeyRange.ALL).append("filter", HIGHEST))
                    .forEach(document -> Documents.append(IdText.of(document), document, into));
        }
        // To a query, a collection that is gone is an empty one.
        if (new Catalog(server).isGone(table)) {
            throw new CdcException(
                    ErrorCode.POSITION_LOST,
                    "The collection %s was dropped or renamed while it was being copied.".formatted(table.id()),
                    MongoErrors.COPY_AGAIN);
        }
        return Outcome.COMPLETE;
    }

    /** Left to itself the server sends 16 MB at a time, to each worker. */
    private static BsonDocument pageThatFits(Rows read, long byteLimit) {
        long documents = (byteLimit - read.byteSize()) * read.size() / Math.max(1, read.byteSize());
        return new BsonDocument("batchSize", new BsonInt64(Math.max(0, documents) + 1));
    }

    private static boolean isHighest(RawBsonDocument document) {
        return document.get(Catalog.ID) instanceof BsonMaxKey;
    }

    private BsonDocument find(KeyRange range) {
        BsonDocument find = new BsonDocument("find", new BsonString(table.id().name()))
                .append("hint", ID_ALONE)
                .append("readConcern", readConcern);
        range.from().forEach(bound -> find.append("min", parse(bound)));
        range.to().forEach(bound -> find.append("max", parse(bound)));
        return find;
    }

    /** Canonical Extended JSON, or Base64 for the few values that it does not give back. */
    private static String format(RawBsonDocument key) {
        byte[] bytes = bytesOf(key);
        try {
            String json = key.toJson(EXACT);
            if (Arrays.equals(bytes, bytesOf(parse(json)))) {
                return json;
            }
        } catch (JsonParseException | BSONException | IllegalArgumentException notJson) {
            // A field whose name begins with $ can look like a malformed value.
        }
        return Base64.getEncoder().encodeToString(bytes);
    }

    private static RawBsonDocument parse(String bound) {
        return bound.startsWith("{")
                ? RawBsonDocument.parse(bound)
                : new RawBsonDocument(Base64.getDecoder().decode(bound));
    }

    private static byte[] bytesOf(RawBsonDocument document) {
        ByteBuf buffer = document.getByteBuffer();
        byte[] bytes = new byte[buffer.remaining()];
        buffer.get(bytes);
        return bytes;
    }

    @Override
    public void close() {}
}
