package io.cdcstream.source.mysql;

import static java.util.stream.Collectors.joining;
import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import io.cdcstream.testing.SourceServer;
import java.time.Duration;
import java.util.List;
import java.util.function.IntFunction;
import java.util.stream.IntStream;

/** What an administrator does to a private server, in the words of whichever release it is. */
final class Admin {
    static final Duration DEADLINE = Duration.ofSeconds(90);

    private static final String ERRORS = """
            SELECT LAST_ERROR_MESSAGE FROM performance_schema.replication_connection_status WHERE LAST_ERROR_NUMBER
            UNION SELECT LAST_ERROR_MESSAGE FROM performance_schema.replication_applier_status_by_worker WHERE LAST_ERROR_NUMBER
            """;

    private Admin() {}

    /** An INSERT into {@code t} of a row for each number. */
    static String insert(int first, int last, IntFunction<String> row) {
        return IntStream.rangeClosed(first, last).mapToObj(row).collect(joining("), (", "INSERT INTO t VALUES (", ")"));
    }

    static void resetBinlog(SourceServer server) {
        either(server, "RESET BINARY LOGS AND GTIDS", "RESET MASTER");
    }

    static void purge(SourceServer server) {
        server.execute("FLUSH BINARY LOGS");
        purgeOlder(server);
    }

    /** A file stays while the server still counts a reader as connected to it. */
    static void purgeOlder(SourceServer server) {
        await().atMost(DEADLINE).pollDelay(Duration.ZERO).until(() -> {
            List<List<String>> files = server.query("SHOW BINARY LOGS");
            server.execute(
                    "PURGE BINARY LOGS TO '" + files.get(files.size() - 1).get(0) + "'");
            return server.query("SHOW BINARY LOGS").size() == 1;
        });
    }

    static void pointAt(SourceServer replica, SourceServer primary, boolean byGtids) {
        String change =
                "CHANGE MASTER TO MASTER_HOST = '%s', MASTER_PORT = %d, MASTER_USER = '%s', MASTER_PASSWORD = '%s'%s"
                        .formatted(
                                primary.host(),
                                primary.port(),
                                primary.user(),
                                primary.password(),
                                byGtids ? ", MASTER_AUTO_POSITION = 1" : "");
        either(
                replica,
                change.replace("CHANGE MASTER", "CHANGE REPLICATION SOURCE").replace("MASTER_", "SOURCE_")
                        + ", GET_SOURCE_PUBLIC_KEY = 1",
                change);
    }

    static void replicate(SourceServer replica, SourceServer primary) {
        pointAt(replica, primary, true);
        either(replica, "START REPLICA", "START SLAVE");
    }

    static void startApplier(SourceServer replica) {
        either(replica, "START REPLICA SQL_THREAD", "START SLAVE SQL_THREAD");
    }

    static void filter(SourceServer replica, String ignoredTables) {
        replica.execute("CHANGE REPLICATION FILTER REPLICATE_IGNORE_TABLE = " + ignoredTables);
    }

    /** Older servers let go of a prepared transaction only some time after its connection has closed. */
    static void endXa(SourceServer server, String statement) {
        await().atMost(DEADLINE)
                .pollDelay(Duration.ZERO)
                .ignoreExceptionsMatching(e -> String.valueOf(e.getMessage()).contains("XAER_NOTA"))
                .untilAsserted(() -> server.execute(statement));
    }

    static void awaitReplica(SourceServer replica, SourceServer primary) {
        String wait = "SELECT WAIT_FOR_EXECUTED_GTID_SET('%s', 1)".formatted(executed(primary));
        await().atMost(DEADLINE).pollDelay(Duration.ZERO).pollInSameThread().until(() -> {
            boolean caughtUp = replica.queryValue(wait).equals("0");
            assertThat(replica.query(ERRORS)).isEmpty();
            return caughtUp;
        });
    }

    static void promote(SourceServer replica) {
        either(replica, "STOP REPLICA", "STOP SLAVE");
        either(replica, "RESET REPLICA ALL", "RESET SLAVE ALL");
    }

    static String executed(SourceServer server) {
        return server.queryValue("SELECT @@GLOBAL.gtid_executed");
    }

    /** Returns once the server's clock shows another second. */
    static void awaitNextSecond(SourceServer server) {
        String now = server.queryValue("SELECT UNIX_TIMESTAMP()");
        await().atMost(DEADLINE)
                .until(() -> !server.queryValue("SELECT UNIX_TIMESTAMP()").equals(now));
    }

    private static void either(SourceServer server, String current, String former) {
        try {
            server.execute(current);
        } catch (IllegalStateException e) {
            if (!e.getMessage().contains("syntax")) {
                throw e;
            }
            server.execute(former);
        }
    }
}
