package io.cdcstream.testing.doris.sql;

import static java.util.stream.Collectors.joining;

import io.cdcstream.testing.doris.storage.ColumnType;
import io.cdcstream.testing.doris.storage.DorisError;
import io.cdcstream.testing.doris.storage.Values;
import java.sql.SQLException;
import java.time.LocalDateTime;
import java.time.ZoneOffset;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.function.BiFunction;
import org.duckdb.DuckDBConnection;
import org.duckdb.DuckDBFunctions;
import org.jspecify.annotations.Nullable;

/** The Doris functions that the stand-in knows, and Doris's casts, in DuckDB's SQL. */
final class Functions {
    private static final Set<String> ALIKE = Set.of("""
            abs avg bin ceil coalesce count day dayofmonth dense_rank first_value floor hex hour if ifnull lag
            last_value lead left lower lpad ltrim max md5 min minute month nullif quarter rank repeat replace reverse
            right round row_number rpad rtrim second starts_with substr substring sum trim upper year""".split("\\s+"));
    private static final Map<String, String> RENAMED = Map.of(
            "length",
            "doris_length",
            "microsecond",
            "doris_microsecond",
            "char_length",
            "length",
            "nvl",
            "ifnull",
            "ucase",
            "upper",
            "lcase",
            "lower",
            "to_date",
            "doris_date",
            "date",
            "doris_date");
    static final String MACROS = """
            CREATE MACRO doris_text(x) AS CASE typeof(x)
                WHEN 'BOOLEAN' THEN replace(replace(CAST(x AS VARCHAR), 'true', '1'), 'false', '0')
                WHEN 'DOUBLE' THEN regexp_replace(CAST(x AS VARCHAR), '\\.0$', '')
                ELSE CAST(x AS VARCHAR) END;
            CREATE MACRO doris_whole(x) AS regexp_replace(doris_text(x), '\\.\\d*$', '');
            CREATE MACRO doris_length(x) AS strlen(doris_text(x));
            CREATE MACRO doris_microsecond(x) AS microsecond(TRY_CAST(x AS TIMESTAMP)) % 1000000;
            CREATE MACRO doris_date(x) AS TRY_CAST(x AS DATE);
            """;

    private static final String PARSE = "doris_parse";

    private Functions() {}

    /** A cast parses JSON and arrays just as a load does. */
    static void register(DuckDBConnection duck) throws SQLException {
        BiFunction<@Nullable String, String, @Nullable String> parse =
                (text, type) -> Values.convert(text, TypeParser.parse(new Tokens(type)));
        DuckDBFunctions.scalarFunction()
                .withName(PARSE)
                .withParameters(String.class, String.class)
                .withReturnType(String.class)
                .withFunction(parse)
                .register(duck);
    }

    static String call(String name, List<String> arguments) {
        if (name.equals("concat")) {
            // DuckDB's concat skips NULLs, while its operator gives NULL as Doris does.
            return arguments.stream()
                    .map(argument -> "doris_text(" + argument + ")")
                    .collect(joining(" || ", "(", ")"));
        }
        if (name.equals("now")) {
            return "CAST(%s AS TIMESTAMP)"
                    .formatted(literal(LocalDateTime.now(ZoneOffset.UTC).toString()));
        }
        if (!ALIKE.contains(name) && !RENAMED.containsKey(name)) {
            throw DorisError.unknown("the function " + name);
        }
        return RENAMED.getOrDefault(name, name) + "(" + String.join(", ", arguments) + ")";
    }

    /** A cast never fails: it cuts text and fractions, and gives NULL for the rest. */
    static String cast(String value, ColumnType type) {
        if (type.isText()) {
            return "left(doris_text(%s), %d)"
                    .formatted(value, type.equals(ColumnType.STRING) ? Integer.MAX_VALUE : type.size());
        }
        if (type.kind() == ColumnType.Kind.JSON || type.kind() == ColumnType.Kind.ARRAY) {
            return "%s(doris_text(%s), %s)".formatted(PARSE, value, literal(type.toString()));
        }
        String operand = type.integerBits() > 0 ? "doris_whole(" + value + ")" : value;
        return "TRY_CAST(%s AS %s)".formatted(operand, duckType(type));
    }

    /** Arrays and JSON stay text, as no function on them is known. */
    static String duckType(ColumnType type) {
        return switch (type.kind()) {
            case LARGEINT -> "HUGEINT";
            case DATETIME -> "TIMESTAMP";
            case CHAR, VARCHAR, TEXT, JSON, ARRAY -> "VARCHAR";
            default -> type.toString();
        };
    }

    static String literal(@Nullable String text) {
        return text == null ? "NULL" : "('" + text.replace("'", "''").replace("\0", "' || chr(0) || '") + "')";
    }

    static String quote(String name) {
        return '"' + name.replace("\"", "\"\"") + '"';
    }
}
