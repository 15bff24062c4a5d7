package io.cdcstream.target.embedded;

import io.cdcstream.data.Column;
import io.cdcstream.data.DataType;
import io.cdcstream.error.CdcException;
import io.cdcstream.error.ErrorCode;
import io.cdcstream.sql.Result;
import io.cdcstream.sql.TokenCursor;
import io.cdcstream.target.embedded.dialect.Dialect;
import io.cdcstream.target.embedded.dialect.Inputs;
import io.cdcstream.target.embedded.dialect.Query;
import io.cdcstream.target.embedded.dialect.Use;
import io.cdcstream.target.embedded.dialect.Value;
import io.cdcstream.tvf.ResultSchema;
import java.util.ArrayList;
import java.util.List;
import java.util.Locale;
import java.util.Objects;
import java.util.Optional;
import java.util.function.Function;

/** {@code INSERT INTO table [(columns)] VALUES ... | query}, which writes all of its rows or none. */
final class InsertStatement {
    private final Scope scope;
    private final TokenCursor tokens;
    private final Dialect dialect;
    private final TableDefinition table;
    /** The listed columns, which may include the delete sign. */
    private final List<String> listed;

    /** The cursor is after INSERT. */
    InsertStatement(Scope scope, TokenCursor tokens) {
        this.scope = scope;
        this.tokens = tokens;
        this.dialect = scope.dialect();
        if (tokens.at("OVERWRITE") || tokens.at("IGNORE")) {
            throw Refusals.unsupported(
                    "INSERT " + tokens.peek().text().toUpperCase(Locale.ROOT),
                    "Use INSERT INTO, after TRUNCATE TABLE if need be.");
        }
        tokens.expect("INTO");
        this.table = scope.catalog().table(scope.writableName(tokens));
        Clauses.refusePartitions(tokens);
        if (tokens.at("WITH", "LABEL")) {
            throw Refusals.unsupported("WITH LABEL", "Leave it out: nothing here would stop a repeated label.");
        }
        this.listed = readColumns();
    }

    /** Rows are gathered before the table is locked, since a relation may keep them waiting. */
    Result run() {
        try (Stage stage = new Stage(scope.connection(), table, dialect)) {
            if (tokens.accept("VALUES") || tokens.accept("VALUE")) {
                addValues(stage);
            } else if (EmbeddedSession.isQuery(tokens)) {
                addQuery(stage);
            } else {
                throw tokens.unexpected("VALUES or SELECT");
            }
            Stage.Survey survey = stage.check(misfit -> new CdcException(
                    ErrorCode.BAD_ROW,
                    "Insert has filtered data in strict mode, so nothing was written. "
                            + misfit.cause("row " + misfit.order(), table),
                    misfit.remedy(table) + ", or correct the value."));
            return scope.catalog().writing(scope.connection(), table.name(), current -> {
                if (current.id() != table.id() || !current.columns().equals(table.columns())) {
                    throw Refusals.invalid(
                            "Table %s was altered while the INSERT ran, so nothing was written."
                                    .formatted(table.name()),
                            "Run the statement again.");
                }
                scope.connection().transaction(() -> stage.merge(survey, Destination.of(current)));
                return new Result.Done(survey.rows(), List.of());
            });
        }
    }

    private List<String> readColumns() {
        if (!tokens.at("(") || tokens.at("(", "SELECT") || tokens.at("(", "WITH") || tokens.at("(", "(")) {
            return table.columns().stream().map(ColumnDefinition::name).toList();
        }
        List<String> names = new ArrayList<>();
        for (String written : Clauses.columnNames(tokens)) {
            String name = table.model().keyed() && written.equalsIgnoreCase(ResultSchema.DELETE_SIGN)
                    ? ResultSchema.DELETE_SIGN
                    : table.column(written).name();
            if (names.contains(name)) {
                throw Refusals.invalid("Column '%s' specified twice.".formatted(name), "List it once.");
            }
            names.add(name);
        }
        for (ColumnDefinition column : table.columns()) {
            boolean needed = !column.nullable() && column.defaultValue() == null;
            if (needed && !names.contains(column.name()) && !names.contains(ResultSchema.DELETE_SIGN)) {
                throw Refusals.invalid(
                        "Column has no default value, column=%s.".formatted(column.name()),
                        "It is NOT NULL, so list it and give it a value.");
            }
        }
        return names;
    }

    private void addQuery(Stage stage) {
        Query query = dialect.query(Clauses.rest(tokens));
        requireCount(query.columns().size(), "the query");
        stage.add(input(
                "(" + query.sql() + ") q",
                query.columns().stream().map(Column::type).toList(),
                "row_number() OVER ()"));
    }

    private void addValues(Stage stage) {
        ValueRows rows =
                new ValueRows(scope, listed.size(), (from, types) -> stage.add(input(from + " q", types, "q.c0")));
        int number = 0;
        do {
            number++;
            rows.add(number, readRow(number));
        } while (tokens.accept(","));
        if (tokens.at("ON", "DUPLICATE")) {
            throw Refusals.invalid(
                    "Doris has no ON DUPLICATE KEY UPDATE.",
                    "Leave it out: on a UNIQUE KEY table, INSERT replaces the row.");
        }
        tokens.expectEnd();
        rows.flush();
    }

    private List<String> readRow(int number) {
        List<String> expressions = new ArrayList<>();
        tokens.expect("(");
        do {
            expressions.add(Clauses.expression(tokens));
        } while (tokens.accept(","));
        tokens.expect(")");
        requireCount(expressions.size(), "row " + number);
        for (int i = 0; i < expressions.size(); i++) {
            if (expressions.get(i).equalsIgnoreCase("DEFAULT")) {
                expressions.set(
                        i,
                        table.find(listed.get(i))
                                .map(ColumnDefinition::defaultExpression)
                                .orElse("0"));
            }
        }
        return expressions;
    }

    /** The rows of a FROM item {@code q} that has the listed columns as c1, c2 and so on. */
    private Stage.Input input(String from, List<DataType> types, String order) {
        Function<String, Optional<Value>> given = name -> Optional.of(listed.indexOf(name))
                .filter(index -> index >= 0)
                .map(index -> new Value("q.c" + (index + 1), types.get(index), true));
        List<Value> values = table.columns().stream()
                .map(column -> given.apply(column.name()).orElseGet(() -> constant(column.defaultExpression())))
                .toList();
        String removes =
                given.apply(ResultSchema.DELETE_SIGN).map(this::isDeleteSign).orElse("false");
        return new Stage.Input(from, values, order, removes);
    }

    private String isDeleteSign(Value sign) {
        var number = dialect.assign(sign, new Column(ResultSchema.DELETE_SIGN, DataType.TINYINT, true));
        return "CASE WHEN NOT (%s) THEN %s <> 0 END"
                .formatted(Objects.requireNonNullElse(number.misfit(), "false"), number.sql());
    }

    private Value constant(String expression) {
        return dialect.expression(expression, Inputs.NONE, Use.STATEMENT);
    }

    private void requireCount(int values, String where) {
        if (values != listed.size()) {
            throw Refusals.invalid(
                    "Column count doesn't match value count: %s has %s for the %s columns (%s)."
                            .formatted(where, values, listed.size(), String.join(", ", listed)),
                    "Give one value for each column.");
        }
    }
}
