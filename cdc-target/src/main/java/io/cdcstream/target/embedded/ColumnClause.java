package io.cdcstream.target.embedded;

import io.cdcstream.data.DataType;
import io.cdcstream.sql.Token;
import io.cdcstream.sql.TokenCursor;
import io.cdcstream.target.embedded.dialect.TypeNames;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * A column as CREATE TABLE and ALTER TABLE write it. What it leaves unsaid is null, since MODIFY COLUMN keeps that.
 *
 * @param key whether it has the word KEY
 */
record ColumnClause(
        String name,
        DataType type,
        boolean key,
        @Nullable Boolean nullable,
        boolean statesDefault,
        ColumnDefinition.@Nullable Default defaultValue,
        boolean refreshed,
        @Nullable String comment) {
    private static final List<String> AGGREGATIONS = List.of(
            "SUM",
            "MIN",
            "MAX",
            "REPLACE",
            "REPLACE_IF_NOT_NULL",
            "HLL_UNION",
            "BITMAP_UNION",
            "QUANTILE_UNION",
            "GENERIC");

    static ColumnClause read(TokenCursor tokens) {
        String name = tokens.name("a column name");
        DataType type = TypeNames.parse(tokens);
        boolean key = false;
        Boolean nullable = null;
        boolean statesDefault = false;
        ColumnDefinition.Default defaultValue = null;
        boolean refreshed = false;
        String comment = null;
        while (true) {
            refuseUnsupported(tokens, name);
            if (tokens.accept("KEY")) {
                key = true;
            } else if (tokens.accept("NULL")) {
                nullable = true;
            } else if (tokens.accept("NOT", "NULL")) {
                nullable = false;
            } else if (tokens.accept("DEFAULT")) {
                statesDefault = true;
                defaultValue = readDefault(tokens);
            } else if (tokens.accept("ON", "UPDATE", "CURRENT_TIMESTAMP")) {
                readDigits(tokens);
                refreshed = true;
            } else if (tokens.at("COMMENT")) {
                comment = Clauses.comment(tokens);
            } else {
                return new ColumnClause(name, type, key, nullable, statesDefault, defaultValue, refreshed, comment);
            }
        }
    }

    ColumnDefinition toNewColumn(int id) {
        return appliedTo(new ColumnDefinition(id, name, type, true, null, false, ""));
    }

    ColumnDefinition appliedTo(ColumnDefinition old) {
        return new ColumnDefinition(
                old.id(),
                old.name(),
                type,
                nullable == null ? old.nullable() : nullable,
                statesDefault ? defaultValue : old.defaultValue(),
                refreshed || (!statesDefault && old.refreshed()),
                comment == null ? old.comment() : comment);
    }

    private static ColumnDefinition.@Nullable Default readDefault(TokenCursor tokens) {
        if (tokens.accept("NULL")) {
            return null;
        }
        if (tokens.accept("CURRENT_TIMESTAMP")) {
            return new ColumnDefinition.Default("CURRENT_TIMESTAMP" + readDigits(tokens), true);
        }
        if (tokens.accept("CURRENT_DATE")) {
            return new ColumnDefinition.Default("CURRENT_DATE", true);
        }
        if (tokens.at("TRUE") || tokens.at("FALSE")) {
            return new ColumnDefinition.Default(tokens.next().is("TRUE") ? "1" : "0", false);
        }
        String sign = tokens.accept("-") ? "-" : "";
        if (tokens.peek().kind() == Token.Kind.NUMBER) {
            return new ColumnDefinition.Default(sign + tokens.next().text(), false);
        }
        if (!sign.isEmpty()) {
            throw tokens.unexpected("a number");
        }
        return new ColumnDefinition.Default(
                tokens.string("a default: a string, a number, NULL, CURRENT_TIMESTAMP or CURRENT_DATE"), false);
    }

    /** Reads the optional {@code (3)} after CURRENT_TIMESTAMP. */
    private static String readDigits(TokenCursor tokens) {
        if (tokens.accept("(", ")") || !tokens.accept("(")) {
            return "";
        }
        long digits = tokens.integer("a number of digits");
        tokens.expect(")");
        return "(" + digits + ")";
    }

    private static void refuseUnsupported(TokenCursor tokens, String name) {
        String column = " (column '%s')".formatted(name);
        if (tokens.at("AUTO_INCREMENT")) {
            throw Refusals.unsupported(
                    "AUTO_INCREMENT" + column, "Leave it out: a job brings the source's own numbers.");
        }
        if (tokens.at("AS") || tokens.at("GENERATED")) {
            throw Refusals.unsupported("A generated column" + column, "Work the value out in the job's SELECT.");
        }
        if (AGGREGATIONS.stream().anyMatch(tokens::at)) {
            throw Refusals.unsupported(
                    "The aggregation %s of an AGGREGATE KEY table"
                                    .formatted(tokens.peek().text())
                            + column,
                    "Use a UNIQUE KEY or DUPLICATE KEY table, and aggregate in queries.");
        }
        if (tokens.at("PRIMARY", "KEY") || tokens.at("UNIQUE")) {
            throw TableParser.mysqlKey();
        }
    }
}
