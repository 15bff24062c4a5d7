package io.cdcstream.source.mongodb;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.catchThrowableOfType;

import io.cdcstream.change.Entry;
import io.cdcstream.change.Position;
import io.cdcstream.change.TableChanges;
import io.cdcstream.change.TableId;
import io.cdcstream.data.ColumnVector;
import io.cdcstream.data.Rows;
import io.cdcstream.error.CdcException;
import io.cdcstream.error.ErrorCode;
import io.cdcstream.reader.ReaderOptions;
import io.cdcstream.reader.TestReader;
import io.cdcstream.reader.Throttle;
import io.cdcstream.source.Secret;
import io.cdcstream.source.SourceConfig;
import io.cdcstream.source.StartOffset;
import io.cdcstream.source.Tls;
import io.cdcstream.testing.MongoServer;
import io.cdcstream.testing.MongoTestDatabase;
import io.cdcstream.testing.TestDatabases;
import java.nio.file.Path;
import java.time.ZoneOffset;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.assertj.core.api.ThrowableAssert.ThrowingCallable;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.io.TempDir;

/** Gives each test an empty database on the shared replica set, and ways to read it. */
abstract class MongoTestBase {
    static final StartOffset INITIAL = StartOffset.Keyword.INITIAL;
    static final StartOffset LATEST = StartOffset.Keyword.LATEST;
    static final String KEEP_IMAGES = "{collMod: 't', changeStreamPreAndPostImages: {enabled: true}}";

    @TempDir
    Path folder;

    MongoTestDatabase database;

    @BeforeEach
    void createDatabase() {
        database = TestDatabases.mongodb().newDatabase();
    }

    @AfterEach
    void dropDatabase() {
        if (database != null) {
            database.close();
        }
    }

    TableId table(String name) {
        return new TableId(database.name(), name);
    }

    SourceConfig config() {
        return config(database);
    }

    static SourceConfig config(MongoTestDatabase of) {
        MongoServer server = of.server();
        return config(of, server.uri(), server.user(), server.password(), Tls.DISABLED);
    }

    static SourceConfig config(MongoTestDatabase of, String uri, String user, String password, Tls tls) {
        return new SourceConfig.Mongo(
                uri, of.server().address(), of.name(), user, new Secret(password), tls, ZoneOffset.UTC);
    }

    ReaderOptions options(int splitRows, int parallelism, boolean exact, long batchBytes, boolean outlivesTables) {
        return new ReaderOptions(
                splitRows,
                parallelism,
                true,
                exact,
                batchBytes,
                folder,
                Throttle.NONE,
                ReaderOptions.ANY_NUMBER,
                (table, column) -> true,
                outlivesTables);
    }

    ReaderOptions exact() {
        return options(8096, 1, true, ReaderOptions.DEFAULT_BATCH_BYTES, false);
    }

    /** Of the collection {@code t}, as for a keyed target. */
    TestReader read(StartOffset offset) {
        return new TestReader(config(), offset, TestReader.options(folder), table("t"));
    }

    static StartOffset at(String field, String value) {
        return new StartOffset.At(new Position(Map.of(field, value), 0));
    }

    static String insert(String documents) {
        return "{insert: 't', documents: [%s]}".formatted(documents);
    }

    static String update(Object id, String change) {
        return "{update: 't', updates: [{q: {_id: %s}, u: %s}]}".formatted(id, change);
    }

    static String delete(Object id) {
        return "{delete: 't', deletes: [{q: {_id: %s}, limit: 1}]}".formatted(id);
    }

    static void assertFails(ThrowingCallable call, ErrorCode code, String... fragments) {
        CdcException failure = catchThrowableOfType(CdcException.class, call);
        assertThat(failure).hasMessageContainingAll(fragments);
        assertThat(failure.code()).isEqualTo(code);
    }

    /** What a keyed target would hold after the batches. */
    static Map<String, String> applied(TestReader reader) {
        Map<String, String> rows = new HashMap<>();
        changes(reader).forEach(changes -> {
            for (int i = 0; i < changes.size(); i++) {
                int row = changes.newRow(i);
                if (row < 0) {
                    rows.remove(changes.oldRows().vector(0).getText(changes.oldRow(i)));
                } else if (changes.newRows().vector(1).hasValue(row)) {
                    rows.put(
                            changes.newRows().vector(0).getText(row),
                            changes.newRows().vector(1).getText(row));
                }
            }
        });
        return rows;
    }

    static Stream<TableChanges> changes(TestReader reader) {
        return entries(reader, TableChanges.class);
    }

    static <T extends Entry> Stream<T> entries(TestReader reader, Class<T> kind) {
        return reader.batches().stream()
                .flatMap(batch -> batch.entries().stream())
                .filter(kind::isInstance)
                .map(kind::cast);
    }

    /** Each logged change as its operation, old image and new image. */
    static List<String> images(TestReader reader) {
        return changes(reader)
                .flatMap(changes -> IntStream.range(0, changes.size())
                        .mapToObj(i -> String.join(
                                " ",
                                changes.operation(i).letter(),
                                image(changes.oldRows(), changes.oldRow(i)),
                                image(changes.newRows(), changes.newRow(i)))))
                .toList();
    }

    private static String image(Rows rows, int row) {
        if (row < 0) {
            return "-";
        }
        ColumnVector doc = rows.vector(1);
        return doc.hasValue(row)
                ? doc.getText(row).replace("\"", "")
                : rows.vector(0).getText(row) + ":" + doc.state(row);
    }
}
