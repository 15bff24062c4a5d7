package io.cdcstream.target.embedded.dialect;

import io.cdcstream.data.DataType;
import io.cdcstream.error.CdcException;
import java.util.List;

/** One call of a function, with its arguments translated. */
record Call(String name, List<Typed> arguments, Modifiers modifiers, Translation translation) {
    /** What an aggregate or window function has besides arguments; the SQL parts are empty if absent. */
    record Modifiers(boolean distinct, String orderBy, String over) {}

    int count() {
        return arguments.size();
    }

    Casts casts() {
        return translation.casts;
    }

    Typed get(int index) {
        return arguments.get(index);
    }

    Typed as(int index, DataType type) {
        return casts().convert(get(index), type);
    }

    String text(int index) {
        return as(index, DataType.STRING).sql();
    }

    Typed number(int index) {
        return new Arithmetic(casts()).number(get(index));
    }

    /** The type of a text that is made from the arguments. */
    DataType textType() {
        return arguments.stream().anyMatch(argument -> argument.type().equals(DataType.STRING))
                ? DataType.STRING
                : Types.VARCHAR;
    }

    String textLiteral(int index) {
        String text = get(index).textLiteral();
        if (text == null) {
            throw badArgument(index, "a string literal");
        }
        return text;
    }

    int integerLiteral(int index, int least, int most) {
        String digits = Types.isInteger(get(index).type()) ? get(index).literal() : null;
        if (digits == null || digits.length() > 11 || Long.parseLong(digits) < least || Long.parseLong(digits) > most) {
            throw badArgument(index, "a whole number from " + least + " to " + most + ", written out");
        }
        return Integer.parseInt(digits);
    }

    /** A call of one of DuckDB's aggregate or window functions, with this call's modifiers. */
    String over(String function, String... operands) {
        return "(" + function + "(" + (modifiers.distinct() ? "DISTINCT " : "") + String.join(", ", operands)
                + modifiers.orderBy() + ")" + modifiers.over() + ")";
    }

    CdcException badArgument(int index, String expected) {
        return Refusals.invalid("Argument %d of %s() must be %s.".formatted(index + 1, name, expected), "");
    }
}
