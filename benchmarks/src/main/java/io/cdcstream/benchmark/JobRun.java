package io.cdcstream.benchmark;

import static java.util.stream.Collectors.joining;

import io.cdcstream.peer.Task;
import io.cdcstream.regression.ServerProcess;
import io.cdcstream.regression.SourceParameters;
import io.cdcstream.testing.SqlEndpoint;
import io.cdcstream.testing.doris.DorisStandIn;
import java.io.IOException;
import java.sql.Connection;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.sql.Statement;
import java.util.Map;
import java.util.concurrent.locks.LockSupport;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/** A whole job through {@code bin/cdc-stream serve}, timed from the end of CREATE JOB to the end of WAIT JOB. */
final class JobRun {
    static final String DATABASE = "bench";

    private static final Pattern SCANNED = Pattern.compile("\"scannedRows\":(\\d+)");
    private static final long POLL_NANOS = 50_000_000;

    private JobRun() {}

    static Reading embedded(Rig rig, Dataset data, Dataset.Goal goal) throws IOException, SQLException {
        try (ServerProcess server = rig.server()) {
            Reading reading = time(rig, server, data, goal.task());
            require("checksum", goal.checksum(), Dataset.checksum(server.in(DATABASE), "orders"));
            return reading;
        }
    }

    /** The stand-in is the frontend, and a {@link LoadEndpoint} the backend. */
    static Reading streamLoad(Rig rig, Dataset data, Dataset.Goal goal) throws IOException, SQLException {
        try (DorisStandIn doris = DorisStandIn.start();
                LoadEndpoint backend = new LoadEndpoint(goal.task().rows() * data.workload.jsonBytes());
                ServerProcess server =
                        rig.server("--doris-backend", backend.address()).inFrontOf(doris)) {
            Reading reading = time(rig, server, data, goal.task());
            require("checksum", goal.checksum(), backend.checksum(data.workload.fields()));
            return reading;
        }
    }

    /** Starts the server, and returns once the job {@code j} has done the task into the table {@code orders}. */
    static Reading time(Rig rig, ServerProcess server, Dataset data, Task task) throws SQLException {
        long launched = System.nanoTime();
        server.start().execute("CREATE DATABASE " + DATABASE);
        SqlEndpoint target = server.in(DATABASE);
        target.execute(("CREATE TABLE orders (%s) UNIQUE KEY (id) DISTRIBUTED BY HASH (id) BUCKETS 1"
                        + " PROPERTIES ('enable_unique_key_merge_on_write' = 'true', 'replication_num' = '1')")
                .formatted(data.targetColumns()));
        return time(server, target, createJob(rig, data, task), data, task, launched);
    }

    /** The same for any job {@code j}, on a server that was launched at that {@link System#nanoTime}. */
    static Reading time(ServerProcess server, SqlEndpoint target, String create, Dataset data, Task task, long launched)
            throws SQLException {
        Usage job = new Usage(server.pid());
        Usage source = Usage.of(data.source.server());
        try (Connection connection = target.connect();
                Statement statement = connection.createStatement()) {
            statement.execute(create);
            Reading.Mark first = Reading.Mark.now(job, source);
            while (scannedRows(statement) == 0) {
                LockSupport.parkNanos(POLL_NANOS);
            }
            long toFirstRow = System.nanoTime() - launched;
            statement.execute("WAIT JOB j");
            Reading reading = Reading.between(first, Reading.Mark.now(job, source), task.rows(), job, toFirstRow);
            require("row count", task.rows(), scannedRows(statement));
            return reading;
        }
    }

    static void require(String what, long wanted, long actual) {
        if (actual != wanted) {
            throw new IllegalStateException("The job's %s is %d, and should be %d.".formatted(what, actual, wanted));
        }
    }

    /** All that a job needs to read the task, but for the table. */
    static Map<String, String> sourceKeys(Rig rig, Dataset data, Task task) {
        Map<String, String> parameters = SourceParameters.of(data.source);
        parameters.put("snapshot_parallelism", Integer.toString(Task.PARALLELISM));
        parameters.put("offset", task.log() ? json(task.logStart()) : "initial");
        if (task.log() && !task.mysql()) {
            parameters.putAll(Map.of("slot_name", Task.SLOT, "publication_name", Task.PUBLICATION));
        }
        parameters.putAll(rig.parameters);
        return parameters;
    }

    private static String createJob(Rig rig, Dataset data, Task task) {
        Map<String, String> parameters = sourceKeys(rig, data, task);
        parameters.put("table", task.table());
        parameters.putIfAbsent("include_delete_sign", "true");
        return "CREATE JOB j ON STREAMING DO INSERT INTO orders (%1$s) SELECT %1$s FROM cdc_stream(%2$s)"
                .formatted(data.columnNames() + ", __DORIS_DELETE_SIGN__", SourceParameters.asSql(parameters));
    }

    private static String json(Map<String, String> fields) {
        return fields.entrySet().stream()
                .map(field -> "\"%s\":\"%s\"".formatted(field.getKey(), field.getValue()))
                .collect(joining(",", "{", "}"));
    }

    private static long scannedRows(Statement statement) throws SQLException {
        ResultSet job = statement.executeQuery("SELECT LoadStatistic, ErrorMsg FROM jobs('type' = 'insert')");
        Matcher scanned = SCANNED.matcher(job.next() ? job.getString(1) : "");
        if (!scanned.find() || !job.getString(2).isEmpty()) {
            throw new IllegalStateException("The job failed: " + job.getString(2));
        }
        return Long.parseLong(scanned.group(1));
    }
}
