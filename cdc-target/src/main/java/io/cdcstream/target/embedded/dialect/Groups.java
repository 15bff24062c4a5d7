package io.cdcstream.target.embedded.dialect;

import java.util.ArrayList;
import java.util.IdentityHashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/** Follows how one SELECT groups its rows, to find columns that have no single value in a group. */
final class Groups {
    private final IdentityHashMap<Expr, Typed> keys = new IdentityHashMap<>();
    private final Set<String> keySql = new LinkedHashSet<>();
    private final List<String> looseColumns = new ArrayList<>();
    private boolean aggregates;
    private int windows;

    void addKey(Expr key, Typed value) {
        keys.put(key, value);
        keySql.add(value.sql());
    }

    /** The translation of a select item that GROUP BY refers to, which must not be made twice. */
    @Nullable
    Typed translated(Expr expression) {
        return keys.get(expression);
    }

    boolean isKey(Typed value) {
        return keySql.contains(value.sql());
    }

    Set<String> keySql() {
        return keySql;
    }

    void noteColumn(Field column) {
        if (!isKey(column.value())) {
            looseColumns.add(column.name());
        }
    }

    void noteAggregate() {
        aggregates = true;
    }

    void noteWindow() {
        windows++;
    }

    int windows() {
        return windows;
    }

    int mark() {
        return looseColumns.size();
    }

    /** Forgets the columns noted since a {@link #mark}, as they lie inside a key or an aggregate. */
    void cover(int mark) {
        looseColumns.subList(mark, looseColumns.size()).clear();
    }

    boolean isGrouped() {
        return aggregates || !keySql.isEmpty();
    }

    void check() {
        if (isGrouped() && !looseColumns.isEmpty()) {
            throw Refusals.invalid(
                    "Column '" + looseColumns.get(0) + "' is neither in GROUP BY nor inside an aggregate.",
                    "Add it to GROUP BY, or wrap it in any_value().");
        }
    }
}
