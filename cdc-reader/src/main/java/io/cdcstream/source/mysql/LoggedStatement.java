package io.cdcstream.source.mysql;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.mysql.cj.CharsetMapping;
import java.nio.charset.Charset;
import java.util.ArrayList;
import java.util.List;

/**
 * A statement as the binlog has it.
 *
 * @param database the session's current one, or empty
 * @param oversized whether only the start of the text is here
 * @param usedDatabases those of all tables that it opened, also through triggers, views and functions; empty if unknown
 */
record LoggedStatement(String database, String sql, long sqlMode, boolean oversized, List<String> usedDatabases) {
    private static final long REAL_AS_FLOAT = 1;
    private static final long ANSI_QUOTES = 1L << 2;
    private static final long NO_BACKSLASH_ESCAPES = 1L << 20;
    private static final long STRICT_TRANS_OR_ALL_TABLES = 3L << 21;
    private static final int LOAD_HEADER_BYTES = 13;
    private static final int EXCERPT_LENGTH = 200;
    /** Every transaction has one, and it means the same in any session. */
    private static final LoggedStatement BEGIN = new LoggedStatement("", "BEGIN", 0, false);

    private static final byte[] BEGIN_TEXT = BEGIN.sql.getBytes(UTF_8);

    LoggedStatement(String database, String sql, long sqlMode, boolean oversized) {
        this(database, sql, sqlMode, oversized, List.of());
    }

    /** For text from the catalog, which spells its {@code sql_mode} out. */
    static LoggedStatement ofDefinition(String database, String sql, String sqlMode) {
        long mode = (sqlMode.contains("ANSI_QUOTES") ? ANSI_QUOTES : 0)
                | (sqlMode.contains("NO_BACKSLASH_ESCAPES") ? NO_BACKSLASH_ESCAPES : 0);
        return new LoggedStatement(database, sql, mode, false);
    }

    static LoggedStatement of(BinlogEvent event) {
        ByteReader body = event.body();
        body.take(8);
        int databaseLength = body.u8();
        body.take(2);
        long variablesLength = body.littleEndian(2);
        if (event.type() == BinlogEvent.EXECUTE_LOAD_QUERY) {
            body.take(LOAD_HEADER_BYTES);
        }
        ByteReader variables = body.slice(variablesLength);
        ByteReader database = body.slice(databaseLength);
        body.take(1);
        return body.holds(BEGIN_TEXT) && event.type() == BinlogEvent.QUERY
                ? BEGIN
                : of(event, Session.of(variables), database.text(databaseLength), body);
    }

    private static LoggedStatement of(BinlogEvent event, Session session, String database, ByteReader body) {
        byte[] text;
        if (event.type() == BinlogEvent.COMPRESSED_QUERY) {
            event.requireWhole("a statement");
            text = CompressedValue.inflate(body);
        } else {
            text = body.bytes(body.remaining());
        }
        return new LoggedStatement(
                database,
                new String(text, session.charset()),
                session.sqlMode(),
                event.oversized(),
                session.databases());
    }

    boolean mayUse(String name) {
        return usedDatabases.isEmpty() || usedDatabases.stream().anyMatch(name::equalsIgnoreCase);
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

    /** The settings that decide how the statement's bytes read, and the databases that it used. */
    private record Session(long sqlMode, Charset charset, List<String> databases) {
        private static final int FLAGS = 0;
        private static final int SQL_MODE = 1;
        private static final int AUTO_INCREMENT = 3;
        private static final int CHARSETS = 4;
        private static final int TIME_ZONE = 5;
        private static final int CATALOG = 6;
        private static final int LOCALE = 7;
        private static final int DATABASE_CHARSET = 8;
        private static final int UPDATED_TABLES = 9;
        private static final int SOURCE_SIZE = 10;
        private static final int INVOKER = 11;
        private static final int DATABASES = 12;
        private static final int TOO_MANY_DATABASES = 254;
        private static final int BINARY_COLLATION = 63;

        /** The variables have no lengths, so reading ends at the first unknown one. Those come after what is needed. */
        static Session of(ByteReader variables) {
            long sqlMode = 0;
            Charset charset = UTF_8;
            List<String> databases = List.of();
            while (variables.remaining() > 0) {
                switch (variables.u8()) {
                    case FLAGS, AUTO_INCREMENT, SOURCE_SIZE -> variables.take(4);
                    case SQL_MODE -> sqlMode = variables.littleEndian(8);
                    case CATALOG, TIME_ZONE -> variables.take(variables.u8());
                    case CHARSETS ->
                        charset = charsetOf((int) variables.slice(6).littleEndian(2));
                    case LOCALE, DATABASE_CHARSET -> variables.take(2);
                    case UPDATED_TABLES -> variables.take(8);
                    case INVOKER -> {
                        variables.take(variables.u8());
                        variables.take(variables.u8());
                    }
                    case DATABASES -> databases = names(variables);
                    default -> variables.take(variables.remaining());
                }
            }
            return new Session(sqlMode, charset, databases);
        }

        private static List<String> names(ByteReader variables) {
            int count = variables.u8();
            List<String> names = new ArrayList<>();
            while (count != TOO_MANY_DATABASES && names.size() < count) {
                ByteReader name = variables.from(0);
                int length = 0;
                while (variables.u8() != 0) {
                    length++;
                }
                names.add(name.text(length));
            }
            return names;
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
