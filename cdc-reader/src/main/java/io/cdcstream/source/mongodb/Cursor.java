package io.cdcstream.source.mongodb;

import com.mongodb.client.ClientSession;
import java.util.ArrayList;
import java.util.List;
import org.bson.BsonArray;
import org.bson.BsonDocument;
import org.bson.BsonInt64;
import org.bson.BsonString;
import org.bson.BsonValue;
import org.bson.RawBsonDocument;

/** A cursor on the server, in the session that it belongs to. Used by one thread. */
final class Cursor implements AutoCloseable {
    private final Server server;
    private final String database;
    private final BsonDocument command;
    private final ClientSession session;
    private String collection = "";
    private long id;
    private boolean opened;
    private boolean broken;

    /** A cursor's id is 0 once it has no more. */
    record Page(long cursor, List<RawBsonDocument> documents, BsonDocument fields) {
        static Page of(RawBsonDocument reply) {
            BsonDocument fields = reply.getDocument("cursor");
            List<RawBsonDocument> documents = new ArrayList<>();
            for (BsonValue document : fields.getArray(fields.containsKey("nextBatch") ? "nextBatch" : "firstBatch")) {
                documents.add((RawBsonDocument) document);
            }
            return new Page(fields.getNumber("id").longValue(), documents, fields);
        }
    }

    Cursor(Server server, ClientSession session, String database, BsonDocument command) {
        this.server = server;
        this.database = database;
        this.command = command;
        this.session = session;
    }

    boolean hasNext() {
        return !opened || id != 0;
    }

    Page next() {
        return next(new BsonDocument());
    }

    /** The options are for {@code getMore}, so the first page does without them. */
    Page next(BsonDocument options) {
        BsonDocument more =
                new BsonDocument("getMore", new BsonInt64(id)).append("collection", new BsonString(collection));
        more.putAll(options);
        broken = true;
        Page page = Page.of(server.run(session, database, opened ? more : command));
        broken = false;
        if (!opened) {
            collection = page.fields().getString("ns").getValue().split("\\.", 2)[1];
        }
        opened = true;
        id = page.cursor();
        return page;
    }

    /** Does not wait. A session whose command may still be running is not reused, and expires on the server. */
    @Override
    public void close() {
        if (broken) {
            session.getServerSession().markDirty();
        }
        session.close();
        if (id != 0) {
            BsonDocument kill = new BsonDocument("killCursors", new BsonString(collection))
                    .append("cursors", new BsonArray(List.of(new BsonInt64(id))));
            server.runInBackground(database, kill);
        }
    }
}
