package io.cdcstream.source.mysql;

import static java.nio.charset.StandardCharsets.ISO_8859_1;
import static java.nio.charset.StandardCharsets.UTF_8;

import io.cdcstream.data.ColumnVector;
import io.cdcstream.data.ValueText;
import java.math.BigDecimal;
import java.util.Base64;
import java.util.HexFormat;
import java.util.Locale;

/** Prints MySQL's binary JSON exactly as the server prints it. */
final class BinaryJson {
    private static final int SMALL_OBJECT = 0;
    private static final int LARGE_OBJECT = 1;
    private static final int SMALL_ARRAY = 2;
    private static final int LARGE_ARRAY = 3;
    private static final int LITERAL = 4;
    private static final int INT16 = 5;
    private static final int UINT16 = 6;
    private static final int INT32 = 7;
    private static final int UINT32 = 8;
    private static final int INT64 = 9;
    private static final int UINT64 = 10;
    private static final int DOUBLE = 11;
    private static final int STRING = 12;
    private static final int OPAQUE = 15;

    private static final int OPAQUE_TIMESTAMP = 7;
    private static final int OPAQUE_DATE = 10;
    private static final int OPAQUE_TIME = 11;
    private static final int OPAQUE_DATETIME = 12;
    private static final int OPAQUE_DECIMAL = 246;
    private static final int OPAQUE_STRING = 253;

    private static final int MAX_DEPTH = 150;
    private static final int PLAIN_DOUBLE_DIGITS = 15;
    private static final Base64.Encoder BASE64_LINES = Base64.getMimeEncoder(76, new byte[] {'\n'});

    /** Each character stands for one byte of UTF-8, so strings pass through as they are stored. */
    private final StringBuilder text = new StringBuilder();
    /** Offsets in a damaged document can point at the same bytes again and again. */
    private final long lengthLimit;

    private final String afterWholeDouble;

    private BinaryJson(int size, boolean marksWholeDoubles) {
        afterWholeDouble = marksWholeDoubles ? ".0" : "";
        lengthLimit = 16L * size + 64;
    }

    static void append(ColumnVector out, ByteReader document, boolean marksWholeDoubles) {
        byte[] text = print(document, marksWholeDoubles);
        Values.text(out, text, 0, text.length);
    }

    /** For a document that must be Unicode. */
    static String toText(ByteReader document) {
        byte[] text = print(document, true);
        if (!Utf8.isWellFormed(text, 0, text.length)) {
            throw ByteReader.damaged();
        }
        return new String(text, UTF_8);
    }

    private static byte[] print(ByteReader document, boolean marksWholeDoubles) {
        if (document.remaining() == 0) {
            // What a NOT NULL column holds after it was added to a filled table.
            return "null".getBytes(UTF_8);
        }
        BinaryJson printer = new BinaryJson(document.remaining(), marksWholeDoubles);
        printer.value(document.u8(), document, 0);
        return printer.text.toString().getBytes(ISO_8859_1);
    }

    private void value(int type, ByteReader in, int depth) {
        if (depth > MAX_DEPTH || text.length() > lengthLimit) {
            throw ByteReader.damaged();
        }
        switch (type) {
            case SMALL_OBJECT, LARGE_OBJECT -> container(in, true, type == LARGE_OBJECT ? 4 : 2, depth);
            case SMALL_ARRAY, LARGE_ARRAY -> container(in, false, type == LARGE_ARRAY ? 4 : 2, depth);
            case LITERAL ->
                text.append(
                        switch (in.u8()) {
                            case 0 -> "null";
                            case 1 -> "true";
                            case 2 -> "false";
                            default -> throw ByteReader.damaged();
                        });
            case INT16 -> text.append(in.signedLittleEndian(2));
            case UINT16 -> text.append(in.littleEndian(2));
            case INT32 -> text.append(in.signedLittleEndian(4));
            case UINT32 -> text.append(in.littleEndian(4));
            case INT64 -> text.append(in.littleEndian(8));
            case UINT64 -> text.append(Long.toUnsignedString(in.littleEndian(8)));
            case DOUBLE -> number(Double.longBitsToDouble(in.littleEndian(8)));
            case STRING -> string(in.slice(variableLength(in)));
            case OPAQUE -> opaque(in.u8(), in.slice(variableLength(in)));
            default -> throw ByteReader.damaged();
        }
    }

    private void container(ByteReader start, boolean object, int width, int depth) {
        ByteReader header = start.from(0);
        long count = header.littleEndian(width);
        header.take(width);
        ByteReader keys = header.slice(object ? count * (width + 2) : 0);
        text.append(object ? '{' : '[');
        for (long i = 0; i < count; i++) {
            text.append(i == 0 ? "" : ", ");
            if (object) {
                string(start.from(keys.littleEndian(width)).slice(keys.littleEndian(2)));
                text.append(": ");
            }
            int type = header.u8();
            boolean inlined = type >= LITERAL && type <= (width == 4 ? UINT32 : UINT16);
            value(type, inlined ? header.slice(width) : start.from(header.littleEndian(width)), depth + 1);
        }
        text.append(object ? '}' : ']');
    }

    private void number(double value) {
        if (!Double.isFinite(value)) {
            throw ByteReader.damaged();
        }
        BigDecimal digits = new BigDecimal(ValueText.ofDouble(Math.abs(value))).stripTrailingZeros();
        int point = digits.precision() - digits.scale();
        text.append(Math.copySign(1, value) < 0 ? "-" : "");
        if (point > -PLAIN_DOUBLE_DIGITS && (point <= PLAIN_DOUBLE_DIGITS || digits.scale() > 0)) {
            text.append(digits.toPlainString()).append(digits.scale() > 0 ? "" : afterWholeDouble);
        } else {
            text.append(digits.movePointLeft(point - 1).stripTrailingZeros().toPlainString())
                    .append('e')
                    .append(point - 1);
        }
    }

    private void string(ByteReader stored) {
        string(new String(stored.array(), stored.position(), stored.remaining(), ISO_8859_1));
    }

    private void string(String value) {
        text.append('"');
        for (int i = 0; i < value.length(); i++) {
            char c = value.charAt(i);
            int escape = c >= ' ' && c != '"' && c != '\\' ? -1 : "\"\\\b\f\n\r\t".indexOf(c);
            if (escape >= 0) {
                text.append('\\').append("\"\\bfnrt".charAt(escape));
            } else if (c < ' ') {
                text.append("\\u").append(HexFormat.of().toHexDigits(c));
            } else {
                text.append(c);
            }
        }
        text.append('"');
    }

    private void opaque(int columnType, ByteReader in) {
        switch (columnType) {
            case OPAQUE_DECIMAL -> {
                int precision = in.u8();
                int scale = in.u8();
                text.append(PackedValues.decimal(in, PackedValues.digitGroups(precision, scale), scale)
                        .toPlainString());
            }
            case OPAQUE_TIME -> {
                long packed = in.littleEndian(8);
                long magnitude = Math.abs(packed);
                ValueText.appendClock(
                        text.append(packed < 0 ? "\"-" : "\""),
                        PackedValues.clock(magnitude >> 24, magnitude & 0xFFFFFF),
                        6);
                text.append('"');
            }
            case OPAQUE_DATE, OPAQUE_DATETIME, OPAQUE_TIMESTAMP -> {
                PackedValues.DateTime time = PackedValues.DateTime.unpack(in.littleEndian(8));
                text.append(String.format(Locale.ROOT, "\"%04d-%02d-%02d", time.year(), time.month(), time.day()));
                if (columnType != OPAQUE_DATE) {
                    ValueText.appendClock(text.append(' '), time.microsOfDay(), 6);
                }
                text.append('"');
            }
            case OPAQUE_STRING -> string(in);
            default -> string("base64:type" + columnType + ":" + BASE64_LINES.encodeToString(in.bytes(in.remaining())));
        }
    }

    private static long variableLength(ByteReader in) {
        long length = 0;
        for (int shift = 0; shift < 35; shift += 7) {
            int part = in.u8();
            length |= (long) (part & 0x7F) << shift;
            if (part < 0x80) {
                return length;
            }
        }
        throw ByteReader.damaged();
    }
}
