package io.cdcstream.target.embedded.dialect;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.cdcstream.data.DataType;
import java.math.BigDecimal;
import org.jspecify.annotations.Nullable;

/**
 * A translated expression.
 *
 * @param sql needs no parentheses to be an operand, and has exactly the {@link DuckSql#type} of {@code type}
 * @param literal the text or the plain digits, if the expression is a literal other than NULL
 */
record Typed(
        String sql,
        DataType type,
        boolean nullable,
        @Nullable String literal) {
    static final Typed NULL = nullOf(Types.NULL);

    static Typed of(String sql, DataType type) {
        return new Typed(sql, type, true, null);
    }

    /** For SQL whose DuckDB type may be another than that of {@code type}. */
    static Typed cast(String sql, DataType type) {
        return of(DuckSql.cast(sql, type), type);
    }

    static Typed condition(String sql) {
        return of("(" + sql + ")", DataType.BOOLEAN);
    }

    static Typed nullOf(DataType type) {
        return cast("NULL", type);
    }

    static Typed text(String text) {
        int bytes = Math.max(1, text.getBytes(UTF_8).length);
        return literal(text, bytes > Types.MAX_VARCHAR ? DataType.STRING : DataType.varchar(bytes));
    }

    /** A number in the narrowest type that holds it, as Doris types its literals. */
    static Typed number(String digits) {
        BigDecimal value = NumberText.decimal(digits);
        if (value != null && digits.matches("[+-]?\\d+")) {
            for (int i = 0; i < Types.INTEGERS.size(); i++) {
                if (value.toBigInteger().bitLength() < Byte.SIZE << i) {
                    return literal(value.toPlainString(), Types.INTEGERS.get(i));
                }
            }
        }
        if (value != null) {
            int scale = Math.max(0, value.scale());
            int precision = Math.max(0, value.precision() - value.scale()) + scale;
            if (precision <= DataType.MAX_DECIMAL_DIGITS) {
                return literal(value.toPlainString(), DataType.decimal(precision, scale));
            }
        }
        return literal(Double.toString(Double.parseDouble(digits)), DataType.DOUBLE);
    }

    static Typed literal(String text, DataType type) {
        return new Typed(DuckSql.cast(DuckSql.literal(text), type), type, false, text);
    }

    Typed notNull() {
        return new Typed(sql, type, false, literal);
    }

    Typed withSql(String other) {
        return new Typed(other, type, nullable, null);
    }

    /** The text, if this is a string literal. */
    @Nullable
    String textLiteral() {
        return Types.isText(type) ? literal : null;
    }

    /** Whether evaluating it twice may give two answers. A literal that looks so is taken for it, which does no harm. */
    boolean isRandom() {
        return literal == null && (sql.contains("random()") || sql.contains("uuid()"));
    }
}
