package io.cdcstream.target.embedded.dialect;

import java.time.ZoneId;
import org.jspecify.annotations.Nullable;

/** What a statement can see besides its own text. */
public interface Environment {
    /**
     * The table of that name.
     *
     * @param database null if the statement does not name one
     * @throws io.cdcstream.error.CdcException if there is no such table
     */
    Table table(@Nullable String database, String name);

    @Nullable
    String database();

    String user();

    long connectionId();

    ZoneId zone();

    /** The value of a system variable, or null if there is none of that name. */
    @Nullable
    String variable(String lowerCaseName);
}
