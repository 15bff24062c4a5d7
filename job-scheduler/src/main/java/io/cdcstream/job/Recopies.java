package io.cdcstream.job;

import io.cdcstream.change.TableId;
import io.cdcstream.statement.PassOptions.Extra;
import java.util.List;
import java.util.Optional;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * The tables that are to be copied again, or are being so. It is part of the {@link Progress}, and so a stored format.
 *
 * @param resync the id of the last {@link Resync} whose tables were put here
 */
record Recopies(long resync, List<Recopy> tables) {
    static final Recopies NONE = new Recopies(0, List.of());

    /**
     * One table.
     *
     * @param extra what becomes of the target's rows that the source lacks; null if no row can be gone
     * @param run names its marks; 0 until its copy has begun
     */
    record Recopy(TableId table, @Nullable Extra extra, long run) {}

    /** Has every row of the table written again, from the start even if a copy is under way. */
    Recopies rewriting(TableId table) {
        return with(new Recopy(table, find(table).map(Recopy::extra).orElse(null), 0));
    }

    /** The same, and then has the target's rows removed that the source lacks. */
    Recopies replacing(TableId table) {
        return with(new Recopy(table, find(table).map(Recopy::extra).orElse(Extra.UNSAID), 0));
    }

    Recopies without(TableId table) {
        return new Recopies(
                resync,
                tables.stream().filter(other -> !other.table().equals(table)).toList());
    }

    boolean isDone() {
        return tables.isEmpty();
    }

    Optional<Recopy> find(TableId table) {
        return tables.stream().filter(recopy -> recopy.table().equals(table)).findFirst();
    }

    private Recopies with(Recopy recopy) {
        return new Recopies(
                resync,
                Stream.concat(without(recopy.table()).tables.stream(), Stream.of(recopy))
                        .toList());
    }
}
