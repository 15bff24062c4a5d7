package io.cdcstream.testing.doris.storage;

import java.math.BigDecimal;
import java.math.BigInteger;
import java.util.Comparator;
import java.util.Locale;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/** The size is a length in bytes or a decimal's precision; the scale counts digits after the point. */
public record ColumnType(
        Kind kind, int size, int scale, @Nullable ColumnType element) {
    public static final int MAX_VARCHAR = 65_533;
    public static final ColumnType STRING = of(Kind.TEXT, 1 << 20, 0);

    /** Named as DESC names them. */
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
        TEXT,
        JSON,
        ARRAY
    }

    public static ColumnType of(Kind kind) {
        return of(kind, 0, 0);
    }

    public static ColumnType of(Kind kind, int size, int scale) {
        return new ColumnType(kind, size, scale, null);
    }

    /** Zero for a type that is no integer. */
    public int integerBits() {
        return switch (kind) {
            case TINYINT -> 8;
            case SMALLINT -> 16;
            case INT -> 32;
            case BIGINT -> 64;
            case LARGEINT -> 128;
            default -> 0;
        };
    }

    public boolean isText() {
        return kind == Kind.CHAR || kind == Kind.VARCHAR || kind == Kind.TEXT;
    }

    public boolean isTemporal() {
        return kind == Kind.DATE || kind == Kind.DATETIME;
    }

    public boolean canBeKey() {
        return !Set.of(Kind.FLOAT, Kind.DOUBLE, Kind.TEXT, Kind.JSON, Kind.ARRAY)
                .contains(kind);
    }

    /** The changes of type that every version from 2.1 on starts. Some round, or fail on a stored value. */
    boolean canBecome(ColumnType to) {
        boolean toLongText = to.kind == Kind.VARCHAR || to.kind == Kind.TEXT;
        boolean toFloating = to.kind == Kind.FLOAT || to.kind == Kind.DOUBLE;
        boolean toParsed = to.integerBits() > 0 || toFloating || to.kind == Kind.DATE;
        return equals(to)
                || switch (kind) {
                    case TINYINT, SMALLINT, INT, BIGINT, LARGEINT ->
                        to.integerBits() > integerBits() || toFloating || toLongText;
                    case FLOAT -> to.kind == Kind.DOUBLE || toLongText;
                    case DOUBLE, JSON -> toLongText;
                    case DECIMAL -> to.kind == Kind.DECIMAL || toLongText;
                    case DATE, DATETIME -> to.isTemporal();
                    case CHAR -> to.isText() || toParsed;
                    case VARCHAR -> toLongText || toParsed || to.kind == Kind.JSON;
                    case TEXT -> to.kind == Kind.JSON;
                    case BOOLEAN, ARRAY -> false;
                };
    }

    /** The room that a text column needs for its values. */
    int longestText() {
        return switch (kind) {
            case FLOAT -> 14;
            case DOUBLE -> 24;
            case DECIMAL -> size + 2;
            default ->
                integerBits() == 0
                        ? size
                        : BigInteger.ONE
                                .shiftLeft(integerBits() - 1)
                                .negate()
                                .toString()
                                .length();
        };
    }

    /** The order of converted values, with NULL first. */
    public Comparator<@Nullable String> order() {
        Comparator<String> values =
                isText() || isTemporal() ? Comparator.naturalOrder() : Comparator.comparing(BigDecimal::new);
        return Comparator.nullsFirst(values);
    }

    @Override
    public String toString() {
        String name = kind.name().toLowerCase(Locale.ROOT);
        return switch (kind) {
            case CHAR, VARCHAR -> name + "(" + size + ")";
            case DECIMAL -> name + "(" + size + "," + scale + ")";
            case DATETIME -> scale == 0 ? name : name + "(" + scale + ")";
            case ARRAY -> name + "<" + element + ">";
            default -> name;
        };
    }
}
