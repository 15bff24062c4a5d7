package io.cdcstream.target.embedded.dialect;

import io.cdcstream.data.DataType;
import java.util.ArrayList;
import java.util.List;
import java.util.StringJoiner;
import java.util.function.Function;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.IntStream;

/**
 * Builds SQL that uses an operand more than once.
 *
 * <p>Repeating its text would double the SQL at each level of nesting, so long operands, and random ones, are evaluated
 * once and passed to a lambda.
 */
final class Template {
    static final String ELEMENT = "_e";

    private static final int LONGEST_REPEATED_SQL = 400;
    private static final Pattern PLACEHOLDER = Pattern.compile("\\$(\\d)");

    private Template() {}

    static String fill(String template, Typed... operands) {
        return fill(template, List.of(operands));
    }

    /** Puts the operands in place of {@code $1}, {@code $2} and so on. The template must not hold a user's text. */
    static String fill(String template, List<Typed> operands) {
        List<Typed> repeated = IntStream.range(0, operands.size())
                .filter(i -> template.indexOf("$" + (i + 1)) != template.lastIndexOf("$" + (i + 1)))
                .mapToObj(operands::get)
                .toList();
        return share(repeated, operands, shared -> Typed.of(substitute(template, shared), Types.NULL))
                .sql();
    }

    /**
     * Runs {@code body} on the operands or on stand-ins for them.
     *
     * @param repeated those operands that the body uses more than once
     * @param body must use no other column, subquery or aggregate
     */
    static Typed share(List<Typed> repeated, List<Typed> operands, Function<List<Typed>, Typed> body) {
        if (repeated.stream().noneMatch(Template::isCostly)) {
            return body.apply(operands);
        }
        StringJoiner fields = new StringJoiner(", ");
        List<Typed> standIns = new ArrayList<>();
        for (Typed operand : operands) {
            if (operand.literal() != null) {
                standIns.add(operand);
            } else {
                String field = "a" + standIns.size();
                fields.add("'" + field + "': " + operand.sql());
                standIns.add(operand.withSql("_v['" + field + "']"));
            }
        }
        Typed result = body.apply(standIns);
        return result.withSql("list_extract(list_transform([{" + fields + "}], lambda _v: " + result.sql() + "), 1)");
    }

    /** A lambda over the elements of an array. Like the body of {@link #share}, it sees nothing else. */
    static String lambda(DataType array, Function<Typed, String> body) {
        return "lambda " + ELEMENT + ": " + body.apply(Typed.of(ELEMENT, Types.element(array)));
    }

    private static boolean isCostly(Typed operand) {
        return operand.literal() == null && (operand.sql().length() > LONGEST_REPEATED_SQL || operand.isRandom());
    }

    private static String substitute(String template, List<Typed> operands) {
        return PLACEHOLDER
                .matcher(template)
                .replaceAll(found -> Matcher.quoteReplacement(
                        operands.get(Integer.parseInt(found.group(1)) - 1).sql()));
    }
}
