package io.cdcstream.regression.faults;

import static java.util.stream.Collectors.joining;

import java.sql.ResultSet;
import java.sql.ResultSetMetaData;
import java.sql.SQLException;
import java.sql.Statement;
import java.sql.Types;
import java.util.ArrayList;
import java.util.List;
import java.util.Random;

/**
 * One of the {@link Books}, as the source has it now.
 *
 * @param extras the columns that come and go
 */
record Book(String name, List<Extra> extras) {
    static final String LASTING_COLUMNS = "id, balance, " + Accounts.LAST_COLUMN;
    static final List<String> FIRST_TYPES = List.of("SMALLINT", "VARCHAR(4)", "DECIMAL(6, 2)");

    /** @param type one of {@link Types} */
    record Extra(String name, int type, int precision) {
        /** As large as the type allows, so that it needs the target to have followed. */
        String fill(Random random) {
            int digit = 1 + random.nextInt(3);
            return switch (type) {
                case Types.SMALLINT -> digit + "0000";
                case Types.INTEGER -> digit + "00000000";
                case Types.BIGINT -> digit + "000000000000000000";
                // Four bytes a character.
                case Types.VARCHAR ->
                    "'%s'".formatted(Character.toString(0x1F600 + digit).repeat(precision));
                default -> Integer.toString(digit).repeat(precision - 2) + ".25";
            };
        }

        String widerType() {
            return switch (type) {
                case Types.SMALLINT -> "INT";
                case Types.INTEGER, Types.BIGINT -> "BIGINT";
                case Types.VARCHAR -> "VARCHAR(%d)".formatted(precision + 4);
                default -> "DECIMAL(%d, 2)".formatted(Math.min(precision + 5, 36));
            };
        }
    }

    static Book read(Statement statement, String name) throws SQLException {
        List<Extra> extras = new ArrayList<>();
        try (ResultSet none = statement.executeQuery("SELECT * FROM %s WHERE 1 = 0".formatted(name))) {
            ResultSetMetaData columns = none.getMetaData();
            for (int i = 1; i <= columns.getColumnCount(); i++) {
                if (columns.getColumnName(i).matches("c\\d")) {
                    extras.add(new Extra(columns.getColumnName(i), columns.getColumnType(i), columns.getPrecision(i)));
                }
            }
        }
        return new Book(name, extras);
    }

    boolean has(String column) {
        return extras.stream().anyMatch(extra -> extra.name().equals(column));
    }

    String columns() {
        return LASTING_COLUMNS
                + extras.stream().map(extra -> ", " + extra.name()).collect(joining());
    }

    String insert(int id, Random random) {
        return "INSERT INTO %s (%s) VALUES (%d, 0, ''%s)"
                .formatted(
                        name,
                        columns(),
                        id,
                        extras.stream().map(extra -> ", " + extra.fill(random)).collect(joining()));
    }

    String credit(int id, int amount, Random random) {
        return "UPDATE %s SET balance = balance + %d%s WHERE id = %d"
                .formatted(
                        name,
                        amount,
                        extras.stream()
                                .filter(extra -> random.nextBoolean())
                                .map(extra -> ", %s = %s".formatted(extra.name(), extra.fill(random)))
                                .collect(joining()),
                        id);
    }
}
