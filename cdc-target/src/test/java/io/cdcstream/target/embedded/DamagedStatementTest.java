package io.cdcstream.target.embedded;

import static org.assertj.core.api.Assertions.assertThat;

import io.cdcstream.error.CdcException;
import io.cdcstream.error.ErrorCode;
import io.cdcstream.sql.Result;
import io.cdcstream.testing.Vandal;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** A damaged statement runs or gets one of our own errors; DuckDB never refuses what the translation gives it. */
class DamagedStatementTest {
    private static final List<String> TABLES = List.of(
            "CREATE TABLE IF NOT EXISTS users (id INT NOT NULL, Name VARCHAR(20), age TINYINT) UNIQUE KEY (id)",
            "CREATE TABLE IF NOT EXISTS orders (id BIGINT, user_id INT, amount DECIMAL(10,2), placed DATETIME)",
            "INSERT INTO users VALUES (1, 'Ann', 30), (2, 'bob', NULL)",
            "INSERT INTO orders (id, user_id, amount, placed) SELECT 10, id, 10.5, '2024-01-05' FROM users WHERE id = 1");
    private static final List<String> CHANGES = List.of(
            SchemaTest.FULL,
            "UPDATE users SET age = age + 1, Name = 'x' WHERE id IN (1, 2)",
            "DELETE FROM orders WHERE amount > 1.5 AND placed IS NOT NULL",
            "ALTER TABLE users ADD COLUMN (tags ARRAY<INT> DEFAULT '[]', day DATE DEFAULT '2020-01-02')",
            "ALTER TABLE orders MODIFY COLUMN amount DECIMAL(12, 3) NULL COMMENT 'c' AFTER user_id",
            "SHOW FULL COLUMNS FROM users FROM db LIKE 'a%'",
            "SHOW TABLES WHERE Tables_in_db = 'users'");

    @Test
    void queriesAndExpressions(@TempDir Path folder) throws IOException {
        List<String> sound = new ArrayList<>(examples("queries"));
        for (String file : List.of("casts", "functions", "operators")) {
            examples(file).forEach(expression -> sound.add("SELECT " + expression));
        }
        assertClearErrors(folder, sound, 4000);
    }

    @Test
    void definitionsAndWrites(@TempDir Path folder) {
        List<String> sound = new ArrayList<>(TABLES);
        sound.addAll(CHANGES);
        assertClearErrors(folder, sound, 2000);
    }

    private static List<String> examples(String name) throws IOException {
        return Files.readAllLines(Path.of("src/test/resources/dialect", name + ".txt")).stream()
                .filter(line -> line.contains(" ==> ") && !line.startsWith("#"))
                .map(line -> line.substring(0, line.indexOf(" ==> ")))
                .toList();
    }

    private static void assertClearErrors(Path folder, List<String> sound, int tries) {
        try (Tables tables = new Tables(folder)) {
            tables.run(TABLES.toArray(String[]::new));
            Map<String, String> defects = new Vandal(4)
                    .defects(
                            sound,
                            tries,
                            sql -> run(tables, sql),
                            e -> CdcException.from(e).code() != ErrorCode.INTERNAL);
            assertThat(defects).isEmpty();
        }
    }

    private static void run(Tables tables, String sql) {
        if (tables.session.execute(sql, Map.of()) instanceof Result.Table table) {
            try (Result.Cursor rows = table.cursor()) {
                rows.next();
            }
        }
    }
}
