package io.cdcstream.target.doris;

import io.cdcstream.data.Column;
import io.cdcstream.data.DataType;
import io.cdcstream.error.CdcException;
import io.cdcstream.sql.Quoting;
import io.cdcstream.target.embedded.dialect.TypeNames;
import java.util.Locale;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/**
 * A column of a Doris table.
 *
 * @param type STRING for one that no source has, such as VARIANT or BITMAP
 * @param declared the type as Doris spells it
 * @param fallback its DEFAULT
 */
record DorisColumn(
        String name,
        DataType type,
        String declared,
        boolean nullable,
        boolean key,
        @Nullable String fallback,
        boolean autoIncrement) {
    private static final Pattern DECIMAL = Pattern.compile("(?i)decimal(?:v[23])?\\((\\d+), ?(\\d+)\\)");

    /** From a row of DESC. */
    static DorisColumn of(SqlPort.Row row) {
        return new DorisColumn(
                row.text("Field"),
                typeOf(row.text("Type")),
                row.text("Type"),
                row.text("Null").equalsIgnoreCase("Yes"),
                row.text("Key").equalsIgnoreCase("true"),
                row.isNull("Default") ? null : row.text("Default"),
                row.text("Extra").contains("AUTO_INCREMENT"));
    }

    static DataType typeOf(String declared) {
        Matcher decimal = DECIMAL.matcher(declared);
        if (decimal.matches()) {
            return DataType.decimal(Integer.parseInt(decimal.group(1)), Integer.parseInt(decimal.group(2)));
        }
        try {
            return TypeNames.parse(declared);
        } catch (CdcException other) {
            return DataType.STRING;
        }
    }

    Column toColumn() {
        return new Column(name, type, nullable);
    }

    /** Whether its type is one that only Doris can convert to. */
    boolean isForeign() {
        return type.equals(DataType.STRING) && !declared.matches("(?i)text|string");
    }

    boolean isNested() {
        return declared.matches("(?is)(array|map|struct)\\s*<.*");
    }

    /** Whether only a function can make its values. */
    boolean isSketch() {
        return declared.matches("(?i)bitmap|hll|quantile_state");
    }

    /** What a deleted row holds in it, as text. Doris wants a value in a NOT NULL column even then. */
    @Nullable
    String placeholder() {
        if (nullable) {
            return null;
        }
        String kind = declared.toLowerCase(Locale.ROOT).replaceFirst("[(<].*", "");
        return switch (kind) {
            case "char", "varchar", "text", "string" -> "";
            case "date", "datev2" -> "1970-01-01";
            case "datetime", "datetimev2", "timestamptz" -> "1970-01-01 00:00:00";
            case "json", "jsonb", "variant", "map", "struct" -> "{}";
            case "array" -> "[]";
            case "ipv4" -> "0.0.0.0";
            case "ipv6" -> "::";
            default -> "0";
        };
    }

    String placeholderSql() {
        if (isSketch()) {
            return declared.toLowerCase(Locale.ROOT) + "_empty()";
        }
        String text = placeholder();
        return convert(text == null ? "NULL" : Quoting.string(text));
    }

    /** SQL that gives the value in this column's type. Text is left whole, since a cast to VARCHAR would cut it. */
    String convert(String value) {
        if (isSketch()) {
            return value;
        }
        return "CAST(%s AS %s)".formatted(value, isForeign() ? declared : FitSql.castType(type));
    }
}
