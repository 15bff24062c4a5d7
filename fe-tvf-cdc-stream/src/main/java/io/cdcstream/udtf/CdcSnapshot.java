package io.cdcstream.udtf;

import java.util.ArrayList;
import org.jspecify.annotations.Nullable;

/** The table function {@code cdc_snapshot(properties, split)}: the rows of one result of {@link CdcSplits}. */
@SuppressWarnings("NonApiType") // Doris 3.0 accepts no other type for an array.
public final class CdcSnapshot {
    public ArrayList<String> evaluate(@Nullable String properties, @Nullable String split) {
        return EngineBridge.call("snapshot", properties, split);
    }
}
