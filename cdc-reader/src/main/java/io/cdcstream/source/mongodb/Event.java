package io.cdcstream.source.mongodb;

import static java.util.Objects.requireNonNull;

import io.cdcstream.change.Entry;
import io.cdcstream.change.Operation;
import io.cdcstream.change.TableId;
import io.cdcstream.error.CdcException;
import io.cdcstream.error.ErrorCode;
import java.time.Instant;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import org.bson.BsonBinaryReader;
import org.bson.BsonDateTime;
import org.bson.BsonDocument;
import org.bson.BsonString;
import org.bson.BsonType;
import org.bson.BsonValue;
import org.bson.ByteBuf;
import org.bson.RawBsonDocument;
import org.bson.io.ByteBufferBsonInput;
import org.jspecify.annotations.Nullable;

/**
 * One event of a change stream.
 *
 * @param time its cluster time, which the events of a transaction share
 * @param table null for an event that is not about one collection
 * @param before the document's pre-image, if the collection kept it
 * @param after null for an update whose post-image was not kept
 */
record Event(
        String type,
        String token,
        long time,
        Instant wallTime,
        @Nullable TableId table,
        @Nullable TableId renamedTo,
        @Nullable RawBsonDocument key,
        @Nullable RawBsonDocument before,
        @Nullable RawBsonDocument after) {

    static final String INVALIDATE = "invalidate";

    /** A large event comes in fragments, each with some of its fields. The last one's token is the event's. */
    static Event of(List<RawBsonDocument> fragments) {
        Map<String, BsonValue> fields = new HashMap<>();
        fragments.forEach(fragment -> readFields(fragment, fields));
        String token = requireNonNull(fields.get("_id"))
                .asDocument()
                .getString(StreamPoint.TOKEN_DATA)
                .getValue();
        long time = StreamPoint.timeOf(token);
        return new Event(
                fields.get("operationType") instanceof BsonString type ? type.getValue() : "",
                token,
                time,
                fields.get("wallTime") instanceof BsonDateTime wall
                        ? Instant.ofEpochMilli(wall.getValue())
                        : StreamPoint.instant(time),
                table(fields.get("ns")),
                table(fields.get("to")),
                document(fields.get("documentKey")),
                document(fields.get("fullDocumentBeforeChange")),
                document(fields.get("fullDocument")));
    }

    /** In one pass, and without decoding the documents among them. */
    private static void readFields(RawBsonDocument event, Map<String, BsonValue> into) {
        ByteBuf bytes = event.getByteBuffer();
        try (BsonBinaryReader reader = new BsonBinaryReader(new ByteBufferBsonInput(bytes))) {
            reader.readStartDocument();
            while (reader.readBsonType() != BsonType.END_OF_DOCUMENT) {
                String name = reader.readName();
                int start = reader.getBsonInput().getPosition();
                switch (reader.getCurrentBsonType()) {
                    case STRING -> into.put(name, new BsonString(reader.readString()));
                    case DATE_TIME -> into.put(name, new BsonDateTime(reader.readDateTime()));
                    case DOCUMENT -> {
                        reader.skipValue();
                        int length = reader.getBsonInput().getPosition() - start;
                        into.put(name, new RawBsonDocument(bytes.array(), start, length));
                    }
                    default -> reader.skipValue();
                }
            }
        }
    }

    private static @Nullable TableId table(@Nullable BsonValue namespace) {
        return namespace instanceof BsonDocument names && names.get("coll") instanceof BsonString collection
                ? new TableId(names.getString("db").getValue(), collection.getValue())
                : null;
    }

    private static @Nullable RawBsonDocument document(@Nullable BsonValue value) {
        return value instanceof RawBsonDocument document ? document : null;
    }

    /** Null unless it is a change of one document, with all that such a change has. */
    @Nullable
    Operation operation() {
        if (table == null || key == null) {
            return null;
        }
        return switch (type) {
            case "insert" -> after == null ? null : Operation.INSERT;
            case "replace" -> after == null ? null : Operation.UPDATE;
            case "update" -> Operation.UPDATE;
            case "delete" -> Operation.DELETE;
            default -> null;
        };
    }

    boolean needsLookUp() {
        return after == null && operation() == Operation.UPDATE;
    }

    /** The drop of a database follows those of its collections, and a stream that either ends is opened again. */
    boolean isAftermath() {
        return type.equals("dropDatabase") || type.equals(INVALIDATE);
    }

    /** The names that no longer stand for the same documents. */
    List<Entry.TableLost> losses() {
        if (table != null && type.equals("drop")) {
            return List.of(lost(table, Entry.TableLost.How.DROPPED, "was dropped"));
        }
        if (table != null && renamedTo != null && type.equals("rename")) {
            return List.of(
                    lost(table, Entry.TableLost.How.RENAMED, "was renamed to " + renamedTo),
                    lost(renamedTo, Entry.TableLost.How.RENAMED, "was replaced by " + table));
        }
        return List.of();
    }

    private Entry.TableLost lost(TableId name, Entry.TableLost.How how, String fate) {
        return new Entry.TableLost(
                name,
                how,
                new CdcException(
                        ErrorCode.POSITION_LOST,
                        "The collection %s %s at %s.".formatted(name, fate, wallTime),
                        "Once a collection has that name, run RESYNC JOB to copy it."));
    }
}
