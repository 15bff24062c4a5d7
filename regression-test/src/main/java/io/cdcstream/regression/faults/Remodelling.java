package io.cdcstream.regression.faults;

import java.sql.Connection;
import java.sql.SQLException;
import java.sql.Statement;
import java.util.ArrayList;
import java.util.EnumSet;
import java.util.List;
import java.util.Random;
import java.util.stream.IntStream;

/** Random DDL on the {@link Books}, none of it lossy, so a job must follow all of it unaided. */
final class Remodelling {
    /** Few, so that the name of a column that is gone comes back. */
    private static final int COLUMN_NAMES = 9;

    private static final int MOST_TABLES = 8;
    private static final List<Kind> ALTERATIONS = List.copyOf(EnumSet.range(Kind.ADD_COLUMN, Kind.WIDEN_COLUMN));

    /** What is done to a table. */
    enum Kind {
        ADD_COLUMN,
        ADD_COLUMN_WITH_DEFAULT,
        DROP_COLUMN,
        RENAME_COLUMN,
        WIDEN_COLUMN,
        TRUNCATE,
        CREATE_TABLE,
        SWAP
    }

    private final Books books;
    private final Random random;
    private final List<Kind> cards = new ArrayList<>();
    private final List<String> done = new ArrayList<>();
    private final List<String> retired = new ArrayList<>();
    private boolean unsettled;

    Remodelling(Books books, long seed) {
        this.books = books;
        this.random = new Random(seed);
    }

    /** Each kind comes once before any comes again. */
    void changeSomething() {
        if (!books.exist()) {
            return;
        }
        if (cards.isEmpty()) {
            cards.addAll(List.of(Kind.values()));
        }
        Kind kind = cards.remove(random.nextInt(cards.size()));
        synchronized (books) {
            try (Connection connection = books.source().connect();
                    Statement statement = connection.createStatement()) {
                connection.setAutoCommit(false);
                change(kind, statement);
                connection.commit();
            } catch (SQLException e) {
                throw new IllegalStateException("DDL failed after " + done, e);
            }
        }
    }

    /** The statements so far. */
    List<String> done() {
        return done;
    }

    /**
     * Whether DDL since the last call may let the target show part of a transaction until the job has passed it. A swapped
     * table lags until it is copied again, and PostgreSQL reports DDL inside a transaction, which is then cut there.
     */
    boolean takeUnsettled() {
        boolean was = unsettled;
        unsettled = false;
        return was;
    }

    void dropTables() {
        retired.addAll(books.names());
        retired.forEach(table -> books.source().execute("DROP TABLE " + table));
    }

    /** On PostgreSQL, the writes before and after the DDL are in its transaction. */
    private void change(Kind kind, Statement statement) throws SQLException {
        List<String> tables = books.names();
        String table = oneOf(
                switch (kind) {
                    case TRUNCATE -> tables.subList(Books.FUNDED, tables.size());
                    case SWAP ->
                        tables.stream().filter(Remodelling::isEverSwapped).toList();
                    default -> tables;
                });
        if (kind == Kind.CREATE_TABLE && tables.size() < MOST_TABLES) {
            table = books.addTable();
            done.add("CREATE TABLE " + table);
        }
        unsettled |= kind == Kind.SWAP || !books.isMysql();
        writeAtTimes(statement, table);
        switch (kind) {
            case CREATE_TABLE -> {}
            case TRUNCATE -> run(statement, "TRUNCATE TABLE " + table);
            case SWAP -> swap(statement, Book.read(statement, table));
            default -> alter(statement, kind, Book.read(statement, table));
        }
        writeAtTimes(statement, table);
    }

    private void writeAtTimes(Statement statement, String table) throws SQLException {
        if (random.nextBoolean()) {
            books.write(statement, table);
        }
    }

    private void alter(Statement statement, Kind kind, Book book) throws SQLException {
        run(statement, "ALTER TABLE %s %s".formatted(book.name(), clause(kind, book)));
    }

    private String clause(Kind kind, Book book) {
        List<String> unused = IntStream.range(0, COLUMN_NAMES)
                .mapToObj(number -> "c" + number)
                .filter(name -> !book.has(name))
                .toList();
        boolean adds = kind == Kind.ADD_COLUMN || kind == Kind.ADD_COLUMN_WITH_DEFAULT;
        if (book.extras().isEmpty() || (adds && !unused.isEmpty())) {
            String name = oneOf(unused);
            String type = isEverSwapped(book.name()) ? typeFor(name) : oneOf(Book.FIRST_TYPES);
            return addition(name, type, kind == Kind.ADD_COLUMN_WITH_DEFAULT);
        }
        Book.Extra column = oneOf(book.extras());
        if (kind == Kind.WIDEN_COLUMN) {
            return (books.isMysql() ? "MODIFY %s %s" : "ALTER %s TYPE %s").formatted(column.name(), column.widerType());
        }
        List<String> newNames = unused.stream()
                .filter(name -> !isEverSwapped(book.name()) || typeFor(name).equals(typeFor(column.name())))
                .toList();
        return kind == Kind.RENAME_COLUMN && !newNames.isEmpty()
                ? "RENAME COLUMN %s TO %s".formatted(column.name(), oneOf(newNames))
                : "DROP COLUMN " + column.name();
    }

    /**
     * True of every other table. Across a swap, columns can only be paired by name, so there a name keeps its kind of
     * type: another would be a lossy change.
     */
    private static boolean isEverSwapped(String table) {
        return table.matches(".*[02468](_gho)?");
    }

    private static String typeFor(String column) {
        return Book.FIRST_TYPES.get(Integer.parseInt(column.substring(1)) % Book.FIRST_TYPES.size());
    }

    private String addition(String column, String type, boolean withDefault) {
        return "ADD COLUMN %s %s%s%s"
                .formatted(
                        column,
                        type,
                        withDefault ? oneOf(List.of(" DEFAULT '7'", " NOT NULL DEFAULT '8'")) : "",
                        books.isMysql() ? oneOf(List.of("", " FIRST", " AFTER id")) : "");
    }

    /** As gh-ost does it, but the new table also lacks some rows and has other values, which no event tells. */
    private void swap(Statement statement, Book book) throws SQLException {
        String table = book.name();
        String ghost = "_%s_gho".formatted(table);
        String old = "_%s_%d_del".formatted(table, done.size());
        statement.execute((books.isMysql() ? "CREATE TABLE %s LIKE %s" : "CREATE TABLE %s (LIKE %s INCLUDING ALL)")
                .formatted(ghost, table));
        statement.execute("INSERT INTO %s SELECT * FROM %s WHERE id < %d OR mod(id, 5) <> %d"
                .formatted(ghost, table, Books.FIRST_UNFUNDED, random.nextInt(5)));
        statement.execute("UPDATE %s SET %s = 'swap %d'".formatted(ghost, Accounts.LAST_COLUMN, done.size()));
        alter(statement, oneOf(ALTERATIONS), new Book(ghost, book.extras()));
        if (books.isMysql()) {
            run(statement, "RENAME TABLE %1$s TO %2$s, %3$s TO %1$s".formatted(table, old, ghost));
            statement.execute("DROP TABLE " + old);
        } else {
            run(
                    statement,
                    "ALTER TABLE %1$s RENAME TO %2$s; ALTER TABLE %3$s RENAME TO %1$s".formatted(table, old, ghost));
            // Once it is dropped, nothing tells the swap from a table that was dropped and created again.
            retired.add(old);
        }
    }

    private void run(Statement statement, String sql) throws SQLException {
        done.add(sql);
        statement.execute(sql);
    }

    private <T> T oneOf(List<T> choices) {
        return choices.get(random.nextInt(choices.size()));
    }
}
