package io.cdcstream.target.doris;

import io.cdcstream.target.ImageCursor;
import java.util.List;
import java.util.Optional;

/** A way to get a batch's rows through the job's SELECT and into its target. */
sealed interface Route permits LoadRoute, StagedRoute {
    /** What stands for a label in EXPLAIN. */
    String ANY_LABEL = "cdc_<job id>_<random>";

    /** The cheapest that can do all of the mapping, and tell if a value does not fit. The name of its staging table ends in {@code staging}. */
    static Route choose(Mapping mapping, String staging) {
        String obstacle = LoadRoute.obstacle(mapping).orElse(null);
        return obstacle == null ? new LoadRoute(mapping) : new StagedRoute(mapping, staging, obstacle);
    }

    Mapping mapping();

    /** Its name, and then its requests and statements. */
    List<String> explain();

    /** Does all that comes before the target is touched, and gives the write that is left, if any. */
    Optional<Step.Write> prepare(ImageCursor cursor, Sieve sieve, Journal journal, Outbox outbox);
}
