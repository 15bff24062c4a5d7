package io.cdcstream.source.postgres;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.assertj.core.api.Assertions.catchThrowable;

import io.cdcstream.change.SourceColumn;
import io.cdcstream.data.ColumnVector;
import io.cdcstream.data.DataType;
import io.cdcstream.error.CdcException;
import io.cdcstream.values.Damage;
import java.time.ZoneId;
import java.util.Arrays;
import java.util.HexFormat;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;
import org.junit.jupiter.api.Timeout;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.EnumSource;

/** Truncated and damaged values give a clear error, with no hang and no huge allocation, and never read their neighbours. */
@Timeout(value = 120, threadMode = Timeout.ThreadMode.SEPARATE_THREAD)
class PostgresDamagedValuesTest {
    private static final ZoneId ZONE = ZoneId.of("America/New_York");
    private static final int MARGIN = 32;

    /** @param binary in hex; empty if COPY asks for text */
    private record Sample(DataType type, String binary, List<String> texts) {}

    @ParameterizedTest
    @EnumSource
    void asTextAsBinaryAndInAnArray(ValueFormat format) {
        Sample sample = sample(format);
        SourceColumn column = column(format, sample.type());
        int refused = damage(
                column,
                ColumnTypes.textDecoder(column, ZONE),
                sample.texts().stream().map(text -> text.getBytes(UTF_8)));
        assertThat(refused > 0)
                .as("some are refused, unless any text will do")
                .isEqualTo(format.textDecoder(ZONE) != ValueDecoder.VERBATIM);

        ColumnDecoder binary = ColumnTypes.binaryDecoder(column, ZONE);
        if (binary != null) {
            damage(column, binary, Stream.of(HexFormat.of().parseHex(sample.binary())));
        }
        if (format.fitsArrays()) {
            SourceColumn array = column(format, DataType.array(sample.type()));
            String first = '"' + sample.texts().get(0) + '"';
            Stream<String> arrays =
                    Stream.of("{" + first + ",NULL," + first + "}", "[0:0]={" + first + "}", "{{" + first + "}}");
            assertThat(damage(array, ColumnTypes.textDecoder(array, ZONE), arrays.map(text -> text.getBytes(UTF_8))))
                    .isPositive();
        }
    }

    @ParameterizedTest
    @CsvSource(delimiter = '|', textBlock = """
            BOOLEAN      | x
            INTEGER      | 1.5
            INTEGER      | 9223372036854775808
            DECIMAL      | 1x.50
            WIDE_DECIMAL | 1e9.50
            DATE         | 02/01/2024
            TIMESTAMPTZ  | 2024-01-02 03:04:05+08
            TIME         | 00:00:1e999999999
            INTERVAL     | P1D
            BYTEA        | \\001
            BITS         | 012
            """)
    void textInAnotherFormIsNeverTakenForAValue(ValueFormat format, String text) {
        SourceColumn column = column(format, sample(format).type());
        assertThatThrownBy(() -> decode(column, ColumnTypes.textDecoder(column, ZONE), text.getBytes(UTF_8), ' '))
                .isInstanceOf(CdcException.class)
                .hasMessageContaining("column amount");
    }

    private static Sample sample(ValueFormat format) {
        return switch (format) {
            case BOOLEAN, BIT -> sample(DataType.BOOLEAN, "01", "t", "0");
            case INTEGER -> sample(DataType.BIGINT, "8000000000000001", "-9223372036854775808");
            case FLOAT4 -> sample(DataType.FLOAT, "3f000000", "-1.5e-10", "NaN");
            case FLOAT8 -> sample(DataType.DOUBLE, "3fe0000000000000", "-1.7976931348623157e+308", "-Infinity");
            case DECIMAL -> sample(DataType.decimal(18, 2), "0003000140000002000109291388", "-12345.50", "NaN");
            case WIDE_DECIMAL -> sample(DataType.decimal(38, 2), "", "-12345678901234567890.50");
            case DATE -> sample(DataType.DATE, "0000223f", "2024-01-02", "5874897-12-31", "0044-03-15 BC", "-infinity");
            case TIMESTAMP, TIMESTAMPTZ ->
                sample(
                        DataType.datetime(6),
                        "0002b0ec8517d580",
                        "2024-01-02 03:04:05.678+00",
                        "294276-12-31 23:59:59",
                        "0044-03-15 12:00:00+00 BC",
                        "infinity");
            case TIME -> sample(DataType.STRING, "", "03:04:05.678");
            case TIMETZ -> sample(DataType.STRING, "", "03:04:05.678-05:30");
            case INTERVAL -> sample(DataType.STRING, "", "-1 years -2 mons +3 days -100:00:06.5");
            case CHARACTERS, PRINTED, OTHER -> sample(DataType.STRING, "c3a9", "é, {a}");
            case JSONB -> sample(DataType.STRING, "015b315d", "[1]");
            case BYTEA -> sample(DataType.STRING, "00ff", "\\x00ff10");
            case BITS -> sample(DataType.STRING, "", "100000010");
            case HSTORE -> sample(DataType.STRING, "", "\"a\"=>\"1\\\"\", \"b\"=>NULL");
            case POINT -> sample(DataType.STRING, "", "(5,-6e+300)");
        };
    }

    private static Sample sample(DataType type, String binary, String... texts) {
        return new Sample(type, binary, List.of(texts));
    }

    private static int damage(SourceColumn column, ColumnDecoder decoder, Stream<byte[]> samples) {
        return Damage.inflict(samples.toList(), bytes -> {
            String amongDigits = decode(column, decoder, bytes, '1');
            assertThat(catchThrowable(() ->
                            assertThat(decode(column, decoder, bytes, '\0')).isEqualTo(amongDigits)))
                    .as("other bytes around %s", HexFormat.of().formatHex(bytes))
                    .isNull();
        });
    }

    /** A value lies in a message, between others. */
    private static String decode(SourceColumn column, ColumnDecoder decoder, byte[] value, char around) {
        byte[] message = new byte[value.length + 2 * MARGIN];
        Arrays.fill(message, (byte) around);
        System.arraycopy(value, 0, message, MARGIN, value.length);
        ColumnVector out = new ColumnVector(column.type());
        decoder.decode(message, MARGIN, value.length, out);
        assertThat(out.size()).isOne();
        return out.format(0);
    }

    private static SourceColumn column(ValueFormat format, DataType type) {
        return new SourceColumn("amount", type, true, "type", Map.of("format", format.name()));
    }
}
