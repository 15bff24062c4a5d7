package io.cdcstream.regression.faults;

import io.cdcstream.regression.Build;
import io.cdcstream.regression.ServerProcess;
import io.cdcstream.testing.Engine;
import io.cdcstream.testing.FaultProxy;
import io.cdcstream.testing.Folders;
import io.cdcstream.testing.SourceServer;
import io.cdcstream.testing.SqlEndpoint;
import io.cdcstream.testing.TestDatabase;
import io.cdcstream.testing.TestDatabases;
import io.cdcstream.testing.doris.DorisStandIn;
import java.io.File;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** A private source, the proxy before it, the server on its disk, and the stand-in if that is the target. */
final class Rig implements AutoCloseable {
    static final String DATABASE = "db1";
    static final Duration SILENCE_LIMIT = Duration.ofSeconds(2);

    final TestDatabase source;
    final FaultProxy link;
    final @Nullable Disk disk = Disk.find().orElse(null);
    final @Nullable DorisStandIn doris;
    final ServerProcess server;
    private final Path scratch = Files.createTempDirectory("cdc-stream-faults");

    private final Path temporary = Files.createDirectory(scratch.resolve("tmp"));
    /** A file of the JVM options that change between two starts. */
    private final Path sharing = scratch.resolve("options");

    Rig(Path checkout, Options options) throws IOException {
        // Otherwise a crash takes commits from MySQL's tables that its binlog keeps.
        SourceServer database = options.source() == Engine.MYSQL
                ? TestDatabases.start(Engine.MYSQL, "innodb-flush-log-at-trx-commit=2")
                : TestDatabases.start(Engine.POSTGRES, "deadlock_timeout=50ms");
        source = database.newDatabase();
        link = new FaultProxy(database);
        doris = options.target() == Options.Target.DORIS_STAND_IN ? DorisStandIn.start() : null;

        String classPath = Build.classPath(checkout);
        if (options.sabotage() != null) {
            classPath = options.sabotage().compile(checkout, classPath, scratch) + File.pathSeparator + classPath;
        }
        // The small heap makes batches small, so that large transactions are cut.
        List<String> launcher = Build.launcher(
                QuickStart.inJars(classPath, scratch), "-Xmx96m", "-Djava.io.tmpdir=" + temporary, "@" + sharing);
        server = disk == null ? new ServerProcess(launcher) : disk.host(launcher);
        if (doris != null) {
            server.inFrontOf(doris);
        }
    }

    /** @param learning whether the JVM is to note the classes that it loads, until {@link #restartWithSharedClasses} */
    void start(boolean learning) throws IOException {
        Files.writeString(sharing, learning ? archiveOption("ArchiveClassesAtExit") : "");
        server.start().execute("CREATE DATABASE " + DATABASE);
    }

    /** Makes every later start cheaper. */
    void restartWithSharedClasses() throws IOException {
        server.stop();
        Files.writeString(sharing, archiveOption("SharedArchiveFile"));
        server.start();
    }

    private String archiveOption(String name) {
        return "-Xlog:disable \"-XX:%s=%s\"".formatted(name, scratch.resolve("classes.jsa"));
    }

    List<Mishap> possibleFaults() {
        return Stream.of(Mishap.values())
                .filter(fault -> fault != Mishap.DISK_FULL || disk != null)
                .filter(fault -> fault != Mishap.LOST_REPLY || doris != null)
                .toList();
    }

    SqlEndpoint target() {
        return server.in(DATABASE);
    }

    /** Through the proxy. The drivers count the limit in different units. */
    String jdbcUrl() {
        boolean mysql = source.server().engine() == Engine.MYSQL;
        return link.jdbcUrl(source) + "?socketTimeout="
                + (mysql ? SILENCE_LIMIT.toMillis() : SILENCE_LIMIT.toSeconds());
    }

    /** What the server has put into its temporary folder. */
    List<Path> temporaryFiles() {
        try (Stream<Path> entries = Files.list(temporary)) {
            return entries.toList();
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }

    @Override
    public void close() throws IOException {
        try (SourceServer database = source.server();
                link;
                doris;
                disk) {
            server.close();
        }
        Folders.delete(scratch);
    }
}
