package io.cdcstream.job;

import static java.util.Objects.requireNonNull;

import io.cdcstream.change.KeyRange;
import io.cdcstream.change.SourceColumn;
import io.cdcstream.change.TableSchema;
import io.cdcstream.data.Column;
import io.cdcstream.data.DataType;
import io.cdcstream.sql.Quoting;
import io.cdcstream.sql.Token;
import io.cdcstream.sql.TokenCursor;
import io.cdcstream.statement.PassOptions.Bound;
import io.cdcstream.tvf.InsertPlan;
import java.math.BigDecimal;
import java.math.BigInteger;
import java.math.RoundingMode;
import java.time.LocalDate;
import java.time.LocalDateTime;
import java.time.format.DateTimeFormatter;
import java.time.format.DateTimeParseException;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.StringJoiner;
import java.util.TreeMap;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/**
 * Which of the target's rows a pass is about. It is the target that judges the condition, for the source's rows as well
 * as its own, so the two sides never have to agree on the order of text.
 */
final class KeyCondition {
    private static final Pattern NUMBER = Pattern.compile("[-+]?(\\d{1,38}(\\.\\d{0,38})?|\\.\\d{1,38})");
    private static final Pattern WHOLE_NUMBER_TYPE =
            Pattern.compile("(tiny|small|medium|big|)int(?:eger)?(?:\\(\\d+\\))?( unsigned)?(?: zerofill)?");
    private static final Map<String, Integer> BITS = Map.of("tiny", 8, "small", 16, "medium", 24, "", 32, "big", 64);
    private static final Set<DataType> WHOLE_NUMBERS =
            Set.of(DataType.TINYINT, DataType.SMALLINT, DataType.INT, DataType.BIGINT, DataType.LARGEINT);

    private KeyCondition() {}

    /** In Doris SQL: the rows within the bounds that have the job's constants in their key. */
    static String of(InsertPlan plan, List<Bound> bounds) {
        StringJoiner sql = new StringJoiner(" AND ").setEmptyValue("true");
        constants(plan).forEach((column, value) -> sql.add(Quoting.name(column) + " = " + value));
        for (Bound bound : bounds) {
            Column column = keyColumn(plan, bound.column());
            String value = literal(bound.value(), column.type())
                    .orElseThrow(() -> Job.refusal(
                            "%s is no value of the key column '%s', which is %s."
                                    .formatted(Quoting.string(bound.value()), column.name(), column.type()),
                            "Write numbers as plain digits, and times as in '2025-01-31 23:59:59'."));
            sql.add(Quoting.name(column.name()) + " " + bound.operator() + " " + value);
        }
        return sql.toString();
    }

    /** Whether a constant in the key keeps the rows of two jobs apart, as a shard's name does. */
    static boolean keepsApart(InsertPlan one, InsertPlan other) {
        Map<String, String> others = constants(other);
        return constants(one).entrySet().stream()
                .anyMatch(own -> !own.getValue().equals(others.getOrDefault(own.getKey(), own.getValue())));
    }

    /**
     * The ranges of the source that cannot hold a row within the bounds, and so need not be read. Only whole numbers are
     * sure to be in the same order on both sides.
     */
    static List<KeyRange> outside(InsertPlan plan, TableSchema source, List<Bound> bounds) {
        SourceColumn first = source.keyColumns().get(0);
        Matcher type = WHOLE_NUMBER_TYPE.matcher(first.sourceType());
        if (!WHOLE_NUMBERS.contains(first.type()) || !type.matches()) {
            return List.of();
        }
        BigInteger values = BigInteger.ONE.shiftLeft(requireNonNull(BITS.get(type.group(1))));
        BigInteger lowest = type.group(2) == null ? values.shiftRight(1).negate() : BigInteger.ZERO;
        BigInteger limit = lowest.add(values);
        BigInteger from = lowest;
        BigInteger to = limit;
        for (Bound bound : bounds) {
            if (isCopyOf(first, keyColumn(plan, bound.column()), plan)) {
                BigInteger value = new BigDecimal(bound.value().strip())
                        .setScale(0, RoundingMode.FLOOR)
                        .toBigInteger();
                from = bound.operator().startsWith("<") ? from : from.max(value);
                to = bound.operator().startsWith(">") ? to : to.min(value.add(BigInteger.ONE));
            }
        }
        // An empty range is widened to one key. No bound may lie beyond the source's type, where MySQL finds no row
        // and PostgreSQL fails.
        from = from.min(limit.subtract(BigInteger.ONE));
        to = to.max(from.add(BigInteger.ONE));
        List<KeyRange> outside = new ArrayList<>();
        if (from.compareTo(lowest) > 0) {
            outside.add(new KeyRange(List.of(), List.of(from.toString())));
        }
        if (to.compareTo(limit) < 0) {
            outside.add(new KeyRange(List.of(to.toString()), List.of()));
        }
        return outside;
    }

    private static boolean isCopyOf(SourceColumn source, Column target, InsertPlan plan) {
        return WHOLE_NUMBERS.contains(target.type())
                && plan.mappings().stream()
                        .anyMatch(mapping -> mapping.column().equals(target)
                                && mapping.plain()
                                && mapping.inputColumns().equals(List.of(source.name())));
    }

    /** By key column, the literal that the job always writes to it. */
    private static Map<String, String> constants(InsertPlan plan) {
        Map<String, String> constants = new TreeMap<>();
        for (InsertPlan.Mapping mapping : plan.mappings()) {
            List<Token> tokens = TokenCursor.of(mapping.expression()).tokens();
            Token only = tokens.get(0);
            Column column = mapping.column();
            // A number in a text column is printed in the target's own way, unless it is plain.
            boolean constant = only.kind() == Token.Kind.STRING || only.text().matches("0|[1-9][0-9]*");
            if (tokens.size() == 1 && constant && plan.target().key().contains(column.name())) {
                literal(only.value(), column.type()).ifPresent(value -> constants.put(column.name(), value));
            }
        }
        return constants;
    }

    private static Column keyColumn(InsertPlan plan, String name) {
        List<String> key = plan.target().key();
        return plan.target().columns().stream()
                .filter(column -> column.name().equalsIgnoreCase(name) && key.contains(column.name()))
                .findFirst()
                .orElseThrow(() -> Job.refusal(
                        "'%s' is not in the key of %s."
                                .formatted(name, plan.target().name()),
                        "Give a range of its key, which is (%s).".formatted(String.join(", ", key))));
    }

    /** Equal values give equal SQL. Empty if the type has no such value. */
    private static Optional<String> literal(String text, DataType type) {
        return switch (type.kind()) {
            case CHAR, VARCHAR, STRING -> Optional.of(Quoting.string(text));
            case DATE, DATETIME -> moment(text.strip()).map(Quoting::string);
            default ->
                Optional.of(text.strip())
                        .filter(NUMBER.asMatchPredicate())
                        .map(number ->
                                new BigDecimal(number).stripTrailingZeros().toPlainString());
        };
    }

    private static Optional<String> moment(String text) {
        try {
            LocalDateTime moment = text.contains(":")
                    ? LocalDateTime.parse(text.replace(' ', 'T'))
                    : LocalDate.parse(text).atStartOfDay();
            return Optional.of(moment.format(DateTimeFormatter.ISO_LOCAL_DATE_TIME)
                    .replace("T00:00:00.", " 00:00:00.")
                    .replace("T00:00:00", "")
                    .replace('T', ' '));
        } catch (DateTimeParseException e) {
            return Optional.empty();
        }
    }
}
