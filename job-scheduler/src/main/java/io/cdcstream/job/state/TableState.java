package io.cdcstream.job.state;

import io.cdcstream.change.TableId;
import io.cdcstream.change.TableSchema;
import io.cdcstream.sql.TableName;
import java.util.List;

/**
 * What a job knows of a source table that it has or had.
 *
 * @param shape the last that the job has followed. Inside a transaction that may be ahead of the checkpoint's.
 * @param target where its rows went; empty until it has had a plan
 * @param written the source columns whose values the target holds
 * @param note the latest thing that happened to it; may be empty
 */
public record TableState(TableSchema shape, Standing standing, String target, List<String> written, String note) {
    /** Whether the job has the table, and if not, what it does about one of that name. A stored format. */
    public enum Standing {
        FOLLOWED,
        /** The job has paused at a change of it, so a user may shape the target for what comes after that. */
        STOPPED,
        /** A statement has moved the job to where the table has another shape, which the target has yet to follow. */
        MOVED,
        /** It was renamed, or changed in a way that is not logged. One of its name takes its place. */
        DISPLACED,
        /** One of its name is another table, so the job pauses. */
        DROPPED,
        /** ALTER JOB took it out, or it is about to join. */
        REMOVED
    }

    public static TableState following(TableSchema shape) {
        return new TableState(shape, Standing.FOLLOWED, "", List.of(), "");
    }

    public TableId id() {
        return shape.id();
    }

    public boolean hasLeft() {
        return standing == Standing.DISPLACED || standing == Standing.DROPPED || standing == Standing.REMOVED;
    }

    public TableState with(Standing next) {
        return new TableState(shape, next, target, written, note);
    }

    public TableState following(TableSchema next, List<String> columns) {
        return new TableState(next, Standing.FOLLOWED, target, columns, note);
    }

    public TableState noting(String latest) {
        return new TableState(shape, standing, target, written, latest);
    }

    public TableState writtenTo(TableName into) {
        return new TableState(shape, standing, into.toString(), written, note);
    }
}
