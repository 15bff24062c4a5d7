package io.cdcstream.reader;

import io.cdcstream.source.Source;
import io.cdcstream.source.SourceConfig;
import io.cdcstream.source.mongodb.MongoSource;
import io.cdcstream.source.mysql.MySqlSource;
import io.cdcstream.source.postgres.PostgresSource;

/** Opens the source that a configuration names. */
public final class Sources {
    private Sources() {}

    public static Source open(SourceConfig config) {
        if (config instanceof SourceConfig.MySql mysql) {
            return new MySqlSource(mysql);
        }
        if (config instanceof SourceConfig.Mongo mongo) {
            return new MongoSource(mongo);
        }
        return new PostgresSource((SourceConfig.Postgres) config);
    }
}
