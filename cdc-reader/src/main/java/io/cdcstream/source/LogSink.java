package io.cdcstream.source;

import io.cdcstream.change.Entry;
import io.cdcstream.change.LogPoint;
import io.cdcstream.change.Operation;
import io.cdcstream.change.TableChanges;
import io.cdcstream.change.TableId;
import io.cdcstream.change.TableSchema;
import java.time.Instant;
import java.util.List;

/**
 * Takes a log in commit order: {@code begin}, changes, {@code commit}. Any call may block while the target catches up.
 *
 * <p>A reader always starts at a commit boundary and delivers the same calls each time. The sink drops those that the
 * position has already consumed.
 */
public interface LogSink {
    void begin(Instant commitTime) throws InterruptedException;

    /** Also restates the last boundary, as positions inside this transaction are to give it. */
    default void begin(Instant commitTime, LogPoint start) throws InterruptedException {
        advance(start);
        begin(commitTime);
    }

    /**
     * Where to append the images of the next change to the table, before calling {@link #change}. Ask again for each
     * change, because the batch may have been taken.
     */
    TableChanges changes(TableSchema table);

    /** Completes the change whose images were just appended. An update always has an old image, of at least the key. */
    void change(TableChanges changes, Operation operation) throws InterruptedException;

    void truncate(TableId table) throws InterruptedException;

    /** Says that the table has another shape from here on, under a higher version. */
    void schemaChange(TableSchema to, String statement) throws InterruptedException;

    /**
     * Inside a transaction, also one that is begun for nothing else: says that no more of the table will come. Throws
     * its failure if the reader needs the table.
     */
    default void lose(Entry.TableLost lost) throws InterruptedException {
        throw lost.failure();
    }

    /** Whether {@link #commit} or {@link #advance} has yet to reach the table's {@code joinsAt}. */
    default boolean isJoining(TableId table) {
        return false;
    }

    /**
     * Counts a change of a table that the transaction under way has lost. For a source that may find the loss only when
     * it reads the transaction again, so that the other tables' changes keep their numbers.
     */
    default void passOver() {}

    /** Replaces the checkpoint's prepared transactions, as of the next {@link #commit}. */
    void preparedTransactions(List<String> ids);

    /** Replaces the checkpoint's landmark: inside a transaction as of its first change, and otherwise at once. */
    void landmark(String landmark);

    void commit(LogPoint end) throws InterruptedException;

    /** Between transactions: nothing more for the captured tables was committed before this point. */
    void advance(LogPoint point) throws InterruptedException;
}
