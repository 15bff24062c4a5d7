package io.cdcstream.target.embedded.dialect;

import io.cdcstream.data.ValueText;
import java.sql.Connection;
import java.sql.SQLException;
import java.time.LocalDateTime;
import java.time.temporal.ChronoUnit;
import java.util.ArrayList;
import java.util.List;
import java.util.Locale;
import java.util.StringJoiner;
import org.duckdb.DuckDBColumnType;
import org.duckdb.DuckDBDataChunkReader;
import org.duckdb.DuckDBFunctions;
import org.duckdb.DuckDBReadableVector;
import org.duckdb.DuckDBScalarFunctionBuilder;
import org.duckdb.DuckDBWritableVector;
import org.jspecify.annotations.Nullable;

/**
 * The Java functions that translated SQL calls where DuckDB's own differ from Doris's.
 *
 * <p>A signature has a letter for each parameter and, after the arrow, for the result: {@code t} text, {@code i}
 * integer, {@code d} double, {@code b} boolean, {@code m} a moment without a zone. A NULL argument gives NULL.
 */
@SuppressWarnings("ImmutableEnumChecker") // The bodies are lambdas without state.
enum Routine {
    PARSE_BOOLEAN("t>b", a -> NumberText.truth(a.text(0))),
    PARSE_INTEGER("t>t", a -> NumberText.wholePart(a.text(0))),
    PARSE_DECIMAL("ti>t", a -> NumberText.rounded(a.text(0), a.small(1))),
    PARSE_DOUBLE("t>d", a -> NumberText.floating(a.text(0))),
    HAS_DIGITS_BEYOND("ti>b", a -> NumberText.hasDigitsBeyond(a.text(0), a.small(1))),
    DOUBLE_TEXT("d>t", a -> ValueText.ofDouble(a.real(0))),
    FLOAT_TEXT("d>t", a -> ValueText.ofFloat((float) a.real(0))),
    DIVIDE("tti>t", a -> NumberText.quotient(a.text(0), a.text(1), a.small(2))),
    MULTIPLY("tti>t", a -> NumberText.product(a.text(0), a.text(1), a.small(2))),

    LIKE_PATTERN("tt>t", a -> Texts.likePattern(a.text(0), a.text(1).charAt(0))),
    UPPER("t>t", a -> a.text(0).toUpperCase(Locale.ROOT)),
    LOWER("t>t", a -> a.text(0).toLowerCase(Locale.ROOT)),
    SUBSTRING("tii>t", a -> Texts.substring(a.text(0), a.integer(1), a.integer(2))),
    RIGHT("ti>t", a -> Texts.right(a.text(0), a.integer(1))),
    SUBSTRING_INDEX("tti>t", a -> Texts.substringIndex(a.text(0), a.text(1), a.integer(2))),
    SPLIT_PART("tti>t", a -> Texts.splitPart(a.text(0), a.text(1), a.integer(2))),
    LOCATE("tti>i", a -> Texts.locate(a.text(0), a.text(1), a.integer(2))),
    LPAD("tit>t", a -> Texts.pad(a.text(0), a.integer(1), a.text(2), true)),
    RPAD("tit>t", a -> Texts.pad(a.text(0), a.integer(1), a.text(2), false)),
    LTRIM("tt>t", a -> Texts.trimStart(a.text(0), a.text(1))),
    RTRIM("tt>t", a -> Texts.trimEnd(a.text(0), a.text(1))),
    TRIM("tt>t", a -> Texts.trimEnd(Texts.trimStart(a.text(0), a.text(1)), a.text(1))),
    REPEAT("ti>t", a -> Texts.repeat(a.text(0), a.integer(1))),
    REVERSE("t>t", a -> new StringBuilder(a.text(0)).reverse().toString()),
    FROM_BASE64("t>t", a -> Texts.fromBase64(a.text(0))),

    PARSE_DATETIME("tit>m", a -> DateText.parse(a.text(0), a.small(1), Dates.zone(a.text(2)))),
    NUMBER_TO_DATETIME("ti>m", a -> DateText.fromNumber(a.text(0), a.small(1))),
    DATE_FORMAT("mt>t", a -> DateFormats.format(a.moment(0), a.text(1))),
    STR_TO_DATE("tt>m", a -> DateScanner.scan(a.text(0), a.text(1))),
    SHIFT("mit>m", a -> Dates.shift(a.moment(0), a.integer(1), ChronoUnit.valueOf(a.text(2)))),
    MONTHS_BETWEEN("mm>i", a -> Dates.monthsBetween(a.moment(0), a.moment(1))),
    WEEK("mi>i", a -> Weeks.of(a.moment(0).toLocalDate(), a.small(1)).number()),
    YEAR_WEEK("mi>i", a -> Weeks.yearAndWeek(a.moment(0).toLocalDate(), a.small(1))),
    FROM_EPOCH("it>m", a -> Dates.fromEpoch(a.integer(0), Dates.zone(a.text(1)))),
    TO_EPOCH("mt>i", a -> Dates.toEpoch(a.moment(0), Dates.zone(a.text(1)))),
    CONVERT_ZONE("mtt>m", a -> Dates.convert(a.moment(0), Dates.zone(a.text(1)), Dates.zone(a.text(2)))),

    JSON_OR_NULL("t>t", a -> JsonText.normalise(a.text(0))),
    JSON_PARSE("t>t", a -> JsonText.parse(a.text(0))),
    JSON_QUOTE("t>t", a -> JsonText.quote(a.text(0))),
    JSON_UNQUOTE("t>t", a -> JsonText.unquote(a.text(0))),
    JSON_SCALAR("t>t", a -> JsonText.scalar(a.text(0))),
    JSON_TYPE("t>t", a -> JsonText.type(a.text(0))),
    JSON_LENGTH("t>i", a -> JsonText.length(a.text(0))),
    JSON_EXTRACT("tt>t", a -> JsonPaths.extract(a.text(0), a.text(1))),
    ARRAY_ELEMENTS("t>t", a -> JsonText.elementTexts(a.text(0)));

    private interface Body {
        @Nullable
        Object apply(Arguments arguments);
    }

    /** The arguments of one row. */
    private static final class Arguments {
        private final List<DuckDBReadableVector> vectors = new ArrayList<>();
        private long row;

        String text(int index) {
            return vectors.get(index).getString(row);
        }

        long integer(int index) {
            return vectors.get(index).getLong(row);
        }

        int small(int index) {
            return (int) integer(index);
        }

        double real(int index) {
            return vectors.get(index).getDouble(row);
        }

        LocalDateTime moment(int index) {
            return Dates.ofMicros(integer(index));
        }

        boolean hasNull() {
            for (DuckDBReadableVector vector : vectors) {
                if (vector.isNull(row)) {
                    return true;
                }
            }
            return false;
        }
    }

    private final String parameters;
    private final char result;
    private final Body body;

    Routine(String signature, Body body) {
        this.parameters = signature.substring(0, signature.indexOf('>'));
        this.result = signature.charAt(signature.length() - 1);
        this.body = body;
    }

    /** Moments travel as microseconds, which keeps the driver's calendars and zones out of the way. */
    String call(String... arguments) {
        StringJoiner call = new StringJoiner(", ", duckName() + "(", ")");
        for (int i = 0; i < parameters.length(); i++) {
            call.add(parameters.charAt(i) == 'm' ? "epoch_us(" + arguments[i] + ")" : arguments[i]);
        }
        return result == 'm' ? "make_timestamp(" + call + ")" : call.toString();
    }

    void register(Connection connection) throws SQLException {
        try (DuckDBScalarFunctionBuilder builder = DuckDBFunctions.scalarFunction()) {
            builder.withName(duckName()).withReturnType(duckType(result)).withVectorizedFunction(this::evaluate);
            for (int i = 0; i < parameters.length(); i++) {
                builder.withParameter(duckType(parameters.charAt(i)));
            }
            builder.register(connection);
        }
    }

    private String duckName() {
        return "doris_" + name().toLowerCase(Locale.ROOT);
    }

    private static DuckDBColumnType duckType(char letter) {
        return switch (letter) {
            case 't' -> DuckDBColumnType.VARCHAR;
            case 'd' -> DuckDBColumnType.DOUBLE;
            case 'b' -> DuckDBColumnType.BOOLEAN;
            default -> DuckDBColumnType.BIGINT;
        };
    }

    private void evaluate(DuckDBDataChunkReader input, DuckDBWritableVector output) {
        Arguments arguments = new Arguments();
        for (int i = 0; i < parameters.length(); i++) {
            arguments.vectors.add(input.vector(i));
        }
        for (long row = 0, rows = input.rowCount(); row < rows; row++) {
            arguments.row = row;
            Object value = arguments.hasNull() ? null : body.apply(arguments);
            if (value == null) {
                output.setNull(row);
                continue;
            }
            switch (result) {
                case 't' -> output.setString(row, (String) value);
                case 'd' -> output.setDouble(row, (Double) value);
                case 'b' -> output.setBoolean(row, (Boolean) value);
                case 'm' -> output.setLong(row, Dates.micros((LocalDateTime) value));
                default -> output.setLong(row, ((Number) value).longValue());
            }
        }
    }
}
