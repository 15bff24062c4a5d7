package io.cdcstream.source.mysql;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.cdcstream.change.SourceColumn;
import io.cdcstream.data.ColumnVector;
import io.cdcstream.error.CdcException;
import io.cdcstream.source.jdbc.Connections;
import io.cdcstream.values.Damage;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.time.LocalDate;
import java.time.ZoneId;
import java.util.Arrays;
import java.util.HexFormat;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.zip.DeflaterOutputStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** Truncated and damaged values of a row image give a clear error, with no hang and no huge allocation. */
@Timeout(value = 120, threadMode = Timeout.ThreadMode.SEPARATE_THREAD)
class MySqlDamagedValuesTest {
    @ParameterizedTest(name = "{0}")
    @CsvSource(delimiter = '|', textBlock = """
            decimal(14,4)   | 0 | 7ef204c72dfb2d           | -1234567890.1234
            decimal(30,9)   | 0 | 8000000000000000000100000002 | 1.000000002
            datetime(6)     | 0 | 99b244310501e240         | 2024-01-02 03:04:05.123456
            timestamp(3)    | 0 | 65937d2504ce             | 2024-01-01 22:04:05.123
            time(1)         | 0 | 7fffffce                 | -00:00:00.5
            date            | 0 | 22d00f                   | 2024-01-02
            bit(9)          | 0 | 0102                     | AgE=
            binary(3)       | 1 | 0101                     | AQAA
            enum('a','b')   | 1 | 02                       | b
            set('a','b')    | 8 | 0300000000000000         | a,b
            vector(2)       | 4 | 080000000000003f00000040 | [0.5, 2]
            inet6           | 1 | 022001                   | 2001::
            """)
    void packedValue(String type, int width, String hex, String text) {
        assertSurvives(
                type, "", new TableMap.Storage(width, false), HexFormat.of().parseHex(hex), text);
    }

    @ParameterizedTest
    @CsvSource({"utf8mb4, c3a9f09f9880", "utf16, 00e9d83dde00", "utf16le, e9003dd800de", "utf32, 000000e90001f600"})
    void text(String charset, String hex) {
        assertSurvives(
                "text",
                charset,
                new TableMap.Storage(4, false),
                sized(HexFormat.of().parseHex(hex)),
                "é😀");
    }

    @Test
    void binaryJson() {
        byte[] scalars = container(
                false,
                2,
                "040100",
                "05feff",
                "0b000000000000f83f",
                "0c02c3a9",
                "0ff60403028132",
                "0f0c08000000053144b219",
                "0ffc01ff");
        byte[] document = container(true, 4, HexFormat.of().formatHex(scalars), "0700000100");
        assertSurvives(
                "json",
                "",
                new TableMap.Storage(4, false),
                sized(document),
                "{\"a\": [true, -2, 1.5, \"é\", 1.50, \"2024-01-02 03:04:05.000000\", \"base64:type252:/w==\"], \"b\": 65536}");
    }

    @Test
    void jsonWhoseOffsetsLeadBackToItselfOrMultiplyIsRefused() {
        byte[] loop = HexFormat.of().parseHex("0201000700020000");
        ByteBuffer bomb = ByteBuffer.allocate(1 + 100 * 10 + 4)
                .order(ByteOrder.LITTLE_ENDIAN)
                .put((byte) 2);
        for (int level = 0; level < 100; level++) {
            bomb.put(HexFormat.of().parseHex("02000a00020a00020a00"));
        }
        for (byte[] document : List.of(loop, bomb.array())) {
            assertThatThrownBy(() -> decode("json", "", new TableMap.Storage(4, false), sized(document)))
                    .isInstanceOf(CdcException.class)
                    .hasMessageContaining("damaged");
        }
    }

    @Test
    void geometry() {
        String point = "0101000000000000000000f03f0000000000000040";
        String bigEndianLine = "0000000002000000013ff00000000000004000000000000000";
        byte[] stored = HexFormat.of()
                .parseHex("110f0000" + "010700000002000000" + "010400000001000000" + point + bigEndianLine);
        assertSurvives(
                "geometry",
                "",
                new TableMap.Storage(4, false),
                sized(stored),
                "{\"geometries\":[{\"coordinates\":[[1,2]],\"type\":\"MultiPoint\"},{\"coordinates\":[[1,2]],\"type\":\"LineString\"}],\"type\":\"GeometryCollection\",\"srid\":3857}");
    }

    @Test
    void geometryNestedWithoutEndIsRefused() {
        byte[] stored = HexFormat.of().parseHex("00000000" + "010700000001000000".repeat(100_000));
        assertThatThrownBy(() -> decode("geometry", "", new TableMap.Storage(4, false), sized(stored)))
                .isInstanceOf(CdcException.class);
    }

    @Test
    void compressedColumn() throws IOException {
        ByteArrayOutputStream stored = new ByteArrayOutputStream();
        stored.write(HexFormat.of().parseHex("84000000c8"));
        try (DeflaterOutputStream zlib = new DeflaterOutputStream(stored)) {
            zlib.write("ab".repeat(100).getBytes(UTF_8));
        }
        assertSurvives("text", "utf8mb4", new TableMap.Storage(4, true), sized(stored.toByteArray()), "ab".repeat(100));
    }

    @Test
    void textIsWellFormedExactlyWhenTheJdkKeepsIt() {
        Random random = new Random(1);
        byte[] edges = HexFormat.of().parseHex("41417f808f909fa0bfc1c2dfe0e1edeff0f1f4f5");
        for (int round = 0; round < 50_000; round++) {
            byte[] bytes = "aaaaaaaaaaaa".getBytes(UTF_8);
            for (int at = random.nextInt(bytes.length), left = 4; at < bytes.length && left-- > 0; at++) {
                bytes[at] = edges[random.nextInt(edges.length)];
            }
            assertThat(Utf8.isWellFormed(bytes, 0, bytes.length))
                    .isEqualTo(Arrays.equals(bytes, new String(bytes, UTF_8).getBytes(UTF_8)));
        }
    }

    @Test
    void everyDayIsCountedAsTheJdkCountsIt() {
        assertThat(LocalDate.of(0, 1, 1)
                        .datesUntil(LocalDate.of(10_000, 1, 1))
                        .filter(day -> Values.epochDay(day.getYear(), day.getMonthValue(), day.getDayOfMonth())
                                != day.toEpochDay())
                        .findFirst())
                .isEmpty();
    }

    private static void assertSurvives(
            String type, String charset, TableMap.Storage storage, byte[] value, String text) {
        assertThat(decode(type, charset, storage, value)).isEqualTo(text);
        assertThat(Damage.inflict(List.of(value), bytes -> decode(type, charset, storage, bytes)))
                .as("refusals, of every truncation at least")
                .isGreaterThanOrEqualTo(value.length);
    }

    private static String decode(String type, String charset, TableMap.Storage storage, byte[] value) {
        SourceColumn column = new SourceColumn(
                "v",
                ColumnType.parse(type).orElseThrow().toDoris(false),
                true,
                type,
                Map.of(MySqlCatalog.CHARSET, charset));
        ColumnVector out = new ColumnVector(column.type());
        Charsets unicodeOnly = new Charsets(new Connections(null, null));
        LoggedColumn.of(column, storage, new Conventions(unicodeOnly, ZoneId.of("America/New_York"), () -> true))
                .read(new ByteReader(value, 0, value.length), out);
        assertThat(out.size()).isOne();
        return out.format(0);
    }

    private static byte[] sized(byte[] value) {
        return ByteBuffer.allocate(4 + value.length)
                .order(ByteOrder.LITTLE_ENDIAN)
                .putInt(value.length)
                .put(value)
                .array();
    }

    /** An array, or an object with the keys a, b and so on. Each member is its type and its bytes, in hex. */
    private static byte[] container(boolean object, int width, String... members) {
        ByteBuffer body = ByteBuffer.allocate(1000).order(ByteOrder.LITTLE_ENDIAN);
        int entries = 2 * width + (object ? members.length * (width + 2) : 0);
        int end = entries + members.length * (1 + width);
        body.putShort(0, (short) members.length);
        for (int i = 0; object && i < members.length; i++) {
            int entry = 2 * width + i * (width + 2);
            body.putShort(entry, (short) end).putShort(entry + width, (short) 1).put(end++, (byte) ('a' + i));
        }
        for (int i = 0; i < members.length; i++) {
            byte[] member = HexFormat.of().parseHex(members[i]);
            int entry = entries + i * (1 + width);
            body.put(entry, member[0]);
            if (member.length == 1 + width) {
                body.put(entry + 1, member, 1, width);
            } else {
                body.putShort(entry + 1, (short) end).put(end, member, 1, member.length - 1);
                end += member.length - 1;
            }
        }
        body.putShort(width, (short) end);
        return ByteBuffer.allocate(1 + end)
                .put((byte) ((object ? 0 : 2) + width / 4))
                .put(body.array(), 0, end)
                .array();
    }
}
