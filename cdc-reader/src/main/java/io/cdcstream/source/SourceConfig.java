package io.cdcstream.source;

import java.time.ZoneId;
import org.jspecify.annotations.Nullable;

/** The checked settings of one source. */
public sealed interface SourceConfig {
    /** A source that is asked in SQL. */
    sealed interface Jdbc extends SourceConfig {
        Endpoint endpoint();
    }

    /** A MySQL or MariaDB server, whose log is read as the replica {@code serverId}. */
    record MySql(Endpoint endpoint, long serverId) implements Jdbc {}

    /** One database of a PostgreSQL server. */
    record Postgres(Endpoint endpoint, String database, SourceObject slot, SourceObject publication) implements Jdbc {}

    /**
     * A replica set of MongoDB.
     *
     * @param uri without credentials, and with only options that were checked
     * @param address its hosts, for messages
     * @param database the one that holds all collections, or null if they may lie in several
     * @param user empty if the server asks for no login
     * @param tls overrides the URI's option {@code tls}, unless it is disabled
     * @param zone of an offset's time that names none
     */
    record Mongo(
            String uri, String address, @Nullable String database, String user, Secret password, Tls tls, ZoneId zone)
            implements SourceConfig {}

    /** A slot or a publication. We create and drop our own; a user's must exist, and is never dropped. */
    record SourceObject(String name, boolean ours) {}
}
