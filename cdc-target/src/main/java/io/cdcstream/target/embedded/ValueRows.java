package io.cdcstream.target.embedded;

import static java.util.stream.Collectors.joining;

import io.cdcstream.data.Column;
import io.cdcstream.data.DataType;
import io.cdcstream.sql.Lexer;
import io.cdcstream.sql.Token;
import io.cdcstream.target.embedded.dialect.Dialect;
import io.cdcstream.target.embedded.dialect.DuckSql;
import io.cdcstream.target.embedded.dialect.Inputs;
import io.cdcstream.target.embedded.dialect.Use;
import io.cdcstream.target.embedded.dialect.Value;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.StringJoiner;
import java.util.function.BiConsumer;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/**
 * Turns the rows of a VALUES list into FROM items, with the row's number as c0 and its values from c1 on.
 *
 * <p>Each value has a type of its own, so rows are grouped by their types. Rows of plain literals go as a relation,
 * since DuckDB is slow to plan a long VALUES list.
 */
final class ValueRows {
    private static final int ROWS_AT_ONCE = 2000;
    private static final Pattern PLAIN_NUMBER = Pattern.compile("-?[0-9]{1,18}(?:\\.([0-9]{1,18}))?");

    private final Scope scope;
    private final Dialect dialect;
    private final BiConsumer<String, List<DataType>> receiver;
    private final Map<List<DataType>, List<List<@Nullable Object>>> literalRows = new LinkedHashMap<>();
    private final Map<List<DataType>, StringJoiner> computedRows = new LinkedHashMap<>();

    /** The type of each column's latest value, which a NULL takes so as not to start a group. */
    private final DataType[] types;

    private record Literal(DataType type, @Nullable Object value) {}

    ValueRows(Scope scope, int width, BiConsumer<String, List<DataType>> receiver) {
        this.scope = scope;
        this.dialect = scope.dialect();
        this.receiver = receiver;
        this.types = new DataType[width];
        Arrays.fill(types, Dialect.NULL_TYPE);
    }

    void add(int number, List<String> expressions) {
        List<Literal> literals =
                expressions.stream().flatMap(text -> literal(text).stream()).toList();
        if (literals.size() == expressions.size()) {
            addLiterals(number, literals);
        } else {
            addComputed(number, expressions);
        }
        if (number % ROWS_AT_ONCE == 0) {
            flush();
        }
    }

    void flush() {
        literalRows.forEach((rowTypes, rows) -> {
            List<Column> columns = columns(rowTypes);
            String call = scope.connection().attach(new ListRelation(columns, rows));
            receiver.accept(Transfer.typed(call, columns, dialect), rowTypes);
        });
        computedRows.forEach((rowTypes, rows) -> {
            String names = columns(rowTypes).stream().map(Column::name).collect(joining(", "));
            receiver.accept("(SELECT * FROM (VALUES %s) v(%s))".formatted(rows, names), rowTypes);
        });
        literalRows.clear();
        computedRows.clear();
    }

    private void addLiterals(int number, List<Literal> literals) {
        List<@Nullable Object> row = new ArrayList<>();
        row.add(number);
        for (int i = 0; i < types.length; i++) {
            noteType(i, literals.get(i).type());
            row.add(literals.get(i).value());
        }
        literalRows.computeIfAbsent(List.of(types), key -> new ArrayList<>()).add(row);
    }

    private void addComputed(int number, List<String> expressions) {
        StringJoiner row = new StringJoiner(", ", "(", ")").add(Integer.toString(number));
        for (int i = 0; i < types.length; i++) {
            Value value = dialect.expression(expressions.get(i), Inputs.NONE, Use.STATEMENT);
            noteType(i, value.type());
            row.add("CAST(%s AS %s)".formatted(value.sql(), DuckSql.type(types[i])));
        }
        computedRows
                .computeIfAbsent(List.of(types), key -> new StringJoiner(", "))
                .add(row.toString());
    }

    /** Literals get the narrowest type that holds them, which would make nearly every row a group of its own. */
    private void noteType(int column, DataType type) {
        if (!type.equals(Dialect.NULL_TYPE)) {
            types[column] = switch (type.kind()) {
                case TINYINT, SMALLINT, INT -> DataType.BIGINT;
                case CHAR, VARCHAR -> DataType.STRING;
                case DECIMAL -> DataType.decimal(DataType.MAX_DECIMAL_DIGITS, type.scale());
                default -> type;
            };
        }
    }

    private static Optional<Literal> literal(String expression) {
        Matcher number = PLAIN_NUMBER.matcher(expression);
        if (number.matches()) {
            String fraction = number.group(1);
            return Optional.of(
                    fraction == null
                            ? new Literal(DataType.BIGINT, Long.parseLong(expression))
                            : new Literal(
                                    DataType.decimal(DataType.MAX_DECIMAL_DIGITS, fraction.length()), expression));
        }
        if (expression.equalsIgnoreCase("NULL")) {
            return Optional.of(new Literal(Dialect.NULL_TYPE, null));
        }
        List<Token> tokens = Lexer.tokenize(expression);
        return tokens.size() == 1 && tokens.get(0).kind() == Token.Kind.STRING
                ? Optional.of(new Literal(DataType.STRING, tokens.get(0).value()))
                : Optional.empty();
    }

    private static List<Column> columns(List<DataType> rowTypes) {
        return IntStream.rangeClosed(0, rowTypes.size())
                .mapToObj(i -> new Column("c" + i, i == 0 ? DataType.BIGINT : rowTypes.get(i - 1), true))
                .toList();
    }
}
