package io.cdcstream.target.embedded;

import io.cdcstream.data.DataType;

/** What changing a column's type does to the values in it. Whether a value is in range is checked row by row. */
final class TypeChanges {
    private enum Family {
        EXACT_NUMBER,
        FLOATING,
        TIME,
        TEXT,
        JSON,
        ARRAY
    }

    private TypeChanges() {}

    /** Whether ALTER TABLE allows the change. As in Doris, it never rounds what is stored. */
    static boolean isAllowed(DataType from, DataType to) {
        return isExact(from, to)
                || isText(from)
                || isText(to)
                || (family(from) == Family.EXACT_NUMBER && to.kind() == DataType.Kind.DOUBLE);
    }

    /**
     * Whether a value of type {@code source} that was stored as {@code from} and then altered is as if it had been
     * stored as {@code to}. A write never rounds except into FLOAT or DOUBLE, but it does lose how a value was spelled.
     */
    static boolean keepsValues(DataType source, DataType from, DataType to) {
        if (from.element() != null && to.element() != null) {
            return keepsValues(source.element() == null ? source : source.element(), from.element(), to.element());
        }
        boolean showsMore =
                (isText(to) && !isText(from)) || (from.equals(DataType.FLOAT) && to.equals(DataType.DOUBLE));
        return !showsMore || (isExact(source, from) && isExact(from, source));
    }

    static boolean isText(DataType type) {
        return family(type) == Family.TEXT;
    }

    /** Whether a value that fits {@code to} gets there without rounding or reformatting. */
    static boolean isExact(DataType from, DataType to) {
        if (from.element() != null && to.element() != null) {
            return isExact(from.element(), to.element());
        }
        return family(from) == family(to) && fineness(from) <= fineness(to);
    }

    private static int fineness(DataType type) {
        return switch (type.kind()) {
            case BOOLEAN, DATE, FLOAT -> -1;
            default -> type.scale();
        };
    }

    private static Family family(DataType type) {
        return switch (type.kind()) {
            case BOOLEAN, TINYINT, SMALLINT, INT, BIGINT, LARGEINT, DECIMAL -> Family.EXACT_NUMBER;
            case FLOAT, DOUBLE -> Family.FLOATING;
            case DATE, DATETIME -> Family.TIME;
            case CHAR, VARCHAR, STRING -> Family.TEXT;
            case JSON -> Family.JSON;
            case ARRAY -> Family.ARRAY;
        };
    }
}
