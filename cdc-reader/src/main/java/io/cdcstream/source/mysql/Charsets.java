package io.cdcstream.source.mysql;

import static java.util.Objects.requireNonNull;

import io.cdcstream.change.SourceColumn;
import io.cdcstream.data.ColumnVector;
import io.cdcstream.source.jdbc.Connections;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.function.ToIntFunction;

/** Turns text that is stored in a column's own character set into the UTF-8 that the server would send for it. */
final class Charsets {
    /** Appends stored text. */
    interface Decoder {
        void append(ColumnVector out, byte[] bytes, int offset, int length);
    }

    private static final Set<String> UTF_8 = Set.of("utf8mb4", "utf8mb3");
    private static final Map<String, Decoder> WIDE = Map.of(
            "ucs2", transcoder(in -> (int) in.bigEndian(2)),
            "utf16", transcoder(in -> utf16(in, false)),
            "utf16le", transcoder(in -> utf16(in, true)),
            "utf32", transcoder(Charsets::utf32));

    private final Connections connections;
    private final Map<String, Decoder> fetched = new ConcurrentHashMap<>();

    Charsets(Connections connections) {
        this.connections = connections;
    }

    /** The character set of a text column. */
    static String of(SourceColumn column) {
        return requireNonNull(column.attributes().get(MySqlCatalog.CHARSET));
    }

    /** Its name goes into SQL. */
    static boolean supports(String charset) {
        return charset.matches("\\w+");
    }

    static boolean isUtf8(String charset) {
        return UTF_8.contains(charset);
    }

    /** Whether a text column's values come back from UTF-8 unchanged, so that they find their rows. */
    static boolean survivesUtf8(SourceColumn column) {
        return isUtf8(of(column)) || of(column).equals("latin1");
    }

    static boolean isUnicode(String charset) {
        return isUtf8(charset) || WIDE.containsKey(charset);
    }

    Decoder decoder(String charset) {
        if (isUtf8(charset)) {
            return Values::text;
        }
        Decoder wide = WIDE.get(charset);
        return wide != null ? wide : fetched.computeIfAbsent(charset, this::fetch);
    }

    private Decoder fetch(String charset) {
        CodeTable table = new CodeTable(connections, charset);
        Decoder general = transcoder(table::next);
        if (!table.extendsAscii()) {
            return general;
        }
        return (out, bytes, offset, length) -> {
            if (Utf8.isAscii(bytes, offset, length)) {
                out.appendText(bytes, offset, length);
            } else {
                general.append(out, bytes, offset, length);
            }
        };
    }

    /** @param next reads one character, and gives its code point, perhaps with {@link CodeTable#AMBIGUOUS} */
    private static Decoder transcoder(ToIntFunction<ByteReader> next) {
        return (out, bytes, offset, length) -> {
            ByteReader in = new ByteReader(bytes, offset, offset + length);
            byte[] utf8 = new byte[Math.multiplyExact(length, 3)];
            int size = 0;
            int flags = 0;
            while (in.remaining() > 0) {
                int character = next.applyAsInt(in);
                flags |= character;
                size = Utf8.put(character & ~CodeTable.AMBIGUOUS, utf8, size);
            }
            Values.text(out, utf8, 0, size);
            if ((flags & CodeTable.AMBIGUOUS) != 0) {
                out.markAmbiguous();
            }
        };
    }

    private static int utf16(ByteReader in, boolean littleEndian) {
        char first = (char) (littleEndian ? in.littleEndian(2) : in.bigEndian(2));
        if (!Character.isHighSurrogate(first)) {
            return first;
        }
        char second = (char) (littleEndian ? in.littleEndian(2) : in.bigEndian(2));
        if (!Character.isLowSurrogate(second)) {
            throw ByteReader.damaged();
        }
        return Character.toCodePoint(first, second);
    }

    private static int utf32(ByteReader in) {
        long codePoint = in.bigEndian(4);
        return codePoint <= Character.MAX_CODE_POINT ? (int) codePoint : CodeTable.UNKNOWN;
    }
}
