package io.cdcstream.target.embedded;

import io.cdcstream.change.TableId;
import io.cdcstream.target.embedded.dialect.DuckSql;
import java.util.Optional;

/** What is stored for each job beside its rows: the scheduler's state, and the {@link Lineage} of what it wrote. */
final class JobRecords {
    private JobRecords() {}

    static void createTables(EngineConnection connection) {
        connection.execute("CREATE TABLE job_states (job_id BIGINT, state VARCHAR)");
        connection.execute("CREATE TABLE job_lineage (job_id BIGINT, source_namespace VARCHAR, source_table VARCHAR,"
                + " lineage VARCHAR)");
    }

    static Optional<String> state(EngineConnection connection, long jobId) {
        return first(connection, "SELECT state FROM job_states WHERE job_id = " + jobId);
    }

    /** Does without UPDATE, whose undo data would put DuckDB's checkpoint off while any other transaction is open. */
    static void saveState(EngineConnection connection, long jobId, String state) {
        connection.execute("DELETE FROM job_states WHERE job_id = " + jobId);
        connection.execute("INSERT INTO job_states VALUES (?, ?)", jobId, state);
    }

    static Optional<Lineage> lineage(EngineConnection connection, long jobId, TableId source) {
        return first(connection, "SELECT lineage FROM job_lineage WHERE " + matching(jobId, source))
                .map(CatalogJson::readLineage);
    }

    static void saveLineage(EngineConnection connection, long jobId, TableId source, Lineage lineage) {
        connection.execute("DELETE FROM job_lineage WHERE " + matching(jobId, source));
        connection.execute(
                "INSERT INTO job_lineage VALUES (?, ?, ?, ?)",
                jobId,
                source.namespace(),
                source.name(),
                CatalogJson.write(lineage));
    }

    static void forget(EngineConnection connection, long jobId) {
        connection.transaction(() -> {
            connection.execute("DELETE FROM job_states WHERE job_id = " + jobId);
            forgetLineage(connection, jobId);
        });
    }

    static void forgetLineage(EngineConnection connection, long jobId) {
        connection.execute("DELETE FROM job_lineage WHERE job_id = " + jobId);
    }

    private static String matching(long jobId, TableId source) {
        return "job_id = %s AND source_namespace = %s AND source_table = %s"
                .formatted(jobId, DuckSql.literal(source.namespace()), DuckSql.literal(source.name()));
    }

    private static Optional<String> first(EngineConnection connection, String sql) {
        return connection.list(sql).stream().findFirst().map(row -> row.get(0));
    }
}
