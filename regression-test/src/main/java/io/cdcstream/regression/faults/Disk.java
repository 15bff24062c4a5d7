package io.cdcstream.regression.faults;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.cdcstream.regression.ServerProcess;
import java.io.IOException;
import java.io.OutputStream;
import java.io.UncheckedIOException;
import java.nio.channels.FileChannel;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardOpenOption;
import java.util.List;
import java.util.Optional;
import java.util.stream.Stream;

/** A way to make the operating system refuse a server's writes to its data folder. */
sealed interface Disk extends AutoCloseable {
    /** The best way that this machine allows. */
    static Optional<Disk> find() {
        return Tmpfs.open()
                .or(() -> succeeds(List.of("prlimit", "--version")) ? Optional.of(new SizeLimit()) : Optional.empty());
    }

    /** Gives a server, not yet started, whose data folder is on this disk. */
    ServerProcess host(List<String> launcher) throws IOException;

    /** Can be repeated, to take what the server has freed since. */
    void fill(ServerProcess server);

    void free(ServerProcess server);

    @Override
    void close();

    /** A small file system in a mount namespace, which needs no privilege and goes with its last process. */
    record Tmpfs(Process keeper) implements Disk {
        private static final String SIZE = "size=192m";

        static Optional<Disk> open() {
            if (!succeeds(List.of(
                            "unshare", "-Urm", "mount", "-t", "tmpfs", "trial", System.getProperty("java.io.tmpdir")))
                    || !succeeds(List.of("nsenter", "--version"))) {
                return Optional.empty();
            }
            try {
                // Its input is a pipe from this JVM, so it ends when the JVM does.
                Process keeper = new ProcessBuilder("unshare", "-Urm", "sh", "-c", "echo; exec cat").start();
                return keeper.getInputStream().read() < 0 ? Optional.empty() : Optional.of(new Tmpfs(keeper));
            } catch (IOException e) {
                throw new UncheckedIOException(e);
            }
        }

        @Override
        public ServerProcess host(List<String> launcher) throws IOException {
            ServerProcess server = new ServerProcess(inside(launcher));
            String folder = Files.createDirectory(server.dataFolder()).toString();
            run(inside(List.of("mount", "-t", "tmpfs", "-o", SIZE, "data", folder)));
            return server;
        }

        private List<String> inside(List<String> command) {
            Stream<String> enter = Stream.of("nsenter", "-t", "" + keeper.pid(), "-U", "-m", "--preserve-credentials");
            return Stream.concat(enter, command.stream()).toList();
        }

        private Path ballast(ServerProcess server) {
            return Path.of("/proc/" + keeper.pid() + "/root" + server.dataFolder(), ".ballast");
        }

        @Override
        public void fill(ServerProcess server) {
            byte[] zeros = new byte[1 << 20];
            try (OutputStream out =
                    Files.newOutputStream(ballast(server), StandardOpenOption.CREATE, StandardOpenOption.APPEND)) {
                while (true) {
                    out.write(zeros);
                }
            } catch (IOException e) {
                if (!String.valueOf(e.getMessage()).contains("No space left")) {
                    throw new UncheckedIOException(e);
                }
            }
        }

        /** Of a full disk. */
        void leave(ServerProcess server, int bytes) throws IOException {
            try (FileChannel file = FileChannel.open(ballast(server), StandardOpenOption.WRITE)) {
                file.truncate(file.size() - bytes);
            }
        }

        @Override
        public void free(ServerProcess server) {
            try {
                Files.delete(ballast(server));
            } catch (IOException e) {
                throw new UncheckedIOException(e);
            }
        }

        @Override
        public void close() {
            keeper.destroyForcibly();
        }

        @Override
        public String toString() {
            return "a tmpfs";
        }
    }

    /** Lets no file of the process grow. */
    record SizeLimit() implements Disk {
        @Override
        public ServerProcess host(List<String> launcher) throws IOException {
            return new ServerProcess(launcher);
        }

        @Override
        public void fill(ServerProcess server) {
            limit(server, "0");
        }

        @Override
        public void free(ServerProcess server) {
            limit(server, "unlimited");
        }

        private static void limit(ServerProcess server, String bytes) {
            if (server.isAlive()) {
                run(List.of("prlimit", "--pid", "" + server.pid(), "--fsize=" + bytes + ":"));
            }
        }

        @Override
        public void close() {}

        @Override
        public String toString() {
            return "prlimit --fsize";
        }
    }

    private static boolean succeeds(List<String> command) {
        try {
            run(command);
            return true;
        } catch (UncheckedIOException e) {
            return false;
        }
    }

    private static void run(List<String> command) {
        try {
            Process process =
                    new ProcessBuilder(command).redirectErrorStream(true).start();
            String printed = new String(process.getInputStream().readAllBytes(), UTF_8);
            if (process.onExit().join().exitValue() != 0) {
                throw new IOException(command + " failed: " + printed);
            }
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }
}
