package io.cdcstream.source.postgres;

import io.cdcstream.change.Entry;
import io.cdcstream.change.TableSchema;
import io.cdcstream.source.jdbc.Connections;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.Set;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** Looks in the catalog, between transactions, for what the log does not say about a job's tables. */
final class Inspector {
    private static final long BUSY_NANOS = Duration.ofSeconds(1).toNanos();
    private static final long IDLE_NANOS = Duration.ofSeconds(10).toNanos();

    /** How many tables are looked at in turn each time, beside those whose stamp has changed. */
    private static final int TURN = 20;

    private final Connections pool;
    private final CatalogFacts catalog;
    private final WatchFile file;
    /** The one whose turn is next comes first. */
    private final Map<CapturedTable, TableWatch> watches = new LinkedHashMap<>();

    private Map<Long, Long> stamps = new HashMap<>();
    private Lsn inspected = new Lsn(0);
    private long inspectedAt = System.nanoTime() - IDLE_NANOS;
    /** How many tables have yet to have their turn since the log last moved. */
    private int owedTurns;
    /** The first point that a look waits for. */
    private @Nullable Lsn due;

    /** Another thread's wish for an inspection as soon as the log has reached a point. */
    static final class Request {
        private volatile @Nullable Lsn wanted;
        private volatile @Nullable Lsn met;

        boolean isMet(Lsn point) {
            Lsn last = met;
            return last != null && last.reaches(point);
        }

        /** False if an earlier one is still open, which then goes first. */
        synchronized boolean make(Lsn point) {
            if (wanted != null || isMet(point)) {
                return false;
            }
            wanted = point;
            return true;
        }

        private synchronized void meet() {
            met = wanted;
            wanted = null;
        }
    }

    Inspector(Connections pool, CatalogFacts catalog, List<CapturedTable> tables, Path workFolder) {
        this.pool = pool;
        this.catalog = catalog;
        this.file = new WatchFile(workFolder);
        tables.forEach(table -> file.open(table)
                .ifPresent(state -> watches.put(table, new TableWatch(pool, catalog.publication(), table, state))));
    }

    /** DDL moves the log too, so an idle source is inspected less often. Says whether it was. */
    boolean inspectIfDue(PgOutputDecoder decoder, Request request) throws InterruptedException {
        Lsn position = decoder.position();
        boolean moved = !position.equals(inspected);
        boolean timely = System.nanoTime() - inspectedAt >= (moved || owedTurns > 0 ? BUSY_NANOS : IDLE_NANOS);
        settle(decoder);
        if (timely) {
            owedTurns = (moved ? watches.size() : Math.max(owedTurns, 0)) - TURN;
            look(inTurn(position), decoder);
            inspected = position;
            inspectedAt = System.nanoTime();
        }

        Lsn wanted = request.wanted;
        if (wanted != null && position.reaches(wanted)) {
            for (List<TableWatch> free = unchecked(wanted, position)
                            .filter(Inspector::isFree)
                            .toList();
                    !free.isEmpty();
                    free = unchecked(wanted, position).filter(Inspector::isFree).toList()) {
                look(free, decoder);
            }
            if (unchecked(wanted, position).findAny().isEmpty()) {
                request.meet();
            }
        }
        return timely;
    }

    /** The table's schema with the columns that the log has announced. Call once the transaction is visible. */
    TableSchema withColumns(CapturedTable table, Relation announced, Lsn commit) {
        TableFacts now = catalog.read(table.schema()).orElse(null);
        TableWatch watch = watches.get(table);
        Set<Integer> addedAsNull = now == null || watch == null ? Set.of() : watch.addedAsNull(now);
        return pool.call(connection ->
                ColumnFollower.logged(connection, table.schema(), announced.fields(), now, addedAsNull, commit));
    }

    /** Empty if the table has its name, whatever it was called meanwhile. Call once the transaction is visible. */
    Optional<Entry.TableLost> lossOfName(CapturedTable table) {
        return Losses.ofName(pool, table.id(), catalog.read(table.schema()).orElse(null));
    }

    void forget(CapturedTable table) {
        watches.remove(table);
    }

    /** Call once the TRUNCATE is visible. */
    void truncated(CapturedTable table, int transaction) {
        TableWatch watch = watches.get(table);
        if (watch != null) {
            watch.truncated(transaction);
            file.saveIfChanged();
            stamps.remove(Catalog.oid(table.schema()));
        }
    }

    /** Notes that the target is about to get rows of the partition. */
    void filling(CapturedTable table, long partition, CommitVisibility visibility, int transaction)
            throws InterruptedException {
        TableWatch watch = watches.get(table);
        if (watch != null && !watch.isFilled(partition)) {
            // The next look must find the partition, which this very transaction may have created.
            visibility.await(transaction);
            watch.fill(partition);
            file.saveIfChanged();
        }
    }

    /** The table whose target has rows of the partition. */
    Optional<CapturedTable> filledFrom(long partition) {
        return watches.values().stream()
                .filter(watch -> watch.isFilled(partition))
                .map(TableWatch::table)
                .findFirst();
    }

    private Stream<TableWatch> joined(Lsn position) {
        return watches.values().stream().filter(watch -> watch.table().hasJoined(position));
    }

    private Stream<TableWatch> unchecked(Lsn point, Lsn position) {
        return joined(position).filter(watch -> !watch.hasChecked(point));
    }

    private static boolean isFree(TableWatch watch) {
        return watch.due() == null;
    }

    /** Keeps each second's cost small, however many tables there are. */
    private List<TableWatch> inTurn(Lsn position) {
        List<TableWatch> free = joined(position).filter(Inspector::isFree).toList();
        if (free.size() <= TURN) {
            return free;
        }
        Map<Long, Long> earlier = stamps;
        stamps = new HashMap<>(catalog.stamps(schemas(free)));
        List<TableWatch> chosen = new ArrayList<>(free.subList(0, TURN));
        for (TableWatch watch : free.subList(TURN, free.size())) {
            long oid = Catalog.oid(watch.table().schema());
            if (!stamps.containsKey(oid) || !Objects.equals(stamps.get(oid), earlier.get(oid))) {
                chosen.add(watch);
            }
        }
        for (TableWatch watch : chosen) {
            watches.remove(watch.table());
            watches.put(watch.table(), watch);
        }
        return chosen;
    }

    private void look(List<TableWatch> chosen, PgOutputDecoder decoder) throws InterruptedException {
        if (chosen.isEmpty()) {
            return;
        }
        Map<Long, TableFacts> facts = catalog.read(schemas(chosen));
        for (TableWatch watch : chosen) {
            watch.look(
                    facts.get(Catalog.oid(watch.table().schema())),
                    decoder.position(),
                    () -> pool.call(Wal::reachableEnd));
        }
        due = decoder.position();
        settle(decoder);
    }

    /** Lets the looks that the log has passed take effect. None may while a replay counts the changes of all tables. */
    private void settle(PgOutputDecoder decoder) throws InterruptedException {
        Lsn position = decoder.position();
        if (due == null || !position.reaches(due) || !decoder.isPastResumption()) {
            return;
        }
        List<TableWatch> ready = watches.values().stream()
                .filter(watch -> watch.due() != null && position.reaches(watch.due()))
                .toList();
        ready.forEach(TableWatch::judge);
        file.saveIfChanged();
        for (TableWatch watch : ready) {
            CapturedTable table = watch.table();
            Entry.TableLost lost = watch.loss().orElse(null);
            try {
                if (lost == null && table.changeTo(watch.settle(position))) {
                    decoder.reportUnloggedChange(table.schema());
                }
            } catch (Unreadable e) {
                lost = e.losing(table.id());
            }
            if (lost != null) {
                decoder.reportLoss(table, lost);
            }
        }
        due = watches.values().stream()
                .map(TableWatch::due)
                .filter(Objects::nonNull)
                .min(Comparator.comparingLong(Lsn::value))
                .orElse(null);
    }

    private static List<TableSchema> schemas(List<TableWatch> watches) {
        return watches.stream().map(watch -> watch.table().schema()).toList();
    }
}
