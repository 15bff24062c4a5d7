package io.cdcstream.server.cli;

import io.cdcstream.source.Secret;
import java.io.IOException;
import java.net.InetSocketAddress;
import java.nio.file.Path;
import java.sql.SQLException;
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
        Access access = new Access(dataDir.path);
        Secret password = access.password()
                .orElseThrow(() -> new CommandFailure(
                        "There is no password in %s. Give the server's --data-dir, or set %s as for the server."
                                .formatted(access.passwordFile().toAbsolutePath(), Access.PASSWORD_VARIABLE)));
        InetSocketAddress published = access.address()
                .orElseGet(() -> InetSocketAddress.createUnresolved("127.0.0.1", ServerOptions.DEFAULT_PORT));
        String address = Access.format(
                host == null ? published.getHostString() : host, port == null ? published.getPort() : port);
        return SqlClient.connect(address, password, database, console, tables || console.isTerminal());
    }
}
