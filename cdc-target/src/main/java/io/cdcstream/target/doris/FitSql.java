package io.cdcstream.target.doris;

import static java.util.Objects.requireNonNull;

import io.cdcstream.data.DataType;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;

/** Has Doris judge whether a column holds a computed value unchanged. Left alone, it would cut, round or null it. */
final class FitSql {
    /** What arithmetic on DOUBLEs may be off by, in parts of the value. */
    private static final String ROUNDING_ERROR = "1e-14";

    private FitSql() {}

    /** A type to cast to, which keeps text whole. */
    static String castType(DataType type) {
        if (type.kind() == DataType.Kind.ARRAY) {
            return "ARRAY<" + castType(requireNonNull(type.element())) + ">";
        }
        return Fit.isText(type) ? "STRING" : type.toString();
    }

    /** A source value, which arrives as text, in its own type. */
    static String typed(String field, DataType type) {
        return "CAST(%s AS %s)".formatted(field, castType(type));
    }

    /**
     * A condition that is true if the value does not fit, and else false or NULL. Empty if every value does.
     *
     * @param value SQL that can stand as an operand
     */
    static Optional<String> misfit(String value, Output output) {
        List<String> ways = new ArrayList<>();
        if (!output.column().nullable()) {
            ways.add(value + " IS NULL");
        }
        loss(value, output).ifPresent(ways::add);
        return ways.isEmpty() ? Optional.empty() : Optional.of("(" + String.join(" OR ", ways) + ")");
    }

    /** As {@link #misfit}, for values other than NULL. */
    static Optional<String> loss(String value, Output output) {
        DorisColumn column = output.column();
        DataType to = column.type();
        String converted = column.convert(value);
        String nulled = "(%s IS NOT NULL AND %s IS NULL)".formatted(value, converted);
        if (column.isForeign()) {
            return column.isSketch() ? Optional.empty() : Optional.of(nulled);
        }
        if (output.input() != null && Fit.holdsAll(output.input().type(), to)) {
            return Optional.empty();
        }
        if (Fit.isText(to)) {
            return Optional.of("length(%s) > %d".formatted(converted, to.precision()))
                    .filter(any -> to.precision() > 0);
        }
        return Optional.of(change(value, converted, output)
                .map(changed -> "(%s OR %s)".formatted(nulled, changed))
                .orElse(nulled));
    }

    private static Optional<String> change(String value, String converted, Output output) {
        DataType to = output.column().type();
        String asDouble = "CAST(" + value + " AS DOUBLE)";
        return Optional.ofNullable(
                switch (to.kind()) {
                    case BOOLEAN -> asDouble + " NOT IN (0, 1)";
                    case TINYINT, SMALLINT, INT, BIGINT, LARGEINT, DECIMAL ->
                        output.exact()
                                ? converted + " <> " + value
                                : "abs(CAST(%s AS DOUBLE) - %s) > abs(%s) * %s"
                                        .formatted(converted, asDouble, asDouble, ROUNDING_ERROR);
                    case FLOAT -> "abs(%s) > 3.4028235e38".formatted(asDouble);
                    case DATE -> "CAST(%s AS DATETIME(6)) <> CAST(%s AS DATETIME(6))".formatted(converted, value);
                    case DATETIME ->
                        "microsecond(CAST(%s AS DATETIME(6))) %% %d <> 0"
                                .formatted(value, (long) Math.pow(10, 6 - to.scale()));
                    case ARRAY ->
                        "CAST(CAST(%s AS ARRAY<STRING>) AS STRING) <> CAST(CAST(%s AS ARRAY<STRING>) AS STRING)"
                                .formatted(converted, value);
                    default -> null;
                });
    }
}
