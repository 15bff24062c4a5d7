package io.cdcstream.source.postgres;

import static java.util.Objects.requireNonNull;

import io.cdcstream.change.TableSchema;
import io.cdcstream.error.Problem;
import io.cdcstream.source.jdbc.Connections;
import java.util.ArrayList;
import java.util.List;
import java.util.function.Predicate;

/**
 * What may have happened to a table's rows between two looks at the catalog. The log up to the second look has the last
 * word, because it may hold a TRUNCATE that explains a new file, or the first row of a partition.
 */
final class Suspicions {
    private final TableSchema table;
    private final TableFacts before;
    private final TableFacts now;
    private final List<Verdict> verdicts = new ArrayList<>();

    private interface Verdict {
        WatchState pass(WatchState state, Lsn afterLook);
    }

    Suspicions(Connections pool, TableSchema table, WatchState known, TableFacts now) {
        this.table = table;
        this.before = known.facts();
        this.now = now;
        before.columns().forEach(this::compareColumn);
        compareKeyAndHeirs();
        comparePublication();
        now.leaves().forEach((oid, leaf) -> {
            if (!leaf.equals(before.leaves().get(oid))) {
                LeafRows.of(pool, table, oid).ifPresent(rows -> compareLeaf(oid, leaf, rows));
            }
        });
        List<Long> unannounced = now.leaves().keySet().stream()
                .filter(oid -> Catalog.isPartitioned(table) && !known.filled().contains(oid))
                .toList();
        for (long oid : LeafRows.mayBePassedOver(pool, unannounced)) {
            LeafRows.of(pool, table, oid)
                    .filter(LeafRows::hasRows)
                    .ifPresent(rows -> stopIf(
                            state -> !state.filled().contains(oid),
                            "The partition %s of %s got rows".formatted(rows.name(), table.id())));
        }
    }

    boolean isEmpty() {
        return verdicts.isEmpty();
    }

    /** The state as of the second look. Unless there are no suspicions, call it once the log has passed that look. */
    WatchState judge(WatchState known, Lsn afterLook) {
        WatchState state = known.withFacts(now);
        for (Verdict verdict : verdicts) {
            state = verdict.pass(state, afterLook);
        }
        return state;
    }

    private void compareColumn(int number, TableFacts.Column was) {
        TableFacts.Column is = now.columns().get(number);
        if (is == null) {
            return;
        }
        String name = is.name();
        was.spelling().entrySet().stream()
                .filter(item -> !item.getValue().equals(is.spelling().getOrDefault(item.getKey(), item.getValue())))
                .findFirst()
                .ifPresent(item -> rewriteIf(
                        state -> true,
                        number,
                        item.getKey().startsWith("label")
                                ? "the enum label '%s' of column %s was renamed, which the log does not report"
                                        .formatted(item.getValue().split(" ", 2)[1], name)
                                : "a composite type in column %s got other fields, which the log does not report"
                                        .formatted(name)));
    }

    private void compareKeyAndHeirs() {
        TableFacts.Key was = before.keyOf(table).orElse(null);
        TableFacts.Key is = now.keyOf(table).orElse(null);
        if (was != null && is != null && isMadeAnew(was, is)) {
            warn(
                    "key " + is.oid(),
                    ("The %s key of %s was made anew (OID %d), which does harm if rows shared a key meanwhile, or if"
                                    + " its order changed during the copy. %s")
                            .formatted(is.primary() ? "primary" : "unique", table.id(), is.oid(), Problem.VERIFY));
        }
        if (before.heir() == null && now.heir() != null) {
            warn(
                    "heir",
                    "%s now inherits from %s, and its rows are not read with it. Give it a job of its own."
                            .formatted(now.heir(), table.id()));
        }
    }

    private boolean isMadeAnew(TableFacts.Key was, TableFacts.Key is) {
        boolean retyped = ColumnNumbers.parse(is.columns()).stream()
                .anyMatch(number ->
                        !before.column(number).type().equals(now.column(number).type()));
        // Giving a key column the type that it has makes a new constraint around the same index file.
        boolean sameIndex = was.file() == is.file() && now.leaves().equals(before.leaves());
        return !retyped && !sameIndex && now.keys().stream().noneMatch(key -> key.oid() == was.oid());
    }

    /** A lasting change explains its new version, but cannot show that there was no other. */
    private void comparePublication() {
        TableFacts.Publishing was = before.publishing();
        TableFacts.Publishing is = now.publishing();
        if (was != null && is != null && !is.version().equals(was.version())) {
            warn(
                    "publication " + is.version(),
                    "The publication of %s was altered by transaction %s, which does harm if it was also narrowed for a while. %s"
                            .formatted(table.id(), is.version(), Problem.VERIFY));
        }
    }

    private void compareLeaf(long oid, TableFacts.Leaf is, LeafRows rows) {
        TableFacts.Leaf was = before.leaves().get(oid);
        if (was == null) {
            suspectNewPartition(oid, is, rows);
        } else if (!was.links().equals(is.links())) {
            boolean occupied = rows.hasRows();
            stopIf(
                    state -> occupied || state.filled().contains(oid),
                    "The partition %s of %s was detached, at least for a while".formatted(rows.name(), table.id()));
        } else if (was.file() != is.file() && (is.keyFile() == 0 || was.keyFile() != is.keyFile())) {
            boolean sameOverflow = was.overflow() == is.overflow();
            if (Catalog.isPartitioned(table)) {
                suspectPartitionFile(oid, rows, sameOverflow);
            } else if (!sameOverflow || is.overflow() == 0) {
                suspectRewrite(rows, sameOverflow);
            }
        }
    }

    private void suspectNewPartition(long oid, TableFacts.Leaf is, LeafRows rows) {
        List<LeafRows.Moment> attachments = rows.attachments(before.horizon());
        if (!attachments.isEmpty() && rows.hasRows()) {
            boolean older = attachments.stream().anyMatch(rows::hasRowsFromBefore);
            stopIf(
                    state -> older || !state.filled().contains(oid),
                    "%s was attached to %s with rows in it".formatted(rows.name(), table.id()));
        }
        // A table's first file has its OID. Attaching it writes the same catalog rows as a new file does.
        if (is.file() != oid && attachments.stream().noneMatch(moment -> moment.transaction() == rows.fileWriter())) {
            suspectPartitionFile(oid, rows, true);
        }
    }

    private void suspectPartitionFile(long oid, LeafRows rows, boolean sameOverflow) {
        // Repacking replaces the table of out-of-line values too.
        boolean notRepacked =
                sameOverflow && requireNonNull(now.leaves().get(oid)).overflow() != 0;
        if (notRepacked ? rows.hasRowsOlderThan(before.horizon()) : rows.keptRows(before.horizon())) {
            return;
        }
        boolean occupied = rows.hasRows();
        stopIf(
                notTruncated(rows, sameOverflow)
                        .and(state -> occupied || state.filled().contains(oid)),
                "The partition %s of %s was truncated or rewritten".formatted(rows.name(), table.id()));
    }

    private void suspectRewrite(LeafRows rows, boolean sameOverflow) {
        TableFacts.Publishing publishing = now.publishing();
        if (publishing != null && !publishing.listed() && !rows.keptRows(before.horizon())) {
            stopIf(
                    notTruncated(rows, sameOverflow),
                    "ALTER TABLE rewrote the rows of %s, and may have made it UNLOGGED for a while"
                            .formatted(table.id()));
            return;
        }
        List<Integer> altered = now.columns().keySet().stream()
                .filter(number -> {
                    TableFacts.Column was = before.columns().get(number);
                    TableFacts.Column is = now.column(number);
                    return was == null
                            || !was.type().equals(is.type())
                            || !was.version().equals(is.version());
                })
                .toList();
        if (!altered.isEmpty() && !rows.hasRowsOlderThan(before.horizon()) && rows.hasRows()) {
            Predicate<WatchState> rewritten = notTruncated(rows, sameOverflow);
            altered.forEach(number -> rewriteIf(
                    rewritten,
                    number,
                    "ALTER TABLE rewrote the values of column %s, which the log does not report"
                            .formatted(now.column(number).name())));
        }
    }

    private static Predicate<WatchState> notTruncated(LeafRows rows, boolean sameOverflow) {
        boolean possible = sameOverflow && !rows.wasFilledWithItsFile();
        return state -> !possible || state.truncator() != rows.fileWriter();
    }

    private void stopIf(Predicate<WatchState> proven, String what) {
        verdicts.add((state, afterLook) -> proven.test(state)
                ? state.withStop(new WatchState.Stop(what + ", which the log does not report.", false))
                : state);
    }

    /** Only a job that uses the column minds. */
    private void rewriteIf(Predicate<WatchState> proven, int column, String cause) {
        verdicts.add((state, afterLook) -> proven.test(state)
                ? state.withRewrite(column, new WatchState.Rewrite(cause, afterLook.value()))
                : state);
    }

    private void warn(String subject, String warning) {
        verdicts.add((state, afterLook) -> state.withWarning(subject, warning));
    }
}
