package io.cdcstream.testing;

import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;

/** The command line options that make a server small, quick and fit for change capture. */
final class ServerOptions {
    private static final List<String> MYSQL_AND_MARIADB = List.of(
            "server-id=1",
            "log-bin=binlog",
            "binlog-format=ROW",
            "binlog-row-image=FULL",
            "default-time-zone=+08:00",
            "character-set-server=utf8mb4",
            "skip-name-resolve",
            "max-connections=300",
            "max-allowed-packet=64M",
            "performance-schema=OFF",
            "sync-binlog=0",
            "innodb-flush-log-at-trx-commit=0",
            "innodb-doublewrite=OFF",
            "innodb-use-native-aio=OFF",
            "innodb-flush-method=nosync",
            "innodb-buffer-pool-size=128M");
    private static final List<String> MYSQL = List.of(
            "gtid-mode=ON", "enforce-gtid-consistency=ON", "loose-mysqlx=OFF", "loose-innodb-redo-log-capacity=64M");
    private static final List<String> POSTGRES = List.of(
            "wal_level=logical",
            "max_replication_slots=100",
            "max_wal_senders=100",
            "max_connections=200",
            "max_prepared_transactions=20",
            "timezone=Asia/Shanghai",
            "shared_buffers=64MB",
            "fsync=off",
            "full_page_writes=off");

    private ServerOptions() {}

    static List<String> mysql(boolean mariaDb, Path credentials, List<String> extra) {
        List<String> settings = new ArrayList<>(MYSQL_AND_MARIADB);
        if (!mariaDb) {
            settings.addAll(MYSQL);
        }
        settings.add("ssl-ca=" + credentials.resolve(Credentials.CA));
        settings.add("ssl-cert=" + credentials.resolve(Credentials.CERTIFICATE));
        settings.add("ssl-key=" + credentials.resolve(Credentials.KEY));
        settings.addAll(extra);
        return asOptions(settings);
    }

    static List<String> postgres(Path credentials, List<String> extra) {
        List<String> settings = new ArrayList<>(POSTGRES);
        settings.add("ssl=on");
        settings.add("ssl_cert_file=" + credentials.resolve(Credentials.CERTIFICATE));
        settings.add("ssl_key_file=" + credentials.resolve(Credentials.KEY));
        settings.addAll(extra);
        return asOptions(settings);
    }

    private static List<String> asOptions(List<String> settings) {
        return settings.stream()
                .map(setting -> setting.startsWith("--") ? setting : "--" + setting)
                .toList();
    }
}
