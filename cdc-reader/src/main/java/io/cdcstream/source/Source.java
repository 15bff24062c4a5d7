package io.cdcstream.source;

import io.cdcstream.change.Checkpoint;
import io.cdcstream.change.LogPoint;
import io.cdcstream.change.Position;
import io.cdcstream.change.TableId;
import io.cdcstream.change.TableSchema;
import java.util.List;
import java.util.Optional;
import java.util.function.Predicate;

/**
 * One database server, as the snapshot and backfill algorithm needs it.
 *
 * <p>Opening a source makes no connection. Methods may be called from several threads at once, and fail with {@link
 * CdcException}. {@link #close} also aborts the calls under way.
 */
public interface Source extends AutoCloseable {
    /** The table as it is now, at version 1. */
    TableSchema describe(TableId table);

    /** In the same order. A source may need far fewer queries for that than for each alone. */
    default List<TableSchema> describeAll(List<TableId> tables) {
        return tables.stream().map(this::describe).toList();
    }

    /** The ordinary tables of these namespaces, in name order: no views, partitions or tables of the system. */
    List<TableId> tables(Predicate<String> namespaces);

    /** Finds all that is wrong at once. Changes nothing and needs no superuser; throws only if it cannot log in. */
    Findings check(ReadRequest request);

    /**
     * Creates what a checked request needs on the source, and fixes its start: every commit after this returns will be
     * read. Leaves nothing behind if it fails.
     */
    Checkpoint start(ReadRequest request);

    /** Like {@link #check}, for tables that are to {@link #join} a job which has started. */
    Findings checkJoining(List<TableId> tables);

    /**
     * Has the log hold the changes of checked tables from now on, and gives each with its copy not started and the point
     * at which it joins. It may be repeated, and a log reader may be running.
     */
    List<Checkpoint.Table> join(List<TableId> tables);

    /** Undoes what {@link #start} or {@link #join} did for any other tables, once no committed checkpoint has them. */
    default void keepOnly(List<TableId> tables) {}

    /** Drops what {@link #start} created, if it is there. The log reader must be closed first. */
    void release();

    /** A point after every commit that any query has seen so far. A log reader gets there even if nobody writes again. */
    LogPoint logEnd();

    /** The commit boundary of a position of this source. Makes no connection. */
    LogPoint locate(Position position);

    /** The size of the log after {@code point}. */
    long bytesAfter(LogPoint point);

    /** Empty if the source keeps no log for this reader's sake. */
    default Optional<Retention> retention() {
        return Optional.empty();
    }

    /** Whom {@link #start} or {@link #awaitVisible} is waiting for just now, as a sentence. Makes no connection. */
    default Optional<String> obstacle() {
        return Optional.empty();
    }

    /**
     * Gives up what {@link #start} created if DDL has made it fail the application's writes; the log reader then stops and
     * says why. To be called every few seconds, also while the job is paused.
     */
    default void spareWriters() {}

    /** Returns once a new query sees every commit before {@code point}. A commit is logged before it is visible. */
    void awaitVisible(LogPoint point) throws InterruptedException;

    /** The server's guess at the number of rows, without counting them. */
    long estimateRows(TableId table);

    /** Flink CDC's splitter for the table, unless it would fail on such a key or plan without bound. */
    Optional<Splitter> splitter(TableSchema table, int rowsPerSplit);

    /** A scanner for one thread. */
    TableScanner scanner(TableSchema table);

    /** A reader of the changes to the checkpoint's tables after the boundary of its position. Connects when run. */
    LogReader logReader(Checkpoint from, LogReader.Options options);

    @Override
    void close();
}
