package io.cdcstream.server.session;

import java.util.ArrayList;
import java.util.List;

/** The warnings and errors of the running statement, and those of the one before, for SHOW WARNINGS. */
public final class Diagnostics {
    private static final int MAX_CONDITIONS = 1024;

    private List<Condition> earlier = List.of();
    private List<Condition> current = new ArrayList<>();

    record Condition(boolean isError, int number, String message) {}

    /** A command that reports nothing, such as a ping, leaves what was there to be shown. */
    public void beginCommand() {
        if (!current.isEmpty()) {
            earlier = current;
            current = new ArrayList<>();
        }
    }

    public void warn(String message) {
        if (current.size() < MAX_CONDITIONS) {
            current.add(new Condition(false, SqlError.GENERAL.number(), message));
        }
    }

    /** Each line becomes a row, so that several problems read as a list. */
    public void fail(SqlFailure failure) {
        int number = failure.number();
        failure.getMessage()
                .lines()
                .limit(MAX_CONDITIONS)
                .forEach(line -> current.add(new Condition(true, number, line)));
    }

    /** Those since {@link #beginCommand}. */
    public List<String> warnings() {
        return current.stream()
                .filter(condition -> !condition.isError())
                .map(Condition::message)
                .toList();
    }

    List<Condition> earlier() {
        return earlier;
    }

    void forgetEarlier() {
        earlier = List.of();
    }
}
