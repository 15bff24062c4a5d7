package io.cdcstream.target.embedded.dialect;

import io.cdcstream.data.DataType;
import io.cdcstream.sql.TokenCursor;
import java.util.Locale;

/** Reads a type as Doris's DDL and CAST write it. */
public final class TypeNames {
    private static final int MAX_CHAR = 255;

    private static final int DEFAULT_DECIMAL_SCALE = 9;

    private TypeNames() {}

    public static DataType parse(String text) {
        TokenCursor tokens = TokenCursor.of(text);
        DataType type = parse(tokens);
        tokens.expectEnd();
        return type;
    }

    /** Reads the type that comes next. */
    public static DataType parse(TokenCursor tokens) {
        int depth = 0;
        while (tokens.accept("ARRAY")) {
            tokens.expect("<");
            depth++;
        }
        DataType type = scalar(tokens);
        while (depth > 0) {
            if (depth > 1 && tokens.accept(">>")) {
                type = Types.arrayOf(type);
                depth--;
            } else {
                tokens.expect(">");
            }
            type = Types.arrayOf(type);
            depth--;
        }
        return type;
    }

    /** The target of a CAST, where CHAR has no length unless one is given and MySQL's SIGNED and UNSIGNED are known. */
    static DataType parseCastTarget(TokenCursor tokens) {
        if (tokens.at("SIGNED") || tokens.at("UNSIGNED")) {
            boolean signed = tokens.next().is("SIGNED");
            if (!tokens.accept("INTEGER")) {
                tokens.accept("INT");
            }
            return signed ? DataType.BIGINT : DataType.LARGEINT;
        }
        return !tokens.peek(1).is("(") && tokens.accept("CHAR") ? Types.VARCHAR : parse(tokens);
    }

    private static DataType scalar(TokenCursor tokens) {
        String name = tokens.name("a type").toUpperCase(Locale.ROOT);
        DataType type = switch (name) {
            case "BOOLEAN", "BOOL" -> DataType.BOOLEAN;
            case "TINYINT" -> withDisplayWidth(tokens, DataType.TINYINT);
            case "SMALLINT" -> withDisplayWidth(tokens, DataType.SMALLINT);
            case "INT", "INTEGER" -> withDisplayWidth(tokens, DataType.INT);
            case "BIGINT" -> withDisplayWidth(tokens, DataType.BIGINT);
            case "LARGEINT" -> withDisplayWidth(tokens, DataType.LARGEINT);
            case "FLOAT" -> DataType.FLOAT;
            case "DOUBLE" -> DataType.DOUBLE;
            case "DECIMAL", "DECIMALV3" -> decimal(tokens);
            case "DATE", "DATEV2" -> DataType.DATE;
            case "DATETIME", "DATETIMEV2" ->
                DataType.datetime(size(tokens, "The scale of DATETIME", 0, Types.MAX_SCALE_OF_TIME, 0));
            case "CHAR", "CHARACTER" -> DataType.fixedChar(size(tokens, "The length of CHAR", 1, MAX_CHAR, 1));
            case "VARCHAR" ->
                tokens.accept("(", "*", ")")
                        ? Types.VARCHAR
                        : DataType.varchar(
                                size(tokens, "The length of VARCHAR", 1, Types.MAX_VARCHAR, Types.MAX_VARCHAR));
            case "STRING", "TEXT" -> DataType.STRING;
            case "JSON", "JSONB" -> DataType.JSON;
            default -> throw Refusals.unsupported("The type " + name, replacement(name));
        };
        if (tokens.at("UNSIGNED")) {
            throw Refusals.unsupported(name + " UNSIGNED", "Doris's numbers are signed: use the next wider type.");
        }
        return type;
    }

    private static String replacement(String name) {
        return switch (name) {
            case "TIMESTAMP", "TIMESTAMPTZ" -> "Use DATETIME(6).";
            case "NUMERIC" -> "Use DECIMAL.";
            case "MEDIUMINT", "YEAR" -> "Use INT.";
            case "VARIANT", "MAP", "STRUCT" -> "Use JSON.";
            default ->
                "Use BOOLEAN, TINYINT, SMALLINT, INT, BIGINT, LARGEINT, FLOAT, DOUBLE, DECIMAL, DATE, DATETIME, CHAR,"
                        + " VARCHAR, STRING, JSON or ARRAY.";
        };
    }

    private static DataType withDisplayWidth(TokenCursor tokens, DataType type) {
        size(tokens, "The display width of " + type, 0, MAX_CHAR, 0);
        return type;
    }

    private static DataType decimal(TokenCursor tokens) {
        if (!tokens.accept("(")) {
            return DataType.decimal(DataType.MAX_DECIMAL_DIGITS, DEFAULT_DECIMAL_SCALE);
        }
        int precision = bounded(tokens, "The precision of DECIMAL", 1, DataType.MAX_DECIMAL_DIGITS);
        int scale = tokens.accept(",") ? bounded(tokens, "The scale of this DECIMAL", 0, precision) : 0;
        tokens.expect(")");
        return DataType.decimal(precision, scale);
    }

    private static int size(TokenCursor tokens, String what, int least, int most, int fallback) {
        if (!tokens.accept("(")) {
            return fallback;
        }
        int size = bounded(tokens, what, least, most);
        tokens.expect(")");
        return size;
    }

    private static int bounded(TokenCursor tokens, String what, int least, int most) {
        long value = tokens.integer("a number");
        if (value < least || value > most) {
            throw Refusals.invalid(
                    "%s must be from %d to %d, not %d.".formatted(what, least, most, value),
                    value > most && most > Types.MAX_SCALE_OF_TIME ? "STRING holds anything longer." : "");
        }
        return (int) value;
    }
}
