package io.cdcstream.testing.doris.storage;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.stream.Collectors.joining;

import java.util.ArrayList;
import java.util.Collection;
import java.util.List;
import java.util.Objects;

/** Collects the rows of one load, and a line of the error log for each row that Doris would filter. */
public final class Sink {
    private final TableDefinition definition;
    private final List<Column> columns;
    private final List<Row> accepted = new ArrayList<>();
    private final List<String> rejected = new ArrayList<>();

    /** Refuses a load that cannot fill the table from the given columns. */
    public Sink(Table table, Collection<Column> given) {
        this.definition = table.definition();
        this.columns = definition.withHiddenColumns();
        if (definition.model() == TableDefinition.Model.AGGREGATE) {
            throw DorisError.unknown("how to load an Aggregate table");
        }
        definition
                .sequenceSource()
                .or(definition::sequence)
                .ifPresent(sequence -> DorisError.require(
                        given.contains(sequence) || Column.CURRENT_TIMESTAMP.equals(sequence.defaultValue()),
                        "Table " + table.name() + " has sequence column, need to specify the sequence column"));
        for (Column column : columns) {
            DorisError.require(
                    given.contains(column) || column.mayBeLeftOut(),
                    "Column has no default value. column: " + column.name());
        }
    }

    /** Rows with the delete sign pass the same checks as any other. */
    public void add(Row row, String sourceLine) {
        columns.forEach(column -> row.set(column, row.get(column)));
        definition
                .sequenceSource()
                .ifPresent(source -> row.set(definition.sequence().orElseThrow(), row.get(source)));
        for (Column column : columns) {
            String value = row.get(column);
            if (value == null && !column.nullable()) {
                reject("column(%s) values is null while columns is not nullable".formatted(column.name()), sourceLine);
                return;
            }
            // The checks from here on are made far from the reader, which alone knows the source line.
            if (value != null
                    && column.type().isText()
                    && value.getBytes(UTF_8).length > column.type().size()) {
                reject(tooLong(column, value.getBytes(UTF_8)), "");
                return;
            }
        }
        if (hasPartition(row)) {
            accepted.add(row);
        } else {
            reject("no partition for this tuple. tuple=" + drawn(row), "");
        }
    }

    private static String tooLong(Column column, byte[] value) {
        String start = new String(value, 0, Math.min(32, value.length), UTF_8);
        return "column_name[%s], the length of input is too long than schema. ".formatted(column.name())
                + "first 32 bytes of input str: [%s] schema length: %d; actual length: %d; "
                        .formatted(start, column.type().size(), value.length);
    }

    private boolean hasPartition(Row row) {
        return definition
                .partitionColumn()
                .map(definition::column)
                .map(column -> definition.partitions().stream()
                        .anyMatch(partition -> partition.holds(row.get(column), column.type())))
                .orElse(true);
    }

    /** Doris prints the row as a small table over several lines. */
    private String drawn(Row row) {
        String rule = "\n" + "+---------------".repeat(columns.size()) + "+";
        String types = columns.stream().map(column -> "(" + column.type() + ")").collect(joining("|", "\n|", "|"));
        String values = columns.stream()
                .map(column -> "%15s".formatted(Objects.toString(row.get(column), "NULL")))
                .collect(joining("|", "\n|", "|"));
        return rule + types + rule + values + rule + "\n";
    }

    public void reject(String reason, String sourceLine) {
        rejected.add("Reason: %s. src line [%s]; ".formatted(reason, sourceLine));
    }

    public List<Row> accepted() {
        return accepted;
    }

    public List<String> rejected() {
        return rejected;
    }

    public boolean exceeds(double maxFilterRatio) {
        return rejected.size() > maxFilterRatio * (rejected.size() + accepted.size());
    }
}
