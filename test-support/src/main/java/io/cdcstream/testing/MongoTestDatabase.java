package io.cdcstream.testing;

import com.mongodb.MongoException;
import com.mongodb.client.ClientSession;
import com.mongodb.client.MongoCollection;
import org.bson.BsonDocument;
import org.bson.BsonString;

/** A MongoDB database that one test owns. Closing drops it, with its accounts. */
public record MongoTestDatabase(MongoServer server, String name) implements AutoCloseable {
    /**
     * Runs commands in order, and gives the last reply. Each is written as the shell prints it, such as {@code {insert:
     * "t", documents: [{_id: 1}]}}, and may name another database in {@code $db}. Those between {@code begin} and {@code
     * commit} or {@code rollback} are a transaction. A command that fails, be it for one document, throws.
     */
    public BsonDocument execute(String... commands) {
        BsonDocument reply = new BsonDocument();
        try (ClientSession session = server.client().startSession()) {
            for (String command : commands) {
                switch (command.strip()) {
                    case "begin" -> session.startTransaction();
                    case "commit" -> session.commitTransaction();
                    case "rollback" -> session.abortTransaction();
                    default -> reply = run(session, BsonDocument.parse(command));
                }
            }
        }
        return reply;
    }

    private BsonDocument run(ClientSession session, BsonDocument command) {
        String database = command.getString("$db", new BsonString(name)).getValue();
        command.remove("$db");
        BsonDocument reply = server.client().getDatabase(database).runCommand(session, command, BsonDocument.class);
        if (reply.containsKey("writeErrors")) {
            throw new MongoException(reply.toJson());
        }
        return reply;
    }

    public MongoCollection<BsonDocument> collection(String collection) {
        return server.client().getDatabase(name).getCollection(collection, BsonDocument.class);
    }

    @Override
    public void close() {
        execute("{dropAllUsersFromDatabase: 1}", "{dropDatabase: 1}");
    }
}
