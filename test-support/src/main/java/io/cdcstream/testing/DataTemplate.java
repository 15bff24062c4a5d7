package io.cdcstream.testing;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.UUID;

/** An initialised data folder, cached because copying one is many times quicker than making it. */
final class DataTemplate {
    private DataTemplate() {}

    static Path of(Installation installation, Credentials credentials) throws IOException {
        UUID identity = UUID.nameUUIDFromBytes((installation + credentials.password()).getBytes(UTF_8));
        return Cache.entry("data-" + installation.product().type() + "-" + identity, template -> {
            Path work = Files.createTempDirectory("cdc-stream-init");
            try {
                List<String> command = installation.product() == Product.MYSQL
                        ? prepareMysql(installation, credentials, work)
                        : preparePostgres(installation, credentials, work);
                ServerAccount.give(work);
                Commands.run(ServerAccount.command(command));
                // Without this file, each copy makes a server UUID of its own.
                Files.deleteIfExists(work.resolve("data/auto.cnf"));
                Folders.copy(work.resolve("data"), template);
            } finally {
                Folders.delete(work);
            }
        });
    }

    private static List<String> prepareMysql(Installation installation, Credentials credentials, Path work)
            throws IOException {
        if (installation.isMariaDb()) {
            return prepareMariaDb(installation, credentials, work);
        }
        String accounts = """
                ALTER USER root@localhost IDENTIFIED BY '%1$s';
                CREATE USER root@'%%' IDENTIFIED BY '%1$s';
                GRANT ALL ON *.* TO root@'%%' WITH GRANT OPTION;
                """.formatted(credentials.password());
        Path script = Files.writeString(work.resolve("accounts.sql"), accounts);
        return List.of(
                installation.server().toString(),
                "--no-defaults",
                "--initialize-insecure",
                "--skip-log-bin",
                "--innodb-flush-method=nosync",
                "--innodb-use-native-aio=OFF",
                "--loose-innodb-redo-log-capacity=8M",
                "--init-file=" + script,
                "--datadir=" + work.resolve("data"));
    }

    private static List<String> prepareMariaDb(Installation installation, Credentials credentials, Path work)
            throws IOException {
        // Accounts can be changed during the installation only once the grant tables are loaded.
        String accounts = """
                FLUSH PRIVILEGES;
                DELETE FROM mysql.global_priv WHERE user = 'root';
                FLUSH PRIVILEGES;
                CREATE USER root@'%%' IDENTIFIED BY '%s';
                GRANT ALL ON *.* TO root@'%%' WITH GRANT OPTION;
                """.formatted(credentials.password());
        Path script = Files.writeString(work.resolve("accounts.sql"), accounts);
        return List.of(
                installation.home().resolve("scripts/mariadb-install-db").toString(),
                "--no-defaults",
                "--skip-name-resolve",
                "--skip-test-db",
                "--basedir=" + installation.home(),
                "--extra-file=" + script,
                "--datadir=" + work.resolve("data"));
    }

    private static List<String> preparePostgres(Installation installation, Credentials credentials, Path work)
            throws IOException {
        Path password = Files.writeString(work.resolve("password"), credentials.password());
        return List.of(
                installation.server().resolveSibling("initdb").toString(),
                "--username=postgres",
                "--pwfile=" + password,
                "--auth=scram-sha-256",
                "--encoding=UTF8",
                "--locale=C",
                "--no-sync",
                "--pgdata=" + work.resolve("data"));
    }
}
