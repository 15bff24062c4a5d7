package io.cdcstream.target.embedded.dialect;

import static java.util.Objects.requireNonNull;

import io.cdcstream.data.DataType;
import io.cdcstream.data.DataType.Kind;
import java.util.List;

/** Families of Doris types. */
final class Types {
    static final int MAX_VARCHAR = 65533;
    static final int MAX_SCALE_OF_TIME = 6;

    static final DataType NULL = DataType.fixedChar(0);
    static final DataType VARCHAR = DataType.varchar(MAX_VARCHAR);
    static final DataType MOMENT = DataType.datetime(MAX_SCALE_OF_TIME);

    /** From the narrowest. */
    static final List<DataType> INTEGERS =
            List.of(DataType.TINYINT, DataType.SMALLINT, DataType.INT, DataType.BIGINT, DataType.LARGEINT);

    private static final int MAX_ARRAY_DEPTH = 9;

    private Types() {}

    static boolean isNull(DataType type) {
        return type.equals(NULL);
    }

    static boolean isText(DataType type) {
        return !isNull(type) && (type.kind() == Kind.CHAR || type.kind() == Kind.VARCHAR || type.kind() == Kind.STRING);
    }

    static boolean isInteger(DataType type) {
        return INTEGERS.contains(type);
    }

    static boolean isDecimal(DataType type) {
        return type.kind() == Kind.DECIMAL;
    }

    static boolean isFloating(DataType type) {
        return type.kind() == Kind.FLOAT || type.kind() == Kind.DOUBLE;
    }

    /** BOOLEAN counts as a number. */
    static boolean isNumber(DataType type) {
        return isInteger(type) || isDecimal(type) || isFloating(type) || type.kind() == Kind.BOOLEAN;
    }

    static boolean isTemporal(DataType type) {
        return type.kind() == Kind.DATE || type.kind() == Kind.DATETIME;
    }

    static boolean isArray(DataType type) {
        return type.kind() == Kind.ARRAY;
    }

    static boolean isJson(DataType type) {
        return type.kind() == Kind.JSON;
    }

    static DataType element(DataType array) {
        return requireNonNull(array.element());
    }

    static DataType arrayOf(DataType element) {
        int depth = 1;
        for (DataType inner = element; isArray(inner); inner = element(inner)) {
            depth++;
        }
        if (depth > MAX_ARRAY_DEPTH) {
            throw Refusals.unsupported("An array nested more than " + MAX_ARRAY_DEPTH + " deep", "Use JSON.");
        }
        return DataType.array(element);
    }

    static DataType innermost(DataType type) {
        return isArray(type) ? innermost(element(type)) : type;
    }

    /** The DECIMAL that Doris takes an exact number for. */
    static DataType asDecimal(DataType exact) {
        return switch (exact.kind()) {
            case BOOLEAN -> DataType.decimal(1, 0);
            case TINYINT -> DataType.decimal(3, 0);
            case SMALLINT -> DataType.decimal(5, 0);
            case INT -> DataType.decimal(10, 0);
            case BIGINT -> DataType.decimal(20, 0);
            case LARGEINT -> DataType.decimal(DataType.MAX_DECIMAL_DIGITS, 0);
            default -> exact;
        };
    }

    static int wholeDigits(DataType exact) {
        DataType decimal = asDecimal(exact);
        return decimal.precision() - decimal.scale();
    }

    static DataType widerInteger(DataType a, DataType b) {
        return INTEGERS.indexOf(a) >= INTEGERS.indexOf(b) ? a : b;
    }
}
