package io.cdcstream.regression.suite;

import com.mongodb.MongoException;
import io.cdcstream.regression.SourceParameters;
import io.cdcstream.testing.DatabaseServer;
import io.cdcstream.testing.MongoTestDatabase;
import io.cdcstream.testing.TestDatabase;
import java.sql.SQLException;
import java.util.List;
import java.util.Map;
import org.bson.BsonArray;
import org.bson.BsonDocument;
import org.bson.BsonValue;

/** The empty database on a source that one run of a suite has to itself. */
sealed interface SuiteSource {
    /** The required parameters of {@code cdc_stream}, except {@code table} and {@code offset}. */
    Map<String, String> parameters();

    DatabaseServer server();

    default String type() {
        return parameters().get("type");
    }

    default String password() {
        return parameters().get("password");
    }

    /** One that takes SQL. */
    record Sql(TestDatabase database) implements SuiteSource {
        @Override
        public Map<String, String> parameters() {
            return SourceParameters.of(database);
        }

        @Override
        public DatabaseServer server() {
            return database.server();
        }
    }

    /** One that takes commands. */
    record Mongo(MongoTestDatabase database) implements SuiteSource {
        @Override
        public Map<String, String> parameters() {
            return SourceParameters.of(database);
        }

        @Override
        public DatabaseServer server() {
            return database.server();
        }

        /** A row for each document that the last command found, with a value for each field. */
        List<List<String>> execute(String... commands) throws SQLException {
            try {
                BsonDocument reply = database.execute(commands);
                return reply.getDocument("cursor", new BsonDocument()).getArray("firstBatch", new BsonArray()).stream()
                        .map(found -> found.asDocument().values().stream()
                                .map(Mongo::text)
                                .toList())
                        .toList();
            } catch (MongoException e) {
                throw new SQLException(e.getMessage(), e);
            }
        }

        private static String text(BsonValue value) {
            return value.isString()
                    ? value.asString().getValue()
                    : new BsonDocument("", value).toJson().replaceAll("^\\{\"\": |}$", "");
        }
    }
}
