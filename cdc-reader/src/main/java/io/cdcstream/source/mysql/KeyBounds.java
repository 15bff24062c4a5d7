package io.cdcstream.source.mysql;

import static java.util.stream.Collectors.joining;

import io.cdcstream.change.KeyRange;
import io.cdcstream.change.TableSchema;
import java.math.BigDecimal;
import java.math.BigInteger;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.util.ArrayList;
import java.util.HexFormat;
import java.util.List;
import java.util.StringJoiner;
import java.util.stream.IntStream;

/** SQL for ranges of a table's primary key. A bound's text is the stored value, which may differ from the Doris one. */
final class KeyBounds {
    private final List<String> columns;
    private final List<ColumnType> types;

    /** A WHERE clause, or nothing, and the values of its parameters. */
    record Condition(String sql, List<Object> parameters) {}

    KeyBounds(TableSchema table) {
        columns = table.keyColumns().stream()
                .map(column -> MySqlServer.quote(column.name()))
                .toList();
        types = table.keyColumns().stream().map(ColumnType::of).toList();
    }

    String order() {
        return String.join(", ", columns);
    }

    /** The select list that {@link #read} turns into a bound. */
    String selectList() {
        return IntStream.range(0, columns.size())
                .mapToObj(i -> switch (types.get(i).kind()) {
                    // These sort by their number, but would compare with text by their label.
                    case ENUM, SET, BIT, YEAR -> "CAST(" + columns.get(i) + " AS UNSIGNED)";
                    case BINARY, VARBINARY, BLOB -> "HEX(" + columns.get(i) + ")";
                    case FLOAT -> columns.get(i) + " * 1e0";
                    case DATE, DATETIME, TIMESTAMP, TIME -> "CAST(" + columns.get(i) + " AS CHAR)";
                    default -> columns.get(i);
                })
                .collect(joining(", "));
    }

    List<String> read(ResultSet row) throws SQLException {
        List<String> bound = new ArrayList<>();
        for (int i = 0; i < columns.size(); i++) {
            bound.add(isFloating(types.get(i)) ? Double.toString(row.getDouble(i + 1)) : row.getString(i + 1));
        }
        return bound;
    }

    Condition where(KeyRange range) {
        StringJoiner sql = new StringJoiner(" AND ", " WHERE ", "").setEmptyValue("");
        List<Object> parameters = new ArrayList<>();
        if (!range.from().isEmpty()) {
            sql.add(compare(range.from(), 0, ">", ">=", parameters));
        }
        if (!range.to().isEmpty()) {
            sql.add(compare(range.to(), 0, "<", "<", parameters));
        }
        return new Condition(sql.toString(), parameters);
    }

    /** Spelled out, because MySQL uses no index range for {@code (a, b) > (?, ?)}. */
    private String compare(List<String> bound, int index, String strict, String last, List<Object> parameters) {
        String column = columns.get(index);
        Object value = parameter(types.get(index), bound.get(index));
        parameters.add(value);
        if (index == bound.size() - 1) {
            return "%s %s ?".formatted(column, last);
        }
        parameters.add(value);
        return "(%s %s ? OR (%s = ? AND %s))"
                .formatted(column, strict, column, compare(bound, index + 1, strict, last, parameters));
    }

    private static Object parameter(ColumnType type, String text) {
        return switch (type.kind()) {
            case TINYINT, SMALLINT, MEDIUMINT, INT, BIGINT, ENUM, SET, BIT, YEAR -> {
                BigInteger number = new BigInteger(text);
                yield number.bitLength() < Long.SIZE ? (Object) number.longValue() : new BigDecimal(number);
            }
            case DECIMAL -> new BigDecimal(text);
            case FLOAT, DOUBLE -> Double.valueOf(text);
            case BINARY, VARBINARY, BLOB -> HexFormat.of().parseHex(text);
            default -> text;
        };
    }

    private static boolean isFloating(ColumnType type) {
        return type.kind() == ColumnType.Kind.FLOAT || type.kind() == ColumnType.Kind.DOUBLE;
    }
}
