package io.cdcstream.source.postgres;

import io.cdcstream.change.SourceColumn;
import io.cdcstream.change.TableSchema;
import java.sql.Connection;
import java.sql.SQLException;
import java.util.ArrayList;
import java.util.Collections;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/**
 * Works out a table's next schema from its columns' names, types and numbers.
 *
 * <p>A column whose number is unknown is taken for the one that had its name, or else for a new one. The catalog gives
 * the numbers once the log has caught up, and whatever may have been mistaken until then is marked as rewritten.
 */
final class ColumnFollower {
    /** Of a column: the point of the log up to which its rewrites are counted. */
    private static final String COUNTED_TO = "countedTo";

    /** Of a table whose log is read from a past offset: the point by which its first schema held. */
    private static final String DESCRIBED_AT = "describedAt";

    private final TableSchema from;
    private final List<Relation.Field> fields;
    private final List<Integer> numbers;
    private final @Nullable TableFacts now;
    private final Set<Integer> addedAsNull;
    private final Lsn point;
    /** For each field, what it was. */
    private final List<Optional<SourceColumn>> origins;

    private final List<SourceColumn> leaving;

    private ColumnFollower(
            TableSchema from,
            List<Relation.Field> fields,
            List<Integer> numbers,
            @Nullable TableFacts now,
            Set<Integer> addedAsNull,
            Lsn point) {
        this.from = from;
        this.fields = fields;
        this.numbers = numbers;
        this.now = now;
        this.addedAsNull = addedAsNull;
        this.point = point;
        this.origins = IntStream.range(0, fields.size()).mapToObj(this::origin).toList();
        this.leaving = from.columns().stream()
                .filter(column -> !origins.contains(Optional.of(column)))
                .toList();
    }

    static TableSchema describedAt(TableSchema table, Lsn point) {
        return table.withAttribute(DESCRIBED_AT, Long.toString(point.value()));
    }

    /**
     * The columns that the log announces at the point.
     *
     * @param now of a later moment; null if the table was dropped
     */
    static TableSchema logged(
            Connection connection,
            TableSchema from,
            List<Relation.Field> fields,
            @Nullable TableFacts now,
            Set<Integer> addedAsNull,
            Lsn point)
            throws SQLException {
        List<Integer> numbers;
        if (point.value() < Long.parseLong(from.attributes().getOrDefault(DESCRIBED_AT, "0"))) {
            // The numbers tell only what came after a schema.
            numbers = Collections.nCopies(fields.size(), ColumnNumbers.UNKNOWN);
        } else {
            numbers = now == null ? guess(from, fields) : ColumnNumbers.between(from, now, fields.size());
        }
        return new ColumnFollower(from, fields, numbers, now, addedAsNull, point)
                .follow(connection, numbers.stream().reduce(ColumnNumbers.highest(from), Math::max));
    }

    /** The columns that the catalog showed, at a moment which the log has reached. */
    static TableSchema sighted(
            Connection connection, TableSchema from, TableFacts now, Set<Integer> addedAsNull, Lsn point)
            throws SQLException {
        List<Integer> numbers = now.loggedColumns();
        List<Relation.Field> fields = numbers.stream()
                .map(now::column)
                .map(column -> new Relation.Field(true, column.name(), column.type()))
                .toList();
        TableSchema next =
                new ColumnFollower(from, fields, numbers, now, addedAsNull, point).follow(connection, now.highest());

        Map<String, String> attributes = new HashMap<>(next.attributes());
        attributes.keySet().removeIf(name -> name.startsWith(TableSchema.LEFT_OUT_PREFIX));
        for (String name : now.unloggedColumns()) {
            String attribute = TableSchema.LEFT_OUT_PREFIX + name;
            attributes.put(
                    attribute,
                    from.attributes()
                            .getOrDefault(
                                    attribute,
                                    "The log of %s does not carry the generated column %s, so it is left out."
                                            .formatted(from.id(), name)));
        }
        return new TableSchema(
                next.id(), next.version(), next.columns(), next.key(), next.logsWholeOldRow(), attributes);
    }

    static boolean hasColumns(TableSchema table, List<Relation.Field> fields) {
        return fields.size() == table.columns().size()
                && IntStream.range(0, fields.size())
                        .allMatch(i -> matches(
                                table.columns().get(i),
                                fields.get(i).name(),
                                fields.get(i).type()));
    }

    static boolean hasColumns(TableSchema table, TableFacts now) {
        return table.columns().stream().map(ColumnNumbers::of).toList().equals(now.loggedColumns())
                && now.unloggedColumns().equals(Set.copyOf(table.leftOut().keySet()))
                && table.columns().stream().allMatch(column -> {
                    TableFacts.Column is = now.column(ColumnNumbers.of(column));
                    return matches(column, is.name(), is.type()) && (column.nullable() || !is.nullable());
                });
    }

    static boolean matches(SourceColumn column, String name, ColumnTypes.Use type) {
        return column.name().equals(name) && ColumnTypes.use(column).equals(type);
    }

    /** Counts the rewrite once, and not before the log has passed it, since the rows that come until then are older. */
    static SourceColumn counting(SourceColumn column, WatchState.@Nullable Rewrite rewrite, Lsn position) {
        if (rewrite == null
                || position.value() < rewrite.by()
                || Long.parseLong(column.attributes().getOrDefault(COUNTED_TO, "0")) >= rewrite.by()) {
            return column;
        }
        Map<String, String> attributes = new HashMap<>(column.attributes());
        attributes.put(COUNTED_TO, Long.toString(rewrite.by()));
        markRewritten(attributes, column, rewrite.cause());
        return new SourceColumn(column.name(), column.type(), column.nullable(), column.sourceType(), attributes);
    }

    /** A dropped table cannot be copied again, so its target keeps most if as many columns are taken for the same. */
    private static List<Integer> guess(TableSchema from, List<Relation.Field> fields) {
        boolean inPlace = fields.size() == from.columns().size()
                && IntStream.range(0, fields.size())
                        .allMatch(i -> from.indexOf(fields.get(i).name()) == i
                                || from.indexOf(fields.get(i).name()) < 0);
        return inPlace
                ? from.columns().stream().map(ColumnNumbers::of).toList()
                : Collections.nCopies(fields.size(), ColumnNumbers.UNKNOWN);
    }

    private Optional<SourceColumn> origin(int field) {
        int number = numbers.get(field);
        Optional<SourceColumn> namesake = namesake(field);
        if (number == ColumnNumbers.UNKNOWN) {
            return namesake.filter(column -> isUnknown(column) || !numbers.contains(ColumnNumbers.of(column)));
        }
        return from.columns().stream()
                .filter(column -> ColumnNumbers.of(column) == number)
                .findFirst()
                .or(() -> namesake.filter(ColumnFollower::isUnknown));
    }

    private Optional<SourceColumn> namesake(int field) {
        int index = from.indexOf(fields.get(field).name());
        return index < 0 ? Optional.empty() : Optional.of(from.columns().get(index));
    }

    /** @param highest how many columns the table had had by then */
    private TableSchema follow(Connection connection, int highest) throws SQLException {
        List<Description.Attribute> declared = Description.attributes(connection, List.of(Catalog.oid(from)));
        ColumnTypes types = new ColumnTypes(
                connection, fields.stream().map(Relation.Field::type).toList());
        List<SourceColumn> columns = new ArrayList<>();
        for (int i = 0; i < fields.size(); i++) {
            Relation.Field field = fields.get(i);
            int number = numbers.get(i);
            Optional<Description.Attribute> today = declared.stream()
                    .filter(column -> number == ColumnNumbers.UNKNOWN
                            ? column.name().equals(field.name())
                            : column.number() == number)
                    .findFirst();
            SourceColumn old = origins.get(i).orElse(null);
            // The log does not say when a column became NOT NULL.
            boolean nullable = old == null
                    || old.nullable()
                    || today.filter(Description.Attribute::nullable).isPresent();
            Map<String, String> attributes = old == null ? ofAdded(i, today) : ofKept(i, old);
            columns.add(
                    old != null && ColumnTypes.use(old).equals(field.type())
                            ? new SourceColumn(field.name(), old.type(), nullable, old.sourceType(), attributes)
                            : types.column(
                                    field.name(),
                                    field.type(),
                                    today.map(Description.Attribute::dimensions).orElse(0),
                                    nullable,
                                    attributes));
        }

        Map<String, String> attributes = new HashMap<>(from.attributes());
        if (!numbers.contains(ColumnNumbers.UNKNOWN)) {
            ColumnNumbers.noteAbsent(attributes, numbers, highest);
        }
        return new TableSchema(from.id(), from.version(), columns, key(), from.logsWholeOldRow(), attributes);
    }

    private Map<String, String> ofAdded(int field, Optional<Description.Attribute> today) {
        int number = numbers.get(field);
        Map<String, String> attributes = new HashMap<>();
        attributes.put(
                SourceColumn.ID,
                number == ColumnNumbers.UNKNOWN ? "v%d.%d".formatted(from.version(), field) : Integer.toString(number));
        attributes.put(COUNTED_TO, Long.toString(point.value()));
        today.map(Description.Attribute::comment).ifPresent(comment -> attributes.put(SourceColumn.COMMENT, comment));
        // Its first values may have been taken for those of a column that leaves, or whose number was unknown.
        if (addedAsNull.contains(number)
                && leaving.isEmpty()
                && from.columns().stream().noneMatch(ColumnFollower::isUnknown)) {
            attributes.put(SourceColumn.ADDED_AS_NULL, "true");
        }
        namesake(field)
                .ifPresent(old -> markRewritten(
                        attributes, old, "column %s was replaced by another of that name".formatted(old.name())));
        return attributes;
    }

    private Map<String, String> ofKept(int field, SourceColumn old) {
        Map<String, String> attributes = new HashMap<>(old.attributes());
        boolean settled = isUnknown(old) && numbers.get(field) != ColumnNumbers.UNKNOWN;
        if (settled) {
            attributes.put(ColumnNumbers.NUMBER, Integer.toString(numbers.get(field)));
        }
        // With another column added behind it, the log's names and types may have stayed as they were.
        boolean movedUp = namesake(field).filter(leaving::contains).isPresent()
                && now != null
                && now.highest() > ColumnNumbers.highest(from);
        if (settled || movedUp) {
            markRewritten(
                    attributes,
                    old,
                    "the log does not tell column %s from one that was dropped"
                            .formatted(fields.get(field).name()));
        }
        return attributes;
    }

    private List<Integer> key() {
        List<Integer> key = new ArrayList<>();
        for (SourceColumn column : from.keyColumns()) {
            if (leaving.contains(column)) {
                throw new Unreadable(
                        "The key column %s of %s was renamed or dropped.".formatted(column.name(), from.id()));
            }
            key.add(origins.indexOf(Optional.of(column)));
        }
        return key;
    }

    private static boolean isUnknown(SourceColumn column) {
        return ColumnNumbers.of(column) == ColumnNumbers.UNKNOWN;
    }

    private static void markRewritten(Map<String, String> attributes, SourceColumn earlier, String cause) {
        attributes.put(SourceColumn.REWRITES, Integer.toString(earlier.rewrites() + 1));
        attributes.put(SourceColumn.REWRITE_CAUSE, cause);
    }
}
