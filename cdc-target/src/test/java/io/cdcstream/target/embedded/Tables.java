package io.cdcstream.target.embedded;

import static java.util.stream.Collectors.joining;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.cdcstream.error.CdcException;
import io.cdcstream.error.ErrorCode;
import io.cdcstream.sql.Relation;
import io.cdcstream.sql.Result;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.ZoneId;
import java.time.ZoneOffset;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;
import org.assertj.core.api.AbstractThrowableAssert;

/** An embedded database in a folder, with a session in the database {@code db}. */
final class Tables implements AutoCloseable {
    static final long MEMORY_LIMIT = 512L << 20;

    final Map<String, String> variables = new HashMap<>();
    EmbeddedDatabase database;
    EmbeddedSession session;
    private final Path folder;

    Tables(Path folder) {
        this.folder = folder;
        open();
    }

    void restart() {
        database.close();
        open();
    }

    /** Starts again with an empty {@code db}, which is quicker than a new folder. */
    void clear() {
        variables.clear();
        run("DROP DATABASE db", "CREATE DATABASE db", "USE db");
    }

    /** Opens what a crash would leave of the folder at this moment. */
    Tables afterCrash(Path copy) throws IOException {
        try (Stream<Path> files = Files.list(folder)) {
            for (Path file : files.filter(Files::isRegularFile).toList()) {
                Files.copy(file, copy.resolve(file.getFileName()));
            }
        }
        return new Tables(copy);
    }

    EmbeddedSession newSession() {
        return database.newSession(new SessionSettings() {
            @Override
            public String user() {
                return "root";
            }

            @Override
            public ZoneId timeZone() {
                return ZoneOffset.UTC;
            }

            @Override
            public long connectionId() {
                return 1;
            }

            @Override
            public String variable(String name) {
                return variables.get(name);
            }
        });
    }

    /** Gives the last statement's outcome. */
    Result.Done run(String... statements) {
        Result result = null;
        for (String sql : statements) {
            result = session.execute(sql, Map.of());
        }
        return (Result.Done) result;
    }

    /** Each row with its values joined by bars. */
    List<String> query(String sql) {
        return query(sql, Map.of());
    }

    List<String> query(String sql, Map<String, Relation> relations) {
        List<String> rows = new ArrayList<>();
        try (Result.Cursor cursor = ((Result.Table) session.execute(sql, relations)).cursor()) {
            for (List<? extends String> row = cursor.next(); row != null; row = cursor.next()) {
                rows.add(row.stream()
                        .map(value -> value == null ? "NULL" : value)
                        .collect(joining("|")));
            }
        }
        return rows;
    }

    AbstractThrowableAssert<?, ? extends Throwable> refuses(String sql, ErrorCode code) {
        return fails(() -> query(sql), code);
    }

    static AbstractThrowableAssert<?, ? extends Throwable> fails(Runnable work, ErrorCode code) {
        return assertThatThrownBy(work::run)
                .isInstanceOfSatisfying(
                        CdcException.class,
                        e -> assertThat(e.code()).as(e.getMessage()).isEqualTo(code));
    }

    @Override
    public void close() {
        database.close();
    }

    private void open() {
        database = EmbeddedDatabase.open(folder, MEMORY_LIMIT);
        session = newSession();
        run("CREATE DATABASE IF NOT EXISTS db", "USE db");
    }
}
