package io.cdcstream.regression.faults;

import static java.util.stream.Collectors.joining;

import io.cdcstream.testing.Engine;
import io.cdcstream.testing.TestDatabase;
import java.sql.SQLException;
import java.sql.Statement;
import java.util.ArrayList;
import java.util.List;
import java.util.Random;
import java.util.stream.IntStream;

/**
 * The source tables of a round's database job. The balances of the first few have a constant sum, and only their rows
 * without a balance come and go. The other tables hold no balance, so they can be emptied.
 *
 * <p>Writes and {@link Remodelling} take turns, as the tools that swap a table make them.
 */
final class Books implements AutoCloseable {
    static final int FUNDED = 3;
    static final int ROWS = 200;
    static final long SUM = (long) FUNDED * ROWS * Accounts.FIRST_BALANCE;
    /** Rows from this id on have no balance. */
    static final int FIRST_UNFUNDED = ROWS / 2;

    private final TestDatabase source;
    private final String prefix;
    private final Random random;
    private final Client client;
    private final List<String> names = new ArrayList<>();

    Books(TestDatabase source, String prefix, long seed) {
        this.source = source;
        this.prefix = prefix;
        this.random = new Random(seed);
        this.client = new Client(source);
    }

    /** A round without DDL leaves this out, and then has no database job. */
    void create() {
        IntStream.rangeClosed(0, FUNDED).forEach(table -> addTable());
    }

    boolean exist() {
        return !names().isEmpty();
    }

    TestDatabase source() {
        return source;
    }

    boolean isMysql() {
        return source.server().engine() == Engine.MYSQL;
    }

    String pattern() {
        return prefix + "*";
    }

    synchronized List<String> names() {
        return List.copyOf(names);
    }

    List<String> funded() {
        return names().stream().limit(FUNDED).toList();
    }

    synchronized String addTable() {
        String name = prefix + names.size();
        int balance = names.size() < FUNDED ? 2 * Accounts.FIRST_BALANCE : 0;
        source.execute(
                "CREATE TABLE %s (id INT PRIMARY KEY, balance INT NOT NULL, %s VARCHAR(20), c0 SMALLINT, c1 VARCHAR(4))"
                        .formatted(name, Accounts.LAST_COLUMN),
                IntStream.range(0, ROWS)
                        .mapToObj(id -> "(%d, %d, '', %1$d, '%1$d')".formatted(id, id < FIRST_UNFUNDED ? balance : 0))
                        .collect(joining(", ", "INSERT INTO %s VALUES ".formatted(name), "")));
        names.add(name);
        return name;
    }

    /** One transaction in ten is rolled back. */
    synchronized void write() {
        if (!exist()) {
            return;
        }
        client.transaction(statement -> {
            write(statement, names.get(random.nextInt(names.size())));
            return random.nextInt(10) > 0;
        });
    }

    /** Moves an amount between two tables, and deletes or replaces a row of the given one. */
    synchronized void write(Statement statement, String table) throws SQLException {
        int amount = 1 + random.nextInt(50);
        for (int change : List.of(amount, -amount)) {
            Book book = Book.read(statement, names.get(random.nextInt(FUNDED)));
            statement.execute(book.credit(random.nextInt(FIRST_UNFUNDED), change, random));
        }
        int id = FIRST_UNFUNDED + random.nextInt(ROWS);
        statement.execute("DELETE FROM %s WHERE id = %d".formatted(table, id));
        if (random.nextInt(3) > 0) {
            statement.execute(Book.read(statement, table).insert(id, random));
        }
    }

    @Override
    public void close() throws SQLException {
        client.close();
    }
}
