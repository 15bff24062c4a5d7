package io.cdcstream.testing;

import static org.awaitility.Awaitility.await;

import com.mongodb.MongoException;
import com.mongodb.client.MongoClient;
import com.mongodb.client.MongoClients;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.attribute.PosixFilePermissions;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import org.bson.BsonDocument;

/** A running MongoDB replica set of one member. */
public final class MongoServer extends DatabaseServer {
    /** The setting for a server that is no replica set. */
    public static final String STANDALONE = "standalone";

    private static final String REPLICA_SET = "rs0";
    private static final String IMPATIENT = "/?serverSelectionTimeoutMS=2000&heartbeatFrequencyMS=500";
    private static final List<String> OPTIONS = List.of(
            "--auth",
            "--quiet",
            "--nounixsocket",
            "--wiredTigerCacheSizeGB=0.25",
            "--tlsMode=allowTLS",
            "--tlsAllowConnectionsWithoutCertificates",
            "--setParameter=diagnosticDataCollectionEnabled=false",
            "--setParameter=shutdownTimeoutMillisForSignaledShutdown=0",
            "--setParameter=scramSHA256IterationCount=5000");

    private final Supervised process;
    private final MongoClient client;

    private MongoServer(int port, Credentials credentials, Supervised process) {
        super(Ports.LOOPBACK, port, credentials);
        this.process = process;
        this.client = MongoClients.create("mongodb://%s:%s@%s%s".formatted(user(), password(), address(), IMPATIENT));
    }

    static MongoServer start(Installation installation, List<String> settings) throws IOException {
        Credentials credentials = Credentials.get();
        MongoServer server = Startup.run(
                installation,
                (folder, port) -> launch(installation, folder, port, settings),
                (folder, port, process) -> new MongoServer(port, credentials, process),
                MongoServer::answers);
        server.initiate(!settings.contains(STANDALONE));
        return server;
    }

    private static Supervised launch(Installation installation, Path folder, int port, List<String> settings)
            throws IOException {
        Path files = folder.resolve("credentials");
        Path certificate = Files.writeString(
                files.resolve("both.pem"),
                Files.readString(files.resolve(Credentials.CERTIFICATE))
                        + Files.readString(files.resolve(Credentials.KEY)));
        List<String> command = new ArrayList<>(List.of(installation.server().toString()));
        command.addAll(List.of("--bind_ip=" + Ports.LOOPBACK, "--port=" + port));
        command.add("--dbpath=" + Files.createDirectory(folder.resolve("data")));
        command.addAll(
                List.of("--tlsCertificateKeyFile=" + certificate, "--tlsCAFile=" + files.resolve(Credentials.CA)));
        command.addAll(OPTIONS);
        if (!settings.contains(STANDALONE)) {
            Path key = Files.setPosixFilePermissions(
                    files.resolve(Credentials.PASSWORD), PosixFilePermissions.fromString("r--------"));
            command.addAll(List.of("--replSet=" + REPLICA_SET, "--keyFile=" + key));
        }
        settings.stream()
                .filter(setting -> !setting.equals(STANDALONE))
                .forEach(setting -> command.add("--" + setting));
        ServerAccount.give(folder);
        return new Supervised(ServerAccount.command(command), folder, "KILL");
    }

    /** Until it has an account, a server lets a client on its own host set it up. */
    private void initiate(boolean replicaSet) {
        try (MongoClient anonymous = anonymous()) {
            if (replicaSet) {
                admin(
                        anonymous,
                        "{replSetInitiate: {_id: '%s', members: [{_id: 0, host: '%s'}]}}"
                                .formatted(REPLICA_SET, address()));
            }
            awaitPrimary(anonymous);
            admin(anonymous, "{createUser: '%s', pwd: '%s', roles: ['root']}".formatted(user(), password()));
        }
    }

    private boolean answers() {
        try (MongoClient anonymous = anonymous()) {
            return admin(anonymous, "{ping: 1}").containsKey("ok");
        } catch (MongoException e) {
            return false;
        }
    }

    private MongoClient anonymous() {
        return MongoClients.create("mongodb://" + address() + IMPATIENT);
    }

    private static void awaitPrimary(MongoClient through) {
        await("a primary")
                .pollInSameThread()
                .pollInterval(Duration.ofMillis(50))
                .atMost(Duration.ofMinutes(3))
                .ignoreExceptionsInstanceOf(MongoException.class)
                .until(() -> admin(through, "{hello: 1}")
                        .getBoolean("isWritablePrimary")
                        .getValue());
    }

    private static BsonDocument admin(MongoClient through, String command) {
        return through.getDatabase("admin").runCommand(BsonDocument.parse(command), BsonDocument.class);
    }

    public String address() {
        return host() + ":" + port();
    }

    /** The URI as a user would write it: no options and no account. */
    public String uri() {
        return "mongodb://" + address();
    }

    /** Kept in the database {@code admin}. */
    @Override
    public String user() {
        return "root";
    }

    /** The superuser's client, which the server closes. */
    public MongoClient client() {
        return client;
    }

    /** An empty database with a name of its own. */
    public MongoTestDatabase newDatabase() {
        return new MongoTestDatabase(this, newDatabaseName());
    }

    /** Shuts a private server down in good order, and starts it again on the same port and data. */
    public void restart() {
        restart("TERM");
    }

    public void crashAndRestart() {
        restart("KILL");
    }

    private void restart(String signal) {
        process.restart(signal);
        awaitPrimary(client);
    }

    @Override
    public void close() {
        client.close();
        process.stop();
    }

    @Override
    public String toString() {
        return Product.MONGODB.type();
    }
}
