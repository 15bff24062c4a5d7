package io.cdcstream.target.embedded.dialect;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.cdcstream.data.DataType;
import java.util.HexFormat;

/** Names, text and types as DuckDB writes them. */
public final class DuckSql {
    private DuckSql() {}

    public static String identifier(String name) {
        return '"' + name.replace("\"", "\"\"") + '"';
    }

    public static String literal(String text) {
        // A zero byte would end the statement.
        return text.indexOf('\0') >= 0
                ? "decode(from_hex('" + HexFormat.of().formatHex(text.getBytes(UTF_8)) + "'))"
                : "'" + text.replace("'", "''") + "'";
    }

    public static String type(DataType type) {
        return switch (type.kind()) {
            case BOOLEAN, TINYINT, SMALLINT, BIGINT, FLOAT, DOUBLE, DECIMAL, DATE -> type.toString();
            case INT -> "INTEGER";
            case LARGEINT -> "HUGEINT";
            case DATETIME -> "TIMESTAMP";
            case CHAR, VARCHAR, STRING, JSON -> "VARCHAR";
            case ARRAY -> type(Types.element(type)) + "[]";
        };
    }

    /** A conversion that fails the statement if the value does not fit. */
    static String cast(String sql, DataType type) {
        return "CAST(" + sql + " AS " + type(type) + ")";
    }

    static String castOrNull(String sql, DataType type) {
        return "TRY_CAST(" + sql + " AS " + type(type) + ")";
    }

    /** The name of a query's column, counted from 0. */
    static String outputName(int index) {
        return "c" + (index + 1);
    }
}
