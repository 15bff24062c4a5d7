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

/**
 * Writes a few rows that are copied as they are, with two statements in place of a {@link Stage}'s five. Planning those
 * is most of the cost of a batch of many tables. At anything unusual it fails, and leaves it to a stage to say what.
 */
final class DirectWrite {
    /** What DuckDB is made to fail with. */
    static final String UNUSUAL = "a row needs staging";

    private static final int MOST_IMAGES = 2048;

    private final InsertPlan plan;
    private final TableDefinition table;
    private final Dialect dialect;
    private final String keyValues;
    private final String sameKey;
    private final String names;
    private final String values;

    /** @param given a value for each of the table's columns, over the input {@code i} */
    DirectWrite(InsertPlan plan, TableDefinition table, Dialect dialect, List<Value> given) {
        this.plan = plan;
        this.table = table;
        this.dialect = dialect;
        StringJoiner keys = new StringJoiner(", ");
        StringJoiner same = new StringJoiner(" AND ");
        StringJoiner columns = new StringJoiner(", ");
        StringJoiner converted = new StringJoiner(", ");
        for (int i = 0; i < given.size(); i++) {
            ColumnDefinition column = table.columns().get(i);
            String value = checked(given.get(i), column);
            columns.add(column.physicalName());
            converted.add(value);
            if (table.identifiesBy(column)) {
                keys.add(value + " AS " + column.physicalName());
                same.add("t.%1$s = s.%1$s".formatted(column.physicalName()));
            }
        }
        this.keyValues = keys.toString();
        this.sameKey = same.toString();
        this.names = columns.toString();
        this.values = converted.toString();
    }

    static boolean suits(BatchImages images) {
        InsertPlan plan = images.plan();
        List<String> key = plan.target().model().keyed() ? plan.target().key() : List.of();
        // An expression is worked out for its check and again for its value. Only one in a key is sure to repeat.
        return images.size() <= MOST_IMAGES
                && plan.filter() == null
                && (key.isEmpty() || images.givesEachKeyOnce())
                && plan.mappings().stream()
                        .allMatch(mapping ->
                                mapping.plain() || key.contains(mapping.column().name()));
    }

    /** Only in a transaction that began after the table's lock was taken. */
    void run(EngineConnection connection, BatchImages images) {
        BitSet removals = new BitSet();
        if (table.model().keyed()) {
            connection.execute("DELETE FROM %s t USING (SELECT %s FROM %s i) s WHERE %s"
                    .formatted(
                            table.physicalName(), keyValues, rows(connection, images, removals, keyValues), sameKey));
            for (int image = 0; image < images.size(); image++) {
                removals.set(image, images.isOld(image));
            }
        }
        if (removals.cardinality() < images.size()) {
            connection.execute("INSERT INTO %s (%s) SELECT %s FROM %s i"
                    .formatted(table.physicalName(), names, values, rows(connection, images, removals, values)));
        }
    }

    /** With no more columns than the SQL that reads them may name, since each takes time to plan. */
    private String rows(EngineConnection connection, BatchImages images, BitSet leftOut, String reader) {
        return Transfer.typed(
                connection.attach(new ImageRelation(images, 0, images.size(), 0, leftOut)),
                ImageRelation.columnsFor(plan),
                dialect,
                column -> reader.contains(DuckSql.identifier(column.name())));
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
