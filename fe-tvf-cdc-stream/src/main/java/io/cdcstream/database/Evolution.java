package io.cdcstream.database;

import io.cdcstream.change.Entry;
import io.cdcstream.change.TableSchema;
import io.cdcstream.error.CdcException;
import io.cdcstream.error.ErrorCode;
import io.cdcstream.error.Problem;
import io.cdcstream.tvf.TargetTable;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * What a target table needs so that it can take its source's new columns. It is worked out from the target as it is now,
 * so after any number of its statements, run by the job or by hand, working it out again gives the rest.
 *
 * @param statements each an ALTER TABLE, to be run in order
 * @param copy due even if there are no statements
 * @param warnings each is a way in which the target now differs
 * @param ifRefused what the user can do if the target refuses a statement
 */
public record Evolution(
        List<String> statements, Copy copy, List<String> notes, List<Problem> warnings, String ifRefused) {
    /** Whether the table must be copied again, from least to most. */
    public enum Copy {
        NONE,
        /** The target has the right rows, with some wrong values. */
        VALUES,
        /** It may also have rows that the source has not, or be a table that the user made anew. */
        ROWS
    }

    /** For a change in the log. Throws {@link ErrorCode#DECISION_NEEDED} with the statements that the user is to run. */
    public static Evolution follow(TableDesign design, Entry.SchemaChange change, TargetTable target) {
        ColumnPairs pairs = ColumnPairs.byId(design, change.from(), change.to());
        return new TableEvolver(design, change.to(), target).evolve(pairs);
    }

    /**
     * The same for a table that joins, and is copied whatever this says.
     *
     * @param before its shape before a swap or a RESYNC. Without one, only a table that shards share is altered.
     */
    public static Evolution fit(TableDesign design, @Nullable TableSchema before, TableSchema now, TargetTable target) {
        TableEvolver evolver = new TableEvolver(design, now, target);
        return before == null ? evolver.admit() : evolver.evolve(ColumnPairs.byName(design, before, now));
    }

    /** What to pause with when running one of the statements failed. */
    public CdcException refusedBy(String statement, CdcException failure) {
        return failure.code() != ErrorCode.INVALID_STATEMENT
                ? failure
                : new CdcException(
                        ErrorCode.DECISION_NEEDED,
                        "The target refused %s: %s".formatted(statement, failure.what()),
                        ifRefused,
                        failure);
    }
}
