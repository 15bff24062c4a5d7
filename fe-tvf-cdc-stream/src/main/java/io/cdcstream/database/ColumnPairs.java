package io.cdcstream.database;

import io.cdcstream.change.SourceColumn;
import io.cdcstream.change.TableSchema;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/**
 * Says which of a table's earlier columns each of its present ones comes from. Excluded columns are in no list.
 *
 * @param gone the earlier columns that are in no pair
 */
record ColumnPairs(TableSchema from, List<Pair> pairs, List<SourceColumn> gone) {
    /** How a column came to be. */
    enum Origin {
        /** It is the earlier one, perhaps under another name. */
        SAME,
        /** It has the earlier one's name, in a table that was described apart. */
        NAMESAKE,
        /** It has taken the earlier one's name, and has other values. */
        REPLACED,
        ADDED_AS_NULL,
        ADDED_WITH_VALUES,
        /** It was excluded under its earlier name. */
        EXCLUDED,
        /** It is new by its name, in a table that was described apart and has lost an excluded column. */
        PERHAPS_EXCLUDED
    }

    /** {@code before} is null for a column that is added or was excluded. */
    record Pair(@Nullable SourceColumn before, SourceColumn now, Origin origin) {}

    /**
     * A rename counts only if no other column gives up or takes either name, since only then do the target's names tell
     * whether it has been done. Otherwise columns are paired by name, and filled anew.
     */
    static ColumnPairs byId(TableDesign design, TableSchema from, TableSchema to) {
        List<SourceColumn> earlier = design.names(from).usable();
        List<SourceColumn> present = design.names(to).usable();
        List<Pair> pairs = new ArrayList<>();
        for (SourceColumn now : present) {
            Optional<SourceColumn> same = withId(earlier, now);
            Optional<SourceColumn> namesake = named(earlier, now);
            if (same.isPresent()
                    && (same.equals(namesake)
                            || (namesake.isEmpty() && named(present, same.get()).isEmpty()))) {
                pairs.add(new Pair(same.get(), now, Origin.SAME));
            } else if (namesake.isPresent()) {
                pairs.add(new Pair(namesake.get(), now, Origin.REPLACED));
            } else {
                pairs.add(new Pair(null, now, originOfNew(design, from, now)));
            }
        }
        return of(from, earlier, pairs);
    }

    private static Origin originOfNew(TableDesign design, TableSchema from, SourceColumn now) {
        Optional<SourceColumn> same = withId(from.columns(), now);
        if (same.isEmpty()) {
            return now.addedAsNull() ? Origin.ADDED_AS_NULL : Origin.ADDED_WITH_VALUES;
        }
        return design.kept(from).contains(same.get()) ? Origin.ADDED_WITH_VALUES : Origin.EXCLUDED;
    }

    static ColumnPairs byName(TableDesign design, TableSchema from, TableSchema to) {
        List<SourceColumn> earlier = design.names(from).usable();
        List<SourceColumn> kept = design.kept(from);
        boolean lostExcluded = from.columns().stream()
                .anyMatch(column ->
                        !kept.contains(column) && named(to.columns(), column).isEmpty());
        Origin ofNew = lostExcluded ? Origin.PERHAPS_EXCLUDED : Origin.ADDED_WITH_VALUES;
        List<Pair> pairs = design.names(to).usable().stream()
                .map(now -> named(earlier, now)
                        .map(before -> new Pair(before, now, Origin.NAMESAKE))
                        .orElseGet(() -> new Pair(null, now, ofNew)))
                .toList();
        return of(from, earlier, pairs);
    }

    private static ColumnPairs of(TableSchema from, List<SourceColumn> earlier, List<Pair> pairs) {
        List<SourceColumn> gone = new ArrayList<>(earlier);
        pairs.forEach(pair -> gone.remove(pair.before()));
        return new ColumnPairs(from, pairs, gone);
    }

    /** Whether the key is made of the columns that it was made of. */
    boolean keepsKey(TableSchema to) {
        return from.key().size() == to.key().size()
                && pairs.stream()
                                .filter(pair -> to.keyColumns().contains(pair.now())
                                        && pair.before() != null
                                        && from.keyColumns().contains(pair.before()))
                                .count()
                        == to.key().size();
    }

    private static Optional<SourceColumn> withId(List<SourceColumn> columns, SourceColumn like) {
        return columns.stream().filter(column -> column.id().equals(like.id())).findFirst();
    }

    private static Optional<SourceColumn> named(List<SourceColumn> columns, SourceColumn like) {
        return columns.stream()
                .filter(column -> column.name().equalsIgnoreCase(like.name()))
                .findFirst();
    }
}
