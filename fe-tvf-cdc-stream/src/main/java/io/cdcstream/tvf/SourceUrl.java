package io.cdcstream.tvf;

import io.cdcstream.source.Tls;
import java.time.ZoneId;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/** The parameter that says where a source is, taken apart. */
public sealed interface SourceUrl permits JdbcUrl, MongoUri {
    SourceType type();

    /** Its hosts and ports, for messages. */
    String address();

    /** Those that are passed on to the driver. */
    Map<String, String> options();

    /** Null unless it names one. */
    @Nullable
    ZoneId zone();

    /** The weakest mode that gives what the options ask for. */
    Tls.Mode leastTls();
}
