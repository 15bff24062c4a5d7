package io.cdcstream.job;

import io.cdcstream.change.SourceColumn;
import io.cdcstream.change.TableSchema;
import io.cdcstream.tvf.ColumnChanges;
import java.util.List;
import java.util.stream.Stream;

/**
 * Carries a job from its place in the log to the table that ALTER JOB saw, which may lie several DDLs ahead. Until the
 * log gets there no schema change stops the job, and columns that are yet to come read as NULL. A stored format.
 *
 * @param schema the table as ALTER JOB saw it
 * @param used the columns that the new INSERT reads
 * @param version that of a change at which the job had stopped, and which the bridge must span; else 0
 */
record Bridge(TableSchema schema, List<String> used, int version) {
    /** Whether the INSERT reads changes of this shape as it would those of {@link #schema}. */
    boolean endsAt(TableSchema logged) {
        return logged.version() >= version && missingIn(logged).isEmpty() && SchemaChanges.keeps(schema, logged, used);
    }

    List<String> missingIn(TableSchema logged) {
        return used.stream().filter(name -> logged.indexOf(name) < 0).toList();
    }

    /** The shape with the missing columns after its own. */
    TableSchema widen(TableSchema logged) {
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
