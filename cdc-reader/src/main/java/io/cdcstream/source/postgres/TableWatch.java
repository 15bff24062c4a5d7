package io.cdcstream.source.postgres;

import static java.util.Objects.requireNonNull;

import io.cdcstream.change.Entry;
import io.cdcstream.change.Entry.TableLost.How;
import io.cdcstream.change.SourceColumn;
import io.cdcstream.change.TableId;
import io.cdcstream.change.TableSchema;
import io.cdcstream.error.CdcException;
import io.cdcstream.error.ErrorCode;
import io.cdcstream.source.jdbc.Connections;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/**
 * Notices what changes a table's columns or content, or ends its publication, with no trace in the log.
 *
 * <p>The log announces DDL only with the table's next row change, which may never come. So what a look at the catalog
 * shows is held until the log has passed that moment, and then takes effect.
 */
final class TableWatch {
    /**
     * A look that waits for the log.
     *
     * @param position how far the log had been read before it
     * @param announcements how often the log had described the table by then
     */
    private record Look(
            Lsn position,
            Lsn due,
            long announcements,
            @Nullable TableFacts facts,
            @Nullable Suspicions suspicions,
            Entry.@Nullable TableLost gone) {}

    private final Connections pool;
    private final String publication;
    private final CapturedTable table;
    private final WatchFile.Slot state;
    private @Nullable Look held;
    private Lsn checkedTo = new Lsn(0);

    TableWatch(Connections pool, String publication, CapturedTable table, WatchFile.Slot state) {
        this.pool = pool;
        this.publication = publication;
        this.table = table;
        this.state = state;
    }

    CapturedTable table() {
        return table;
    }

    /** Whether all that happened before the point has taken effect. */
    boolean hasChecked(Lsn point) {
        return checkedTo.reaches(point);
    }

    /** The point that a look waits for, or null. */
    @Nullable
    Lsn due() {
        return held == null ? null : held.due();
    }

    /**
     * Takes a look, made when the log was read up to {@code position}.
     *
     * @param now null if the table was dropped
     */
    void look(@Nullable TableFacts now, Lsn position, Supplier<Lsn> logEnd) {
        Entry.TableLost gone = Losses.ofName(pool, table.id(), now)
                .or(() -> absorbed(requireNonNull(now)))
                .orElse(null);
        if (gone != null || now == null) {
            // What the log holds from before still arrives.
            held = new Look(position, logEnd.get(), table.announcements(), null, null, gone);
            return;
        }
        WatchState.Stop stop =
                state.get().stop() == null ? stop(now) : state.get().stop();
        if (stop != null) {
            state.set(state.get().withStop(stop));
            held = new Look(position, position, table.announcements(), null, null, null);
            return;
        }
        Suspicions suspicions = new Suspicions(pool, table.schema(), state.get(), now);
        boolean quiet = suspicions.isEmpty() && ColumnFollower.hasColumns(table.schema(), now);
        held = new Look(position, quiet ? position : logEnd.get(), table.announcements(), now, suspicions, null);
    }

    /** Call once the log has reached {@link #due}, and save the state before {@link #settle}. */
    void judge() {
        Look look = requireNonNull(held);
        if (look.suspicions() != null) {
            state.set(look.suspicions().judge(state.get(), look.due()));
        }
    }

    /** Gives the table's loss, if the look showed that. Throws if all tables are lost. */
    Optional<Entry.TableLost> loss() {
        WatchState.Stop stop = state.get().stop();
        if (stop == null) {
            return Optional.ofNullable(requireNonNull(held).gone());
        }
        if (stop.everyTable()) {
            throw new CdcException(ErrorCode.UNSUPPORTED_CHANGE, stop.cause(), Advice.COPY_AGAIN);
        }
        return Optional.ofNullable(requireNonNull(held).gone())
                .or(() -> Optional.of(Losses.changed(table.id(), stop.cause())));
    }

    /** Ends a look that showed no loss, and gives the table's schema with all that has been found. */
    TableSchema settle(Lsn position) {
        Look look = requireNonNull(held);
        TableFacts now = requireNonNull(look.facts());
        held = null;
        TableSchema shape = table.schema();
        if (!ColumnFollower.hasColumns(shape, now)) {
            if (table.announcements() != look.announcements()) {
                // What the log has said meanwhile may be newer than the look.
                return shape;
            }
            shape = pool.call(connection -> ColumnFollower.sighted(
                    connection, table.schema(), now, state.get().addedAsNull(), position));
        }
        checkedTo = look.position();

        List<SourceColumn> columns = shape.columns().stream()
                .map(column ->
                        ColumnFollower.counting(column, state.get().rewrites().get(ColumnNumbers.of(column)), position))
                .toList();
        TableSchema next = new TableSchema(
                shape.id(), shape.version(), columns, shape.key(), shape.logsWholeOldRow(), shape.attributes());
        for (Map.Entry<String, String> warning : state.get().warnings().entrySet()) {
            next = next.withWarning(warning.getKey(), warning.getValue());
        }
        return next;
    }

    /** The numbers of the columns that surely came as NULL, up to this later look. */
    Set<Integer> addedAsNull(TableFacts now) {
        return state.get().withFacts(now).addedAsNull();
    }

    /** The log has delivered a TRUNCATE of the whole table, which is now visible. */
    void truncated(int transaction) {
        state.set(state.get().withTruncator(LeafRows.truncator(pool, table.schema(), transaction)));
        // The truncator is told from the files as they are now, which an earlier look may not have seen.
        held = null;
    }

    boolean isFilled(long partition) {
        return state.get().filled().contains(partition);
    }

    /** The log is about to deliver a change in the partition, which is now visible. */
    void fill(long partition) {
        state.set(state.get().withFilled(partition));
    }

    /** A table that has become a partition lives on under its parent's name. */
    private Optional<Entry.TableLost> absorbed(TableFacts now) {
        TableFacts.Publishing is = now.publishing();
        return now.partition() && !state.get().facts().partition() && is != null && !is.ownName()
                ? Optional.of(Losses.of(
                        table.id(),
                        How.RENAMED,
                        "%s was attached to a partitioned table, so the log holds its changes under another name."
                                .formatted(table.id()),
                        Advice.COPY_AGAIN))
                : Optional.empty();
    }

    /** What the catalog alone shows to have cost changes, or null. */
    private WatchState.@Nullable Stop stop(TableFacts now) {
        TableFacts.Publishing was = state.get().facts().publishing();
        TableFacts.Publishing is = now.publishing();
        if (was == null || is == null || is.oid() != was.oid() || !is.whole()) {
            return new WatchState.Stop(WriteGuard.reasonForAll(is).orElseGet(this::publicationAltered), true);
        }
        if (!is.version().equals(was.version()) && is.options().equals(was.options())) {
            return new WatchState.Stop(
                    "Publication %s was altered and is now as it was before, so changes of %s in between may be missing."
                            .formatted(publication, table.id()),
                    true);
        }
        return WriteGuard.reason(was, is)
                .or(() -> Optional.ofNullable(lossOfTable(now, was, is)))
                .map(cause -> new WatchState.Stop(cause, false))
                .orElse(null);
    }

    private @Nullable String lossOfTable(TableFacts now, TableFacts.Publishing was, TableFacts.Publishing is) {
        TableId id = table.id();
        if (now.unlogged()) {
            return "%s or one of its partitions was made UNLOGGED.".formatted(id);
        }
        boolean primary = state.get()
                .facts()
                .keyOf(table.schema())
                .filter(TableFacts.Key::primary)
                .isPresent();
        if (!table.schema().key().isEmpty()
                && now.keyOf(table.schema())
                        .filter(key -> key.primary() || !primary)
                        .isEmpty()) {
            return "The %s key of %s was changed or dropped.".formatted(primary ? "primary" : "unique", id);
        }
        if (!is.ownName()) {
            return publicationAltered();
        }
        if (!is.routes().containsAll(was.routes())) {
            return "%s was taken out of publication %s, at least for a while, so changes may be missing."
                    .formatted(id, publication);
        }
        return state.get().filled().stream()
                .filter(partition -> !now.leaves().containsKey(partition))
                .findFirst()
                .map(partition -> "A partition of %s (OID %d) was detached or dropped, which the log does not report."
                        .formatted(id, partition))
                .orElse(null);
    }

    private String publicationAltered() {
        return "Publication %s was dropped or altered, so changes of %s may be missing."
                .formatted(publication, table.id());
    }
}
