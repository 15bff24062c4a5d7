package io.cdcstream.regression;

import static java.util.Objects.requireNonNull;

import io.cdcstream.testing.Engine;
import io.cdcstream.testing.SourceServer;
import io.cdcstream.testing.TestDatabase;
import io.cdcstream.testing.TestDatabases;
import java.io.IOException;
import java.io.PrintStream;
import java.nio.file.Files;
import java.nio.file.Path;
import java.sql.SQLException;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;

/** Runs the files in {@code examples} against throwaway databases, through the command line. */
public final class Demo {
    /** One file in {@code examples}: its job, its target, and the source's rows that the target must hold. */
    private record Example(String file, String job, String table, Engine engine, String sourceQuery) {}

    private static final String ALL_ROWS = "SELECT * FROM source_table";
    private static final Example DELETES = new Example(
            "deletes.sql", "mysql_cdc_delete_job", "with_deletes", Engine.MYSQL, "SELECT id, name FROM source_table");
    private static final Example DATABASE =
            new Example("database.sql", "database_job", "source_table", Engine.MYSQL, ALL_ROWS);
    private static final List<Example> EXAMPLES = List.of(
            new Example("mysql.sql", "mysql_cdc_job", "from_mysql", Engine.MYSQL, ALL_ROWS),
            new Example("postgres.sql", "pg_cdc_job", "from_postgres", Engine.POSTGRES, ALL_ROWS),
            new Example("transform.sql", "mysql_cdc_transform_job", "transformed", Engine.MYSQL, ALL_ROWS),
            DELETES,
            DATABASE);

    private final List<String> launcher;
    private final Path examples;
    private final ServerProcess server;
    private final PrintStream out;
    private final Map<Engine, TestDatabase> sources = new LinkedHashMap<>();

    Demo(List<String> launcher, Path examples, ServerProcess server, PrintStream out) {
        this.launcher = launcher;
        this.examples = examples;
        this.server = server;
        this.out = out;
    }

    /** Takes the checkout's folder. */
    public static void main(String[] arguments) throws IOException, InterruptedException, SQLException {
        if (arguments.length != 1) {
            boolean asked = List.of("--help", "-h").contains(arguments[1]);
            (asked ? System.out : System.err).println("""
                    Usage: bin/demo
                    Runs the jobs in examples/ on throwaway databases, changes rows, and compares both sides.""");
            System.exit(asked ? 0 : 2);
        }
        // Ctrl-C takes the servers away under whatever step is running, which deserves no stack trace.
        Thread main = Thread.currentThread();
        Runtime.getRuntime()
                .addShutdownHook(new Thread(() -> main.setUncaughtExceptionHandler((thread, failure) -> {})));
        Path checkout = Path.of(arguments[0]);
        List<String> launcher = List.of(checkout.resolve("bin/cdc-stream").toString());
        ServerProcess server = new ServerProcess(launcher);
        boolean equal = new Demo(launcher, checkout.resolve("examples"), server, System.out).run();
        System.exit(equal ? 0 : 1);
    }

    /** Gives whether every target came out equal to its source. */
    boolean run() throws IOException, InterruptedException, SQLException {
        heading("Starting throwaway databases and cdc-stream, all on loopback");
        for (Engine engine : Engine.values()) {
            SourceServer source = TestDatabases.shared(engine);
            out.printf("%s %s on port %d%n", engine.type(), source.version(), source.port());
            sources.put(engine, source.newDatabase("source_db"));
        }
        out.printf("cdc-stream on port %d%n%n", server.start().port());
        onBothSources(
                "CREATE TABLE source_table (id INT PRIMARY KEY, name VARCHAR(50), age VARCHAR(3))",
                "INSERT INTO source_table VALUES (1, 'Ada', '36'), (2, 'Grace', '45'), (3, 'Edsger', NULL)");

        for (Example example : EXAMPLES) {
            heading("Running examples/" + example.file());
            String script = withOurSource(Files.readString(examples.resolve(example.file())), example.engine());
            out.println(script.substring(script.indexOf("CREATE JOB"))
                    .replace(source(example).server().password(), "******"));
            commandLine(example.file(), script);
        }
        heading("The rows that were there have been copied");
        show(EXAMPLES.subList(0, 2));

        heading("Changing the sources");
        onBothSources(
                "INSERT INTO source_table VALUES (4, 'Barbara', '29')",
                "UPDATE source_table SET age = '37' WHERE id = 1");
        show(EXAMPLES.subList(0, 2));

        heading("Killing cdc-stream with kill -9, changing the sources meanwhile, and starting it again");
        server.kill();
        onBothSources("UPDATE source_table SET name = 'Edsger W.', age = '72' WHERE id = 3");
        server.start();
        show(EXAMPLES.subList(0, 2));

        heading("Comparing both sides");
        boolean equal = true;
        for (Example example : EXAMPLES) {
            equal &= compare(example);
        }

        heading("Deleting a row, which only the database job and the job with include_delete_sign follow");
        onBothSources("DELETE FROM source_table WHERE id = 2");
        show(List.of(DELETES));
        equal &= compare(DELETES);
        equal &= compare(DATABASE);

        heading("The other jobs keep the deleted row, and have had the health may_differ from the start");
        sql("SELECT Name, Status, Health FROM jobs('type' = 'insert') ORDER BY Id");
        heading(equal ? "Every comparison matched. Cleaning up." : "A target DIFFERS from its source.");
        return equal;
    }

    private TestDatabase source(Example example) {
        return requireNonNull(sources.get(example.engine()));
    }

    private String withOurSource(String script, Engine engine) {
        SourceServer source = TestDatabases.shared(engine);
        return script.replaceAll("127\\.0\\.0\\.1:\\d+", source.host() + ":" + source.port())
                .replaceAll("(\"password\" = )\"[^\"]*\"", "$1\"" + source.password() + "\"");
    }

    private void onBothSources(String... statements) {
        for (String statement : statements) {
            out.println("mysql and postgres> " + statement + ";");
            sources.values().forEach(source -> source.execute(statement));
        }
    }

    private void show(List<Example> shown) throws IOException, InterruptedException {
        sql(shown.stream()
                .map(example -> "WAIT JOB %s TIMEOUT 60; SELECT * FROM db1.%s ORDER BY id"
                        .formatted(example.job(), example.table()))
                .toArray(String[]::new));
    }

    private boolean compare(Example example) throws SQLException {
        server.execute("WAIT JOB " + example.job() + " TIMEOUT 60");
        TableDigest source = TableDigest.of(source(example), example.sourceQuery());
        TableDigest target = TableDigest.of(server, "SELECT * FROM db1." + example.table());
        String verdict = source.equals(target) ? "equal to its source" : "DIFFERS from its source's " + source;
        out.printf("db1.%-14s %s: %s%n", example.table(), target, verdict);
        return source.equals(target);
    }

    private void sql(String... statements) throws IOException, InterruptedException {
        for (String statement : statements) {
            out.println("cdc-stream> " + statement + ";");
        }
        commandLine("statements.sql", String.join(";\n", statements));
    }

    private void commandLine(String fileName, String script) throws IOException, InterruptedException {
        Path folder = requireNonNull(server.dataFolder().getParent());
        Files.writeString(folder.resolve(fileName), script);
        List<String> command = new ArrayList<>(launcher);
        command.addAll(
                List.of("sql", "--table", "--data-dir", server.dataFolder().toString(), fileName));
        ProcessBuilder builder =
                new ProcessBuilder(command).directory(folder.toFile()).redirectErrorStream(true);
        builder.environment().put("CDC_STREAM_PASSWORD", ServerProcess.PASSWORD);
        Process client = builder.start();
        client.getInputStream().transferTo(out);
        if (client.waitFor() != 0) {
            throw new IOException("cdc-stream sql ended with status " + client.exitValue());
        }
    }

    private void heading(String text) {
        out.printf("%n== %s%n%n", text);
    }
}
