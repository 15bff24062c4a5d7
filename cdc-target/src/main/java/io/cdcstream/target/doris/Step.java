package io.cdcstream.target.doris;

import com.fasterxml.jackson.annotation.JsonSubTypes;
import com.fasterxml.jackson.annotation.JsonTypeInfo;
import io.cdcstream.sql.TableName;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/** One change to a table, described so fully that it can be made again after a crash. A stored format. */
@JsonTypeInfo(use = JsonTypeInfo.Id.NAME, property = "kind")
@JsonSubTypes({
    @JsonSubTypes.Type(value = Step.Load.class, name = "load"),
    @JsonSubTypes.Type(value = Step.Insert.class, name = "insert"),
    @JsonSubTypes.Type(value = Step.Truncate.class, name = "truncate")
})
sealed interface Step {
    TableName table();

    /** One that Doris makes at most once for as long as it remembers the label. */
    sealed interface Write extends Step {
        String label();
    }

    /** A Stream Load of some lines of a file in the job's folder. */
    record Load(TableName table, String label, Map<String, String> headers, String file, long offset, long length)
            implements Write {
        /** Some of its lines, under a label of their own. */
        Load part(String ownLabel, long from, long to) {
            return new Load(table, ownLabel, headers, file, from, to - from);
        }
    }

    /** An INSERT of rows that lie in a staging table, or else in the table itself. */
    record Insert(
            TableName table,
            String label,
            String sql,
            @Nullable StagedRows staged) implements Write {}

    /** Removes the rows that meet a condition, or all. */
    record Truncate(TableName table, @Nullable String rows) implements Step {}

    /** The rows of one batch in a staging table. */
    record StagedRows(TableName table, String batch, long count) {}
}
