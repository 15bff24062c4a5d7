package io.cdcstream.server.cli;

import io.cdcstream.server.session.Account;
import io.cdcstream.source.Secret;
import java.io.IOException;
import java.net.InetSocketAddress;
import java.nio.file.Path;
import java.sql.SQLException;
import java.util.Optional;
import java.util.concurrent.Callable;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.ArgGroup;
import picocli.CommandLine.Command;
import picocli.CommandLine.ExitCode;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Option;
import picocli.CommandLine.Parameters;

@Command(
        name = "sql",
        description =
                "Sends statements to a running server: those of -e, a file or standard input, else from a prompt.")
final class SqlCommand implements Callable<Integer> {
    @ArgGroup
    Input input = new Input();

    @Mixin
    DataDirOption dataDir = new DataDirOption();

    @Option(names = "--host", paramLabel = "HOST", description = "The server's host, if not the data folder's.")
    @Nullable
    String host;

    @Option(
            names = "--port",
            paramLabel = "PORT",
            converter = ServerOptions.Port.class,
            description = "The server's port, if not the data folder's.")
    @Nullable
    Integer port;

    @Option(
            names = {"-u", "--user"},
            paramLabel = "USER",
            description = "root (the default), or monitor, whose password is read from CDC_STREAM_MONITOR_PASSWORD.")
    Account account = Account.ROOT;

    @Option(
            names = "--tls-ca",
            paramLabel = "FILE",
            description = "Insist on TLS, with a certificate that this CA (in PEM form) has signed for the host.")
    @Nullable
    Path ca;

    @Option(
            names = {"-D", "--database"},
            paramLabel = "NAME",
            description = "The database to use.")
    String database = "";

    @Option(
            names = {"-t", "--table"},
            description = "Print tables even when not on a terminal.")
    boolean tables;

    static final class Input {
        @Option(
                names = {"-e", "--execute"},
                paramLabel = "SQL",
                description = "The statements to run.")
        @Nullable
        String sql;

        @Parameters(paramLabel = "FILE.sql", description = "A file of statements to run.")
        @Nullable
        Path file;
    }

    @Override
    public Integer call() throws IOException, SQLException {
        Console console = Console.system();
        SqlFile statements = readInput(console);
        try (SqlClient client = connect(console)) {
            if (statements == null) {
                Prompt.run(client, console);
            } else {
                client.run(statements);
            }
        }
        return ExitCode.OK;
    }

    private @Nullable SqlFile readInput(Console console) throws IOException {
        if (input.sql != null) {
            return SqlFile.typed(input.sql);
        }
        if (input.file != null && !input.file.toString().equals("-")) {
            return SqlFile.read(input.file);
        }
        return console.isTerminal() ? null : SqlFile.read("stdin", System.in);
    }

    private SqlClient connect(Console console) {
        ServerAccess access = new ServerAccess(dataDir.path);
        Secret password = access.password(account)
                .orElseThrow(() -> new CommandFailure(
                        account == Account.ROOT
                                ? "There is no password in %s. Give the server's --data-dir, or set %s as for the server."
                                        .formatted(access.passwordFile().toAbsolutePath(), account.passwordVariable())
                                : "Set %s as for the server.".formatted(account.passwordVariable())));
        // Whoever names the server in full need not be able to read its data folder.
        InetSocketAddress published = (host != null && port != null
                        ? Optional.<InetSocketAddress>empty()
                        : access.address())
                .orElseGet(() -> InetSocketAddress.createUnresolved("127.0.0.1", ServerOptions.DEFAULT_PORT));
        String address = ServerAccess.format(
                host == null ? published.getHostString() : host, port == null ? published.getPort() : port);
        return new SqlClient(
                new SqlLogin(address, account, password, database, ca).connect(),
                console,
                tables || console.isTerminal());
    }
}
