package io.cdcstream.source;

import io.cdcstream.change.Checkpoint;
import io.cdcstream.change.LogPoint;
import io.cdcstream.change.TableId;
import java.nio.file.Path;
import java.util.Optional;
import java.util.function.BiPredicate;

/**
 * One connection to a source's log. It does not reconnect: after a failure the job opens another from its checkpoint.
 *
 * <p>The checkpoint may have no tables, and the position then still moves. Of a table with a {@code joinsAt} the sink
 * hears nothing that was committed before that point, be it rows or DDL, and all that was committed after it, even if
 * written or prepared before. Its copy begins once {@link LogSink#commit} or {@link LogSink#advance} has reached the
 * point, so a reader calls one of them even if it starts there. After {@link LogSink#lose} the sink hears no more of that
 * name, whichever table comes to have it. A table that a query finds gone or replaced must be lost by the time the
 * reader reaches a {@link Source#logEnd} taken after that query, and {@link #hasChecked} it.
 */
public interface LogReader extends AutoCloseable {
    /**
     * How to read.
     *
     * @param workFolder private to the job and kept across restarts; it may not exist yet
     * @param exactImages true if each image must be the row as it was then, so that a value the source left out may
     *     not be filled by a later read
     * @param usedColumns by table and name; a value of any other column that the source left out may stay absent
     */
    record Options(Path workFolder, boolean exactImages, BiPredicate<TableId, String> usedColumns) {}

    /**
     * Feeds the sink on the calling thread until {@link #close}. Throws if the connection fails or goes silent, if the
     * position is gone, and on any event that may concern a captured table and is not understood.
     */
    void run(LogSink sink) throws InterruptedException;

    /** Called on the thread of {@link #run}, about once a second, while the sink holds it back. */
    void keepAlive();

    /** Says, from any thread, that the checkpoint is committed, so the source may drop the log before it. */
    void confirm(Checkpoint committed);

    /**
     * Whether the sink has also heard of any change before the point that the log itself does not report. A source that
     * looks for those only now and then takes the question, from any thread, as a request to look soon.
     */
    default boolean hasChecked(LogPoint point) {
        return true;
    }

    /**
     * After {@link #run} has failed on what a transaction holds: a point from which a reader gets all that follows that
     * transaction. Empty if the failure was no transaction's, or its end cannot be found. May ask the source.
     */
    default Optional<LogPoint> endOfFailure() {
        return Optional.empty();
    }

    /** Ends {@link #run} promptly, from any thread, also before it has begun. */
    @Override
    void close();
}
