package io.cdcstream.source.mysql;

/**
 * A statement as the binlog has it.
 *
 * @param database the session's current one, or empty
 * @param oversized whether only the start of the text is here
 */
record LoggedStatement(String database, String sql, long sqlMode, boolean oversized) {
    private static final long ANSI_QUOTES = 1L << 2;
    private static final long NO_BACKSLASH_ESCAPES = 1L << 20;
    private static final int FLAGS_VARIABLE = 0;
    private static final int SQL_MODE_VARIABLE = 1;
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
        long sqlMode = sqlMode(body.slice(variablesLength));
        String database = body.text(databaseLength);
        body.take(1);
        return new LoggedStatement(database, body.text(body.remaining()), sqlMode, event.oversized());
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

    /** The server writes the session's flags and then its SQL mode before all other variables. */
    private static long sqlMode(ByteReader variables) {
        int code = variables.remaining() == 0 ? -1 : variables.u8();
        if (code == FLAGS_VARIABLE) {
            variables.take(4);
            code = variables.remaining() == 0 ? -1 : variables.u8();
        }
        return code == SQL_MODE_VARIABLE ? variables.littleEndian(8) : 0;
    }
}
