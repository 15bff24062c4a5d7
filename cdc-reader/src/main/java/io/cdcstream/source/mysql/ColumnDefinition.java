package io.cdcstream.source.mysql;

import java.util.ArrayList;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/**
 * A column as ADD, CHANGE or MODIFY defines it.
 *
 * @param type as {@code information_schema} would spell it
 * @param charset null for the table's default
 * @param fillsNull whether it is sure that the rows of a table to which it is added get NULL
 * @param after the column that it follows; empty for FIRST, and null if the definition names no place
 */
record ColumnDefinition(
        String name,
        String type,
        @Nullable String charset,
        boolean nullable,
        boolean autoIncrement,
        boolean fillsNull,
        @Nullable String after) {
    private static final int FLOAT_BITS = 24;
    private static final int DEFAULT_VECTOR_LENGTH = 2048;
    private static final Map<String, String> SYNONYMS = Map.ofEntries(
            Map.entry("bool", "tinyint(1)"),
            Map.entry("boolean", "tinyint(1)"),
            Map.entry("int1", "tinyint"),
            Map.entry("int2", "smallint"),
            Map.entry("int3", "mediumint"),
            Map.entry("middleint", "mediumint"),
            Map.entry("int4", "int"),
            Map.entry("integer", "int"),
            Map.entry("int8", "bigint"),
            Map.entry("serial", "bigint"),
            Map.entry("float4", "float"),
            Map.entry("float8", "double"),
            Map.entry("sql_tsi_year", "year"),
            Map.entry("dec", "decimal"),
            Map.entry("fixed", "decimal"),
            Map.entry("numeric", "decimal"),
            Map.entry("character", "char"),
            Map.entry("nchar", "char"),
            Map.entry("nvarchar", "varchar"),
            Map.entry("varcharacter", "varchar"));

    /** Reads up to the comma or bracket that ends the definition. */
    static ColumnDefinition read(Words words, LoggedStatement statement) {
        String name = words.next();
        String charset = words.accept("NATIONAL") || words.at("NCHAR", "NVARCHAR") ? "utf8mb3" : null;
        boolean autoIncrement = words.at("SERIAL");
        String sign = autoIncrement ? " unsigned" : "";
        String type = spell(typeName(words, statement), arguments(words));
        boolean nullable = true;
        boolean filled = false;
        // Without explicit_defaults_for_timestamp, a TIMESTAMP gets a default unless it is declared NULL.
        boolean implicitDefault = type.startsWith("timestamp");
        String after = null;
        while (!words.atItemEnd()) {
            if (words.at("CHARACTER", "CHAR", "CHARSET", "COLLATE")) {
                charset = readCharset(words);
            } else if (words.accept("ASCII")) {
                charset = "latin1";
            } else if (words.accept("UNICODE")) {
                charset = "ucs2";
            } else if (words.accept("BYTE")) {
                charset = "binary";
            } else if (words.accept("ZEROFILL")) {
                sign = " unsigned zerofill";
            } else if (words.accept("UNSIGNED")) {
                sign = sign.isEmpty() ? " unsigned" : sign;
            } else if (words.accept("NOT")) {
                nullable &= !words.accept("NULL");
            } else if (words.accept("NULL")) {
                implicitDefault = false;
            } else if (words.accept("DEFAULT")) {
                filled |= !words.at("NULL");
            } else if (words.accept("AS")) {
                filled = true;
            } else if (words.accept("AUTO_INCREMENT", "SERIAL")) {
                autoIncrement = true;
            } else if (words.accept("FIRST")) {
                after = "";
            } else if (words.accept("AFTER")) {
                after = words.next();
            } else if (words.accept("REFERENCES", "CONSTRAINT")) {
                // The name that follows may look like one of the words above.
                words.table();
            } else {
                words.skipTerm();
            }
        }
        nullable &= !autoIncrement;
        return new ColumnDefinition(
                name, type + sign, charset, nullable, autoIncrement, nullable && !filled && !implicitDefault, after);
    }

    /** Reads CHARACTER SET or COLLATE and its value. A collation's name starts with that of its character set. */
    static String readCharset(Words words) {
        words.skip("CHARACTER", "CHAR", "CHARSET", "COLLATE", "SET", "=");
        return words.nextValue().toLowerCase(Locale.ROOT).replaceFirst("_.*", "");
    }

    private static String typeName(Words words, LoggedStatement statement) {
        String written = words.next().toLowerCase(Locale.ROOT);
        String name = SYNONYMS.getOrDefault(written, written);
        words.skip("PRECISION");
        return switch (name) {
            case "char" -> words.accept("VARYING", "VARCHAR") ? "varchar" : name;
            case "real" -> statement.realAsFloat() ? "float" : "double";
            case "long" -> words.accept("VARBINARY") ? "mediumblob" : "mediumtext";
            default -> name;
        };
    }

    private static List<String> arguments(Words words) {
        List<String> arguments = new ArrayList<>();
        if (words.accept("(")) {
            do {
                arguments.add(words.nextValue());
            } while (words.accept(","));
            if (!words.accept(")")) {
                throw new IllegalArgumentException("its type has arguments that are not plain numbers or strings");
            }
        }
        return arguments;
    }

    private static String spell(String name, List<String> arguments) {
        if (name.equals("enum") || name.equals("set")) {
            return withArguments(
                    name, arguments.stream().map(ColumnDefinition::label).toList());
        }
        int length = arguments.isEmpty() ? -1 : Integer.parseInt(arguments.get(0));
        return switch (name) {
            case "float", "double" ->
                arguments.size() == 2 ? withArguments(name, arguments) : length > FLOAT_BITS ? "double" : name;
            case "decimal" ->
                "decimal(" + (length > 0 ? length : 10) + "," + (arguments.size() == 2 ? arguments.get(1) : "0") + ")";
            case "char", "binary", "bit" -> name + "(" + (length < 0 ? 1 : length) + ")";
            case "varchar", "varbinary" -> name + "(" + length + ")";
            case "vector" -> name + "(" + (length < 0 ? DEFAULT_VECTOR_LENGTH : length) + ")";
            case "tinyint", "datetime", "timestamp", "time" -> length > 0 ? name + "(" + length + ")" : name;
            default -> name;
        };
    }

    private static String withArguments(String name, List<String> arguments) {
        return name + "(" + String.join(",", arguments) + ")";
    }

    /** The server drops a label's trailing blanks. */
    private static String label(String value) {
        return "'"
                + value.replaceFirst(" +\\z", "")
                        .replace("\\", "\\\\")
                        .replace("'", "''")
                        .replace("\n", "\\n")
                        .replace("\r", "\\r")
                        .replace("\0", "\\0")
                + "'";
    }
}
