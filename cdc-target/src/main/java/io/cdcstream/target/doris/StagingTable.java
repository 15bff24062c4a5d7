package io.cdcstream.target.doris;

import io.cdcstream.sql.TableName;
import io.cdcstream.target.doris.JsonLines.Name;

/** A scratch table that takes one batch of rows after another, and is made anew now and then. */
final class StagingTable {
    static final Name BATCH = new Name("batch");
    static final Name NUMBER = new Name("n");
    static final Name KIND = new Name("kind");

    /** Beyond these it is made anew. Deleting each batch would slow every read of it. */
    private static final int MOST_BATCHES = 300;

    private static final long MOST_BYTES = 256L << 20;

    private final TableName name;

    /** At first the most, since an earlier use may have left a table with other columns. */
    private int batches = MOST_BATCHES;

    private long bytes;

    StagingTable(TableName name) {
        this.name = name;
    }

    TableName name() {
        return name;
    }

    /** The next batch gets a new table. */
    void outdate() {
        batches = MOST_BATCHES;
    }

    /** @param line writes {@link #KIND} and the inputs of the layout */
    Step.StagedRows stage(Journal journal, Mapping layout, int[] images, Body.Line line) {
        Scratch scratch = journal.scratch();
        if (batches >= MOST_BATCHES || bytes >= MOST_BYTES || !scratch.tables().contains(name)) {
            outdate();
            scratch.createAnew(name, StagedSql.create(layout, name));
            batches = 0;
            bytes = 0;
        }
        String batch = journal.newLabel();
        batches++;
        bytes += scratch.load(name, batch, layout.zone(), images, (image, json) -> {
            json.name(BATCH).string(batch);
            json.name(NUMBER).number(image);
            line.write(image, json);
        });
        return new Step.StagedRows(name, batch, images.length);
    }
}
