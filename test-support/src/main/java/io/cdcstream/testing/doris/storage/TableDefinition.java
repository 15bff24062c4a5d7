package io.cdcstream.testing.doris.storage;

import static io.cdcstream.testing.doris.storage.DorisError.require;

import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.function.UnaryOperator;

/** What CREATE TABLE said, checked as Doris checks it. With no hash columns, rows are spread at random. */
public record TableDefinition(
        List<Column> columns,
        Model model,
        List<String> keys,
        Optional<String> partitionColumn,
        List<Partition> partitions,
        List<String> hashColumns,
        String buckets,
        String comment,
        Map<String, String> properties,
        Optional<ColumnType> sequenceType) {
    public static final String MERGE_ON_WRITE = "enable_unique_key_merge_on_write";
    public static final String SEQUENCE_COLUMN = "function_column.sequence_col";
    public static final String SEQUENCE_TYPE = "function_column.sequence_type";

    public enum Model {
        DUPLICATE,
        UNIQUE,
        AGGREGATE
    }

    public TableDefinition checked() {
        Set<String> seen = new HashSet<>();
        columns.forEach(column -> require(seen.add(column.id()), "Duplicate column name '" + column.name() + "'"));
        for (int i = 0; i < keys.size(); i++) {
            Column key = column(keys.get(i));
            require(columns.indexOf(key) == i, "Key columns should be a ordered prefix of the schema.");
            require(key.type().canBeKey(), key.type() + " type should not be used in key column[" + key.name() + "].");
        }
        if (model != Model.DUPLICATE) {
            require(
                    model != Model.UNIQUE || !hashColumns.isEmpty(),
                    "Create unique keys table should not contain random distribution desc");
            partitionColumn.ifPresent(
                    name -> require(isKey(column(name)), "The partition column must be a key column"));
        }
        for (String name : hashColumns) {
            require(
                    isKey(column(name)) || model == Model.DUPLICATE,
                    "Distribution column[" + name + "] is not key column");
        }
        sequence().map(Column::type).ifPresent(type -> {
            require(model == Model.UNIQUE, "sequence column only support UNIQUE_KEYS");
            require(
                    type.integerBits() > 0 || type.isTemporal(),
                    "sequence type only support integer types and date types");
        });
        return this;
    }

    public TableDefinition with(List<Column> newColumns, List<Partition> newPartitions) {
        return new TableDefinition(
                        newColumns,
                        model,
                        keys,
                        partitionColumn,
                        newPartitions,
                        hashColumns,
                        buckets,
                        comment,
                        properties,
                        sequenceType)
                .checked();
    }

    TableDefinition renaming(Column column, String name) {
        UnaryOperator<String> renamed = old -> old.equalsIgnoreCase(column.name()) ? name : old;
        return new TableDefinition(
                        columns.stream()
                                .map(each -> each.named(renamed.apply(each.name())))
                                .toList(),
                        model,
                        keys.stream().map(renamed).toList(),
                        partitionColumn.map(renamed),
                        partitions,
                        hashColumns.stream().map(renamed).toList(),
                        buckets,
                        comment,
                        properties,
                        sequenceType)
                .checked();
    }

    public List<Column> keyColumns() {
        return columns.subList(0, keys.size());
    }

    public boolean isKey(Column column) {
        return keyColumns().contains(column);
    }

    public boolean mergesOnWrite() {
        return model == Model.UNIQUE && Boolean.parseBoolean(properties.getOrDefault(MERGE_ON_WRITE, "true"));
    }

    public List<Column> withHiddenColumns() {
        List<Column> all = new ArrayList<>(columns);
        if (model == Model.UNIQUE) {
            all.add(Column.DELETE_SIGN);
        }
        sequence().ifPresent(all::add);
        return all;
    }

    /** The hidden column whose larger value wins. */
    public Optional<Column> sequence() {
        return sequenceSource()
                .map(Column::type)
                .or(() -> sequenceType)
                .map(type -> new Column(Column.SEQUENCE, type, true, null, "", ""));
    }

    /** The visible column that feeds the sequence, if one does. */
    public Optional<Column> sequenceSource() {
        return Optional.ofNullable(properties.get(SEQUENCE_COLUMN))
                .map(name -> among(columns, name)
                        .orElseThrow(() -> new DorisError("The specified sequence column[" + name + "] not exists")));
    }

    /** Finds hidden columns too. */
    public Optional<Column> find(String name) {
        return among(withHiddenColumns(), name);
    }

    public Column column(String name) {
        return find(name).orElseThrow(() -> new DorisError("Unknown column '" + name + "' in target table"));
    }

    private static Optional<Column> among(List<Column> candidates, String name) {
        return candidates.stream()
                .filter(column -> column.id().equals(Column.id(name)))
                .findFirst();
    }
}
