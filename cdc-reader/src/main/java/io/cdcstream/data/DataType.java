package io.cdcstream.data;

import org.jspecify.annotations.Nullable;

/**
 * A Doris column type.
 *
 * @param precision the length of CHAR and VARCHAR or the digits of DECIMAL, else 0
 * @param scale the fractional digits of DECIMAL and DATETIME, else 0
 * @param element the element type of ARRAY
 */
public record DataType(
        Kind kind, int precision, int scale, @Nullable DataType element) {
    public static final int MAX_DECIMAL_DIGITS = 38;
    private static final int LONG_DECIMAL_DIGITS = 18;

    public static final DataType BOOLEAN = of(Kind.BOOLEAN);
    public static final DataType TINYINT = of(Kind.TINYINT);
    public static final DataType SMALLINT = of(Kind.SMALLINT);
    public static final DataType INT = of(Kind.INT);
    public static final DataType BIGINT = of(Kind.BIGINT);
    public static final DataType LARGEINT = of(Kind.LARGEINT);
    public static final DataType FLOAT = of(Kind.FLOAT);
    public static final DataType DOUBLE = of(Kind.DOUBLE);
    public static final DataType DATE = of(Kind.DATE);
    public static final DataType STRING = of(Kind.STRING);
    public static final DataType JSON = of(Kind.JSON);

    /** The type's name without its arguments. */
    public enum Kind {
        BOOLEAN,
        TINYINT,
        SMALLINT,
        INT,
        BIGINT,
        LARGEINT,
        FLOAT,
        DOUBLE,
        DECIMAL,
        DATE,
        DATETIME,
        CHAR,
        VARCHAR,
        STRING,
        JSON,
        ARRAY
    }

    /** How a {@link ColumnVector} holds values of a type. */
    public enum Storage {
        /** Integers; BOOLEAN as 0 or 1; DECIMAL up to 18 digits, unscaled; DATE in days and DATETIME in microseconds since 1970. */
        LONG,
        /** DOUBLE, and FLOAT widened. */
        DOUBLE,
        /** UTF-8: strings and JSON; LARGEINT and wider DECIMALs in plain digits; ARRAY as Doris prints it, which is JSON. */
        TEXT
    }

    private static DataType of(Kind kind) {
        return new DataType(kind, 0, 0, null);
    }

    public static DataType decimal(int precision, int scale) {
        return new DataType(Kind.DECIMAL, precision, scale, null);
    }

    public static DataType datetime(int scale) {
        return new DataType(Kind.DATETIME, 0, scale, null);
    }

    public static DataType fixedChar(int length) {
        return new DataType(Kind.CHAR, length, 0, null);
    }

    public static DataType varchar(int length) {
        return new DataType(Kind.VARCHAR, length, 0, null);
    }

    public static DataType array(DataType element) {
        return new DataType(Kind.ARRAY, 0, 0, element);
    }

    public Storage storage() {
        return switch (kind) {
            case BOOLEAN, TINYINT, SMALLINT, INT, BIGINT, DATE, DATETIME -> Storage.LONG;
            case FLOAT, DOUBLE -> Storage.DOUBLE;
            case DECIMAL -> precision <= LONG_DECIMAL_DIGITS ? Storage.LONG : Storage.TEXT;
            case LARGEINT, CHAR, VARCHAR, STRING, JSON, ARRAY -> Storage.TEXT;
        };
    }

    /** The type as written in DDL. */
    @Override
    public String toString() {
        return switch (kind) {
            case DECIMAL -> "DECIMAL(" + precision + "," + scale + ")";
            case DATETIME -> scale == 0 ? "DATETIME" : "DATETIME(" + scale + ")";
            case CHAR, VARCHAR -> kind + "(" + precision + ")";
            case ARRAY -> "ARRAY<" + element + ">";
            default -> kind.name();
        };
    }
}
