package io.cdcstream.testing;

/** Something that not every server found on a machine can do. */
public enum Feature {
    /** Oracle's MySQL 8.0 or later rather than MariaDB: compressed transactions, SHA-2 logins. */
    MYSQL_8,
    /** Every source but MySQL 5.7. */
    RENAME_COLUMN,
    /** A JSON type of its own, which in MariaDB is text. */
    BINARY_JSON,
    /** Oracle's MySQL 9.0 or later: VECTOR. */
    MYSQL_9,
    /** MySQL 8.3 or later, with GTIDs on. */
    TAGGED_GTID,
    /** MySQL before 9.6, or MariaDB: the binlog lacks the rows that a foreign key changes. */
    UNLOGGED_CASCADES,
    /** MariaDB rather than Oracle's MySQL. */
    MARIADB,
    /** MySQL's GTID sets, which MariaDB's GTIDs are not. */
    GTID,
    /** Row filters and column lists in publications. */
    POSTGRES_15,
    /** Failover slots. */
    POSTGRES_17,
    /** Published generated columns. */
    POSTGRES_18,
    /** Encrypted connections, with a certificate signed by {@link SourceServer#caCertificate()}. */
    TLS
}
