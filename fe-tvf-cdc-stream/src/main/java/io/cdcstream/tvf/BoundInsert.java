package io.cdcstream.tvf;

import io.cdcstream.change.TableSchema;
import io.cdcstream.error.Problem;
import io.cdcstream.sql.Report;
import java.time.ZoneId;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * A job's INSERT, bound to a source table and a target table.
 *
 * @param warnings each is a way in which the target may come to differ from the source
 */
public record BoundInsert(InsertPlan plan, Pins pins, List<Problem> warnings) {
    /**
     * What the statement left unsaid when the job was created. Binding with these again gives the same plan, whatever
     * columns either table has gained since.
     *
     * @param sourceColumns those that {@code *} stood for
     * @param targetColumns those that are written, in the order of the SELECT list
     */
    public record Pins(List<String> sourceColumns, List<String> targetColumns) {}

    /** Throws if the report then holds any problem. {@code pins} is null for a new job. */
    public static BoundInsert bind(
            InsertStatement insert,
            Arguments arguments,
            ZoneId zone,
            TableSchema source,
            TargetTable target,
            @Nullable Pins pins,
            Report report) {
        return new InsertBinder(arguments, zone, source, target, report).bind(insert, pins);
    }
}
