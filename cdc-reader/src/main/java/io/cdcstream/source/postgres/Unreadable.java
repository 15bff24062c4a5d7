package io.cdcstream.source.postgres;

import io.cdcstream.change.Entry;
import io.cdcstream.change.Entry.TableLost.How;
import io.cdcstream.change.TableId;

/** A change that cannot be told from what the log holds. It costs the job that table, and no other. */
final class Unreadable extends RuntimeException {
    private static final long serialVersionUID = 1L;

    private final String what;
    private final String fix;

    Unreadable(String cause) {
        this(cause, Advice.COPY_AGAIN);
    }

    Unreadable(String cause, String fix) {
        super(cause);
        this.what = cause;
        this.fix = fix;
    }

    Entry.TableLost losing(TableId table) {
        return Losses.of(table, How.CHANGED, what, fix);
    }
}
