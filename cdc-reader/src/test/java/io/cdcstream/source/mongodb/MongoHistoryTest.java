package io.cdcstream.source.mongodb;

import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import io.cdcstream.change.Checkpoint;
import io.cdcstream.change.Position;
import io.cdcstream.change.TableId;
import io.cdcstream.change.TableSchema;
import io.cdcstream.error.ErrorCode;
import io.cdcstream.reader.Sources;
import io.cdcstream.reader.TestReader;
import io.cdcstream.source.ReadRequest;
import io.cdcstream.source.Source;
import io.cdcstream.source.SourceConfig;
import io.cdcstream.source.StartOffset;
import io.cdcstream.testing.MongoServer;
import io.cdcstream.testing.MongoTestDatabase;
import io.cdcstream.testing.TestDatabases;
import java.time.Duration;
import java.time.Instant;
import java.util.List;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;

/** What becomes of a position when the server's history is cut short, or is another one. */
class MongoHistoryTest extends MongoTestBase {
    @Test
    void aReaderOutlivesRestartsAndWarnsOfLateLookUpsButStopsWhenTheOplogRollsOver() {
        try (MongoServer server = TestDatabases.startMongodb(
                "oplogSize=1", "syncdelay=1", "setParameter=minSnapshotHistoryWindowInSeconds=0")) {
            MongoTestDatabase own = server.newDatabase();
            own.execute(insert("{_id: 1}"));
            TableId table = new TableId(own.name(), "t");
            try (TestReader reader = new TestReader(config(own), INITIAL, exact(), table)) {
                reader.catchUp();
                server.crashAndRestart();
                own.execute(update(1, "{$set: {n: 1}}"), update(1, "{$set: {n: 2}}"));
                assertFails(() -> reader.readUntil(() -> false), ErrorCode.SOURCE_UNAVAILABLE, server.address());
                server.restart();
                reader.reconnect(config(own));
                reader.catchUp();
                assertThat(images(reader))
                        .containsExactly("r - {_id:1}", "u 1:ABSENT {_id:1,n:2}", "u 1:ABSENT {_id:1,n:2}");
                assertThat(reader.checkpoint().tables().get(0).schema().warnings())
                        .singleElement()
                        .asString()
                        .contains("a later version", "changeStreamPreAndPostImages");

                reader.restart();
                Position lost = reader.checkpoint().position();
                rollOver(own, StreamPoint.of(lost.boundary()));
                assertFails(reader::catchUp, ErrorCode.POSITION_LOST, "no longer reaches back", "RESYNC JOB");
                assertFails(
                        () -> new TestReader(config(own), new StartOffset.At(lost), exact(), table),
                        ErrorCode.POSITION_LOST,
                        "Incorrect offset");
            }
        }
    }

    private static void rollOver(MongoTestDatabase own, StreamPoint past) {
        String filler = "{insert: 'filler', documents: [{a: '%s'}]}".formatted("x".repeat(200_000));
        try (Server server = new Server((SourceConfig.Mongo) config(own))) {
            await().atMost(Duration.ofMinutes(1)).until(() -> {
                own.execute(filler);
                return !past.reaches(new Oplog(server).earliest());
            });
        }
    }

    @Test
    void aCheckpointOfAnotherHistoryIsRefused() {
        database.execute(insert("{_id: 1}"));
        try (TestReader reader = read(LATEST)) {
            database.execute(insert("{_id: 2}"));
            reader.catchUp();
            Checkpoint at = reader.checkpoint();
            reader.rewind(new Checkpoint("mongodb:other", at.position(), at.tables(), List.of()));
            assertFails(() -> reader.readUntil(() -> false), ErrorCode.POSITION_LOST, "position is from other");

            // A restored server has no entry at a time that the lost part of its history had.
            String token = at.position().boundary().get("resume_token");
            String unused = token.substring(0, 10) + "7FFFFFFF" + token.substring(18);
            await().until(() -> Instant.now().getEpochSecond() > StreamPoint.timeOf(token) >>> 32);
            database.execute(insert("{_id: 3}"));
            reader.rewind(new Checkpoint(
                    at.sourceIdentity(), new Position(StreamPoint.after(unused).fields(), 0), at.tables(), List.of()));
            assertFails(() -> reader.readUntil(() -> false), ErrorCode.POSITION_LOST, "restored from a backup");

            TableSchema namesake = new Catalog.Listed(table("t"), "collection", "another", false).schema();
            reader.rewind(at.withTables(List.of(new Checkpoint.Table(namesake, null))));
            assertFails(() -> reader.readUntil(() -> false), ErrorCode.POSITION_LOST, "logged no drop", "RESYNC JOB");
        }
    }

    @Test
    @Tag("long")
    void aSecondReplicaSetOfTheSameNameAStandaloneServerAndAShardAreRefused() {
        database.execute(insert("{_id: 1}"));
        try (TestReader reader = read(LATEST);
                MongoServer namesake = TestDatabases.startMongodb();
                MongoServer standalone = TestDatabases.startMongodb(MongoServer.STANDALONE)) {
            MongoTestDatabase twin = new MongoTestDatabase(namesake, database.name());
            twin.execute(insert("{_id: 1}"));
            reader.reconnect(config(twin));
            assertFails(() -> reader.readUntil(() -> false), ErrorCode.POSITION_LOST, "another replica set");

            twin.execute("{insert: 'system.version', documents: [{_id: 'shardIdentity'}], $db: 'admin'}");
            assertThat(problems(twin)).contains("sharded cluster");
            assertThat(problems(standalone.newDatabase())).contains("not a member of a replica set", "--replSet");
        }
    }

    private static String problems(MongoTestDatabase of) {
        try (Source source = Sources.open(config(of))) {
            return source.check(new ReadRequest(List.of(new TableId(of.name(), "t")), INITIAL, false))
                    .problems()
                    .toString();
        }
    }
}
