package io.cdcstream.source.mysql;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.stream.Collectors.joining;

import io.cdcstream.change.KeyRange;
import io.cdcstream.change.SourceColumn;
import io.cdcstream.change.TableSchema;
import io.cdcstream.error.CdcException;
import io.cdcstream.error.ErrorCode;
import java.math.BigDecimal;
import java.math.BigInteger;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.util.ArrayList;
import java.util.HexFormat;
import java.util.List;
import java.util.StringJoiner;
import java.util.stream.IntStream;

/** SQL for ranges of a table's key. A bound's text is the stored value, which may differ from the Doris one. */
final class KeyBounds {
    /** Starts a bound that gives text as its stored bytes, because converting it to Unicode might change it. */
    private static final String STORED = "\\x";

    private final String table;
    private final String index;
    private final boolean indexesPrefix;
    private final boolean repeats;
    private final List<Part> parts;

    /** SQL, and the values of its parameters. */
    record Condition(String sql, List<Object> parameters) {}

    KeyBounds(TableSchema table) {
        this.table = MySqlServer.quote(table.id());
        index = MySqlServer.quote(UniqueKeys.index(table));
        repeats = table.key().isEmpty();
        indexesPrefix = KeyPrefixes.any(table);
        parts = IntStream.range(0, table.splitColumns().size())
                .mapToObj(i -> Part.of(table.splitColumns().get(i), KeyPrefixes.misordered(table, i)))
                .toList();
    }

    /** The bound for a key that the driver has read as text. */
    static List<String> ofText(String key) {
        if (key.startsWith(STORED) || key.indexOf('\uFFFD') >= 0) {
            throw new CdcException(ErrorCode.INTERNAL, "A key may not have been read as it is stored.", "");
        }
        return List.of(key);
    }

    /** The query for the key after the first {@code rows} of the range, which {@link #read} turns into a bound. */
    Condition keyAfter(KeyRange range, int rows) {
        String select = parts.stream().map(Part::selected).collect(joining(", ", "SELECT ", " FROM " + table));
        if (!indexesPrefix) {
            Condition where = where(range, repeats ? ">" : ">=");
            String order = parts.stream().map(Part::name).collect(joining(", "));
            return new Condition(
                    "%s%s ORDER BY %s LIMIT 1 OFFSET %s"
                            .formatted(select, where.sql(), order, repeats ? rows - 1 : rows),
                    where.parameters());
        }
        // ORDER BY would sort the whole range for each split, and by a value's first kilobyte only. Any key past the
        // range's first is a right bound, and the index's order is near enough to make it a good one.
        Condition where = where(range, ">");
        return new Condition(
                "%s FORCE INDEX (%s)%s LIMIT 1 OFFSET %s"
                        .formatted(select, index, where.sql(), range.from().isEmpty() ? rows : rows - 1),
                where.parameters());
    }

    List<String> read(ResultSet row) throws SQLException {
        List<String> bound = new ArrayList<>();
        for (Part part : parts) {
            bound.add(part.read(row, bound.size() + 1));
        }
        return bound;
    }

    /** A WHERE clause, or nothing. */
    Condition where(KeyRange range) {
        return where(range, ">=");
    }

    private Condition where(KeyRange range, String fromOperator) {
        StringJoiner sql = new StringJoiner(" AND ", " WHERE ", "").setEmptyValue("");
        List<Object> parameters = new ArrayList<>();
        if (!range.from().isEmpty()) {
            sql.add(compare(range.from(), 0, ">", fromOperator, parameters));
        }
        if (!range.to().isEmpty()) {
            sql.add(compare(range.to(), 0, "<", "<", parameters));
        }
        return new Condition(sql.toString(), parameters);
    }

    /** Spelled out, because MySQL uses no index range for {@code (a, b) > (?, ?)}. A bound may leave columns out. */
    private String compare(List<String> bound, int index, String strict, String last, List<Object> parameters) {
        Part part = parts.get(index);
        String value = bound.get(index);
        if (index == bound.size() - 1) {
            return part.compare(last, value, parameters);
        }
        return "(%s OR (%s AND %s))"
                .formatted(
                        part.compare(strict, value, parameters),
                        part.compare("=", value, parameters),
                        compare(bound, index + 1, strict, last, parameters));
    }

    /** One column of the key. */
    private record Part(SourceColumn column, String name, ColumnType type) {
        /** Comparing a misordered prefix itself costs a scan of the index for each split, but finds every row. */
        static Part of(SourceColumn column, int misorderedPrefix) {
            String name = MySqlServer.quote(column.name());
            return new Part(
                    column,
                    misorderedPrefix == 0 ? name : "LEFT(" + name + ", " + misorderedPrefix + ")",
                    ColumnType.of(column));
        }

        String selected() {
            return switch (type.kind()) {
                // These sort by their number, but would compare with text by their label.
                case ENUM, SET, BIT, YEAR -> "CAST(" + name + " AS UNSIGNED)";
                case CHAR, VARCHAR, TEXT, BINARY, VARBINARY, BLOB, SPATIAL -> "CAST(" + name + " AS BINARY)";
                case FLOAT -> name + " * 1e0";
                case DOUBLE -> name;
                // The driver would apply a calendar to dates, and fails on some ZEROFILL numbers.
                default -> "CAST(" + name + " AS CHAR)";
            };
        }

        String read(ResultSet row, int index) throws SQLException {
            return switch (type.kind()) {
                case FLOAT, DOUBLE -> Double.toString(row.getDouble(index));
                case BINARY, VARBINARY, BLOB, SPATIAL -> HexFormat.of().formatHex(row.getBytes(index));
                case CHAR, VARCHAR, TEXT -> {
                    byte[] stored = row.getBytes(index);
                    String text = new String(stored, UTF_8);
                    yield Charsets.isUtf8(Charsets.of(column))
                                    && Utf8.isWellFormed(stored, 0, stored.length)
                                    && !text.startsWith(STORED)
                            ? text
                            : STORED + HexFormat.of().formatHex(stored);
                }
                default -> row.getString(index);
            };
        }

        String compare(String operator, String bound, List<Object> parameters) {
            if (type.kind().isText() && bound.startsWith(STORED)) {
                // Unlike CONVERT(?), a literal yields to the column's collation. Parsing it keeps it to hex digits.
                String hex = HexFormat.of().formatHex(HexFormat.of().parseHex(bound, STORED.length(), bound.length()));
                return "%s %s _%s x'%s'".formatted(name, operator, Charsets.of(column), hex);
            }
            parameters.add(parameter(bound));
            return "%s %s ?".formatted(name, operator);
        }

        private Object parameter(String text) {
            return switch (type.kind()) {
                case TINYINT, SMALLINT, MEDIUMINT, INT, BIGINT, ENUM, SET, BIT, YEAR -> {
                    BigInteger number = new BigInteger(text);
                    yield number.bitLength() < Long.SIZE ? (Object) number.longValue() : new BigDecimal(number);
                }
                case DECIMAL -> new BigDecimal(text);
                case FLOAT, DOUBLE -> Double.valueOf(text);
                case BINARY, VARBINARY, BLOB, SPATIAL -> HexFormat.of().parseHex(text);
                default -> text;
            };
        }
    }
}
