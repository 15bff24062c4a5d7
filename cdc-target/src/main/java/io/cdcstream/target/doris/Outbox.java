package io.cdcstream.target.doris;

import io.cdcstream.sql.TableName;
import java.nio.file.Path;
import java.util.Map;

/** Gives the writes of one batch their labels, and keeps the bodies of its loads in one file. */
final class Outbox {
    private final Journal journal;
    private final String file;
    private boolean labelled;

    Outbox(Journal journal) {
        this.journal = journal;
        this.file = journal.newLabel() + Body.SUFFIX;
    }

    /** Only for a write that will be sent, since a restored folder is noticed by the first. */
    String label() {
        boolean first = !labelled;
        labelled = true;
        return first ? journal.batchLabel() : journal.newLabel();
    }

    Step.Load load(TableName table, Map<String, String> headers, int[] rows, Body.Line line) {
        Path path = journal.folder().resolve(file);
        String label = label();
        long offset = path.toFile().length();
        return new Step.Load(table, label, headers, file, offset, Body.append(path, rows, line) - offset);
    }
}
