package io.cdcstream.source.mongodb;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.cdcstream.reader.TestReader;
import io.cdcstream.source.StartOffset;
import java.util.ArrayList;
import java.util.List;
import org.bson.RawBsonDocument;
import org.junit.jupiter.api.Test;

class MongoValuesTest extends MongoTestBase {
    /** Each line has an id's text, and then the values that MongoDB holds to be that id. */
    private static final String IDS = """
            1 | 1 | NumberLong(1) | 1.0 | NumberDecimal("1.00")
            "1" | "1" | {$symbol: "1"}
            "\\"1\\"" | "\\"1\\""
            0 | 0 | -0.0 | NumberDecimal("-0E5")
            0.5 | 0.5 | NumberDecimal("0.50")
            "0.5" | "0.5"
            0.1 | 0.1
            {"$numberDecimal":"0.1"} | NumberDecimal("0.1") | NumberDecimal("0.100")
            9007199254740993 | NumberLong("9007199254740993") | NumberDecimal("9007199254740993")
            9007199254740992 | NumberLong("9007199254740992") | 9007199254740992.0
            9.223372036854776E18 | 9223372036854775808.0 | NumberDecimal("9223372036854775808")
            "9.223372036854776E18" | "9.223372036854776E18"
            {"$numberDecimal":"1E+6000"} | NumberDecimal("1E+6000")
            {"$numberDouble":"NaN"} | NaN | NumberDecimal("NaN")
            {"$numberDouble":"-Infinity"} | -Infinity | NumberDecimal("-Infinity")
            65f1a2b3c4d5e6f708192a3b | ObjectId("65f1a2b3c4d5e6f708192a3b")
            "65f1a2b3c4d5e6f708192a3b" | "65f1a2b3c4d5e6f708192a3b"
            order-7 é😀 | "order-7 é😀"
            "" | ""
            "a " | "a "
            "a\\u0000" | "a\\u0000"
            true | true
            "true" | "true"
            null | null
            "null" | "null"
            {"a":1,"b":[2]} | {a: 1, b: [2]} | {a: 1.0, b: [NumberLong(2)]}
            {"b":[2],"a":1} | {b: [2], a: 1}
            "{\\"a\\":1,\\"b\\":[2]}" | "{\\"a\\":1,\\"b\\":[2]}"
            {"$$ref":"c","$$id":1} | {$ref: "c", $id: 1}
            {"$date":"1970-01-01T00:00:00.001Z"} | ISODate("1970-01-01T00:00:00.001Z")
            {"$timestamp":{"t":1,"i":2}} | Timestamp(1, 2)
            {"$binary":{"base64":"AQ==","subType":"00"}} | BinData(0, "AQ==")
            {"$binary":{"base64":"AQ==","subType":"80"}} | BinData(128, "AQ==")
            {"$minKey":1} | MinKey
            {"$maxKey":1} | MaxKey
            """;

    private static final String EVERY_TYPE = """
            {"_id":1,"double":1.0,"tiny":4.9E-324,"minus":-0.0,"nan":{"$numberDouble":"NaN"},"text":"é😀\\"\\\\\\n\\u0000",\
            "nested":{"a.b":[1,[],{},null]},"binary":{"$binary":{"base64":"AQI=","subType":"00"}},\
            "uuid":{"$binary":{"base64":"AAECAwQFBgcICQoLDA0ODw==","subType":"04"}},"undefined":{"$undefined":true},\
            "oid":{"$oid":"65f1a2b3c4d5e6f708192a3b"},"bool":false,"date":{"$date":"2025-03-01T08:00:00.120Z"},\
            "early":{"$date":{"$numberLong":"-1"}},"far":{"$date":{"$numberLong":"253402300800000"}},"null":null,\
            "regex":{"$regularExpression":{"pattern":"^a\\\\.","options":"im"}},\
            "pointer":{"$dbPointer":{"$ref":"d.c","$id":{"$oid":"65f1a2b3c4d5e6f708192a3b"}}},"code":{"$code":"f()"},\
            "symbol":{"$symbol":"s"},"scoped":{"$code":"g()","$scope":{"x":1}},"int":-2147483648,\
            "time":{"$timestamp":{"t":2147483647,"i":1}},"long":9223372036854775807,"decimal":{"$numberDecimal":"1.10"},\
            "min":{"$minKey":1},"max":{"$maxKey":1},"n":0}""";

    @Test
    void idsHaveOneTextExactlyIfTheServerHoldsThemEqual() {
        database.execute("{create: 't'}");
        List<String> expected = new ArrayList<>();
        try (TestReader stream = read(LATEST)) {
            for (String line : IDS.lines().toList()) {
                List<String> parts = List.of(line.split(" \\| "));
                expected.add(parts.get(0));
                database.execute(insert("{_id: %s}".formatted(parts.get(1))));
                for (String equal : parts.subList(2, parts.size())) {
                    String twin = insert("{_id: %s}".formatted(equal));
                    assertThatThrownBy(() -> database.execute(twin)).hasMessageContaining("duplicate key");
                    database.execute(delete(equal), twin);
                    assertThat(IdText.of(RawBsonDocument.parse("{_id: %s}".formatted(equal)))
                                    .text())
                            .isEqualTo(parts.get(0));
                }
            }
            stream.catchUp();
            assertThat(applied(stream).keySet()).containsExactlyInAnyOrderElementsOf(expected);
            try (TestReader copy =
                    new TestReader(config(), INITIAL, options(1, 2, false, 1 << 20, false), table("t"))) {
                assertThat(copy.catchUp()).hasSameSizeAs(expected);
                assertThat(applied(copy)).isEqualTo(applied(stream));
            }
        }
    }

    @Test
    void everyTypeHasOneTextInTheSnapshotInEachImageAndInALookUp() {
        database.execute("{create: 't'}");
        String changed = EVERY_TYPE.replace("\"n\":0", "\"n\":1");
        try (TestReader stream = new TestReader(config(), LATEST, exact(), table("t"))) {
            database.execute(insert(EVERY_TYPE), update(1, "{$set: {n: 1}}"), KEEP_IMAGES, update(1, "{$set: {n: 0}}"));
            try (TestReader copy = read(StartOffset.Keyword.SNAPSHOT)) {
                assertThat(copy.catchUp()).containsExactly("r 1|" + EVERY_TYPE);
            }
            database.execute(delete(1));
            assertThat(stream.catchUp())
                    .filteredOn(line -> !line.startsWith("columns"))
                    .containsExactly("c 1|" + EVERY_TYPE, "u 1|" + changed, "u 1|" + EVERY_TYPE, "d 1|" + EVERY_TYPE);
        }
    }

    @Test
    void textThatIsNotUtf8IsNotPassedOffAsAnother() {
        database.execute(insert("{_id: 1, a: '\\ufffd'}"));
        for (String document : List.of("{_id: 2, a: 'x#'}", "{_id: 'x#'}")) {
            RawBsonDocument raw = RawBsonDocument.parse(document);
            raw.getByteBuffer().array()[raw.getByteBuffer().remaining() - 3] = (byte) 0xFF;
            database.collection("t").withDocumentClass(RawBsonDocument.class).insertOne(raw);
        }
        try (TestReader copy = new TestReader(config(), INITIAL, options(1, 1, false, 1 << 20, false), table("t"))) {
            assertThat(copy.catchUp().stream().map(line -> line.replace((char) 0xFFFD, '?')))
                    .containsExactly(
                            "r 1|{\"_id\":1,\"a\":\"?\"}",
                            "r 2|<{\"_id\":2,\"a\":\"x?\"}>",
                            "r <x?>|<{\"_id\":\"x?\"}>");
        }
    }
}
