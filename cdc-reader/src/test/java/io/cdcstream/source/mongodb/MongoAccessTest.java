package io.cdcstream.source.mongodb;

import static org.assertj.core.api.Assertions.assertThat;

import io.cdcstream.change.TableId;
import io.cdcstream.error.ErrorCode;
import io.cdcstream.error.Problem;
import io.cdcstream.reader.Sources;
import io.cdcstream.reader.TestReader;
import io.cdcstream.source.ReadRequest;
import io.cdcstream.source.Source;
import io.cdcstream.source.SourceConfig;
import io.cdcstream.source.StartOffset;
import io.cdcstream.source.Tls;
import io.cdcstream.testing.FaultProxy;
import io.cdcstream.testing.MongoServer;
import java.io.IOException;
import java.nio.file.Files;
import java.util.List;
import org.bson.BsonDocument;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;

class MongoAccessTest extends MongoTestBase {
    private List<String> problems(SourceConfig config, StartOffset offset, TableId... tables) {
        try (Source source = Sources.open(config)) {
            return source.check(new ReadRequest(List.of(tables), offset, false)).problems().stream()
                    .map(Problem::toString)
                    .toList();
        }
    }

    private SourceConfig as(String user, String password) {
        return config(database, database.server().uri() + "/" + database.name(), user, password, Tls.DISABLED);
    }

    private SourceConfig through(String uri, Tls tls) {
        MongoServer server = database.server();
        return config(database, uri, server.user(), server.password(), tls);
    }

    @Test
    void whatHasNoChangeStreamIsRefusedAllAtOnce() {
        database.execute("{create: 'view', viewOn: 't'}", "{create: 'series', timeseries: {timeField: 'at'}}");
        assertThat(problems(config(), INITIAL, table("t"), table("view"), table("series"), table("system.views")))
                .satisfiesExactly(
                        problem -> assertThat(problem).contains(".t does not exist"),
                        problem -> assertThat(problem).contains("is a view"),
                        problem -> assertThat(problem).contains("time series"),
                        problem -> assertThat(problem).contains("belongs to MongoDB itself"));
    }

    @Test
    void theRoleReadIsEnoughAndLessIsRefusedWithTheGrant() {
        database.execute(insert("{_id: 1}"), "{createUser: 'cdc', pwd: 'p@ss:/w', roles: []}");
        SourceConfig config = as("cdc", "p@ss:/w");
        assertThat(problems(config, INITIAL, table("t")))
                .singleElement()
                .asString()
                .contains(
                        "may not read the database",
                        "getSiblingDB(\"%s\").grantRolesToUser(\"cdc\"".formatted(database.name()));
        assertThat(problems(as("", ""), INITIAL, table("t")))
                .singleElement()
                .asString()
                .contains("asks for a login");
        assertFails(
                () -> problems(as("cdc", "wrong"), INITIAL, table("t")),
                ErrorCode.SOURCE_MISCONFIGURED,
                "refused the login of cdc",
                "authSource");

        database.execute("{grantRolesToUser: 'cdc', roles: ['read']}");
        assertThat(problems(config, StartOffset.Keyword.EARLIEST, table("t")))
                .singleElement()
                .asString()
                .contains("may not read the oplog");
        try (TestReader reader = new TestReader(config, INITIAL, exact(), table("t"))) {
            reader.catchUp();
            database.execute(insert("{_id: 2}"));
            reader.catchUp();
            reader.restart();
            database.execute(update(1, "{$set: {n: 1}}"));
            reader.catchUp();
            assertThat(images(reader)).containsExactly("r - {_id:1}", "c - {_id:2}", "u 1:ABSENT {_id:1,n:1}");
        }
    }

    @Test
    void eachTlsModeTrustsWhatItSays() throws IOException {
        MongoServer server = database.server();
        database.execute(insert("{_id: 1}"));
        String uri = server.uri() + "/?serverSelectionTimeoutMS=";
        Tls trusting = new Tls(Tls.Mode.VERIFY_CA, Files.readString(server.caCertificate()));
        Tls mistrusting = new Tls(Tls.Mode.VERIFY_CA, Files.readString(server.wrongCaCertificate()));
        assertThat(problems(through(uri + "30000", trusting), INITIAL, table("t")))
                .isEmpty();
        assertThat(problems(through(uri + "30000", new Tls(Tls.Mode.REQUIRE, "")), INITIAL, table("t")))
                .isEmpty();
        // The second asks for the authorities that Java trusts.
        for (SourceConfig refused :
                List.of(through(uri + "1000", mistrusting), through(uri + "1000&tls=true", Tls.DISABLED))) {
            assertFails(
                    () -> problems(refused, INITIAL, table("t")), ErrorCode.SOURCE_UNAVAILABLE, "certification path");
        }
    }

    @ParameterizedTest
    @EnumSource(FaultProxy.Harm.class)
    void aLostConnectionIsAFailureToTryAgainAfter(FaultProxy.Harm harm) throws IOException {
        database.execute(insert("{_id: 1}"));
        try (FaultProxy proxy = new FaultProxy(database.server());
                TestReader reader = read(LATEST)) {
            reader.reconnect(
                    through("mongodb://127.0.0.1:%d/?socketTimeoutMS=1000".formatted(proxy.port()), Tls.DISABLED));
            database.execute(insert("{_id: 2}"));
            reader.catchUp();
            proxy.harmAll(harm);
            database.execute(insert("{_id: 3}"));
            assertFails(() -> reader.readUntil(() -> false), ErrorCode.SOURCE_UNAVAILABLE, "Cannot read from MongoDB");
            reader.reconnect(config());
            reader.catchUp();
            assertThat(images(reader)).containsExactly("c - {_id:2}", "c - {_id:3}");
        }
    }

    @Test
    @Tag("long")
    void aServerThatIsAtWorkIsNotSilent() {
        database.execute(insert("{_id: 1}"));
        SourceConfig config = through(database.server().uri() + "/?socketTimeoutMS=700", Tls.DISABLED);
        try (Server server = new Server((SourceConfig.Mongo) config)) {
            BsonDocument slow = BsonDocument.parse("{find: 't', filter: {$where: 'sleep(2000) || true'}}");
            assertThat(server.list(database.name(), slow)).hasSize(1);
        }
    }
}
