package io.cdcstream.job;

import static java.util.stream.Collectors.joining;
import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import io.cdcstream.data.Rows;
import io.cdcstream.job.folder.DataFolder;
import io.cdcstream.job.folder.PrivateFiles;
import io.cdcstream.sql.Quoting;
import io.cdcstream.sql.Relation;
import io.cdcstream.sql.Result;
import io.cdcstream.testing.Engine;
import io.cdcstream.testing.SourceServer;
import io.cdcstream.testing.TestDatabase;
import io.cdcstream.testing.TestDatabases;
import io.cdcstream.tvf.ResultSchema;
import io.cdcstream.tvf.TargetTable;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.stream.Stream;

/** A scheduler on a {@link MemoryTarget}, and a source table {@code t (id, name)} on a real server. */
final class Bench implements AutoCloseable {
    static final Duration PATIENCE = Duration.ofSeconds(90);

    final MemoryTarget target = new MemoryTarget();
    final Path root;
    private final List<String> allowed;
    private DataFolder folder;
    private Scheduler scheduler;
    TestDatabase source;

    Bench(Path root, String... allowed) {
        this.root = root;
        this.allowed = List.of(allowed);
        target.create("keyed", TargetTable.Model.MERGE_ON_WRITE, "id", "name");
        target.create("appended", TargetTable.Model.DUPLICATE, "id", "name");
        start();
    }

    Bench on(Engine engine) {
        return on(TestDatabases.shared(engine));
    }

    Bench on(SourceServer server) {
        source = server.newDatabase();
        source.execute(
                "CREATE TABLE t (id INT PRIMARY KEY, name VARCHAR(10))", "INSERT INTO t VALUES (1, 'a'), (2, 'b')");
        return this;
    }

    void start() {
        folder = DataFolder.open(root);
        scheduler = Scheduler.start(folder, target, null, allowed);
    }

    void stop() {
        scheduler.close();
        folder.close();
    }

    void restart() {
        stop();
        start();
    }

    Scheduler scheduler() {
        return scheduler;
    }

    /** A call on the source table, with {@code key=value} changes. */
    String call(String... changes) {
        SourceServer server = source.server();
        boolean mysql = server.engine() == Engine.MYSQL;
        Map<String, String> values = new LinkedHashMap<>(Map.of(
                "type",
                server.engine().type(),
                "jdbc_url",
                url(server.port()),
                "driver_url",
                "absent.jar",
                "driver_class",
                mysql ? "com.mysql.cj.jdbc.Driver" : "org.postgresql.Driver",
                "user",
                server.user(),
                "password",
                server.password(),
                mysql ? "database" : "schema",
                mysql ? source.name() : "public",
                "table",
                "t",
                "offset",
                "initial"));
        Stream.of(changes).map(change -> change.split("=", 2)).forEach(change -> values.put(change[0], change[1]));
        return values.entrySet().stream()
                .map(entry -> Quoting.string(entry.getKey()) + " = " + Quoting.string(entry.getValue()))
                .collect(joining(", ", "cdc_stream(", ")"));
    }

    String url(int port) {
        return source.server().engine() == Engine.MYSQL
                ? "jdbc:mysql://%s:%d?allowPublicKeyRetrieval=true"
                        .formatted(source.server().host(), port)
                : "jdbc:postgresql://%s:%d/%s".formatted(source.server().host(), port, source.name());
    }

    /** CREATE JOB j, into the keyed table and with the delete sign. */
    String mirror(String... changes) {
        String[] all = Stream.concat(Stream.of("include_delete_sign=true"), Stream.of(changes))
                .toArray(String[]::new);
        return "CREATE JOB j ON STREAMING DO INSERT INTO keyed (id, name, %s) SELECT id, name, %1$s FROM %s"
                .formatted(ResultSchema.DELETE_SIGN, call(all));
    }

    /** CREATE JOB j, into the appending table. */
    String append(String... changes) {
        return "CREATE JOB j ON STREAMING DO INSERT INTO appended SELECT * FROM " + call(changes);
    }

    /** Gives the warnings, or the rows. */
    List<String> run(String sql) {
        Result result = scheduler.execute(sql, "root", "db").orElseThrow();
        if (result instanceof Result.Done done) {
            return done.warnings();
        }
        Result.Cursor cursor = ((Result.Table) result).cursor();
        return Stream.generate(cursor::next)
                .takeWhile(Objects::nonNull)
                .map(row -> row.stream().map(String::valueOf).collect(joining(",")))
                .toList();
    }

    void catchUp() {
        run("WAIT JOB j TIMEOUT " + PATIENCE.toSeconds());
    }

    List<Map<String, String>> select(String call) {
        try (BoundQuery query = scheduler.bind("SELECT * FROM " + call, "db")) {
            return read(relation(query));
        }
    }

    static Relation relation(BoundQuery query) {
        return query.relations().values().iterator().next();
    }

    static List<Map<String, String>> read(Relation relation) {
        List<Map<String, String>> result = new ArrayList<>();
        for (Rows rows = relation.next(); rows != null; rows = relation.next()) {
            for (int row = 0; row < rows.size(); row++) {
                Map<String, String> values = new LinkedHashMap<>();
                for (int i = 0; i < rows.columns().size(); i++) {
                    values.put(rows.columns().get(i).name(), rows.vector(i).format(row));
                }
                result.add(values);
            }
        }
        return result;
    }

    /** A column of jobs() for the first job. */
    String job(String column) {
        return select("jobs('type'='insert')").get(0).get(column);
    }

    void awaitJob(String column, String value) {
        await().atMost(PATIENCE).untilAsserted(() -> assertThat(job(column)).isEqualTo(value));
    }

    /** The names of the PostgreSQL slots and publications in the source database. */
    List<String> sourceObjects() {
        return source
                .query("SELECT slot_name::text FROM pg_replication_slots WHERE database = current_database()"
                        + " UNION ALL SELECT pubname::text FROM pg_publication ORDER BY 1")
                .stream()
                .map(row -> row.get(0))
                .toList();
    }

    List<Path> storedJobs() {
        return PrivateFiles.list(root.resolve("jobs")).stream()
                .filter(Files::isDirectory)
                .toList();
    }

    @Override
    public void close() {
        stop();
        if (source != null) {
            source.close();
        }
    }
}
