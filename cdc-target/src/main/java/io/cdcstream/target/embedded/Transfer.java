package io.cdcstream.target.embedded;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.cdcstream.data.Column;
import io.cdcstream.data.ColumnVector;
import io.cdcstream.data.DataType;
import io.cdcstream.error.CdcException;
import io.cdcstream.error.ErrorCode;
import io.cdcstream.target.embedded.dialect.Dialect;
import io.cdcstream.target.embedded.dialect.DuckSql;
import io.cdcstream.target.embedded.dialect.Value;
import java.math.BigDecimal;
import java.util.Arrays;
import java.util.List;
import java.util.Objects;
import java.util.Set;
import java.util.StringJoiner;
import java.util.TreeSet;
import java.util.stream.Stream;
import org.duckdb.DuckDBColumnType;
import org.duckdb.DuckDBFunctions;
import org.duckdb.DuckDBWritableVector;

/** How column vectors cross into DuckDB: as they are stored, with no object for a number, and typed again in SQL. */
final class Transfer {
    private Transfer() {}

    static String columnName(int index) {
        return "r" + index;
    }

    static DuckDBColumnType carrier(DataType type) {
        return switch (type.storage()) {
            case LONG -> DuckDBColumnType.BIGINT;
            case DOUBLE -> DuckDBColumnType.DOUBLE;
            case TEXT -> DuckDBColumnType.VARCHAR;
        };
    }

    /** A FROM item that gives the rows of a table function call under their own names and types. */
    static String typed(String call, List<Column> columns, Dialect dialect) {
        Set<String> names = new TreeSet<>(String.CASE_INSENSITIVE_ORDER);
        StringJoiner items = new StringJoiner(", ", "(SELECT ", " FROM " + call + ")");
        for (int i = 0; i < columns.size(); i++) {
            Column column = columns.get(i);
            if (!names.add(column.name())) {
                throw new CdcException(
                        ErrorCode.INVALID_STATEMENT,
                        "Two columns are named '%s' if letter case is ignored, as Doris does.".formatted(column.name()),
                        "Rename one of them at the source.");
            }
            items.add(typed(columnName(i), column, dialect) + " AS " + DuckSql.identifier(column.name()));
        }
        return items.toString();
    }

    private static String typed(String carried, Column column, Dialect dialect) {
        DataType type = column.type();
        String value = switch (type.kind()) {
            case DATE -> "DATE '1970-01-01' + CAST(%s AS INTEGER)".formatted(carried);
            case DATETIME -> "make_timestamp(%s)".formatted(carried);
            case DECIMAL ->
                type.storage() == DataType.Storage.TEXT
                        ? carried
                        : "CAST(%s AS DECIMAL(18,0)) * %s"
                                .formatted(
                                        carried,
                                        BigDecimal.valueOf(1, type.scale()).toPlainString());
            case ARRAY -> parsedArray(carried, column, dialect);
            default -> carried;
        };
        return "CAST(%s AS %s)".formatted(value, DuckSql.type(type));
    }

    private static String parsedArray(String carried, Column column, Dialect dialect) {
        // A source's lengths count characters, and the assignment would count bytes.
        DataType element = column.type().element();
        DataType type =
                element != null && TypeChanges.isText(element) ? DataType.array(DataType.STRING) : column.type();
        var parsed = dialect.assign(new Value(carried, DataType.STRING, true), new Column(column.name(), type, true));
        return parsed.misfit() == null
                ? parsed.sql()
                : "CASE WHEN %s THEN error('unreadable array') ELSE %s END".formatted(parsed.misfit(), parsed.sql());
    }

    static void copy(String name, ColumnVector from, int first, int count, DuckDBWritableVector to) {
        DataType.Storage storage = from.type().storage();
        if (storage == DataType.Storage.TEXT) {
            copyText(name, from, first, count, to);
            return;
        }
        for (int i = 0; i < count; i++) {
            if (!from.hasValue(first + i)) {
                to.setNull(i);
            } else if (storage == DataType.Storage.LONG) {
                to.setLong(i, from.getLong(first + i));
            } else {
                to.setDouble(i, from.getDouble(first + i));
            }
        }
    }

    private static void copyText(String name, ColumnVector from, int first, int count, DuckDBWritableVector to) {
        byte[][] values = new byte[count][];
        for (int i = 0; i < count; i++) {
            if (from.hasValue(first + i)) {
                int offset = from.textOffset(first + i);
                values[i] = Arrays.copyOfRange(from.textBytes(), offset, offset + from.textLength(first + i));
            }
        }
        try {
            to.setStringUtf8Batch(0, values);
        } catch (DuckDBFunctions.FunctionException e) {
            if (Stream.of(values).filter(Objects::nonNull).allMatch(Transfer::isUtf8)) {
                throw e;
            }
            throw new CdcException(
                    ErrorCode.BAD_ROW,
                    "Column '%s' holds text that is not valid UTF-8.".formatted(name),
                    "Correct the value at the source.",
                    e);
        }
    }

    private static boolean isUtf8(byte[] text) {
        return Arrays.equals(text, new String(text, UTF_8).getBytes(UTF_8));
    }
}
