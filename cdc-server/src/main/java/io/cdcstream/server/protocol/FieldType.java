package io.cdcstream.server.protocol;

import java.util.Arrays;

/** The protocol's type codes. */
enum FieldType {
    DECIMAL(0),
    TINY(1),
    SHORT(2),
    LONG(3),
    FLOAT(4),
    DOUBLE(5),
    NULL(6),
    TIMESTAMP(7),
    LONGLONG(8),
    INT24(9),
    DATE(10),
    TIME(11),
    DATETIME(12),
    YEAR(13),
    JSON(245),
    NEWDECIMAL(246),
    BLOB(252),
    VAR_STRING(253),
    STRING(254);

    private final int code;

    FieldType(int code) {
        this.code = code;
    }

    /** All types that are not listed travel as strings. */
    static FieldType of(int code) {
        return Arrays.stream(values())
                .filter(type -> type.code == code)
                .findFirst()
                .orElse(VAR_STRING);
    }

    int code() {
        return code;
    }

    /** The bytes of an integer in the binary encoding, and 0 for other types. */
    int integerWidth() {
        return switch (this) {
            case TINY -> 1;
            case SHORT, YEAR -> 2;
            case LONG, INT24 -> 4;
            case LONGLONG -> 8;
            default -> 0;
        };
    }
}
