package io.cdcstream.target.embedded.dialect;

import io.cdcstream.data.DataType;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** The type in which Doris 4 brings two values together. */
final class CommonTypes {
    /** The fractional digits that Doris keeps when a DECIMAL would need more than 38 in all. */
    static final int OVERFLOW_SCALE = 6;

    private CommonTypes() {}

    /** For the branches of CASE, the queries of UNION and the like, where text wins. */
    static DataType ofResults(DataType a, DataType b) {
        if (a.equals(b) || Types.isNull(b)) {
            return a;
        }
        if (Types.isNull(a)) {
            return b;
        }
        if (Types.isArray(a) && Types.isArray(b)) {
            return DataType.array(ofResults(Types.element(a), Types.element(b)));
        }
        if (Types.isText(a) && Types.isText(b) && a.precision() > 0 && b.precision() > 0) {
            return DataType.varchar(Math.max(a.precision(), b.precision()));
        }
        if ((Types.isText(a) || Types.isText(b)) && !Types.isArray(a) && !Types.isArray(b)) {
            return DataType.STRING;
        }
        if (Types.isTemporal(a) && Types.isTemporal(b)) {
            return DataType.datetime(Math.max(a.scale(), b.scale()));
        }
        if (Types.isNumber(a) && Types.isNumber(b)) {
            return ofNumbers(a, b);
        }
        throw Refusals.unsupported("Mixing " + a + " and " + b + " in one result", "Cast one of them.");
    }

    static DataType ofResults(List<Typed> values) {
        return values.stream().map(Typed::type).reduce(Types.NULL, CommonTypes::ofResults);
    }

    /** For comparing, where text gives way. */
    static DataType ofComparison(DataType a, DataType b) {
        if (Types.isNull(a) || Types.isNull(b)) {
            return Types.isNull(a) ? b : a;
        }
        DataType type = ofComparisonLedBy(a, b);
        type = type == null ? ofComparisonLedBy(b, a) : type;
        if (type == null) {
            throw Refusals.unsupported(
                    "Comparing " + a + " with " + b,
                    Types.isJson(a) || Types.isJson(b)
                            ? "Use json_extract_string(), or cast the JSON."
                            : "Cast one of them.");
        }
        return type;
    }

    /** Passes a value through if its type has an order. */
    static Typed ordered(Typed value) {
        if (Types.isJson(value.type()) || Types.isArray(value.type())) {
            throw Refusals.unsupported("Ordering values of type " + value.type(), "Extract a part, or cast them.");
        }
        return value;
    }

    private static @Nullable DataType ofComparisonLedBy(DataType lead, DataType other) {
        boolean textual = Types.isText(other) || Types.isJson(other);
        if (Types.isTemporal(lead)) {
            if (Types.isTemporal(other)) {
                return ofResults(lead, other);
            }
            return Types.isText(other) || Types.isInteger(other) ? Types.MOMENT : null;
        }
        if (Types.isNumber(lead) && Types.isNumber(other)) {
            return ofNumbers(lead, other);
        }
        if (Types.isNumber(lead) && textual) {
            return switch (lead.kind()) {
                case BOOLEAN -> lead;
                case FLOAT, DOUBLE -> DataType.DOUBLE;
                default -> DataType.decimal(DataType.MAX_DECIMAL_DIGITS, OVERFLOW_SCALE);
            };
        }
        return Types.isText(lead) && Types.isText(other) ? DataType.STRING : null;
    }

    private static DataType ofNumbers(DataType a, DataType b) {
        if (a.equals(b)) {
            return a;
        }
        if (Types.isFloating(a) || Types.isFloating(b)) {
            DataType other = a.equals(DataType.FLOAT) ? b : b.equals(DataType.FLOAT) ? a : DataType.DOUBLE;
            boolean small = List.of(DataType.BOOLEAN, DataType.TINYINT, DataType.SMALLINT)
                    .contains(other);
            return small ? DataType.FLOAT : DataType.DOUBLE;
        }
        if (!Types.isDecimal(a) && !Types.isDecimal(b)) {
            return Types.widerInteger(a, b);
        }
        int whole = Math.max(Types.wholeDigits(a), Types.wholeDigits(b));
        int scale = Math.max(a.scale(), b.scale());
        int room = DataType.MAX_DECIMAL_DIGITS - whole;
        return scale <= room
                ? DataType.decimal(whole + scale, scale)
                : DataType.decimal(DataType.MAX_DECIMAL_DIGITS, Math.max(room, Math.min(scale, OVERFLOW_SCALE)));
    }
}
