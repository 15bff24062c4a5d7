package io.cdcstream.job.target;

import io.cdcstream.data.Column;
import io.cdcstream.data.DataType;
import io.cdcstream.sql.Quoting;
import io.cdcstream.sql.Token;
import io.cdcstream.sql.TokenCursor;
import io.cdcstream.tvf.InsertPlan;
import java.math.BigDecimal;
import java.time.LocalDate;
import java.time.LocalDateTime;
import java.time.format.DateTimeFormatter;
import java.time.format.DateTimeParseException;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.StringJoiner;
import java.util.TreeMap;
import java.util.regex.Pattern;

/**
 * The rows of a target table that are one source table's: those whose key has the constants that its plan writes.
 *
 * @param constants literals in Doris SQL, by key column
 */
public record Shard(Map<String, String> constants) {
    private static final Pattern NUMBER = Pattern.compile("[-+]?(\\d{1,38}(\\.\\d{0,38})?|\\.\\d{1,38})");

    public static Shard of(InsertPlan plan) {
        Map<String, String> constants = new TreeMap<>();
        for (InsertPlan.Mapping mapping : plan.mappings()) {
            Column column = mapping.column();
            if (!plan.target().key().contains(column.name())) {
                continue;
            }
            List<Token> tokens = TokenCursor.of(mapping.expression()).tokens();
            Token only = tokens.get(0);
            // A number in a text column is printed in the target's own way, unless it is plain.
            boolean constant = only.kind() == Token.Kind.STRING || only.text().matches("0|[1-9][0-9]*");
            if (tokens.size() == 1 && constant) {
                literal(only.value(), column.type()).ifPresent(value -> constants.put(column.name(), value));
            }
        }
        return new Shard(constants);
    }

    /** Whether all rows of the table count as the source table's. */
    public boolean isWhole() {
        return constants.isEmpty();
    }

    /** In Doris SQL. */
    public String condition() {
        StringJoiner sql = new StringJoiner(" AND ").setEmptyValue("true");
        constants.forEach((column, value) -> sql.add(Quoting.name(column) + " = " + value));
        return sql.toString();
    }

    /** Whether no row can belong to both. */
    public boolean isApartFrom(Shard other) {
        return constants.entrySet().stream()
                .anyMatch(own -> !own.getValue().equals(other.constants.getOrDefault(own.getKey(), own.getValue())));
    }

    /** Equal values give equal SQL. Empty if the type has no such value. */
    public static Optional<String> literal(String text, DataType type) {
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
