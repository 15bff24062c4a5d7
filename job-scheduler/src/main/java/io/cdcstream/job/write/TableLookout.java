package io.cdcstream.job.write;

import io.cdcstream.change.LogPoint;
import io.cdcstream.job.live.RefusedTables;
import io.cdcstream.job.state.Progress;
import io.cdcstream.job.state.TableState;
import java.time.Duration;
import org.jspecify.annotations.Nullable;

/**
 * Watches, while a reader runs, for tables that should join or leave. Each change of them costs a new reader, so it lets
 * a run of DDL end first.
 */
public final class TableLookout {
    private static final long LONGEST_WAIT_NANOS = Duration.ofSeconds(30).toNanos();
    /** DDL is logged a moment before it is visible, so one look after the log has moved is not enough. */
    private static final int LOOKS = 2;

    private final TableRoster roster;
    private final RefusedTables refusals;
    private @Nullable LogPoint lastEnd;
    private int looksLeft;
    private long gone;
    private TableRoster.Due due = TableRoster.Due.NONE;
    private long dueSince;
    private boolean ripe;

    public TableLookout(TableRoster roster, RefusedTables refusals, Progress from) {
        this.roster = roster;
        this.refusals = refusals;
        this.gone = countGone(from);
    }

    /** To be called every few seconds, with the end of the log. */
    public void glance(Progress progress, LogPoint end) {
        if (!end.equals(lastEnd)) {
            lastEnd = end;
            looksLeft = LOOKS;
        }
        if (looksLeft > 0 || !isSettled(progress) || refusals.isAnyDue()) {
            looksLeft = Math.max(0, looksLeft - 1);
            look(progress, false);
        }
    }

    /** For someone who waits, and may just have mended what kept a table out. */
    public void lookClosely(Progress progress) {
        look(progress, true);
    }

    /** Someone waits for nothing else. Says whether the job has all its tables. */
    public boolean insist(Progress progress) {
        if (hasLostMore(progress)) {
            look(progress, false);
        }
        ripe = !due.isEmpty();
        return !ripe;
    }

    /** Whether the reader should end, at the next boundary, for the tables to change. */
    public boolean wantsOtherTables() {
        return ripe;
    }

    private boolean isSettled(Progress progress) {
        return due.isEmpty() && !hasLostMore(progress);
    }

    private boolean hasLostMore(Progress progress) {
        return countGone(progress) != gone;
    }

    private void look(Progress progress, boolean thorough) {
        TableRoster.Due found = roster.look(progress, thorough);
        if (due.isEmpty()) {
            dueSince = System.nanoTime();
        }
        ripe = !found.isEmpty() && (found.equals(due) || System.nanoTime() - dueSince >= LONGEST_WAIT_NANOS);
        due = found;
        gone = countGone(progress);
    }

    private static long countGone(Progress progress) {
        return progress.tables().values().stream().filter(TableState::hasLeft).count();
    }
}
