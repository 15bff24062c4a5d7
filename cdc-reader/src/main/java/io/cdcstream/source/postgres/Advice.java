package io.cdcstream.source.postgres;

import static java.util.stream.Collectors.joining;

import io.cdcstream.change.TableId;
import java.util.List;

/** Fixes that several failures share. */
final class Advice {
    static final String COPY_AGAIN = "Run RESYNC JOB to copy the table again.";

    static final int MOST_NAMED = 10;

    private Advice() {}

    /** Names the tables, or the first of many. */
    static String some(List<TableId> tables) {
        String named = tables.stream().limit(MOST_NAMED).map(TableId::toString).collect(joining(", "));
        return tables.size() > MOST_NAMED ? "%s and %d more".formatted(named, tables.size() - MOST_NAMED) : named;
    }

    /** How to change a setting that needs a restart, on each kind of server. */
    static String raise(String setting) {
        return ("Raise %1$s (ALTER SYSTEM SET %1$s = ...; on RDS and Aurora in the parameter group, on Cloud SQL as a"
                        + " flag) and restart the server.")
                .formatted(setting);
    }
}
