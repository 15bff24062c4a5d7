package io.cdcstream.job;

import io.cdcstream.job.folder.DataFolder;
import io.cdcstream.job.live.Services;
import io.cdcstream.job.status.JobFunctions;
import io.cdcstream.job.status.JobView;
import io.cdcstream.job.thread.Cancellable;
import io.cdcstream.sql.Relation;
import io.cdcstream.sql.TableFunctionCalls;
import io.cdcstream.tvf.AdHocRead;
import java.nio.file.Path;
import java.util.Collections;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.function.Supplier;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** A statement whose table function calls have become named relations. Closing it, from any thread, ends their reads. */
public final class BoundQuery implements AutoCloseable {
    private static final Set<String> FUNCTIONS = Set.of("cdc_stream", "jobs", "job_tables", "tasks");

    private final String sql;
    private final Path scratch;
    private final Map<String, Relation> relations = new LinkedHashMap<>();

    private BoundQuery(String sql, Path scratch) {
        this.sql = sql;
        this.scratch = scratch;
    }

    static BoundQuery bind(String sql, @Nullable String database, Services services, Supplier<List<JobView>> jobs) {
        TableFunctionCalls found = TableFunctionCalls.find(sql, FUNCTIONS);
        BoundQuery query = new BoundQuery(
                found.sql(),
                services.folder().scratch().resolve("query-" + services.ids().next()));
        try {
            for (TableFunctionCalls.Call call : found.calls()) {
                Relation relation = switch (call.function()) {
                    case "jobs" -> JobFunctions.jobs(call.arguments(), jobs);
                    case "job_tables" -> JobFunctions.tables(call.arguments(), jobs);
                    case "tasks" -> JobFunctions.tasks(call.arguments(), jobs);
                    default ->
                        AdHocRead.open(
                                call.arguments(),
                                services.resources(database == null ? List.of() : List.of(database)),
                                services.claims(),
                                query.scratch.resolve(call.relation()),
                                Cancellable::call);
                };
                query.relations.put(call.relation(), relation);
            }
        } catch (RuntimeException e) {
            query.close();
            throw e;
        }
        return query;
    }

    /** The statement, with a plain name in place of each call. */
    public String sql() {
        return sql;
    }

    public Map<String, Relation> relations() {
        return Collections.unmodifiableMap(relations);
    }

    /** Reading may add to them, so ask once the rows have been read. */
    public List<String> warnings() {
        return relations.values().stream()
                .flatMap(relation -> relation instanceof AdHocRead read ? read.warnings().stream() : Stream.empty())
                .distinct()
                .toList();
    }

    @Override
    public synchronized void close() {
        if (!relations.isEmpty()) {
            relations.values().forEach(Relation::close);
            DataFolder.delete(scratch);
        }
    }
}
