package io.cdcstream.regression.suite;

import static org.awaitility.Awaitility.await;

import io.cdcstream.regression.ServerProcess;
import io.cdcstream.regression.suite.SuiteFile.Step;
import io.cdcstream.testing.Feature;
import io.cdcstream.testing.SqlEndpoint;
import io.cdcstream.testing.TestDatabase;
import java.sql.Connection;
import java.sql.SQLException;
import java.sql.SQLWarning;
import java.sql.Statement;
import java.time.Duration;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.StringJoiner;
import org.awaitility.core.ConditionTimeoutException;

/** Runs one suite against one source. A wrong answer is noted and the run goes on; a failed statement ends it. */
final class SuiteRun implements AutoCloseable {
    static final String DATABASE = "db1";
    private static final Duration PATIENCE = Duration.ofSeconds(60);

    private final ServerProcess server;
    private final SuiteSource source;
    private final Variables variables;
    private final List<String> failures = new ArrayList<>();
    private final Map<Boolean, Connection> connections = new HashMap<>();

    /** What a record's last statement gave. */
    private record Outcome(List<List<String>> rows, String warnings) {}

    /** The source is null for a suite that needs none. */
    SuiteRun(ServerProcess server, SuiteSource source, Variables variables) {
        this.server = server;
        this.source = source;
        this.variables = variables;
    }

    /** Gives the failures, each with its place. */
    List<String> run(SuiteFile suite) {
        for (Step step : suite.steps()) {
            if (step.onlyIf().isPresent() && !step.onlyIf().get().equals(source.type())) {
                continue;
            }
            String place = suite.name() + ":" + step.line() + ": ";
            try {
                if (step.kind().equals("require")) {
                    // A skip must not hide what has already gone wrong.
                    if (!failures.isEmpty()) {
                        break;
                    }
                    sqlSource().server().assume(Feature.valueOf(step.words().get(1)));
                } else {
                    perform(step).ifPresent(problem -> failures.add(place + problem + "\nin: " + step.sql()));
                }
            } catch (SQLException e) {
                failures.add(place + e.getMessage() + "\nin: " + step.sql());
                break;
            }
        }
        return failures;
    }

    private Optional<String> perform(Step step) throws SQLException {
        List<String> expected = step.expected().stream().map(variables::expand).toList();
        return switch (step.kind()) {
            case "statement" -> statement(step, expected);
            case "query" -> step.words().contains("eventually") ? eventually(step, expected) : query(step, expected);
            case "let" -> let(step);
            case "restart" -> restart(step.words().contains("kill"));
            default -> throw new IllegalArgumentException(step.kind());
        };
    }

    private Optional<String> statement(Step step, List<String> expected) throws SQLException {
        if (!step.words().contains("error")) {
            return compareText("warnings", expected, execute(step).warnings());
        }
        try {
            execute(step);
            return Optional.of("succeeded, but an error was expected");
        } catch (SQLException e) {
            return compareText("error", expected, e.getMessage());
        }
    }

    private Optional<String> query(Step step, List<String> expected) throws SQLException {
        List<String> rows = Expectations.render(execute(step).rows());
        if (step.words().contains("contains")) {
            return compareText("rows", expected, String.join("\n", rows));
        }
        return Expectations.rowsMatch(expected, rows)
                ? Optional.empty()
                : difference("rows", expected, String.join("\n", rows));
    }

    private Optional<String> eventually(Step step, List<String> expected) throws SQLException {
        try {
            await().pollInSameThread()
                    .pollDelay(Duration.ZERO)
                    .pollInterval(Duration.ofMillis(50))
                    .atMost(PATIENCE)
                    .until(() -> query(step, expected).isEmpty());
            return Optional.empty();
        } catch (ConditionTimeoutException e) {
            return query(step, expected);
        }
    }

    private Optional<String> let(Step step) throws SQLException {
        String[] names = step.words().get(1).split(",");
        List<List<String>> rows = execute(step).rows();
        if (rows.size() != 1 || rows.get(0).size() < names.length) {
            throw new SQLException("one row of " + names.length + " values was expected, not " + rows);
        }
        for (int i = 0; i < names.length; i++) {
            variables.put(names[i], rows.get(0).get(i));
        }
        return Optional.empty();
    }

    private Optional<String> restart(boolean kill) throws SQLException {
        close();
        int status = 0;
        if (kill) {
            server.kill();
        } else {
            status = server.stop();
        }
        server.start();
        return status == 0 ? Optional.empty() : Optional.of("SIGTERM gave exit status " + status);
    }

    private Outcome execute(Step step) throws SQLException {
        boolean onSource = step.words().get(step.words().size() - 1).equals("source")
                || step.words().indexOf("source") == 1;
        String[] statements = variables.expand(step.sql()).split(";\n");
        if (onSource && source instanceof SuiteSource.Mongo mongo) {
            return new Outcome(mongo.execute(statements), "");
        }
        if (!connections.containsKey(onSource)) {
            connections.put(onSource, (onSource ? sqlSource() : server.in(DATABASE)).connect());
        }
        try (Statement statement = connections.get(onSource).createStatement()) {
            statement.setEscapeProcessing(false);
            boolean hasRows = false;
            for (String sql : statements) {
                hasRows = statement.execute(sql);
            }
            List<List<String>> rows = hasRows ? SqlEndpoint.rows(statement.getResultSet()) : List.of();
            StringJoiner warnings = new StringJoiner("\n");
            for (SQLWarning next = statement.getWarnings(); next != null; next = next.getNextWarning()) {
                warnings.add(next.getMessage());
            }
            checkSecrecy(step, rows + "\n" + warnings);
            return new Outcome(rows, warnings.toString());
        } catch (SQLException e) {
            checkSecrecy(step, e.getMessage());
            throw e;
        }
    }

    private TestDatabase sqlSource() {
        return ((SuiteSource.Sql) source).database();
    }

    private void checkSecrecy(Step step, String answer) {
        if (source != null && answer.contains(source.password())) {
            failures.add("line " + step.line() + ": the answer shows the source's password: " + answer);
        }
    }

    private static Optional<String> compareText(String subject, List<String> expected, String actual) {
        return Expectations.textMatches(expected, actual) ? Optional.empty() : difference(subject, expected, actual);
    }

    private static Optional<String> difference(String subject, List<String> expected, String actual) {
        return Optional.of(
                "wrong %s\nexpected:\n%s\nactual:\n%s".formatted(subject, String.join("\n", expected), actual));
    }

    @Override
    public void close() throws SQLException {
        for (Connection connection : connections.values()) {
            connection.close();
        }
        connections.clear();
    }
}
