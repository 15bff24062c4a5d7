package io.cdcstream.target.embedded.dialect;

import io.cdcstream.data.DataType;
import java.util.function.Function;

/** SQL for values as Doris prints them. */
final class Printing {
    private static final int LENGTH_BEFORE_FRACTION = "0000-00-00 00:00:00.".length();

    private Printing() {}

    static String text(Typed value) {
        String sql = value.sql();
        DataType type = value.type();
        String plain = DuckSql.cast(sql, DataType.STRING);
        return switch (type.kind()) {
            case BOOLEAN -> DuckSql.cast(DuckSql.cast(sql, DataType.TINYINT), DataType.STRING);
            case TINYINT, SMALLINT, INT, BIGINT, LARGEINT -> plain;
            case FLOAT -> Routine.FLOAT_TEXT.call(DuckSql.cast(sql, DataType.DOUBLE));
            case DOUBLE -> Routine.DOUBLE_TEXT.call(sql);
            // DuckDB leaves out the zero before the point when the type has no digit there.
            case DECIMAL -> type.precision() == type.scale() ? "replace(" + plain + ", '.', '0.')" : plain;
            case DATE -> "strftime(" + sql + ", '%Y-%m-%d')";
            case DATETIME ->
                type.scale() == 0
                        ? "strftime(" + sql + ", '%Y-%m-%d %H:%M:%S')"
                        : "left(strftime(" + sql + ", '%Y-%m-%d %H:%M:%S.%f'), "
                                + (LENGTH_BEFORE_FRACTION + type.scale()) + ")";
            case CHAR, VARCHAR, STRING, JSON -> sql;
            case ARRAY -> list(value, ", ", Printing::element);
        };
    }

    /** The value as JSON, in which text is a string and not parsed. */
    static String json(Typed value) {
        DataType type = value.type();
        if (Types.isFloating(type)) {
            String otherwise = Refusals.raise("JSON has no NaN or Infinity.");
            String number = text(value.withSql("$1"));
            return Template.fill("(CASE WHEN NOT isfinite($1) THEN " + otherwise + " ELSE " + number + " END)", value);
        }
        return switch (type.kind()) {
            case BOOLEAN -> DuckSql.cast(value.sql(), DataType.STRING);
            case JSON -> value.sql();
            case ARRAY -> list(value, ",", Printing::json);
            default -> element(value);
        };
    }

    /** The elements' texts between separators; NULL for a NULL array. */
    static String joined(Typed array, Typed separator, Function<Typed, String> element) {
        String lambda = Template.lambda(array.type(), element);
        Typed texts = Typed.of("list_transform(" + array.sql() + ", " + lambda + ")", DataType.array(DataType.STRING));
        return Template.fill(
                "(CASE WHEN $1 IS NOT NULL THEN coalesce(list_aggr($1, 'string_agg', $2), '') END)", texts, separator);
    }

    private static String element(Typed value) {
        boolean bare = Types.isNumber(value.type()) || Types.isArray(value.type());
        return bare ? text(value) : Routine.JSON_QUOTE.call(text(value));
    }

    private static String list(Typed array, String separator, Function<Typed, String> element) {
        String elements = joined(array, Typed.text(separator), each -> "coalesce(" + element.apply(each) + ", 'null')");
        return DuckSql.cast("'[' || " + elements + " || ']'", DataType.STRING);
    }
}
