package io.cdcstream.target.embedded;

import java.time.ZoneId;
import org.jspecify.annotations.Nullable;

/** What a statement may ask about the connection that it came over. Read anew for each statement. */
public interface SessionSettings {
    String user();

    /** Throws if the user may read only the relations that come with a statement. */
    default void checkMayReadTables() {}

    ZoneId timeZone();

    long connectionId();

    /** The value of a system variable, named in lower case without {@code @@} or a scope; null if there is none. */
    @Nullable
    String variable(String name);
}
