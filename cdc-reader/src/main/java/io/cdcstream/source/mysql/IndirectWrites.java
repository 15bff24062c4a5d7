package io.cdcstream.source.mysql;

import io.cdcstream.change.TableId;
import java.util.ArrayDeque;
import java.util.Deque;
import java.util.HashMap;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import java.util.function.Function;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** Follows a write that was logged as a statement through the triggers, views and routines that the account can see. */
final class IndirectWrites {
    private static final int MOST_REMEMBERED = 10_000;
    private static final String TRIGGERS = """
            SELECT ACTION_STATEMENT, SQL_MODE FROM information_schema.TRIGGERS
            WHERE EVENT_OBJECT_SCHEMA = ? AND EVENT_OBJECT_TABLE = ?
            """;
    private static final String VIEWS =
            "SELECT VIEW_DEFINITION, '' FROM information_schema.VIEWS WHERE TABLE_SCHEMA = ? AND TABLE_NAME = ?";
    private static final String ROUTINES = """
            SELECT ROUTINE_DEFINITION, SQL_MODE FROM information_schema.ROUTINES
            WHERE ROUTINE_SCHEMA = ? AND ROUTINE_NAME = ?
            """;

    private record Step(TableId name, boolean call) {}

    private final MySqlServer server;
    private final Map<Step, List<Writes>> known = new HashMap<>();
    private @Nullable Boolean seesAll;

    IndirectWrites(MySqlServer server) {
        this.server = server;
    }

    /** After DDL or a GRANT. */
    void forget() {
        known.clear();
        seesAll = null;
    }

    /** What else the writes can reach, each with the view, the routine or the table with a trigger that leads there. */
    Map<TableId, TableId> reachedBy(Writes writes) {
        if (known.size() > MOST_REMEMBERED) {
            known.clear();
        }
        Map<TableId, TableId> reached = new LinkedHashMap<>();
        Set<Step> seen = new HashSet<>();
        Deque<Step> todo = new ArrayDeque<>();
        steps(writes).filter(seen::add).forEach(todo::add);
        for (Step step = todo.poll(); step != null; step = todo.poll()) {
            for (Writes further : known.computeIfAbsent(step, this::lookUp)) {
                for (TableId target : further.targets()) {
                    reached.putIfAbsent(target, step.name());
                }
                steps(further).filter(seen::add).forEach(todo::add);
            }
        }
        return reached;
    }

    /** Whether finding no way proves that there is none. */
    boolean seesAll() {
        if (seesAll == null) {
            List<String> grants = server.connections().query("SHOW GRANTS", row -> row.getString(1));
            seesAll = grants.stream().noneMatch(grant -> grant.startsWith("REVOKE "))
                    && Stream.of("SELECT", "SHOW VIEW", "TRIGGER")
                            .map(name -> "(?s)GRANT (?:[A-Z ,]*, )?(?:ALL PRIVILEGES|" + name
                                    + ")(?:,[A-Z ,]*)? ON \\*\\.\\* .*")
                            .allMatch(pattern -> grants.stream().anyMatch(grant -> grant.matches(pattern)));
        }
        return seesAll;
    }

    private static Stream<Step> steps(Writes writes) {
        return Stream.concat(
                        writes.targets().stream().map(name -> new Step(name, false)),
                        writes.calls().stream().map(name -> new Step(name, true)))
                .filter(step -> !step.name().namespace().isEmpty());
    }

    private List<Writes> lookUp(Step step) {
        return (step.call()
                        ? definitions(ROUTINES, step.name(), Writes::ofProgram)
                        : Stream.concat(
                                definitions(TRIGGERS, step.name(), Writes::ofProgram),
                                definitions(VIEWS, step.name(), Writes::ofView)))
                .toList();
    }

    private Stream<Writes> definitions(String query, TableId name, Function<LoggedStatement, Writes> parser) {
        return server
                .connections()
                .query(
                        query,
                        row -> LoggedStatement.ofDefinition(
                                name.namespace(), Objects.requireNonNullElse(row.getString(1), ""), row.getString(2)),
                        name.namespace(),
                        name.name())
                .stream()
                .map(parser);
    }
}
