package io.cdcstream.server.cli;

import io.cdcstream.job.DataFolder;
import io.cdcstream.server.net.Listener;
import io.cdcstream.server.net.ServerCertificate;
import io.cdcstream.server.protocol.MySqlProtocol;
import io.cdcstream.server.session.Account;
import io.cdcstream.server.session.Engine;
import io.cdcstream.server.session.Limits;
import io.cdcstream.server.session.Passwords;
import io.cdcstream.target.doris.DorisConfig;
import java.io.IOException;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.net.NetworkInterface;
import java.net.SocketException;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** A started server: its data folder, its engine and its port. */
final class Server implements AutoCloseable {
    private static final Logger LOG = LoggerFactory.getLogger(Server.class);

    private final DataFolder folder;
    private final Engine engine;
    private final Listener listener;
    private final Access access;
    private final String address;

    private Server(DataFolder folder, Engine engine, Listener listener, Access access, String address) {
        this.folder = folder;
        this.engine = engine;
        this.listener = listener;
        this.access = access;
        this.address = address;
    }

    /** Takes the folder and the port first, so that no job starts in a process that is about to fail. */
    static Server start(ServerOptions options) {
        if (options.logLevel != null) {
            Logging.show(options.logLevel);
        }
        ServerCertificate certificate = options.certificate();
        DorisConfig doris = options.doris.config().orElse(null);
        DataFolder folder = DataFolder.open(options.dataDir.path);
        Listener listener = null;
        try {
            folder.dedicateTo(doris != null);
            listener = bind(options.bind, options.port);
            Access access = new Access(folder.root());
            Passwords passwords = access.passwordsForServer();
            String address = Access.format(options.bind.getHostAddress(), listener.port());
            access.publishAddress(address);
            Limits limits = Limits.forHeap(Runtime.getRuntime().maxMemory());
            Engine engine = Engine.start(folder, options.memoryLimit, options.allowedLocations, limits, doris);
            listener.serve(new MySqlProtocol(engine, passwords, certificate));
            if (Access.passwordFromEnvironment(Account.ROOT).isEmpty()) {
                LOG.info("The password of root is in {}", access.passwordFile());
            }
            if (certificate == null && !options.bind.isLoopbackAddress()) {
                LOG.warn(
                        "Other machines can reach {}, and its traffic is not encrypted. Give --tls-cert and --tls-key",
                        address);
            }
            return new Server(folder, engine, listener, access, address);
        } catch (RuntimeException e) {
            if (listener != null) {
                listener.close();
            }
            folder.close();
            throw e;
        }
    }

    private static Listener bind(InetAddress host, int port) {
        try {
            return Listener.bind(new InetSocketAddress(host, port));
        } catch (IOException e) {
            throw new CommandFailure(
                    "Cannot listen on %s: %s. %s"
                            .formatted(
                                    Access.format(host.getHostAddress(), port),
                                    e.getMessage(),
                                    isLocal(host)
                                            ? "Stop what is using the port, or choose another with --port."
                                            : "Give --bind an address of this machine."),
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

    String readyLine() {
        return "cdc-stream is ready on " + address;
    }

    @Override
    public void close() throws IOException {
        try (folder;
                engine;
                listener) {
            access.withdrawAddress();
        }
    }
}
