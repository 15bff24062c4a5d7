package io.cdcstream.source;

import static java.util.stream.Collectors.joining;

import io.cdcstream.change.TableId;
import io.cdcstream.error.Problem;
import java.util.List;

/** Refuses tables whose rows have no identity. */
public final class Keyless {
    private Keyless() {}

    /** One problem for all of them, in Doris's words. */
    public static Problem refusal(List<TableId> tables) {
        return new Problem(
                "The following tables do not have primary key defined: %s."
                        .formatted(tables.stream().map(TableId::toString).collect(joining(", "))),
                "Give each a primary key, or a unique key over whole NOT NULL columns, which is then used by itself."
                        + " Or leave it out, and read it with cdc_stream into a DUPLICATE KEY table, with a NOT NULL column"
                        + " as snapshot_split_key and skip_snapshot_backfill=true; rows may then repeat.");
    }
}
