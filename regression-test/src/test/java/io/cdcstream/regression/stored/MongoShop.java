package io.cdcstream.regression.stored;

import io.cdcstream.regression.SourceParameters;
import io.cdcstream.testing.MongoTestDatabase;
import io.cdcstream.testing.TestDatabases;
import java.util.Map;

/** As {@link Shop}, on MongoDB, with the one collection {@code live}. */
record MongoShop(MongoTestDatabase database) implements AutoCloseable {
    /** As mongorestore does it, since jobs know a collection by its UUID. */
    private static final String CREATE = """
            {applyOps: [{op: 'c', ns: '%s.$cmd', ui: UUID('6e27df73-6223-45d9-98ac-81a60cb1046c'), o: {create: 'live'}}],
             $db: 'admin'}""".formatted(Shop.NAME);

    static MongoShop build(String note) {
        MongoTestDatabase database = new MongoTestDatabase(TestDatabases.mongodb(), Shop.NAME);
        database.execute(
                "{createUser: '%s', pwd: '%s', roles: [{role: 'root', db: 'admin'}]}"
                        .formatted(Shop.NAME, Shop.PASSWORD),
                CREATE,
                "{insert: 'live', documents: [{_id: 1, note: '%1$s'}, {_id: 2, note: '%1$s'}, {_id: 3, note: '%1$s'}]}"
                        .formatted(note));
        return new MongoShop(database);
    }

    Map<String, String> parameters() {
        Map<String, String> parameters = SourceParameters.of(database);
        parameters.putAll(Map.of(
                "uri",
                database.server().uri() + "/?authSource=" + Shop.NAME,
                "user",
                Shop.NAME,
                "password",
                Shop.PASSWORD,
                "offset",
                "initial"));
        return parameters;
    }

    @Override
    public void close() {
        database.close();
    }
}
