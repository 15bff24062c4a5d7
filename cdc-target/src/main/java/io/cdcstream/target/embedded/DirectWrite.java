package io.cdcstream.target.embedded;

import io.cdcstream.data.Column;
import io.cdcstream.target.BatchImages;
import io.cdcstream.target.embedded.dialect.Assignment;
import io.cdcstream.target.embedded.dialect.Dialect;
import io.cdcstream.target.embedded.dialect.DuckSql;
import io.cdcstream.target.embedded.dialect.Value;
import io.cdcstream.tvf.InsertPlan;
import java.util.BitSet;
import java.util.List;
import java.util.StringJoiner;
import java.util.stream.IntStream;

/**
 * Writes rows that are copied as they are, without a {@link Stage}'s copy of them, and with two statements in place of
 * its five. At anything unusual it fails, and leaves it to a stage to say what.
 */
final class DirectWrite {
    /** What DuckDB is made to fail with. */
    static final String UNUSUAL = "a row needs staging";

    private final InsertPlan plan;
    private final TableDefinition table;
    private final Dialect dialect;
    private final String keys;
    private final String values;

    /** @param given a value for each of the table's columns, over the input {@code i} */
    DirectWrite(InsertPlan plan, TableDefinition table, Dialect dialect, List<Value> given) {
        this.plan = plan;
        this.table = table;
        this.dialect = dialect;
        StringJoiner keyItems = new StringJoiner(", ");
        StringJoiner items = new StringJoiner(", ");
        for (int i = 0; i < given.size(); i++) {
            ColumnDefinition column = table.columns().get(i);
            String item = checked(given.get(i), column) + " AS " + column.physicalName();
            items.add(item);
            if (table.identifiesBy(column)) {
                keyItems.add(item);
            }
        }
        this.keys = keyItems.toString();
        this.values = items.toString();
    }

    static boolean suits(BatchImages images) {
        InsertPlan plan = images.plan();
        List<String> key = plan.target().model().keyed() ? plan.target().key() : List.of();
        // An expression is worked out for its check and again for its value. Only one in a key is sure to repeat.
        return plan.filter() == null
                && plan.mappings().stream()
                        .allMatch(mapping ->
                                mapping.plain() || key.contains(mapping.column().name()))
                && (key.isEmpty() || images.givesEachKeyOnce());
    }

    void run(EngineConnection connection, BatchImages images, Destination into) {
        int size = images.size();
        BitSet removals = new BitSet();
        if (table.model().keyed()) {
            into.delete(connection, select(connection, keys, images, 0, size, new BitSet()), column -> false);
            IntStream.range(0, size).filter(images::isOld).forEach(removals::set);
        }
        if (into.isOverlay() && !removals.isEmpty()) {
            BitSet upserts = (BitSet) removals.clone();
            upserts.flip(0, size);
            into.hide(connection, select(connection, keys, images, 0, size, upserts));
        }
        for (int from = removals.nextClearBit(0); from < size; from += Destination.ROWS_PER_INSERT) {
            int to = Math.min(size, from + Destination.ROWS_PER_INSERT);
            into.insert(connection, select(connection, values, images, from, to, removals));
        }
    }

    /** Hands over no more columns than the items may name, since each takes time to plan and to copy. */
    private String select(
            EngineConnection connection, String items, BatchImages images, int from, int to, BitSet leftOut) {
        List<Column> named = ImageRelation.columnsFor(plan).stream()
                .filter(column -> items.contains(DuckSql.identifier(column.name())))
                .toList();
        List<Column> columns = named.isEmpty() ? List.of(ImageRelation.ORDER) : named;
        String call = connection.attach(ImageRelation.narrowed(images, from, to, leftOut, columns));
        return "(SELECT %s FROM %s i)".formatted(items, Transfer.typed(call, columns, dialect));
    }

    /** A NULL in the key counts as unusual, since plain equality would not find it. */
    private String checked(Value given, ColumnDefinition column) {
        Assignment assignment = dialect.assign(given, new Column(column.name(), column.type(), true));
        StringJoiner unusual = new StringJoiner(" OR ");
        if (assignment.misfit() != null) {
            unusual.add("(" + assignment.misfit() + ")");
        }
        if (!column.nullable() || table.identifiesBy(column)) {
            unusual.add("(%s) IS NULL".formatted(assignment.sql()));
        }
        String value = "CAST(%s AS %s)".formatted(assignment.sql(), DuckSql.type(column.type()));
        return unusual.length() == 0
                ? value
                : "CASE WHEN %s THEN error('%s') ELSE %s END".formatted(unusual, UNUSUAL, value);
    }
}
