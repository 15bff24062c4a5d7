package io.cdcstream.source.mongodb;

import static org.assertj.core.api.Assertions.assertThat;

import com.mongodb.client.MongoCollection;
import com.mongodb.client.model.ReplaceOptions;
import io.cdcstream.change.TableChanges;
import io.cdcstream.error.ErrorCode;
import io.cdcstream.reader.TestReader;
import io.cdcstream.source.StartOffset;
import java.util.ArrayList;
import java.util.Random;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.stream.IntStream;
import org.bson.BsonDocument;
import org.bson.BsonDouble;
import org.bson.BsonInt32;
import org.bson.BsonObjectId;
import org.bson.BsonString;
import org.bson.BsonValue;
import org.bson.types.ObjectId;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class MongoSnapshotTest extends MongoTestBase {
    private static final int IDS = 400;

    private static BsonValue id(int number) {
        return switch (number % 5) {
            case 0 -> new BsonInt32(number);
            case 1 -> new BsonString((number % 2 == 0 ? "k" : "K") + number);
            case 2 -> new BsonObjectId(new ObjectId("%024x".formatted(number)));
            case 3 -> new BsonDocument("n", new BsonString((number % 2 == 0 ? "é" : "E") + number));
            default -> new BsonDouble(number + 0.5);
        };
    }

    @ParameterizedTest
    @ValueSource(
            strings = {
                "",
                ", collation: {locale: 'en', strength: 1, numericOrdering: true}",
                ", clusteredIndex: {key: {_id: 1}, unique: true}, changeStreamPreAndPostImages: {enabled: true}",
                ", clusteredIndex: {key: {_id: 1}, unique: true}, collation: {locale: 'en', strength: 1}"
            })
    void mixedIdsAreCopiedOnceWhileTheyChangeAndTheReaderRestarts(String options) {
        database.execute("{create: 't'%s}".formatted(options));
        MongoCollection<BsonDocument> collection = database.collection("t");
        collection.insertMany(IntStream.range(0, IDS)
                .mapToObj(number -> new BsonDocument("_id", id(number)))
                .toList());
        AtomicBoolean done = new AtomicBoolean();
        try (TestReader reader = new TestReader(config(), INITIAL, options(13, 3, false, 8 << 10, false), table("t"))) {
            CompletableFuture<Void> writer = CompletableFuture.runAsync(() -> churn(collection, done));
            try {
                for (int restart = 1; restart <= 3; restart++) {
                    long rows = 60L * restart;
                    reader.readUntil(() -> !reader.checkpoint().copying()
                            || reader.checkpoint().tables().get(0).copy().rows() >= rows);
                    reader.restart();
                }
                reader.catchUp();
            } finally {
                done.set(true);
            }
            writer.join();
            reader.catchUp();
            assertThat(applied(reader).values().stream().map(BsonDocument::parse))
                    .containsExactlyInAnyOrderElementsOf(collection.find().into(new ArrayList<>()));
            assertThat(reader.allLines().stream()
                            .filter(line -> line.startsWith("r "))
                            .map(line -> line.split("\\|")[0]))
                    .isNotEmpty()
                    .doesNotHaveDuplicates();
            assertThat(reader.allLines()).anyMatch(line -> line.startsWith("u "));
        }
    }

    private static void churn(MongoCollection<BsonDocument> collection, AtomicBoolean done) {
        Random random = new Random(1);
        for (int n = 0; n < 20 || !done.get(); n++) {
            // A third of the ids are left alone, so that the copy must supply them.
            BsonDocument key = new BsonDocument("_id", id(random.nextInt(IDS / 3) * 3 + random.nextInt(2)));
            switch (random.nextInt(4)) {
                case 0 -> collection.deleteOne(key);
                case 1 ->
                    collection.replaceOne(
                            key, new BsonDocument("n", new BsonInt32(n)), new ReplaceOptions().upsert(true));
                default -> collection.updateOne(key, BsonDocument.parse("{$inc: {n: 1}}"));
            }
        }
    }

    @Test
    void splitsAndLookUpsOfLargeDocumentsShrinkToFit() {
        String filler = "x".repeat(1 << 20);
        IntStream.range(0, 12).forEach(id -> database.execute(insert("{_id: %d, a: '%s'}".formatted(id, filler))));
        try (TestReader reader =
                new TestReader(config(), INITIAL, options(100, 1, false, 4 << 20, false), table("t"))) {
            assertThat(reader.catchUp().size()).isEqualTo(12);
            reader.restart();
            database.execute("{update: 't', updates: [{q: {}, u: {$set: {n: 1}}, multi: true}]}");
            reader.catchUp();
            assertThat(applied(reader).values().stream()
                            .filter(doc -> doc.endsWith("\"n\":1}"))
                            .count())
                    .isEqualTo(12);
            assertThat(changes(reader).map(TableChanges::size)).allMatch(size -> size <= 6);
        }
    }

    @Test
    void aCopyWithoutTheStreamNoticesThatItsCollectionIsGone() {
        database.execute(insert("{_id: 1}"));
        try (TestReader reader = read(StartOffset.Keyword.SNAPSHOT)) {
            database.execute("{drop: 't'}", insert("{_id: 2}"));
            assertFails(reader::catchUp, ErrorCode.POSITION_LOST, "while it was being copied", "RESYNC JOB");
        }
    }
}
