package io.cdcstream.statement;

import static java.util.stream.Collectors.joining;

import io.cdcstream.sql.Quoting;
import io.cdcstream.sql.Token;
import io.cdcstream.sql.TokenCursor;
import java.util.ArrayList;
import java.util.List;

/**
 * What follows the job's name in {@code VERIFY JOB} or {@code RESYNC JOB}, in any order.
 *
 * @param tables names, qualified or not, in which {@code *} stands for any text; empty for all of the job's
 * @param bounds all of which a row must meet
 */
public record PassOptions(Kind kind, List<String> tables, List<Bound> bounds, Extra extra, boolean waits) {
    private static final List<String> OPERATORS = List.of("<=", ">=", "<", ">", "=");

    /** What is done about the rows that differ. */
    public enum Kind {
        VERIFY,
        REPAIR,
        RESYNC
    }

    /** What becomes of the target's rows that the source lacks. */
    public enum Extra {
        UNSAID,
        KEEP,
        REMOVE
    }

    /** A comparison of a key column with a constant, whose text is without quotes. */
    public record Bound(String column, String operator, String value) {}

    /** A RESYNC of all rows. */
    public static PassOptions resync(Extra extra) {
        return new PassOptions(Kind.RESYNC, List.of(), List.of(), extra, true);
    }

    /** Whether the job writes every row, rather than those that differ. */
    public boolean copiesAgain() {
        return kind == Kind.RESYNC && bounds.isEmpty();
    }

    /** The bounds for a message. */
    public String describeBounds() {
        return bounds.stream()
                .map(bound -> bound.column() + " " + bound.operator() + " " + Quoting.string(bound.value()))
                .collect(joining(" AND "));
    }

    static PassOptions parse(TokenCursor cursor, Kind statement) {
        Kind kind = statement;
        List<String> tables = new ArrayList<>();
        List<Bound> bounds = new ArrayList<>();
        Extra extra = Extra.UNSAID;
        boolean waits = true;
        while (!cursor.atEnd()) {
            if (kind == Kind.VERIFY && cursor.accept("REPAIR")) {
                kind = Kind.REPAIR;
            } else if (tables.isEmpty() && cursor.accept("TABLE")) {
                do {
                    String name = cursor.nameOrString("a table name");
                    tables.add(cursor.accept(".") ? name + "." + cursor.nameOrString("a table name") : name);
                } while (cursor.accept(","));
            } else if (cursor.accept("WHERE") || cursor.accept("AND")) {
                readBounds(cursor, bounds);
            } else if (extra == Extra.UNSAID && (cursor.at("KEEP") || cursor.at("REMOVE"))) {
                extra = cursor.next().is("KEEP") ? Extra.KEEP : Extra.REMOVE;
                cursor.expect("EXTRA");
            } else if (kind == Kind.RESYNC && cursor.accept("NOWAIT")) {
                waits = false;
            } else if (cursor.at("OR")) {
                throw cursor.error("A key range cannot use OR.", "Run the statement once for each range.");
            } else {
                throw cursor.unexpected("TABLE, WHERE, %s, KEEP EXTRA, REMOVE EXTRA or the end of the statement"
                        .formatted(statement == Kind.RESYNC ? "NOWAIT" : "REPAIR"));
            }
        }
        if (kind == Kind.VERIFY && extra != Extra.UNSAID) {
            throw cursor.error("VERIFY JOB changes no row, so %s EXTRA means nothing.".formatted(extra), "Add REPAIR.");
        }
        if (!waits && !bounds.isEmpty()) {
            throw cursor.error("A RESYNC of a key range ends with its statement.", "Leave NOWAIT out.");
        }
        return new PassOptions(kind, List.copyOf(tables), List.copyOf(bounds), extra, waits);
    }

    private static void readBounds(TokenCursor cursor, List<Bound> bounds) {
        String column = cursor.name("a key column");
        if (cursor.accept("BETWEEN")) {
            bounds.add(new Bound(column, ">=", constant(cursor)));
            cursor.expect("AND");
            bounds.add(new Bound(column, "<=", constant(cursor)));
            return;
        }
        String operator = OPERATORS.stream()
                .filter(cursor::accept)
                .findFirst()
                .orElseThrow(() -> cursor.unexpected("=, <, <=, >, >= or BETWEEN"));
        bounds.add(new Bound(column, operator, constant(cursor)));
    }

    private static String constant(TokenCursor cursor) {
        String sign = cursor.accept("-") ? "-" : "";
        if (cursor.peek().kind() == Token.Kind.NUMBER) {
            return sign + cursor.next().text();
        }
        return sign + cursor.string("a number or text in quotes");
    }
}
