package io.cdcstream.server.protocol;

import static java.nio.charset.StandardCharsets.US_ASCII;

import io.cdcstream.data.Column;
import io.cdcstream.data.DataType;
import io.cdcstream.server.session.CharacterSet;

/**
 * A column type as the protocol describes it.
 *
 * @param width the most characters that a value prints as
 */
record WireColumn(FieldType type, long width, int decimals) {
    private static final int NOT_NULL_FLAG = 1;
    private static final int BLOB_FLAG = 1 << 4;
    private static final int FLOATING_POINT = 31;
    private static final int FIXED_PART_BYTES = 12;
    private static final int LARGEINT_DIGITS = 39;
    private static final int DATETIME_WIDTH = 19;
    private static final long MEDIUMTEXT_WIDTH = 0xFFFFFF;

    static WireColumn of(DataType type) {
        return switch (type.kind()) {
            // Drivers take a TINYINT of width 1 for a boolean.
            case BOOLEAN -> new WireColumn(FieldType.TINY, 1, 0);
            case TINYINT -> new WireColumn(FieldType.TINY, 4, 0);
            case SMALLINT -> new WireColumn(FieldType.SHORT, 6, 0);
            case INT -> new WireColumn(FieldType.LONG, 11, 0);
            case BIGINT -> new WireColumn(FieldType.LONGLONG, 20, 0);
            case LARGEINT -> decimal(LARGEINT_DIGITS, 0);
            case FLOAT -> new WireColumn(FieldType.FLOAT, 12, FLOATING_POINT);
            case DOUBLE -> new WireColumn(FieldType.DOUBLE, 22, FLOATING_POINT);
            case DECIMAL -> decimal(type.precision(), type.scale());
            case DATE -> new WireColumn(FieldType.DATE, 10, 0);
            case DATETIME -> new WireColumn(FieldType.DATETIME, DATETIME_WIDTH + withPoint(type.scale()), type.scale());
            case CHAR -> new WireColumn(FieldType.STRING, type.precision(), 0);
            case VARCHAR -> new WireColumn(FieldType.VAR_STRING, type.precision(), 0);
            case STRING, ARRAY -> new WireColumn(FieldType.BLOB, MEDIUMTEXT_WIDTH, 0);
            case JSON -> new WireColumn(FieldType.JSON, MEDIUMTEXT_WIDTH, 0);
        };
    }

    /** The width counts the sign and the point. */
    private static WireColumn decimal(int precision, int scale) {
        return new WireColumn(FieldType.NEWDECIMAL, 1L + precision - scale + withPoint(scale), scale);
    }

    private static int withPoint(int scale) {
        return scale == 0 ? 0 : scale + 1;
    }

    static Payload definition(Column column, String table, CharacterSet characterSet) {
        WireColumn field = of(column.type());
        byte[] name = column.name().getBytes(characterSet.charset());
        byte[] tableName = table.getBytes(characterSet.charset());
        int flags = (column.nullable() ? 0 : NOT_NULL_FLAG) | (field.type == FieldType.BLOB ? BLOB_FLAG : 0);
        return new Payload()
                .lengthPrefixed("def".getBytes(US_ASCII))
                .lengthPrefixed(new byte[0])
                .lengthPrefixed(tableName)
                .lengthPrefixed(tableName)
                .lengthPrefixed(name)
                .lengthPrefixed(name)
                .int1(FIXED_PART_BYTES)
                .int2(field.isText() ? characterSet.collationId() : CharacterSet.BINARY_COLLATION)
                .int4(field.isText() ? field.width * characterSet.maxBytes() : field.width)
                .int1(field.type.code())
                .int2(flags)
                .int1(field.decimals)
                .int2(0);
    }

    private boolean isText() {
        return switch (type) {
            case STRING, VAR_STRING, BLOB, JSON -> true;
            default -> false;
        };
    }
}
