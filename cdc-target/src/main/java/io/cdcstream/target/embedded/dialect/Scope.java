package io.cdcstream.target.embedded.dialect;

import static java.util.stream.Collectors.joining;

import io.cdcstream.error.CdcException;
import io.cdcstream.error.ErrorCode;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/** The names that one SELECT can see, inside those of the queries around it. */
final class Scope {
    private static final int MOST_LISTED_COLUMNS = 30;

    final List<Field> fields;
    final Groups groups = new Groups();
    private final @Nullable Scope outer;
    private final Map<String, Table> namedQueries = new HashMap<>();

    private int ownUses;
    private int outerUses;

    private Scope(@Nullable Scope outer, List<Field> fields) {
        this.outer = outer;
        this.fields = fields;
    }

    static Scope root() {
        return new Scope(null, List.of());
    }

    Scope nest(List<Field> inner) {
        return new Scope(this, inner);
    }

    void define(String name, Table query) {
        if (namedQueries.put(name, query) != null) {
            throw Refusals.invalid("WITH names two queries '" + name + "'.", "Rename one.");
        }
    }

    @Nullable
    Table namedQuery(String name) {
        Table found = namedQueries.get(name);
        return found != null || outer == null ? found : outer.namedQuery(name);
    }

    /** Looks in this scope alone. */
    @Nullable
    Field find(Expr.Name name) {
        List<Field> found = fields.stream()
                .filter(field -> field.name().equalsIgnoreCase(name.last()) && field.isUnder(name.qualifier()))
                .toList();
        if (found.size() > 1) {
            throw ambiguous(String.join(".", name.parts()));
        }
        return found.isEmpty() ? null : found.get(0);
    }

    Typed resolve(Expr.Name name, String clause) {
        for (Scope scope = this; scope != null; scope = scope.outer) {
            Field field = scope.find(name);
            if (field != null) {
                scope.groups.noteColumn(field);
                scope.ownUses++;
                return field.value();
            }
            scope.outerUses++;
        }
        throw unknown(name, clause);
    }

    /** How often a name was resolved to one of this scope's columns. */
    int ownUses() {
        return ownUses;
    }

    /** How often a name was resolved beyond this scope. */
    int outerUses() {
        return outerUses;
    }

    CdcException unknown(Expr.Name name, String clause) {
        String known = fields.stream()
                .filter(field -> field.exposure() == Field.Exposure.ORDINARY)
                .map(field -> name.qualifier().isEmpty() || field.table() == null
                        ? field.name()
                        : field.table() + "." + field.name())
                .limit(MOST_LISTED_COLUMNS)
                .collect(joining(", "));
        return new CdcException(
                ErrorCode.UNKNOWN_COLUMN,
                "Unknown column '%s' in %s.".formatted(String.join(".", name.parts()), clause),
                known.isEmpty() ? "If it is meant as text, put it in quotes." : "The columns include " + known + ".");
    }

    static CdcException ambiguous(String name) {
        return Refusals.invalid(
                "Column '" + name + "' is ambiguous.", "Put its table's name before it, or rename one.");
    }
}
