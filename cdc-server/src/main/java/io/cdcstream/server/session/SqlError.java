package io.cdcstream.server.session;

import io.cdcstream.error.ErrorCode;

/** MySQL's error numbers and SQLSTATEs. Drivers drop the connection on a state that begins with 08. */
public enum SqlError {
    STORAGE(1030, "HY000"),
    OUT_OF_MEMORY(1037, "HY001"),
    TOO_MANY_CONNECTIONS(1040, "08004"),
    BAD_HANDSHAKE(1043, "08S01"),
    ACCESS_DENIED(1045, "28000"),
    UNKNOWN_COMMAND(1047, "HY000"),
    UNKNOWN_DATABASE(1049, "42000"),
    ALREADY_EXISTS(1050, "42S01"),
    UNKNOWN_COLUMN(1054, "42S22"),
    SYNTAX(1064, "42000"),
    EMPTY_QUERY(1065, "42000"),
    UNKNOWN_CONNECTION(1094, "HY000"),
    GENERAL(1105, "HY000"),
    UNKNOWN_CHARACTER_SET(1115, "42000"),
    UNKNOWN_TABLE(1146, "42S02"),
    PACKET_TOO_LARGE(1153, "08S01"),
    UNKNOWN_VARIABLE(1193, "HY000"),
    INCOMPLETE_ROLLBACK(1196, "HY000"),
    WRONG_ARGUMENTS(1210, "HY000"),
    NOT_PERMITTED(1227, "42000"),
    WRONG_VARIABLE_VALUE(1231, "42000"),
    NOT_SUPPORTED(1235, "42000"),
    LOG_UNREADABLE(1236, "HY000"),
    READ_ONLY_VARIABLE(1238, "HY000"),
    UNKNOWN_STATEMENT(1243, "HY000"),
    INVALID_CHARACTERS(1300, "HY000"),
    INTERRUPTED(1317, "70100"),
    WRONG_VALUE(1366, "HY000"),
    NO_CURSOR(1421, "HY000"),
    SOURCE_CONNECTION(1429, "HY000"),
    SOURCE_QUERY(1430, "HY000"),
    TOO_MANY_STATEMENTS(1461, "42000"),
    READ_ONLY_TRANSACTION(1792, "25006"),
    INTERNAL(1815, "HY000"),
    MALFORMED_PACKET(1835, "HY000"),
    TIMEOUT(3024, "HY000"),
    TLS_REQUIRED(3159, "HY000");

    private final int number;
    private final String state;

    SqlError(int number, String state) {
        this.number = number;
        this.state = state;
    }

    static SqlError of(ErrorCode code) {
        return switch (code) {
            case SYNTAX -> SYNTAX;
            case INVALID_STATEMENT -> GENERAL;
            case ALREADY_EXISTS -> ALREADY_EXISTS;
            case UNKNOWN_DATABASE -> UNKNOWN_DATABASE;
            case UNKNOWN_TABLE -> UNKNOWN_TABLE;
            case UNKNOWN_COLUMN -> UNKNOWN_COLUMN;
            case SOURCE_UNAVAILABLE, TABLE_BUSY -> SOURCE_CONNECTION;
            case SOURCE_MISCONFIGURED -> SOURCE_QUERY;
            case POSITION_LOST -> LOG_UNREADABLE;
            case UNSUPPORTED_CHANGE, DECISION_NEEDED -> NOT_SUPPORTED;
            case BAD_ROW -> WRONG_VALUE;
            case TARGET_UNAVAILABLE -> STORAGE;
            case CANCELLED -> INTERRUPTED;
            case INTERNAL -> INTERNAL;
        };
    }

    public int number() {
        return number;
    }

    String state() {
        return state;
    }
}
