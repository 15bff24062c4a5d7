package io.cdcstream.target.embedded;

import static java.util.Objects.requireNonNull;

import io.cdcstream.job.target.Comparison;
import io.cdcstream.job.target.Comparisons;
import io.cdcstream.target.Marks;
import io.cdcstream.target.embedded.dialect.DuckSql;
import io.cdcstream.tvf.InsertPlan;
import java.util.Collection;
import java.util.List;
import java.util.function.Supplier;

/** The connection that a job's comparisons share. */
final class EmbeddedComparisons implements Comparisons {
    private final Catalog catalog;
    private final EngineConnection connection;
    private final long jobId;
    private volatile boolean cancelled;

    EmbeddedComparisons(Catalog catalog, EngineConnection connection, long jobId) {
        this.catalog = catalog;
        this.connection = connection;
        this.jobId = jobId;
    }

    @Override
    public Comparison of(InsertPlan plan, Comparison.Extent extent) {
        return new EmbeddedComparison(this, catalog, connection, jobId, plan, extent);
    }

    @Override
    public void keepOnly(Collection<Long> runs) {
        tablesOfMarks().stream()
                .filter(table -> !Marks.isOf(table, jobId, runs))
                .forEach(table -> connection.execute("DROP TABLE " + table));
    }

    @Override
    public void cancel() {
        cancelled = true;
        connection.cancel();
    }

    @Override
    public void close() {
        connection.close();
    }

    /** Leaves the connection as it was, for the next comparison. */
    <T> T run(Supplier<T> work) {
        try {
            if (cancelled) {
                throw EngineErrors.cancelled();
            }
            return work.get();
        } finally {
            connection.reset();
        }
    }

    List<String> tablesOfMarks() {
        return connection
                .list("SELECT table_name FROM duckdb_tables() WHERE starts_with(table_name, %s)"
                        .formatted(DuckSql.literal(Marks.prefix(jobId))))
                .stream()
                .map(row -> requireNonNull(row.get(0)))
                .toList();
    }
}
