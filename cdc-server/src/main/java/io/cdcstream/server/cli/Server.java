package io.cdcstream.server.cli;

import io.cdcstream.job.folder.DataFolder;
import io.cdcstream.server.http.HttpProtocol;
import io.cdcstream.server.http.JobHistory;
import io.cdcstream.server.net.Listener;
import io.cdcstream.server.net.ServerCertificate;
import io.cdcstream.server.protocol.MySqlProtocol;
import io.cdcstream.server.session.Account;
import io.cdcstream.server.session.Engine;
import io.cdcstream.server.session.Passwords;
import io.cdcstream.server.session.ServerLimits;
import io.cdcstream.target.doris.DorisConfig;
import java.io.Closeable;
import java.io.IOException;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.net.NetworkInterface;
import java.net.SocketException;
import java.util.ArrayDeque;
import java.util.Deque;
import java.util.Optional;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** A started server: its data folder, its engine and its two ports. */
final class Server implements AutoCloseable {
    private static final Logger LOG = LoggerFactory.getLogger(Server.class);

    private final Parts parts;
    private final Engine engine;
    private final String readyText;

    /** What has been opened. It is closed in the reverse order, all of it even if some fails. */
    private static final class Parts implements AutoCloseable {
        private final Deque<Closeable> opened = new ArrayDeque<>();

        void add(Closeable part) {
            opened.push(part);
        }

        @Override
        public void close() throws IOException {
            if (!opened.isEmpty()) {
                try (Parts rest = this) {
                    rest.opened.pop().close();
                }
            }
        }
    }

    private Server(Parts parts, Engine engine, String readyText) {
        this.parts = parts;
        this.engine = engine;
        this.readyText = readyText;
    }

    static Server start(ServerOptions options) {
        if (options.logLevel != null) {
            Logging.show(options.logLevel);
        }
        Parts parts = new Parts();
        try {
            return start(options, parts);
        } catch (RuntimeException e) {
            try {
                parts.close();
            } catch (IOException also) {
                e.addSuppressed(also);
            }
            throw e;
        }
    }

    /** Takes the folder and the ports first, so that no job starts in a process that is about to fail. */
    private static Server start(ServerOptions options, Parts parts) {
        ServerCertificate certificate = options.certificate();
        DorisConfig doris = options.doris.config().orElse(null);
        DataFolder folder = DataFolder.open(options.dataDir.path);
        parts.add(folder::close);
        folder.dedicateTo(doris != null);
        Listener sql = bind(options.bind, options.port, "--port");
        parts.add(sql::close);
        Listener http = bind(options.bind, options.httpPort(), "--http-port");
        parts.add(http::close);

        ServerAccess access = new ServerAccess(folder.root());
        Passwords passwords = access.passwordsForServer();
        String host = options.bind.getHostAddress();
        String address = ServerAccess.format(host, sql.port());
        access.publishAddress(address);
        parts.add(access::withdrawAddress);

        ServerLimits limits = ServerLimits.forHeap(Runtime.getRuntime().maxMemory());
        Engine engine = Engine.start(folder, options.memoryLimit, options.allowedLocations, limits, doris);
        parts.add(engine::close);
        JobHistory history = new JobHistory(engine::jobs);
        parts.add(history::close);
        // Once more, since clients must be gone before the engine closes.
        parts.add(sql::close);
        parts.add(http::close);
        sql.serve(new MySqlProtocol(engine, passwords, certificate));
        http.serve(new HttpProtocol(engine, history, passwords, certificate));

        if (ServerAccess.passwordFromEnvironment(Account.ROOT).isEmpty()) {
            LOG.info("The password of root is in {}", access.passwordFile());
        }
        exposureWarning(options).ifPresent(warning -> Console.system().note("cdc-stream: Warning: " + warning));
        String page = (certificate == null ? "http://" : "https://") + ServerAccess.format(host, http.port()) + "/";
        return new Server(
                parts, engine, "cdc-stream is ready on %s\nIts status page is at %s".formatted(address, page));
    }

    static Optional<String> exposureWarning(ServerOptions options) {
        if (options.bind.isLoopbackAddress() || options.certificateFile != null) {
            return Optional.empty();
        }
        return Optional.of(
                "Other machines can reach %s, and without TLS they can read the passwords and rows that pass. Give --tls-cert and --tls-key."
                        .formatted(options.bind.getHostAddress()));
    }

    private static Listener bind(InetAddress host, int port, String option) {
        try {
            return Listener.bind(new InetSocketAddress(host, port));
        } catch (IOException e) {
            String fix = isLocal(host)
                    ? "Stop what is using the port, or choose another with %s.".formatted(option)
                    : "Give --bind an address of this machine.";
            throw new CommandFailure(
                    "Cannot listen on %s: %s. %s"
                            .formatted(ServerAccess.format(host.getHostAddress(), port), e.getMessage(), fix),
                    e);
        }
    }

    private static boolean isLocal(InetAddress host) {
        try {
            return host.isAnyLocalAddress()
                    || host.isLoopbackAddress()
                    || NetworkInterface.getByInetAddress(host) != null;
        } catch (SocketException e) {
            return false;
        }
    }

    Engine engine() {
        return engine;
    }

    String readyText() {
        return readyText;
    }

    @Override
    public void close() throws IOException {
        parts.close();
    }
}
