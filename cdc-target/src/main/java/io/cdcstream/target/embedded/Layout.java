package io.cdcstream.target.embedded;

import java.util.List;
import java.util.Map;

/**
 * The clauses that say how Doris would spread and index a table. They are kept and shown, and change nothing here.
 * Columns are named by their ids.
 *
 * @param partitionClause as written, or empty
 * @param hashColumns empty for DISTRIBUTED BY RANDOM
 * @param buckets a number, or AUTO
 */
record Layout(
        String partitionClause,
        List<Integer> partitionColumns,
        List<Integer> hashColumns,
        String buckets,
        List<Index> indexes) {

    /** A secondary index. Its method is a word such as INVERTED. */
    record Index(String name, List<Integer> columns, String method, Map<String, String> properties, String comment) {}

    Layout withIndexes(List<Index> newIndexes) {
        return new Layout(partitionClause, partitionColumns, hashColumns, buckets, List.copyOf(newIndexes));
    }
}
