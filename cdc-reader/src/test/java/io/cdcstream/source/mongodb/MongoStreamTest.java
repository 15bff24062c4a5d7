package io.cdcstream.source.mongodb;

import static java.util.stream.Collectors.joining;
import static org.assertj.core.api.Assertions.assertThat;

import io.cdcstream.change.Checkpoint;
import io.cdcstream.change.Entry;
import io.cdcstream.change.TableId;
import io.cdcstream.change.TableSchema;
import io.cdcstream.error.ErrorCode;
import io.cdcstream.reader.ReaderOptions;
import io.cdcstream.reader.Sources;
import io.cdcstream.reader.TestReader;
import io.cdcstream.source.LogReader;
import io.cdcstream.source.LogSink;
import io.cdcstream.source.Source;
import io.cdcstream.source.SourceConfig;
import io.cdcstream.source.StartOffset;
import io.cdcstream.testing.MongoTestDatabase;
import java.lang.reflect.Proxy;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.stream.IntStream;
import org.bson.RawBsonDocument;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;

class MongoStreamTest extends MongoTestBase {
    private static final String BUMP = "{$inc: {n: 1}}";

    @BeforeEach
    void createCollection() {
        database.execute(insert("{_id: 1, n: 0}, {_id: 2, n: 0}"));
    }

    private void changeBoth() {
        database.execute(update(1, BUMP), update(2, BUMP), update(1, BUMP), update(1, "{m: 7}"), update(1, BUMP));
        database.execute("begin", update(2, BUMP), delete(2), "commit");
    }

    @Test
    void aKeyedTargetGetsTheNewestDocument() {
        try (TestReader reader = read(LATEST)) {
            changeBoth();
            reader.catchUp();
            assertThat(images(reader))
                    .containsExactly(
                            "u 1:ABSENT {_id:1,m:7,n:1}",
                            "u 2:ABSENT 2:ABSENT",
                            "u 1:ABSENT {_id:1,m:7,n:1}",
                            "u 1:ABSENT {_id:1,m:7}",
                            "u 1:ABSENT {_id:1,m:7,n:1}",
                            "u 2:ABSENT 2:ABSENT",
                            "d 2:ABSENT -");
        }
    }

    @Test
    void anAppendingTargetGetsTheDocumentAsItsTransactionLeftIt() {
        try (TestReader reader = new TestReader(config(), LATEST, exact(), table("t"))) {
            changeBoth();
            reader.catchUp();
            assertThat(images(reader))
                    .containsExactly(
                            "u 1:ABSENT {_id:1,n:1}",
                            "u 2:ABSENT {_id:2,n:1}",
                            "u 1:ABSENT {_id:1,n:2}",
                            "u 1:ABSENT {_id:1,m:7}",
                            "u 1:ABSENT {_id:1,m:7,n:1}",
                            "u 2:ABSENT 2:NULL",
                            "d 2:ABSENT -");
            assertThat(reader.checkpoint().tables().get(0).schema().warnings()).isEmpty();
        }
    }

    @Test
    void imagesComeWhileTheCollectionKeepsThem() {
        database.execute(KEEP_IMAGES);
        try (TestReader reader = read(LATEST)) {
            assertThat(reader.checkpoint().tables().get(0).schema().logsWholeOldRow())
                    .isTrue();
            database.execute(update(1, BUMP), update(1, "{m: 7}"), delete(1));
            database.execute(KEEP_IMAGES.replace("true", "false"), delete(2));
            reader.catchUp();
            assertThat(images(reader))
                    .containsExactly(
                            "u {_id:1,n:0} {_id:1,n:1}",
                            "u {_id:1,n:1} {_id:1,m:7}",
                            "d {_id:1,m:7} -",
                            "d 2:ABSENT -");
            assertThat(entries(reader, Entry.SchemaChange.class)
                            .map(change -> change.to().logsWholeOldRow()))
                    .containsExactly(false);
        }
    }

    @Test
    void aTransactionIsOneAndCanBeResumedInItsMiddle() {
        database.execute("{create: 'u'}", "{create: 'other'}");
        String many = IntStream.range(10, 5010).mapToObj("{_id: %d}"::formatted).collect(joining(", "));
        try (TestReader reader =
                new TestReader(config(), LATEST, options(10, 1, true, 256 << 10, false), table("t"), table("u"))) {
            database.execute("begin", insert("{_id: 3}"), "rollback");
            database.execute(
                    "begin",
                    insert(many),
                    "{insert: 'other', documents: [{_id: 1}]}",
                    "{insert: 'u', documents: [{_id: 1}]}",
                    "commit");
            reader.readUntil(() -> reader.checkpoint().position().consumed() > 0);
            reader.restart();
            reader.catchUp();
            assertThat(reader.allLines()).hasSize(5001).doesNotHaveDuplicates();
            assertThat(changes(reader)
                            .flatMap(changes -> IntStream.range(0, changes.size())
                                    .filter(changes::endsTransaction)
                                    .mapToObj(change -> changes.table().name())))
                    .containsExactly("u");
        }
    }

    @Test
    void anEventOfMoreThanSixteenMegabytesArrivesWhole() {
        String before = "a".repeat(9 << 20);
        String after = "b".repeat(9 << 20);
        database.execute(KEEP_IMAGES, update(1, "{a: '%s'}".formatted(before)));
        try (TestReader reader = read(LATEST)) {
            database.execute(update(1, "{$set: {a: '%s'}}".formatted(after)), delete(2));
            if (database.execute("{buildInfo: 1}")
                    .getString("version")
                    .getValue()
                    .matches("6\\.0\\.[0-8]")) {
                assertFails(reader::catchUp, ErrorCode.UNSUPPORTED_CHANGE, "Upgrade it to 6.0.9");
                return;
            }
            reader.catchUp();
            assertThat(images(reader).stream()
                            .map(line -> line.replace(before, "A").replace(after, "B")))
                    .containsExactly("u {_id:1,a:A} {_id:1,a:B}", "d {_id:2,n:0} -");
        }
    }

    @Test
    void theTokenAdvancesWhileOnlyOthersAreWrittenAndEachFormOfOffsetResumes() {
        try (TestReader reader = read(LATEST)) {
            database.execute("{insert: 'other', documents: [{_id: 1}]}");
            assertThat(reader.catchUp()).isEmpty();
            Map<String, String> idle = reader.checkpoint().position().boundary();
            String first;
            try (var own = database.collection("t").watch().cursor()) {
                database.execute("begin", insert("{_id: 3}"), insert("{_id: 4}"), "commit", insert("{_id: 5}"));
                first = own.next().getResumeToken().getString("_data").getValue();
            }
            assertThat(idsFrom(at("resume_token", idle.get("resume_token")))).containsExactly("3", "4", "5");
            assertThat(idsFrom(at("cluster_time", idle.get("cluster_time")))).containsExactly("3", "4", "5");
            assertThat(idsFrom(at("_data", first))).containsExactly("4", "5");
            String second = idle.get("cluster_time").split(":")[0];
            assertThat(idsFrom(at("timestamp", second))).endsWith("3", "4", "5");
            assertThat(idsFrom(StartOffset.Keyword.EARLIEST)).containsExactly("1", "2", "3", "4", "5");
        }
        assertFails(() -> read(at("lsn", "1")), ErrorCode.INVALID_STATEMENT, "has the fields lsn", "resume_token");
        assertFails(() -> read(at("resume_token", "82")), ErrorCode.INVALID_STATEMENT, "not the _data");
        assertFails(() -> read(at("cluster_time", "4000000000:1")), ErrorCode.INVALID_STATEMENT, "in the future");
    }

    private List<String> idsFrom(StartOffset offset) {
        try (TestReader reader = read(offset)) {
            return reader.catchUp().stream().map(line -> line.split("[ |]")[1]).toList();
        }
    }

    @Test
    void aReaderStopsAtTheEndOfItsCollectionWithAllBeforeItDelivered() {
        try (TestReader reader = read(LATEST)) {
            database.execute(update(1, BUMP), insert("{_id: 3}"), "{drop: 't'}", insert("{_id: 1, other: true}"));
            assertFails(reader::catchUp, ErrorCode.POSITION_LOST, ".t was dropped", "RESYNC JOB");
            assertThat(images(reader)).containsExactly("u 1:ABSENT 1:ABSENT", "c - {_id:3}");
        }
    }

    @Test
    void collectionsAreLostAndJoinWhileTheStreamGoesOn() {
        database.execute("{create: 'renamed'}", "{create: 'replaced'}", "{create: 'view', viewOn: 't'}");
        ReaderOptions options = options(10, 1, false, 1 << 20, true);
        try (Source source = Sources.open(config());
                TestReader reader =
                        new TestReader(config(), LATEST, options, table("t"), table("renamed"), table("replaced"))) {
            assertThat(source.tables(database.name()::equals))
                    .containsExactly(table("renamed"), table("replaced"), table("t"));
            database.execute(
                    "{renameCollection: '%1$s.renamed', to: '%1$s.away', $db: 'admin'}".formatted(database.name()),
                    "{aggregate: 't', pipeline: [{$out: 'replaced'}], cursor: {}}",
                    "{dropDatabase: 1}",
                    "{insert: 'late', documents: [{_id: 1}]}",
                    "{drop: 'late'}",
                    "{insert: 'late', documents: [{_id: 2}]}");
            assertThat(source.checkJoining(List.of(table("late"))).problems()).isEmpty();
            List<Checkpoint.Table> tables = new ArrayList<>(reader.checkpoint().tables());
            tables.addAll(source.join(List.of(table("late"))));
            database.execute("{insert: 'late', documents: [{_id: 3}]}", insert("{_id: 9}"));
            reader.rewind(reader.checkpoint().withTables(tables));
            reader.catchUp();
            assertThat(entries(reader, Entry.TableLost.class)
                            .map(lost -> lost.table().name() + " " + lost.how()))
                    .containsExactly("renamed RENAMED", "replaced RENAMED", "t DROPPED");
            assertThat(images(reader)).containsExactlyInAnyOrder("r - {_id:2}", "c - {_id:3}");

            database.execute("{dropDatabase: 1}");
            reader.catchUp();
            assertThat(reader.checkpoint().tables()).isEmpty();
            reader.restart();
            database.execute(insert("{_id: 1}"));
            assertThat(reader.catchUp()).isEmpty();
        }
    }

    @Test
    void oneStreamServesSeveralDatabases() {
        try (MongoTestDatabase second = database.server().newDatabase()) {
            second.execute("{create: 't'}");
            try (TestReader reader = new TestReader(
                    config(), LATEST, TestReader.options(folder), table("t"), new TableId(second.name(), "t"))) {
                database.execute(insert("{_id: 3}"));
                second.execute(insert("{_id: 4}"));
                reader.catchUp();
                assertThat(applied(reader)).containsOnlyKeys("3", "4");
            }
        }
    }

    @Test
    void whatACappedCollectionPushesOutIsDeleted() {
        database.execute("{drop: 't'}", "{create: 't', capped: true, size: 4096, max: 2}");
        try (TestReader reader = read(INITIAL)) {
            IntStream.range(0, 4).forEach(id -> database.execute(insert("{_id: %d}".formatted(id))));
            reader.catchUp();
            assertThat(applied(reader)).containsOnlyKeys("2", "3");
        }
    }

    /** No release sends one, so the event is made up. */
    @Test
    void anEventOfANewKindStopsTheReader() {
        Event event = Event.of(List.of(RawBsonDocument.parse(
                "{_id: {_data: '8265000000000000052B'}, operationType: 'truncate', ns: {db: 'd', coll: 't'}}")));
        TableSchema schema = new Catalog.Listed(new TableId("d", "t"), "collection", "", false).schema();
        LogSink deaf = (LogSink) Proxy.newProxyInstance(
                getClass().getClassLoader(),
                new Class<?>[] {LogSink.class},
                (proxy, method, arguments) -> method.getReturnType() == boolean.class ? false : null);
        try (Server server = new Server((SourceConfig.Mongo) config())) {
            Delivery delivery = new Delivery(
                    server,
                    List.of(schema),
                    StreamPoint.before(1L << 32),
                    new LogReader.Options(folder, false, (table, column) -> true),
                    deaf);
            assertFails(() -> delivery.deliver(List.of(event)), ErrorCode.UNSUPPORTED_CHANGE, "\"truncate\" for d.t");
            assertThat(delivery.endOfFailure()).contains(StreamPoint.after(event.time()));
        }
    }
}
