package io.cdcstream.job.verify;

import static java.util.Objects.requireNonNull;

import io.cdcstream.change.KeyRange;
import io.cdcstream.change.SourceColumn;
import io.cdcstream.change.TableSchema;
import io.cdcstream.data.Column;
import io.cdcstream.data.DataType;
import io.cdcstream.job.state.JobErrors;
import io.cdcstream.job.target.Shard;
import io.cdcstream.sql.Quoting;
import io.cdcstream.statement.PassOptions.Bound;
import io.cdcstream.tvf.InsertPlan;
import java.math.BigDecimal;
import java.math.BigInteger;
import java.math.RoundingMode;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.StringJoiner;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/**
 * Which of the target's rows a pass is about. It is the target that judges the condition, for the source's rows as well
 * as its own, so the two sides never have to agree on the order of text.
 */
final class KeyCondition {
    private static final Pattern WHOLE_NUMBER_TYPE =
            Pattern.compile("(tiny|small|medium|big|)int(?:eger)?(?:\\(\\d+\\))?( unsigned)?(?: zerofill)?");
    private static final Map<String, Integer> BITS = Map.of("tiny", 8, "small", 16, "medium", 24, "", 32, "big", 64);
    private static final Set<DataType> WHOLE_NUMBERS =
            Set.of(DataType.TINYINT, DataType.SMALLINT, DataType.INT, DataType.BIGINT, DataType.LARGEINT);

    private KeyCondition() {}

    /** In Doris SQL: the rows within the bounds that have the job's constants in their key. */
    static String of(InsertPlan plan, List<Bound> bounds) {
        StringJoiner sql = new StringJoiner(" AND ").setEmptyValue("true");
        Shard shard = Shard.of(plan);
        if (!shard.isWhole()) {
            sql.add(shard.condition());
        }
        for (Bound bound : bounds) {
            Column column = keyColumn(plan, bound.column());
            String value = Shard.literal(bound.value(), column.type())
                    .orElseThrow(() -> JobErrors.refusal(
                            "%s is no value of the key column '%s', which is %s."
                                    .formatted(Quoting.string(bound.value()), column.name(), column.type()),
                            "Write numbers as plain digits, and times as in '2025-01-31 23:59:59'."));
            sql.add(Quoting.name(column.name()) + " " + bound.operator() + " " + value);
        }
        return sql.toString();
    }

    /**
     * The ranges of the source that cannot hold a row within the bounds, and so need not be read. Only whole numbers are
     * sure to be in the same order on both sides.
     */
    static List<KeyRange> outside(InsertPlan plan, TableSchema source, List<Bound> bounds) {
        if (source.key().isEmpty()) {
            return List.of();
        }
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

    private static Column keyColumn(InsertPlan plan, String name) {
        List<String> key = plan.target().key();
        return plan.target().columns().stream()
                .filter(column -> column.name().equalsIgnoreCase(name) && key.contains(column.name()))
                .findFirst()
                .orElseThrow(() -> JobErrors.refusal(
                        "'%s' is not in the key of %s."
                                .formatted(name, plan.target().name()),
                        "Give a range of its key, which is (%s).".formatted(String.join(", ", key))));
    }
}
