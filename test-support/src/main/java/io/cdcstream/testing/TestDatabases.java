package io.cdcstream.testing;

import java.nio.file.Path;
import java.util.List;
import java.util.Optional;

/**
 * Real database servers, found as docs/testing.md describes. All of them stop, and their data is deleted, when the
 * JVM ends. Where no server can be had, the calling test ends as skipped.
 */
public final class TestDatabases {
    private static final Supply<Launcher, SourceServer> MYSQL = newSupply(Engine.MYSQL);
    private static final Supply<Launcher, SourceServer> POSTGRES = newSupply(Engine.POSTGRES);
    private static final Supply<Installation, MongoServer> MONGODB =
            new Supply<>(Product.MONGODB, provider -> provider.install(Product.MONGODB), MongoServer::start);

    private TestDatabases() {}

    /** The MySQL server that all tests in this JVM share. Do not close it. */
    public static SourceServer mysql() {
        return MYSQL.shared();
    }

    /** The PostgreSQL server that all tests in this JVM share. Do not close it. */
    public static SourceServer postgres() {
        return POSTGRES.shared();
    }

    /** The MongoDB replica set that all tests in this JVM share. Do not close it. */
    public static MongoServer mongodb() {
        return MONGODB.shared();
    }

    /** A private MongoDB server, with options such as {@code oplogSize=1}, or {@link MongoServer#STANDALONE}. */
    public static MongoServer startMongodb(String... settings) {
        return MONGODB.start(List.of(settings));
    }

    public static SourceServer shared(Engine engine) {
        return supply(engine).shared();
    }

    /** A private server, with settings such as {@code gtid-mode=OFF}, {@code skip-log-bin} or {@code ssl=off}. */
    public static SourceServer start(Engine engine, String... settings) {
        return supply(engine).start(List.of(settings));
    }

    /** The stock {@code mysql} client, if this machine has one. */
    public static Optional<Path> mysqlClient() {
        return MYSQL.launcher().mysqlClient().or(() -> Commands.find("mysql"));
    }

    private static Supply<Launcher, SourceServer> supply(Engine engine) {
        return engine == Engine.MYSQL ? MYSQL : POSTGRES;
    }

    private static Supply<Launcher, SourceServer> newSupply(Engine engine) {
        return new Supply<>(engine.product(), provider -> provider.find(engine), Launcher::start);
    }
}
