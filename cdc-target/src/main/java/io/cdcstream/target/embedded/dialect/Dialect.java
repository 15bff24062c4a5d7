package io.cdcstream.target.embedded.dialect;

import io.cdcstream.data.Column;
import io.cdcstream.data.DataType;
import io.cdcstream.error.CdcException;
import io.cdcstream.sql.TokenCursor;
import java.sql.SQLException;
import java.util.List;
import java.util.StringJoiner;
import org.duckdb.DuckDBConnection;
import org.jspecify.annotations.Nullable;

/**
 * Translates the Doris SQL of one statement to DuckDB's.
 *
 * <p>The result is built from a parsed tree and a list of known operators and functions. The user's text reaches it
 * only inside string literals, so it cannot name anything of DuckDB's.
 */
public final class Dialect {
    /** The type of a bare NULL. */
    public static final DataType NULL_TYPE = Types.NULL;

    private final Environment environment;

    public Dialect(Environment environment) {
        this.environment = environment;
    }

    /** Registers the functions that translated SQL calls, for all connections of a database until it is closed. */
    public static void install(DuckDBConnection connection) throws SQLException {
        for (Routine routine : Routine.values()) {
            routine.register(connection);
        }
    }

    public Query query(String sql) {
        TokenCursor tokens = TokenCursor.of(sql);
        Select select = new QueryParser(tokens).query();
        tokens.expectEnd();
        Table result = new QueryTranslator(new Translation(environment, Use.STATEMENT)).translate(select, Scope.root());
        StringJoiner texts = new StringJoiner(", ");
        for (int i = 0; i < result.columns().size(); i++) {
            String name = DuckSql.outputName(i);
            texts.add(text("_r." + name, result.columns().get(i).type()) + " AS " + name);
        }
        String from = result.fromItem();
        return new Query(
                from.substring(1, from.length() - 1), "SELECT " + texts + " FROM " + from + " AS _r", result.columns());
    }

    public Value expression(String text, Inputs inputs, Use use) {
        return value(translator(inputs, use).translate(parse(text)));
    }

    /** An expression taken as BOOLEAN. */
    public Value condition(String text, Inputs inputs, Use use) {
        return value(translator(inputs, use).condition(parse(text)));
    }

    /** Converts a value for a column. Refuses a type of which no value can go there. */
    public Assignment assign(Value value, Column target) {
        Typed typed = new Typed("(" + value.sql() + ")", value.type(), value.nullable(), null);
        return new Assignments(new Casts(environment.zone())).assign(typed, target);
    }

    /** A DuckDB expression for the text that Doris prints for a value. */
    public static String text(String duckSql, DataType type) {
        return Printing.text(Typed.of("(" + duckSql + ")", type));
    }

    /** The error to show for a failure that the values of translated SQL caused, or null if it has another cause. */
    public static @Nullable CdcException explain(SQLException failure) {
        return Refusals.explain(failure);
    }

    private static Expr parse(String text) {
        TokenCursor tokens = TokenCursor.of(text);
        Expr expression = new QueryParser(tokens).expression();
        tokens.expectEnd();
        return expression;
    }

    private ExpressionTranslator translator(Inputs inputs, Use use) {
        Table table = new Table("", inputs.columns(), List.of());
        Scope scope = Scope.root().nest(Field.allOf(table, null, inputs.table(), inputs.duckAlias()));
        Clause clause = Clause.perRow(use == Use.STATEMENT ? "an expression on one row" : "a job");
        return new ExpressionTranslator(new Translation(environment, use), scope, clause);
    }

    private static Value value(Typed typed) {
        return new Value(typed.sql(), typed.type(), typed.nullable());
    }
}
