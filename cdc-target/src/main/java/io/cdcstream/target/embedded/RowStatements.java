package io.cdcstream.target.embedded;

import io.cdcstream.error.CdcException;
import io.cdcstream.error.ErrorCode;
import io.cdcstream.sql.Quoting;
import io.cdcstream.sql.Result;
import io.cdcstream.sql.TokenCursor;
import io.cdcstream.target.embedded.dialect.Dialect;
import io.cdcstream.target.embedded.dialect.Inputs;
import io.cdcstream.target.embedded.dialect.Use;
import io.cdcstream.target.embedded.dialect.Value;
import java.util.HashMap;
import java.util.List;
import java.util.Map;

/** UPDATE and DELETE of one table's rows. The cursor is after the statement's first word. */
final class RowStatements {
    /** No column of a table may have a name like this. */
    private static final String ROW_ID = "__DORIS_ROW_ID__";

    private static final List<String> JOINS = List.of("FROM", "USING", "JOIN", "INNER", "LEFT", "RIGHT", "CROSS", ",");

    private final Scope scope;
    private final TokenCursor tokens;
    private final Dialect dialect;

    RowStatements(Scope scope, TokenCursor tokens) {
        this.scope = scope;
        this.tokens = tokens;
        this.dialect = scope.dialect();
    }

    Result update() {
        return scope.catalog().writing(scope.connection(), scope.writableName(tokens), table -> {
            if (!table.model().keyed()) {
                throw Refusals.invalid(
                        "Only unique table could be updated, and %s has a DUPLICATE KEY.".formatted(table.name()),
                        "Delete the rows and insert them anew.");
            }
            Inputs inputs = readAlias(table);
            tokens.expect("SET");
            Map<ColumnDefinition, String> assigned = readAssignments(table, inputs);
            List<Value> values = table.columns().stream()
                    .map(column -> dialect.expression(
                            assigned.getOrDefault(
                                    column,
                                    column.refreshed() ? column.defaultExpression() : Quoting.name(column.name())),
                            inputs,
                            Use.STATEMENT))
                    .toList();
            String rows = matchingRows(table, inputs);

            try (Stage stage = new Stage(scope.connection(), table, dialect)) {
                stage.add(new Stage.Input(rows, values, "i." + ROW_ID, "false"));
                Stage.Survey survey = stage.check(misfit -> new CdcException(
                        ErrorCode.BAD_ROW,
                        misfit.cause("an updated row", table) + " Nothing was changed.",
                        misfit.remedy(table) + ", or correct the value."));
                scope.connection().transaction(() -> stage.merge(survey, Destination.of(table)));
                return new Result.Done(survey.rows(), List.of());
            }
        });
    }

    Result delete() {
        tokens.expect("FROM");
        return scope.catalog().writing(scope.connection(), scope.writableName(tokens), table -> {
            Clauses.refusePartitions(tokens);
            Inputs inputs = readAlias(table);
            if (tokens.atEnd()) {
                throw Refusals.invalid("DELETE needs a WHERE clause.", "To remove every row, use TRUNCATE TABLE.");
            }
            long deleted = scope.connection()
                    .execute("DELETE FROM %s WHERE rowid IN (SELECT i.%s FROM %s)"
                            .formatted(table.physicalName(), ROW_ID, matchingRows(table, inputs)));
            return new Result.Done(deleted, List.of());
        });
    }

    private Inputs readAlias(TableDefinition table) {
        refuseJoin();
        boolean aliased = tokens.accept("AS") || (tokens.peek().isName() && !tokens.at("SET") && !tokens.at("WHERE"));
        String name = aliased ? tokens.name("an alias") : table.name().name();
        refuseJoin();
        return new Inputs(name, "i", table.visibleColumns());
    }

    private Map<ColumnDefinition, String> readAssignments(TableDefinition table, Inputs inputs) {
        Map<ColumnDefinition, String> assigned = new HashMap<>();
        do {
            if (tokens.peek(1).is(".") && tokens.peek().value().equals(inputs.table())) {
                tokens.seek(tokens.position() + 2);
            }
            ColumnDefinition column = table.column(tokens.name("a column name"));
            if (table.isKey(column)) {
                throw Refusals.invalid(
                        "Only value columns of unique table could be updated, and '%s' is a key column."
                                .formatted(column.name()),
                        "Insert the row under its new key and delete the old one.");
            }
            tokens.expect("=");
            String expression = tokens.accept("DEFAULT")
                    ? column.defaultExpression()
                    : Clauses.expression(tokens, "WHERE", "FROM", "ORDER", "LIMIT");
            if (assigned.put(column, expression) != null) {
                throw Refusals.invalid("Column '%s' specified twice.".formatted(column.name()), "Set it once.");
            }
        } while (tokens.accept(","));
        refuseJoin();
        return assigned;
    }

    /** Reads the WHERE clause, and gives what follows FROM in a query for the rows that pass it. */
    private String matchingRows(TableDefinition table, Inputs inputs) {
        String condition = tokens.accept("WHERE")
                ? dialect.condition(Clauses.expression(tokens, "ORDER", "LIMIT"), inputs, Use.STATEMENT)
                        .sql()
                : "true";
        tokens.expectEnd();
        return "(SELECT rowid AS %s, %s FROM %s) i WHERE %s"
                .formatted(ROW_ID, table.selectList(), table.physicalName(), condition);
    }

    private void refuseJoin() {
        if (JOINS.stream().anyMatch(tokens::at)) {
            throw Refusals.unsupported("A join in UPDATE or DELETE", "Use a subquery in WHERE, or INSERT ... SELECT.");
        }
    }
}
