package io.cdcstream.udtf;

import java.util.ArrayList;
import org.jspecify.annotations.Nullable;

/** The table function {@code cdc_changes(properties, max_rows)}: a table's changes from an offset, as JSON rows. */
@SuppressWarnings("NonApiType") // Doris 3.0 accepts no other type for an array.
public final class CdcChanges {
    public ArrayList<String> evaluate(@Nullable String properties, @Nullable Integer maxRows) {
        return EngineBridge.call("changes", properties, maxRows == null ? null : maxRows.toString());
    }
}
