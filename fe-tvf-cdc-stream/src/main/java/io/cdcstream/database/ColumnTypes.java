package io.cdcstream.database;

import io.cdcstream.data.DataType;
import io.cdcstream.data.DataType.Kind;
import java.util.List;
import java.util.Optional;

/** The types of a created table's columns, and what Doris lets them become. */
public final class ColumnTypes {
    static final DataType LONGEST_VARCHAR = DataType.varchar(65533);

    private static final int BYTES_PER_CHARACTER = 4;
    /** Holds any number, date or time. Doris will not alter a number to a VARCHAR that may be too short. */
    private static final DataType PRINTED_SCALAR = DataType.varchar(64);

    private static final List<Kind> INTEGERS =
            List.of(Kind.BOOLEAN, Kind.TINYINT, Kind.SMALLINT, Kind.INT, Kind.BIGINT, Kind.LARGEINT);
    /** LARGEINT comes only from BIGINT UNSIGNED. */
    private static final List<Integer> INTEGER_DIGITS = List.of(1, 3, 5, 10, 19, 20);

    private enum Family {
        EXACT,
        FLOATING,
        TIME,
        TEXT,
        JSON,
        ARRAY
    }

    private ColumnTypes() {}

    /** Sources count a text's characters, and Doris its bytes. */
    static DataType ofValue(DataType source) {
        if (source.element() != null) {
            return DataType.array(ofValue(source.element()));
        }
        if (source.kind() != Kind.CHAR && source.kind() != Kind.VARCHAR) {
            return source;
        }
        long bytes = Math.max(1, (long) source.precision() * BYTES_PER_CHARACTER);
        return bytes > LONGEST_VARCHAR.precision() ? DataType.STRING : DataType.varchar((int) bytes);
    }

    /** Doris takes no STRING, float or array in a key, and can never lengthen a column that it hashes. */
    static DataType ofKey(DataType source) {
        return family(source) == Family.EXACT || family(source) == Family.TIME ? source : LONGEST_VARCHAR;
    }

    static boolean isText(DataType type) {
        return family(type) == Family.TEXT;
    }

    static boolean rounds(DataType type) {
        return family(type) == Family.FLOATING;
    }

    static boolean areAlike(DataType one, DataType other) {
        return (one.element() != null && other.element() != null)
                ? areAlike(one.element(), other.element())
                : family(one) == family(other);
    }

    /** The narrowest type that holds the values of both as they are: {@code have} itself, if it does. */
    static Optional<DataType> covering(DataType have, DataType wanted) {
        if (have.element() != null && wanted.element() != null) {
            return covering(have.element(), wanted.element()).map(DataType::array);
        }
        if (family(have) != family(wanted)) {
            return Optional.empty();
        }
        return switch (family(have)) {
            case EXACT -> coveringNumber(have, wanted);
            case FLOATING -> Optional.of(have.kind() == Kind.DOUBLE ? have : wanted);
            case TIME -> Optional.of(have.kind() == Kind.DATETIME && have.scale() >= wanted.scale() ? have : wanted);
            case TEXT -> Optional.of(length(have) >= length(wanted) ? have : wanted);
            case JSON, ARRAY -> Optional.of(have);
        };
    }

    private static Optional<DataType> coveringNumber(DataType have, DataType wanted) {
        if (isInteger(have) && isInteger(wanted)) {
            return Optional.of(wholeDigits(have) >= wholeDigits(wanted) ? have : wanted);
        }
        if (isInteger(have) && wanted.scale() == 0 && wholeDigits(wanted) < wholeDigits(have)) {
            return Optional.of(have);
        }
        int scale = Math.max(have.scale(), wanted.scale());
        int digits = Math.max(wholeDigits(have), wholeDigits(wanted)) + scale;
        return digits > DataType.MAX_DECIMAL_DIGITS ? Optional.empty() : Optional.of(DataType.decimal(digits, scale));
    }

    /** Like {@link #covering}, where the values of {@code have} may also become text or a DOUBLE, if none is lost by it. */
    static Optional<DataType> widened(DataType have, DataType wanted) {
        if (isText(wanted) && !isText(have)) {
            return Optional.of(printing(have, wanted));
        }
        boolean fitsDouble = isInteger(have) && wholeDigits(have) <= wholeDigits(DataType.INT);
        return fitsDouble && rounds(wanted) ? Optional.of(DataType.DOUBLE) : covering(have, wanted);
    }

    /** A type for a column in which shards keep values of both types. At worst it is text. */
    static DataType common(DataType have, DataType wanted) {
        return widened(have, wanted).or(() -> widened(wanted, have)).orElse(DataType.STRING);
    }

    private static DataType printing(DataType other, DataType text) {
        DataType least =
                family(other) == Family.JSON || family(other) == Family.ARRAY ? DataType.STRING : PRINTED_SCALAR;
        return length(text) >= length(least) ? text : least;
    }

    /** Whether Doris's MODIFY COLUMN can make the one into the other, which is wider. */
    public static boolean canModify(DataType have, DataType wider) {
        return have.equals(wider)
                || switch (have.kind()) {
                    case BOOLEAN, ARRAY -> false;
                    case TINYINT, SMALLINT, INT, BIGINT, LARGEINT -> wider.kind() != Kind.DECIMAL;
                    case DATE, DATETIME -> !isText(wider);
                    case FLOAT, DOUBLE, DECIMAL, CHAR, VARCHAR, STRING, JSON -> true;
                };
    }

    private static boolean isInteger(DataType type) {
        return INTEGERS.contains(type.kind());
    }

    private static int wholeDigits(DataType type) {
        return isInteger(type) ? INTEGER_DIGITS.get(INTEGERS.indexOf(type.kind())) : type.precision() - type.scale();
    }

    private static int length(DataType text) {
        return text.kind() == Kind.STRING ? Integer.MAX_VALUE : text.precision();
    }

    private static Family family(DataType type) {
        return switch (type.kind()) {
            case BOOLEAN, TINYINT, SMALLINT, INT, BIGINT, LARGEINT, DECIMAL -> Family.EXACT;
            case FLOAT, DOUBLE -> Family.FLOATING;
            case DATE, DATETIME -> Family.TIME;
            case CHAR, VARCHAR, STRING -> Family.TEXT;
            case JSON -> Family.JSON;
            case ARRAY -> Family.ARRAY;
        };
    }
}
