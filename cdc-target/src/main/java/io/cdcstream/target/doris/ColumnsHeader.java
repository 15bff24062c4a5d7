package io.cdcstream.target.doris;

import io.cdcstream.data.Column;
import io.cdcstream.data.DataType;
import io.cdcstream.sql.Quoting;
import io.cdcstream.sql.Token;
import io.cdcstream.sql.TokenCursor;
import io.cdcstream.tvf.ResultSchema;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.regex.Pattern;
import java.util.stream.IntStream;

/** Builds the {@code columns} header, by which Doris evaluates per-row expressions while it loads. */
final class ColumnsHeader {
    static final String SIGN_FIELD = "__cdc_sign";

    /** Bare words that may be a column in one place and a part of the grammar in another. */
    private static final Pattern TWO_FACED = Pattern.compile(
            "(?i)(micro|milli)?second|minute|hour|day|week|month|quarter"
                    + "|year|date|time|timestamp|datetime|end|both|leading|trailing|binary|escape|signed|unsigned|x|b|n|current_\\w+");

    private final Mapping mapping;
    private final List<Output> computed;

    /** The input columns that expressions read, in the order of their private fields. */
    private final List<Column> inputs;

    ColumnsHeader(Mapping mapping) {
        this.mapping = mapping;
        this.computed =
                mapping.outputs().stream().filter(output -> !output.isDirect()).toList();
        this.inputs = mapping.plan().input().columns().stream()
                .filter(input -> mapping.plan().mappings().stream()
                        .anyMatch(source -> source.inputColumns().contains(input.name())
                                && computed.stream()
                                        .anyMatch(output -> output.column()
                                                .name()
                                                .equalsIgnoreCase(
                                                        source.column().name()))))
                .toList();
    }

    List<Column> inputs() {
        return inputs;
    }

    /** A private name keeps Doris from taking the field for a target column, or casting it to that column's type. */
    static String field(int input) {
        return "__cdc_" + (input + 1);
    }

    boolean computes() {
        return !computed.isEmpty();
    }

    /** Why the expressions cannot go into a header, if they cannot. */
    Optional<String> obstacle() {
        if (computed.stream().anyMatch(output -> !isRewritable(output.expression()))) {
            return Optional.of("an expression cannot be put into a header");
        }
        if (!mapping.keyed() && tripwire().isEmpty() && misfit().isPresent()) {
            return Optional.of("with no NOT NULL column to reject it by, a computed value could be changed unnoticed");
        }
        return Optional.empty();
    }

    /** The column of an appending target that is given NULL to make Doris reject a row. It has a private field. */
    Optional<Output> tripwire() {
        if (mapping.keyed() || misfit().isEmpty()) {
            return Optional.empty();
        }
        return mapping.outputs().stream()
                .filter(output -> !output.column().nullable()
                        && !output.column().autoIncrement()
                        && !output.column().isForeign())
                .findFirst();
    }

    /** The JSON key of an output that is loaded as it is. */
    String keyOf(Output direct) {
        return tripwire().equals(Optional.of(direct))
                ? "__cdc_checked"
                : direct.column().name();
    }

    boolean sendsSign() {
        return mapping.plan().appliesDeletes();
    }

    String signKey() {
        return computes() ? SIGN_FIELD : ResultSchema.DELETE_SIGN;
    }

    /** Strict mode does not look at what expressions give, but a NULL in a NOT NULL column always fails the load. */
    String text() {
        List<String> parts = new ArrayList<>();
        mapping.outputs().stream().filter(Output::isDirect).forEach(output -> parts.add(Quoting.name(keyOf(output))));
        IntStream.range(0, inputs.size()).forEach(input -> parts.add(Quoting.name(field(input))));
        if (sendsSign()) {
            parts.add(Quoting.name(signKey()));
        }
        String sign = sendsSign() ? FitSql.typed(Quoting.name(SIGN_FIELD), DataType.TINYINT) : "0";
        for (Output output : mapping.outputs()) {
            boolean trips = tripwire().equals(Optional.of(output));
            if (trips || !output.isDirect()) {
                String value =
                        output.column().convert(output.isDirect() ? Quoting.name(keyOf(output)) : rewritten(output));
                if (trips) {
                    value = "CASE WHEN %s THEN NULL ELSE %s END".formatted(misfit().orElseThrow(), value);
                } else if (sendsSign()) {
                    value = "CASE WHEN %s = 1 THEN %s ELSE %s END"
                            .formatted(sign, output.column().placeholderSql(), value);
                }
                parts.add(Quoting.name(output.column().name()) + "=" + value);
            }
        }
        if (mapping.keyed() && computes() && (sendsSign() || misfit().isPresent())) {
            String checked = misfit().map(misfit -> "CASE WHEN %s%s THEN NULL ELSE %s END"
                            .formatted(sendsSign() ? sign + " = 0 AND " : "", misfit, sign))
                    .orElse(sign);
            parts.add(Quoting.name(ResultSchema.DELETE_SIGN) + "=" + checked);
        }
        return String.join(",", parts);
    }

    private Optional<String> misfit() {
        return computed.stream()
                .flatMap(output -> FitSql.loss(rewritten(output), output).stream())
                .reduce((one, other) -> one + " OR " + other)
                .map(any -> "(" + any + ")");
    }

    private boolean isRewritable(String expression) {
        for (TokenCursor cursor = TokenCursor.of(expression); !cursor.atEnd(); cursor.next()) {
            Token token = cursor.peek();
            boolean unclear = token.kind() == Token.Kind.WORD
                    && inputAt(cursor) >= 0
                    && (cursor.peek(-1).is("AS")
                            || TWO_FACED.matcher(token.text()).matches());
            if (unclear || token.is("->") || token.text().chars().anyMatch(Character::isISOControl)) {
                return false;
            }
        }
        return true;
    }

    /** On one line, without comments, and with each column as its field in the source's type. */
    private String rewritten(Output output) {
        StringBuilder text = new StringBuilder("(");
        for (TokenCursor cursor = TokenCursor.of(output.expression()); !cursor.atEnd(); cursor.next()) {
            if (cursor.position() > 0 && cursor.peek(-1).end() < cursor.peek().start()) {
                text.append(' ');
            }
            int input = inputAt(cursor);
            if (input < 0) {
                text.append(cursor.peek().text());
            } else {
                text.append(
                                cursor.peek(-1).kind() == Token.Kind.WORD
                                                && cursor.peek(-1).end()
                                                        == cursor.peek().start()
                                        ? " "
                                        : "")
                        .append(FitSql.typed(
                                Quoting.name(field(input)), inputs.get(input).type()));
            }
        }
        return text.append(')').toString();
    }

    private int inputAt(TokenCursor cursor) {
        if (!cursor.peek().isName() || cursor.peek(1).is("(")) {
            return -1;
        }
        return IntStream.range(0, inputs.size())
                .filter(input ->
                        inputs.get(input).name().equalsIgnoreCase(cursor.peek().value()))
                .findFirst()
                .orElse(-1);
    }
}
