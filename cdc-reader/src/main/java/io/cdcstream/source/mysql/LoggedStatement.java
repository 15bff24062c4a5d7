package io.cdcstream.source.mysql;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.mysql.cj.CharsetMapping;
import java.nio.charset.Charset;

/**
 * A statement as the binlog has it.
 *
 * @param database the session's current one, or empty
 * @param oversized whether only the start of the text is here
 */
record LoggedStatement(String database, String sql, long sqlMode, boolean oversized) {
    private static final long REAL_AS_FLOAT = 1;
    private static final long ANSI_QUOTES = 1L << 2;
    private static final long NO_BACKSLASH_ESCAPES = 1L << 20;
    private static final long STRICT_TRANS_OR_ALL_TABLES = 3L << 21;
    private static final int LOAD_HEADER_BYTES = 13;
    private static final int EXCERPT_LENGTH = 200;

    static LoggedStatement of(BinlogEvent event) {
        ByteReader body = event.body();
        body.take(8);
        int databaseLength = body.u8();
        body.take(2);
        long variablesLength = body.littleEndian(2);
        if (event.type() == BinlogEvent.EXECUTE_LOAD_QUERY) {
            body.take(LOAD_HEADER_BYTES);
        }
        Session session = Session.of(body.slice(variablesLength));
        String database = body.text(databaseLength);
        body.take(1);
        String sql = new String(body.bytes(body.remaining()), session.charset());
        return new LoggedStatement(database, sql, session.sqlMode(), event.oversized());
    }

    boolean realAsFloat() {
        return (sqlMode & REAL_AS_FLOAT) != 0;
    }

    boolean strict() {
        return (sqlMode & STRICT_TRANS_OR_ALL_TABLES) != 0;
    }

    boolean ansiQuotes() {
        return (sqlMode & ANSI_QUOTES) != 0;
    }

    boolean backslashEscapes() {
        return (sqlMode & NO_BACKSLASH_ESCAPES) == 0;
    }

    String excerpt() {
        String line = sql.substring(0, Math.min(sql.length(), EXCERPT_LENGTH))
                .replaceAll("\\s+", " ")
                .strip();
        return sql.length() > EXCERPT_LENGTH ? line + "..." : line;
    }

    /** The settings that decide how the statement's bytes read. */
    private record Session(long sqlMode, Charset charset) {
        private static final int FLAGS = 0;
        private static final int SQL_MODE = 1;
        private static final int AUTO_INCREMENT = 3;
        private static final int CHARSETS = 4;
        private static final int CATALOG = 6;
        private static final int BINARY_COLLATION = 63;

        /** Only these variables come before the character sets. */
        static Session of(ByteReader variables) {
            long sqlMode = 0;
            while (variables.remaining() > 0) {
                switch (variables.u8()) {
                    case FLAGS, AUTO_INCREMENT -> variables.take(4);
                    case SQL_MODE -> sqlMode = variables.littleEndian(8);
                    case CATALOG -> variables.take(variables.u8());
                    case CHARSETS -> {
                        return new Session(sqlMode, charsetOf((int) variables.littleEndian(2)));
                    }
                    default -> variables.take(variables.remaining());
                }
            }
            return new Session(sqlMode, UTF_8);
        }

        private static Charset charsetOf(int collation) {
            if (collation == BINARY_COLLATION) {
                // The server takes such a client's names as they are, and its own are in UTF-8.
                return UTF_8;
            }
            String name = CharsetMapping.getStaticJavaEncodingForCollationIndex(collation);
            return name != null && Charset.isSupported(name) ? Charset.forName(name) : UTF_8;
        }
    }
}
