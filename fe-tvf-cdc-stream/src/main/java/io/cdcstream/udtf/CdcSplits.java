package io.cdcstream.udtf;

import java.util.ArrayList;
import org.jspecify.annotations.Nullable;

/** The table function {@code cdc_splits(properties)}: key ranges that cover a table, for {@link CdcSnapshot}. */
@SuppressWarnings("NonApiType") // Doris 3.0 accepts no other type for an array.
public final class CdcSplits {
    public ArrayList<String> evaluate(@Nullable String properties) {
        return EngineBridge.call("splits", properties, null);
    }
}
