package io.cdcstream.job;

import io.cdcstream.data.Column;
import io.cdcstream.error.CdcException;
import io.cdcstream.error.ErrorCode;
import io.cdcstream.job.folder.PrivateFiles;
import io.cdcstream.job.live.Services;
import io.cdcstream.job.status.JobFunctions;
import io.cdcstream.job.status.JobView;
import io.cdcstream.job.thread.Cancellable;
import io.cdcstream.sql.Relation;
import io.cdcstream.sql.Result;
import io.cdcstream.sql.TableFunctionCalls;
import io.cdcstream.sql.TextRows;
import io.cdcstream.tvf.AdHocRead;
import java.nio.file.Path;
import java.util.Arrays;
import java.util.Collections;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Set;
import java.util.function.Supplier;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** A statement whose table function calls have become named relations. Closing it, from any thread, ends their reads. */
public final class BoundQuery implements AutoCloseable {
    public static final Set<String> FUNCTIONS = Set.of("cdc_stream", "jobs", "job_tables", "tasks");

    static final List<Column> DESCRIPTION_COLUMNS =
            TextRows.columns("Field", "Type", "Null", "Key", "Default", "Extra");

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

    /** The columns of its first call, for DESC FUNCTION. */
    Result describe() {
        Relation relation = relations.values().stream()
                .findFirst()
                .orElseThrow(() -> new CdcException(
                        ErrorCode.INVALID_STATEMENT,
                        "Unknown table function.",
                        "There are cdc_stream, jobs, job_tables and tasks."));
        return Result.Table.of(
                DESCRIPTION_COLUMNS,
                relation.columns().stream()
                        .map(column -> Arrays.<@Nullable String>asList(
                                column.name(),
                                column.type()
                                        .toString()
                                        .toLowerCase(Locale.ROOT)
                                        .replace("string", "text"),
                                column.nullable() ? "Yes" : "No",
                                "false",
                                null,
                                ""))
                        .toList());
    }

    @Override
    public synchronized void close() {
        if (!relations.isEmpty()) {
            relations.values().forEach(Relation::close);
            PrivateFiles.delete(scratch);
        }
    }
}
