package io.cdcstream.target.embedded;

import static java.util.Objects.requireNonNull;
import static java.util.stream.Collectors.toMap;

import io.cdcstream.change.TableId;
import io.cdcstream.data.Column;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/** What is stored for each job beside its rows: the scheduler's state, and the {@link Lineage} of what it wrote. */
final class JobRecords {
    private JobRecords() {}

    static void createTables(EngineConnection connection) {
        connection.execute("CREATE TABLE job_states (job_id BIGINT, state VARCHAR)");
        connection.execute("CREATE TABLE job_lineage (job_id BIGINT, source_namespace VARCHAR, source_table VARCHAR,"
                + " lineage VARCHAR)");
    }

    static Optional<String> state(EngineConnection connection, long jobId) {
        return connection.list("SELECT state FROM job_states WHERE job_id = " + jobId).stream()
                .findFirst()
                .map(row -> row.get(0));
    }

    /** Does without UPDATE, whose undo data would put DuckDB's checkpoint off while any other transaction is open. */
    static void saveState(EngineConnection connection, long jobId, String state) {
        connection.execute("DELETE FROM job_states WHERE job_id = " + jobId);
        connection.execute("INSERT INTO job_states VALUES (?, ?)", jobId, state);
    }

    static Map<TableId, Lineage> lineages(EngineConnection connection, long jobId) {
        return connection
                .list("SELECT source_namespace, source_table, lineage FROM job_lineage WHERE job_id = " + jobId)
                .stream()
                .collect(toMap(
                        row -> new TableId(requireNonNull(row.get(0)), requireNonNull(row.get(1))),
                        row -> CatalogJson.readLineage(requireNonNull(row.get(2)))));
    }

    /** Only while the tables that they are about are locked. */
    static void saveLineages(EngineConnection connection, long jobId, Map<TableId, Lineage> lineages) {
        if (lineages.isEmpty()) {
            return;
        }
        List<List<@Nullable Object>> rows = lineages.entrySet().stream()
                .map(entry -> ListRelation.row(
                        entry.getKey().namespace(), entry.getKey().name(), CatalogJson.write(entry.getValue())))
                .toList();
        List<Column> columns = ListRelation.columns("namespace, name, lineage");
        connection.execute(
                "DELETE FROM job_lineage USING %s n(namespace, name, lineage) WHERE job_id = %s AND source_namespace = n.namespace AND source_table = n.name"
                        .formatted(connection.attach(new ListRelation(columns, rows)), jobId));
        connection.execute("INSERT INTO job_lineage SELECT %s, * FROM %s"
                .formatted(jobId, connection.attach(new ListRelation(columns, rows))));
    }

    /** In the transaction in which the job alters the table. */
    static void followAlteration(
            EngineConnection connection, long jobId, TableDefinition before, TableDefinition after) {
        Map<TableId, Lineage> lineages = new HashMap<>(lineages(connection, jobId));
        lineages.values().removeIf(lineage -> lineage.tableId() != before.id());
        lineages.replaceAll((source, lineage) -> lineage.across(before, after));
        saveLineages(connection, jobId, lineages);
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
}
