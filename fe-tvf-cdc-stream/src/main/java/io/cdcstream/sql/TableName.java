package io.cdcstream.sql;

/** A target table. */
public record TableName(String database, String name) {
    @Override
    public String toString() {
        return database + "." + name;
    }
}
