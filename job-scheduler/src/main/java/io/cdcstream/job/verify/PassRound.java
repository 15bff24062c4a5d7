package io.cdcstream.job.verify;

import static java.util.Objects.requireNonNull;

import io.cdcstream.change.Batch;
import io.cdcstream.change.Checkpoint;
import io.cdcstream.change.Entry;
import io.cdcstream.change.LogPoint;
import io.cdcstream.change.Position;
import io.cdcstream.change.TableId;
import io.cdcstream.error.CdcException;
import io.cdcstream.error.ErrorCode;
import io.cdcstream.job.live.Job;
import io.cdcstream.job.state.Progress;
import io.cdcstream.job.state.Recopies;
import io.cdcstream.job.target.Comparisons;
import io.cdcstream.reader.CopyStatus;
import io.cdcstream.source.Source;
import java.time.Duration;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** The passes that go on during one attempt of a job. For the runner's thread, but for {@link #cancel}. */
public final class PassRound implements AutoCloseable {
    /** Of each kind. It bounds the scratch tables, and each round takes a new connection to the log. */
    static final int MOST_TABLES = 25;

    private static final long QUIET_NANOS = Duration.ofSeconds(3).toNanos();
    private static final long QUIET_IF_AWAITED_NANOS = Duration.ofMillis(300).toNanos();
    private static final long LONGEST_WAIT_NANOS = Duration.ofSeconds(30).toNanos();

    private final Job job;
    private final Map<TableId, Pass> passes = new LinkedHashMap<>();
    private volatile @Nullable Comparisons comparisons;
    private volatile boolean cancelled;
    private List<Recopies.Recopy> lastDue = List.of();
    private long firstDue;
    private long dueChanged;

    PassRound(Job job) {
        this.job = job;
    }

    /** Opened when first needed. */
    Comparisons comparisons() {
        Comparisons open = comparisons;
        if (open == null) {
            open = job.target().compare(job.definition().id());
            comparisons = open;
        }
        if (cancelled) {
            throw new CdcException(ErrorCode.CANCELLED, "The work was cancelled.", "");
        }
        return open;
    }

    void add(Pass pass) {
        passes.put(pass.table(), pass);
    }

    public boolean isEmpty() {
        return passes.isEmpty();
    }

    /** Whether the reader copies tables that the job's own checkpoint knows nothing of. */
    public boolean compares() {
        return passes.values().stream().anyMatch(pass -> !pass.isDurable());
    }

    public boolean compares(TableId table) {
        Pass pass = passes.get(table);
        return pass != null && !pass.isDurable();
    }

    boolean isFullOfRecopies() {
        return marking().filter(Pass::isDurable).count() >= MOST_TABLES;
    }

    /** Whether some passes can be finished or begun, and are worth a new attempt. */
    boolean isOver(Progress progress) {
        return areRead(true)
                || areRead(false)
                || hasRipeRecopies(progress)
                || passes.values().stream().anyMatch(pass -> pass.isOutdatedBy(progress));
    }

    /** A migration of many tables should cost few connections, so this lets a run of DDL end first. */
    private boolean hasRipeRecopies(Progress progress) {
        boolean full = isFullOfRecopies();
        List<Recopies.Recopy> due = progress.recopies().in(progress.checkpoint()).stream()
                .filter(recopy -> !recopy.hasBegun() && (recopy.extra() == null || !full))
                .toList();
        long now = System.nanoTime();
        firstDue = lastDue.isEmpty() ? now : firstDue;
        dueChanged = due.equals(lastDue) ? dueChanged : now;
        lastDue = due;
        long quiet = job.waiters().isEmpty() ? QUIET_NANOS : QUIET_IF_AWAITED_NANOS;
        return !due.isEmpty()
                && progress.bridge() == null
                && (now - dueChanged >= quiet || now - firstDue >= LONGEST_WAIT_NANOS);
    }

    private boolean areRead(boolean durable) {
        List<Pass> ofKind = passes.values().stream()
                .filter(pass -> pass.isDurable() == durable)
                .toList();
        return !ofKind.isEmpty() && ofKind.stream().allMatch(Pass::isRead);
    }

    private Stream<Pass> marking() {
        return passes.values().stream().filter(pass -> !pass.rules().keepsHistory());
    }

    /** Drops the scratch tables of all other passes. Says whether any are left. */
    boolean dropOtherMarks() {
        List<Long> runs = marking().map(Pass::run).toList();
        if (runs.isEmpty()) {
            close();
            job.target().dropMarks(job.definition().id());
        } else {
            comparisons().keepOnly(runs);
        }
        return !runs.isEmpty();
    }

    boolean hasCompared() {
        return comparisons != null;
    }

    /** The job's checkpoint as the reader is to see it. */
    public Checkpoint forReader(Checkpoint checkpoint) {
        return withCopies(checkpoint, cancelled);
    }

    private Checkpoint withCopies(Checkpoint checkpoint, boolean none) {
        if (!compares()) {
            return checkpoint;
        }
        return checkpoint.withTables(checkpoint.tables().stream()
                .map(table -> compares(table.id())
                        ? table.withCopy(
                                none
                                        ? null
                                        : requireNonNull(passes.get(table.id())).copy())
                        : table)
                .toList());
    }

    /** Compares and marks the reader's batch, and gives what the job is to write of it. The target has its shape. */
    public Batch take(Batch batch, Source source, List<CopyStatus> copies) {
        Checkpoint reached = batch.checkpoint();
        List<Entry> written = new ArrayList<>();
        for (Entry entry : batch.entries()) {
            Pass pass = passes.get(entry.table());
            (pass == null ? Optional.of(entry) : pass.take(entry, reached, source)).ifPresent(written::add);
        }
        Map<TableId, Long> estimates = new HashMap<>();
        copies.forEach(copy -> estimates.put(copy.table(), copy.estimatedRows()));
        Position position = reached.position();
        LogPoint point = position == null ? null : source.locate(position);
        for (Checkpoint.Table table : reached.tables()) {
            Pass pass = passes.get(table.id());
            if (pass != null) {
                pass.reached(table, point, estimates.getOrDefault(table.id(), 0L));
            }
        }
        return new Batch(written, withCopies(reached, true), batch.lastCommitTime());
    }

    /** Makes the call under way and all later ones fail, from any thread. */
    void cancel() {
        cancelled = true;
        Comparisons open = comparisons;
        if (open != null) {
            open.cancel();
        }
    }

    public boolean isCancelled() {
        return cancelled;
    }

    @Override
    public void close() {
        Comparisons open = comparisons;
        comparisons = null;
        if (open != null) {
            open.close();
        }
    }
}
