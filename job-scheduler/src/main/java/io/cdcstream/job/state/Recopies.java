package io.cdcstream.job.state;

import static java.util.stream.Collectors.toSet;

import io.cdcstream.change.Checkpoint;
import io.cdcstream.change.TableId;
import io.cdcstream.statement.PassOptions.Extra;
import java.security.SecureRandom;
import java.util.Collection;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.function.Predicate;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * The tables that are to be copied again, or are being so. It is part of the {@link Progress}, and so a stored format.
 *
 * @param resync the id of the last {@link ResyncOrder} whose tables were put here; 0 if none was since the job's start
 */
public record Recopies(long resync, List<Recopy> tables) {
    public static final Recopies NONE = new Recopies(0, List.of());

    private static final SecureRandom RUNS = new SecureRandom();

    /**
     * One table.
     *
     * @param extra what becomes of the target's rows that the source lacks; null if no row can be gone
     * @param run names its marks; 0 until its copy has begun
     */
    public record Recopy(TableId table, @Nullable Extra extra, long run) {
        public boolean hasBegun() {
            return run != 0;
        }
    }

    /** A number to name a pass or a statement by. Never 0. */
    public static long newRun() {
        return RUNS.nextLong() | 1;
    }

    /** Has every row of the table written again, from the start even if a copy is under way. */
    public Recopies rewriting(TableId table) {
        return with(new Recopy(table, find(table).map(Recopy::extra).orElse(null), 0));
    }

    /** The same, and then has the target's rows removed that the source lacks. */
    public Recopies replacing(TableId table) {
        return with(new Recopy(table, find(table).map(Recopy::extra).orElse(Extra.UNSAID), 0));
    }

    /** The same, but only counts those rows. */
    public Recopies counting(TableId table) {
        return with(new Recopy(table, Extra.KEEP, 0));
    }

    /** The same for a statement's tables. */
    public Recopies resyncing(ResyncOrder statement, Collection<TableId> named) {
        Map<TableId, Recopy> all = new LinkedHashMap<>();
        tables.forEach(recopy -> all.put(recopy.table(), recopy));
        named.forEach(table -> all.put(table, new Recopy(table, statement.extra(), 0)));
        return new Recopies(statement.id(), List.copyOf(all.values()));
    }

    public Recopies withRun(TableId table, long run) {
        return with(new Recopy(table, find(table).orElseThrow().extra(), run));
    }

    public Recopies without(TableId table) {
        return keeping(recopy -> !recopy.table().equals(table));
    }

    /** Without those that end with their copy, and have done so by this checkpoint. */
    Recopies at(Checkpoint reached) {
        if (tables.isEmpty()) {
            return this;
        }
        Set<TableId> copied = idsOf(reached, table -> table.copy() == null);
        return keeping(recopy -> recopy.extra() != null || !recopy.hasBegun() || !copied.contains(recopy.table()));
    }

    /** For a job that is moved to another place in the log: each copy begins again. */
    Recopies moved() {
        return new Recopies(
                0,
                tables.stream()
                        .map(recopy -> new Recopy(recopy.table(), recopy.extra(), 0))
                        .toList());
    }

    /** Leaves out the tables that have yet to join again. */
    public List<Recopy> in(Checkpoint checkpoint) {
        if (tables.isEmpty()) {
            return tables;
        }
        Set<TableId> present = idsOf(checkpoint, table -> true);
        return keeping(recopy -> present.contains(recopy.table())).tables;
    }

    public Optional<Recopy> find(TableId table) {
        return tables.stream().filter(recopy -> recopy.table().equals(table)).findFirst();
    }

    private Recopies with(Recopy recopy) {
        return new Recopies(
                resync,
                Stream.concat(without(recopy.table()).tables.stream(), Stream.of(recopy))
                        .toList());
    }

    private Recopies keeping(Predicate<Recopy> kept) {
        return new Recopies(resync, tables.stream().filter(kept).toList());
    }

    private static Set<TableId> idsOf(Checkpoint checkpoint, Predicate<Checkpoint.Table> wanted) {
        return checkpoint.tables().stream()
                .filter(wanted)
                .map(Checkpoint.Table::id)
                .collect(toSet());
    }
}
