package io.cdcstream.testing.rocketmq;

import static org.awaitility.Awaitility.await;

import io.cdcstream.testing.ChildJvm;
import io.cdcstream.testing.Folders;
import io.cdcstream.testing.Ports;
import io.cdcstream.testing.Supervised;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import java.util.stream.Stream;

/** A name server and one broker in a child JVM, which ends with this one. Needs none of RocketMQ's classes itself. */
public final class RocketMq implements AutoCloseable {
    /** The setting under which the broker lets in only {@link #ACCESS_KEY} with {@link #SECRET_KEY}. */
    public static final String ACL = "authenticationEnabled=true";

    public static final String ACCESS_KEY = "feeder";
    public static final String SECRET_KEY = "s3cret-of-the-broker";

    static final String SETTINGS = "broker.properties";
    static final String HELD = "held";
    static final String READY = "ready";
    static final String STOP = "stop";

    private static final Duration PATIENCE = Duration.ofMinutes(3);

    private final Path folder;
    private final int nameServerPort;
    private final Supervised process;

    private RocketMq(Path folder, int nameServerPort, Supervised process) {
        this.folder = folder;
        this.nameServerPort = nameServerPort;
        this.process = process;
    }

    /** Takes lines of a {@code broker.conf}, such as {@code maxMessageSize=65536} */
    public static RocketMq start(String... settings) throws IOException {
        Path folder = Files.createTempDirectory("cdc-stream-rocketmq");
        int nameServerPort = Ports.free();
        Files.createFile(folder.resolve(HELD));
        List<String> command = ChildJvm.command(
                List.of(
                        "-Xmx512m",
                        "-XX:+UseSerialGC",
                        "--add-opens=java.base/java.nio=ALL-UNNAMED",
                        "--add-opens=java.base/sun.nio.ch=ALL-UNNAMED",
                        "--add-opens=java.base/jdk.internal.ref=ALL-UNNAMED",
                        "-Duser.home=" + folder,
                        "-Djava.io.tmpdir=" + folder),
                ChildJvm.classPathOf(RocketMq.class),
                RocketMq.class.getName() + "Main",
                Integer.toString(nameServerPort),
                Integer.toString(brokerPort(nameServerPort)));
        RocketMq started = new RocketMq(folder, nameServerPort, new Supervised(command, folder, "KILL"));
        started.resume(settings);
        return started;
    }

    /** As {@code host:port}. */
    public String nameServer() {
        return Ports.LOOPBACK + ":" + nameServerPort;
    }

    /** Counts the entries in the files of the topic's queues. Each has the message's offset, its size and a hash. */
    public long messagesIn(String topic) throws IOException {
        long count = 0;
        try (Stream<Path> paths =
                Files.walk(folder.resolve("store/consumequeue").resolve(topic))) {
            for (Path file : paths.filter(Files::isRegularFile).toList()) {
                ByteBuffer entries = ByteBuffer.wrap(Files.readAllBytes(file));
                for (int size = Long.BYTES; size < entries.limit(); size += 2 * Long.BYTES + Integer.BYTES) {
                    count += entries.getInt(size) > 0 ? 1 : 0;
                }
            }
        }
        return count;
    }

    /** Shuts the broker down in order, and ends both servers. They stay down until {@link #resume}. */
    public void halt() throws IOException {
        // A file asks for it, since a supervised JVM inherits deafness to SIGTERM.
        Files.createFile(folder.resolve(STOP));
        await("RocketMQ's end").pollInSameThread().atMost(PATIENCE).until(process::hasStopped);
        Files.delete(folder.resolve(STOP));
        crash();
    }

    /** The same as by {@code kill -9}. */
    public void crash() throws IOException {
        Files.createFile(folder.resolve(HELD));
        process.restart("KILL");
        Files.delete(folder.resolve(READY));
    }

    /** While halted: deletes all messages and keeps the topics, as the loss of a disk's unflushed end would in part. */
    public void loseMessages() throws IOException {
        for (String part : List.of("commitlog", "consumequeue", "index", "checkpoint", "abort")) {
            Folders.delete(folder.resolve("store").resolve(part));
        }
    }

    /** Starts both servers on their ports and files, with only these settings. */
    public void resume(String... settings) throws IOException {
        Files.write(folder.resolve(SETTINGS), List.of(settings));
        Files.delete(folder.resolve(HELD));
        await("RocketMQ's start")
                .pollInSameThread()
                .atMost(PATIENCE)
                .until(() -> process.hasStopped() || Files.exists(folder.resolve(READY)));
        if (process.hasStopped()) {
            String log = process.log();
            close();
            throw new IOException("RocketMQ did not start:\n" + log);
        }
    }

    @Override
    public void close() {
        process.close();
    }

    /** A broker also listens two ports below its own. */
    private static int brokerPort(int taken) {
        while (true) {
            int port = Ports.free();
            if (port != taken && port - 2 != taken && Ports.isFree(port - 2)) {
                return port;
            }
        }
    }
}
