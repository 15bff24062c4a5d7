package io.cdcstream.source.postgres;

import static java.util.Objects.requireNonNull;

import io.cdcstream.change.TableId;
import io.cdcstream.change.TableSchema;
import io.cdcstream.error.CdcException;
import io.cdcstream.error.ErrorCode;
import io.cdcstream.source.DurableFiles;
import io.cdcstream.source.jdbc.Connections;
import java.io.IOException;
import java.nio.charset.StandardCharsets;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardCopyOption;
import java.nio.file.StandardOpenOption;
import java.time.Duration;
import java.util.List;
import java.util.Optional;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/**
 * Notices what changes a table's content, or ends its publication, with no trace in the log.
 *
 * <p>The {@link WatchState} of the job's start is in the table's schema, and any later one in a file of the work folder.
 */
final class TableWatch {
    private static final String BASELINE = "facts";

    /** An older horizon is safe, and only makes fewer rows count as old. */
    private static final long HORIZON_SAVE_NANOS = Duration.ofSeconds(10).toNanos();

    private static final String FILLED = "WITH RECURSIVE " + Catalog.TREE + """
            SELECT oid::int8 FROM tree JOIN pg_class USING (oid)
            WHERE CASE WHEN relispartition AND oid <> ?::int8::oid THEN pg_relation_size(oid) > 0 END""";

    private record Pending(Suspicions suspicions, Lsn due) {}

    private final Connections pool;
    private final CatalogFacts catalog;
    private final Path file;
    private WatchState state;
    private WatchState saved;
    private long savedAt = System.nanoTime() - HORIZON_SAVE_NANOS;
    private @Nullable Pending pending;

    private TableWatch(Connections pool, CatalogFacts catalog, Path file, WatchState state) {
        this.pool = pool;
        this.catalog = catalog;
        this.file = file;
        this.state = state;
        this.saved = state;
    }

    /** Call once the log's start is fixed, with facts from before that, so that nothing falls between the two. */
    static TableSchema withBaseline(Connections pool, TableSchema table, TableFacts facts) {
        long oid = Catalog.oid(table);
        List<Long> filled = pool.query(FILLED, row -> row.getLong(1), oid, oid);
        return Catalog.withAttribute(
                table, BASELINE, WatchState.first(facts, filled).toJson());
    }

    /** Empty for an ad-hoc read, which promises nothing about a target. */
    static Optional<TableWatch> open(Connections pool, String publication, TableSchema table, Path workFolder) {
        String baseline = table.attributes().get(BASELINE);
        if (baseline == null) {
            return Optional.empty();
        }
        Path file = workFolder.resolve("facts-%s-%x.json".formatted(Catalog.oid(table), baseline.hashCode()));
        try {
            WatchState state = WatchState.fromJson(Files.exists(file) ? Files.readString(file) : baseline);
            return Optional.of(new TableWatch(pool, new CatalogFacts(pool, publication), file, state));
        } catch (IOException e) {
            throw DurableFiles.failure(file, e);
        }
    }

    WatchState state() {
        return state;
    }

    /** Throws if the target can no longer be kept equal. {@code position} is how far the log has been read. */
    void inspect(TableSchema table, Lsn position, Supplier<Lsn> logEnd) {
        if (pending != null && position.reaches(pending.due())) {
            remember(pending.suspicions().judge(state));
            pending = null;
        }
        throwIfStopped();
        TableFacts now = catalog.read(table).orElse(null);
        if (now != null && !now.name().equals(state.facts().name())) {
            throw new CdcException(
                    ErrorCode.UNSUPPORTED_CHANGE,
                    "%s was renamed to %s.".formatted(table.id(), now.name()),
                    "Rename it back and resume the job. Or: " + Advice.COPY_AGAIN);
        }
        String stop = now == null
                ? "%s was dropped. Any table that has its name now is another one.".formatted(table.id())
                : loss(table.id(), now);
        if (stop != null) {
            remember(state.withStop(stop));
            throwIfStopped();
        }
        if (pending == null) {
            Suspicions suspicions = new Suspicions(pool, table, state, requireNonNull(now));
            if (suspicions.isEmpty()) {
                remember(suspicions.judge(state));
            } else {
                pending = new Pending(suspicions, logEnd.get());
            }
        }
    }

    /** The log has delivered a TRUNCATE of the whole table, which is now visible. */
    void truncated(TableSchema table, int transaction) {
        remember(state.withTruncator(LeafRows.truncator(pool, table, transaction)));
        // The truncator is told from the files as they are now, which an earlier look may not have seen.
        pending = null;
    }

    boolean isFilled(long partition) {
        return state.filled().contains(partition);
    }

    /** The log is about to deliver a change in the partition, which is now visible. */
    void fill(long partition) {
        remember(state.withFilled(partition));
    }

    /** What the catalog alone shows to have cost changes, or null. */
    private @Nullable String loss(TableId id, TableFacts now) {
        TableFacts.Publishing was = state.facts().publishing();
        TableFacts.Publishing is = now.publishing();
        if (is != null && is.withdrawn() != null && WriteGuard.wrote(is.withdrawn())) {
            return is.withdrawn();
        }
        if (now.unlogged()) {
            return "%s or one of its partitions was made UNLOGGED.".formatted(id);
        }
        if (now.key() == null || !now.key().equals(state.facts().key())) {
            return "The primary key of %s was changed or dropped.".formatted(id);
        }
        if (was == null || is == null || is.oid() != was.oid() || !is.whole()) {
            return "Publication %s was dropped or altered, so changes of %s may be missing."
                    .formatted(catalog.publication(), id);
        }
        if (!is.routes().containsAll(was.routes())) {
            return "%s was taken out of publication %s, at least for a while, so changes may be missing."
                    .formatted(id, catalog.publication());
        }
        if (!is.version().equals(was.version()) && is.options().equals(was.options())) {
            return "Publication %s was altered and is now as it was before, so changes of %s in between may be missing."
                    .formatted(catalog.publication(), id);
        }
        return state.filled().stream()
                .filter(partition -> !now.leaves().containsKey(partition))
                .findFirst()
                .map(partition -> "A partition of %s (OID %d) was detached or dropped, which the log does not report."
                        .formatted(id, partition))
                .orElse(null);
    }

    private void throwIfStopped() {
        if (state.stop() != null) {
            throw new CdcException(ErrorCode.UNSUPPORTED_CHANGE, state.stop(), Advice.COPY_AGAIN);
        }
    }

    private void remember(WatchState next) {
        boolean onlyHorizonMoved = next.withFacts(
                        next.facts().withHorizon(saved.facts().horizon()))
                .equals(saved);
        if (!onlyHorizonMoved || (!next.equals(saved) && System.nanoTime() - savedAt >= HORIZON_SAVE_NANOS)) {
            save(next);
            saved = next;
            savedAt = System.nanoTime();
        }
        state = next;
    }

    private void save(WatchState next) {
        try {
            Files.createDirectories(requireNonNull(file.getParent()));
            Path draft = Path.of(file + ".new");
            Files.write(
                    draft,
                    next.toJson().getBytes(StandardCharsets.UTF_8),
                    StandardOpenOption.CREATE,
                    StandardOpenOption.TRUNCATE_EXISTING,
                    StandardOpenOption.SYNC);
            Files.move(draft, file, StandardCopyOption.ATOMIC_MOVE);
            // Makes the new name durable too.
            DurableFiles.open(file).close();
        } catch (IOException e) {
            throw DurableFiles.failure(file, e);
        }
    }
}
