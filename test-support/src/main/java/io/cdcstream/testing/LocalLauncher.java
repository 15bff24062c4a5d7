package io.cdcstream.testing;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;

/** Runs an installation's server on loopback, in a temporary folder. */
record LocalLauncher(Installation installation) implements Launcher {
    @Override
    public SourceServer start(List<String> settings) throws IOException {
        Path template = DataTemplate.of(installation, Credentials.get());
        return start(settings, data -> Folders.copy(template, data));
    }

    private interface DataMaker {
        void make(Path absentFolder) throws IOException;
    }

    /** A server of ours, with the folder that holds its data. */
    private record Running(LocalLauncher launcher, Supervised process, Path data) implements ServerControl {
        @Override
        public void stop() {
            process.stop();
        }

        @Override
        public void restart(String signal) {
            process.restart(signal);
        }

        @Override
        public SourceServer copy(boolean standby, List<String> settings) throws IOException {
            return launcher.start(settings, copy -> {
                Folders.copy(data, copy);
                Files.delete(copy.resolve("postmaster.pid"));
                if (standby) {
                    Folders.delete(copy.resolve("pg_replslot"));
                    Folders.createPrivate(copy.resolve("pg_replslot"));
                    Files.createFile(copy.resolve("standby.signal"));
                }
            });
        }
    }

    private SourceServer start(List<String> settings, DataMaker maker) throws IOException {
        Credentials credentials = Credentials.get();
        return Startup.run(
                installation,
                (folder, port) -> {
                    maker.make(folder.resolve("data"));
                    ServerAccount.give(folder);
                    return launch(folder, port, settings);
                },
                (folder, port, process) -> new SourceServer(
                        Engine.valueOf(installation.product().name()),
                        Ports.LOOPBACK,
                        port,
                        credentials,
                        new Running(this, process, folder.resolve("data"))),
                SourceServer::acceptsLogins);
    }

    private Supervised launch(Path folder, int port, List<String> settings) throws IOException {
        List<String> command = new ArrayList<>(List.of(installation.server().toString()));
        Path data = folder.resolve("data");
        Path credentials = folder.resolve("credentials");
        if (installation.product() == Product.POSTGRES) {
            command.addAll(List.of("-D", data.toString(), "-h", Ports.LOOPBACK, "-k", "", "--port=" + port));
            command.addAll(ServerOptions.postgres(credentials, settings));
            // Unlike KILL, QUIT also ends the backends and frees their shared memory.
            return new Supervised(ServerAccount.command(command), folder, "QUIT");
        }
        command.addAll(List.of("--no-defaults", "--basedir=" + installation.home(), "--datadir=" + data));
        command.addAll(List.of("--bind-address=" + Ports.LOOPBACK, "--port=" + port, "--socket=mysql.sock"));
        command.addAll(List.of("--tmpdir=" + folder, "--secure-file-priv=" + folder));
        if (installation.majorVersion() < 8) {
            // conda-forge's 5.7 keeps its error messages where the server does not look.
            command.add("--lc-messages-dir=" + installation.home().resolve("share/mysql"));
        }
        command.addAll(ServerOptions.mysql(installation.isMariaDb(), credentials, settings));
        return new Supervised(ServerAccount.command(command), folder, "KILL");
    }

    @Override
    public Optional<Path> mysqlClient() {
        return Optional.of(installation.home().resolve("bin/mysql")).filter(Files::isExecutable);
    }
}
