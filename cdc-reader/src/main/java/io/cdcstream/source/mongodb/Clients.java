package io.cdcstream.source.mongodb;

import com.mongodb.AuthenticationMechanism;
import com.mongodb.ConnectionString;
import com.mongodb.MongoClientSettings;
import com.mongodb.MongoCredential;
import com.mongodb.client.MongoClient;
import com.mongodb.client.MongoClients;
import com.mongodb.connection.ServerMonitoringMode;
import io.cdcstream.error.CdcException;
import io.cdcstream.error.ErrorCode;
import io.cdcstream.source.SourceConfig;
import io.cdcstream.source.Tls;
import java.time.Duration;
import java.util.concurrent.TimeUnit;

/** Sets the driver up from a source's settings. */
final class Clients {
    private static final Duration SILENCE_LIMIT = Duration.ofSeconds(60);
    private static final int CONNECT_SECONDS = 10;
    /** {@link Server} notices silence. The socket's own limit only frees the thread that was left waiting. */
    private static final int SOCKET_PATIENCE = 60;

    private Clients() {}

    /** Asks the DNS, if the URI is {@code mongodb+srv}. */
    static ConnectionString parse(SourceConfig.Mongo config) {
        try {
            // With an account in it, the driver works out where that is kept. The real one never enters a text.
            return new ConnectionString(
                    config.user().isEmpty() ? config.uri() : config.uri().replaceFirst("://", "://user:password@"));
        } catch (IllegalArgumentException e) {
            throw new CdcException(
                    ErrorCode.INVALID_STATEMENT,
                    "Invalid value for key 'uri': " + e.getMessage() + ".",
                    "Correct that option.",
                    e);
        }
    }

    static Duration silenceLimit(ConnectionString uri) {
        Integer given = uri.getSocketTimeout();
        return given == null || given <= 0 ? SILENCE_LIMIT : Duration.ofMillis(given);
    }

    static MongoClient open(SourceConfig.Mongo config, ConnectionString uri) {
        long socketMillis = Math.min(silenceLimit(uri).toMillis() * SOCKET_PATIENCE, Integer.MAX_VALUE);
        MongoClientSettings.Builder settings = MongoClientSettings.builder()
                .applicationName("cdc-stream")
                .applyToClusterSettings(cluster -> cluster.serverSelectionTimeout(CONNECT_SECONDS, TimeUnit.SECONDS))
                .applyConnectionString(uri)
                .applyToSocketSettings(socket -> socket.readTimeout(socketMillis, TimeUnit.MILLISECONDS))
                // Streaming takes a second connection and thread for each member, in each job.
                .applyToServerSettings(server -> server.serverMonitoringMode(ServerMonitoringMode.POLL))
                .retryReads(false);
        if (config.tls().mode() != Tls.Mode.DISABLE) {
            settings.applyToSslSettings(ssl -> ssl.enabled(true)
                    .invalidHostNameAllowed(true)
                    .context(config.tls().context()));
        }
        MongoCredential named = uri.getCredential();
        if (named != null) {
            settings.credential(credential(config, named));
        }
        return MongoClients.create(settings.build());
    }

    private static MongoCredential credential(SourceConfig.Mongo config, MongoCredential named) {
        char[] password = config.password().reveal().toCharArray();
        MongoCredential negotiated = MongoCredential.createCredential(config.user(), named.getSource(), password);
        AuthenticationMechanism mechanism = named.getAuthenticationMechanism();
        return mechanism == null ? negotiated : negotiated.withMechanism(mechanism);
    }
}
