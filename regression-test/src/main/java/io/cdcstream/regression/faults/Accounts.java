package io.cdcstream.regression.faults;

import static java.util.stream.Collectors.joining;

import io.cdcstream.testing.Engine;
import io.cdcstream.testing.TestDatabase;
import java.util.Locale;
import java.util.Random;
import java.util.stream.Stream;

/**
 * A source table whose balances always have the same sum. Triggers record each change in the transaction that makes it,
 * so the source itself says what its log must give, also of a commit whose answer was lost.
 *
 * @param textKey letters of either case, in a collation whose order is not Java's
 */
record Accounts(TestDatabase source, String name, boolean textKey) {
    static final int ROWS = 2_000;
    static final int FIRST_BALANCE = 100;
    static final long SUM = (long) ROWS * FIRST_BALANCE;
    /** Of the jobs' requests, only those that read a split name it. */
    static final String LAST_COLUMN = "memo";
    /** Few enough that deleted keys come back. */
    private static final int KEYS = 4 * ROWS;

    private static final String MYSQL_TRIGGERS = """
            CREATE TRIGGER %1$s_i AFTER INSERT ON %1$s FOR EACH ROW INSERT INTO %2$s VALUES (NEW.id, NEW.version, 'u');;
            CREATE TRIGGER %1$s_d AFTER DELETE ON %1$s FOR EACH ROW INSERT INTO %2$s VALUES (OLD.id, OLD.version, 'd');;
            CREATE TRIGGER %1$s_u AFTER UPDATE ON %1$s FOR EACH ROW BEGIN
              IF hex(OLD.id) <> hex(NEW.id) THEN INSERT INTO %2$s VALUES (OLD.id, OLD.version, 'o'); END IF;
              INSERT INTO %2$s VALUES (NEW.id, NEW.version, 'u');
            END""";
    private static final String POSTGRES_TRIGGERS = """
            CREATE FUNCTION %1$s_record() RETURNS trigger LANGUAGE plpgsql AS $$ BEGIN
              IF TG_OP = 'DELETE' THEN INSERT INTO %2$s VALUES (OLD.id, OLD.version, 'd'); END IF;
              IF OLD.id <> NEW.id THEN INSERT INTO %2$s VALUES (OLD.id, OLD.version, 'o'); END IF;
              IF TG_OP <> 'DELETE' THEN INSERT INTO %2$s VALUES (NEW.id, NEW.version, 'u'); END IF;
              RETURN NULL;
            END $$;;
            CREATE TRIGGER record AFTER INSERT OR UPDATE OR DELETE ON %1$s FOR EACH ROW EXECUTE FUNCTION %1$s_record()""";

    /** The first rows have version 0, and each write gives a row a higher one. */
    void create(Random random) {
        String collation = isMysql() ? "utf8mb4_general_ci" : "\"und-x-icu\"";
        String key = textKey ? "VARCHAR(20) COLLATE " + collation : "INT";
        String rows = random.ints(0, KEYS)
                .distinct()
                .limit(ROWS)
                .mapToObj(number -> "('%s', 0, %d, '')".formatted(key(number, random), FIRST_BALANCE))
                .collect(joining(", "));
        source.execute(
                "CREATE TABLE %s (id %s PRIMARY KEY, version INT, balance INT, memo VARCHAR(1500))"
                        .formatted(name, key),
                "CREATE TABLE %s (id VARCHAR(20), version INT, op CHAR(1))".formatted(history()),
                "INSERT INTO %s VALUES %s".formatted(name, rows),
                (isMysql() ? "ANALYZE TABLE " : "ANALYZE ") + name);
        source.execute((isMysql() ? MYSQL_TRIGGERS : POSTGRES_TRIGGERS)
                .formatted(name, history())
                .split(";;", -1));
        if (!isMysql() && logsWholeOldRows()) {
            source.execute("ALTER TABLE %s REPLICA IDENTITY FULL".formatted(name));
        }
    }

    void drop() {
        source.execute("DROP TABLE %s, %s".formatted(name, history()));
    }

    /** A row for each new image (op {@code u}), deleted row ({@code d}) and old image of a changed key ({@code o}). */
    String history() {
        return name + "_history";
    }

    boolean logsWholeOldRows() {
        return isMysql() || textKey;
    }

    String randomKey(Random random) {
        return key(random.nextInt(KEYS), random);
    }

    /** Keys that no lasting row has. */
    Stream<String> spareKeys(Random random) {
        return Stream.iterate(KEYS, number -> number + 1).map(number -> key(number, random));
    }

    private String key(int number, Random random) {
        if (!textKey) {
            return Integer.toString(number);
        }
        String letters = "" + (char) ('a' + number % 26) + (char) ('a' + number / 26 % 26) + number / (26 * 26);
        return random.nextBoolean() ? letters : letters.toUpperCase(Locale.ROOT);
    }

    private boolean isMysql() {
        return source.server().engine() == Engine.MYSQL;
    }
}
