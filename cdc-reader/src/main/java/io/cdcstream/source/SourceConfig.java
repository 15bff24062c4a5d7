package io.cdcstream.source;

/** The checked settings of one source. */
public sealed interface SourceConfig {
    Endpoint endpoint();

    /** A MySQL or MariaDB server, whose log is read as the replica {@code serverId}. */
    record MySql(Endpoint endpoint, long serverId) implements SourceConfig {}

    /** One database of a PostgreSQL server. */
    record Postgres(Endpoint endpoint, String database, SourceObject slot, SourceObject publication)
            implements SourceConfig {}

    /** A slot or a publication. We create and drop our own; a user's must exist, and is never dropped. */
    record SourceObject(String name, boolean ours) {}
}
