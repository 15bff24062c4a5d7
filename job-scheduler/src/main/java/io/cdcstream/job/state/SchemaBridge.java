package io.cdcstream.job.state;

import io.cdcstream.change.SourceColumn;
import io.cdcstream.change.TableSchema;
import java.util.List;
import java.util.stream.Stream;

/**
 * Carries a job from its place in the log to the table that ALTER JOB saw, which may lie several DDLs ahead. On the way
 * schema changes do not stop the job, and columns that are yet to come read as NULL. It ends when the job has caught up,
 * since a source may report one DDL in several steps. A stored format.
 *
 * @param schema the table as ALTER JOB saw it
 * @param used the columns that the new INSERT reads
 * @param version that of a change at which the job had stopped, and which the bridge must span; else 0
 */
public record SchemaBridge(TableSchema schema, List<String> used, int version) {
    public static final String PAST_DDL =
            "ALTER JOB went on past a change of the source's schema, which may have changed values without logging them.";

    /** Whether the INSERT reads changes of this shape as it would those of {@link #schema}. */
    public boolean fits(TableSchema logged) {
        return missingIn(logged).isEmpty() && SchemaChanges.keeps(schema, logged, used);
    }

    public TableSchema toBind(TableSchema logged) {
        return fits(logged) ? logged : schema;
    }

    /** False for a change that leads away again from what the INSERT was written for. */
    public boolean spans(TableSchema from, TableSchema to) {
        return from.version() < version || !fits(from) || fits(to);
    }

    public List<String> missingIn(TableSchema logged) {
        return used.stream().filter(name -> logged.indexOf(name) < 0).toList();
    }

    /** The shape with the missing columns after its own. */
    public TableSchema widen(TableSchema logged) {
        List<SourceColumn> columns = Stream.concat(
                        logged.columns().stream(), missingIn(logged).stream().map(name -> column(schema, name)))
                .toList();
        return new TableSchema(
                logged.id(), logged.version(), columns, logged.key(), logged.logsWholeOldRow(), logged.attributes());
    }

    private static SourceColumn column(TableSchema table, String name) {
        return table.columns().get(table.indexOf(name));
    }
}
