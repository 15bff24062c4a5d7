package io.cdcstream.job.form;

import io.cdcstream.change.Entry;
import io.cdcstream.change.TableId;
import io.cdcstream.change.TableSchema;
import io.cdcstream.database.Evolution;
import io.cdcstream.database.Placement;
import io.cdcstream.error.Problem;
import io.cdcstream.job.state.JobDefinition;
import io.cdcstream.job.state.TableState;
import io.cdcstream.job.target.Target;
import io.cdcstream.source.Source;
import io.cdcstream.sql.Report;
import io.cdcstream.sql.TableName;
import io.cdcstream.tvf.BoundInsert;
import io.cdcstream.tvf.DatabaseArguments;
import io.cdcstream.tvf.FromTo;
import io.cdcstream.tvf.InsertPlan;
import io.cdcstream.tvf.JobArguments;
import io.cdcstream.tvf.JobBody;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.function.BiPredicate;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/** What a job's statement says: which tables it reads, and what becomes of them in the target. All else is shared. */
public sealed interface JobForm permits InsertForm, FromToForm {

    /** What readying the target came to, and which copy that calls for. Each warning is a way in which it may come to differ. */
    record Outcome(Evolution.Copy copy, List<String> notes, List<Problem> warnings) {
        public static Outcome noting(Optional<String> note) {
            return new Outcome(Evolution.Copy.NONE, note.stream().toList(), List.of());
        }
    }

    /**
     * What would become of a table.
     *
     * @param steps what would be done in the target, for EXPLAIN
     */
    record Preview(TableSchema schema, BoundInsert bound, List<String> steps) {}

    /** {@code pins} are those of the job's {@code JobRecord.Start}, if it has one. */
    static JobForm of(JobDefinition job, BoundInsert.@Nullable Pins pins) {
        JobBody body = JobBody.parse(job.sql());
        if (!(body instanceof FromTo fromTo)) {
            return new InsertForm(job, pins);
        }
        DatabaseArguments arguments = DatabaseArguments.parse(fromTo, new Report());
        return job.isFeed() ? new FeedForm(arguments) : new DatabaseForm(job, arguments);
    }

    /** Of a job that has not started, or is gone. */
    static JobForm of(JobDefinition job) {
        return of(job, null);
    }

    JobArguments arguments();

    /** The job's properties that this part of the statement gives. */
    default Map<String, String> properties() {
        return Map.of();
    }

    /** For display. */
    String sourceName();

    /** For display. */
    String targetName();

    /** Whether tables come and go while the job runs. Otherwise it cannot do without any. */
    boolean findsTables();

    /** Whether the target's columns follow the source's, so that the job must keep track of which it has written. */
    boolean shapesTarget();

    boolean selects(TableId table);

    /** The tables that the job should have now. */
    List<TableId> tables(Source source);

    /** The same for a new job. Throws if the report then holds any problem. */
    default List<TableId> choose(Source source, Report report) {
        return tables(source);
    }

    TableName targetOf(TableId table);

    /** ALTER JOB may give a table that has left another target, which the job must not take for its own. */
    default boolean keepsTargetOf(TableState table) {
        return !shapesTarget()
                || table.target().isEmpty()
                || table.target().equals(targetOf(table.id()).toString());
    }

    /** Whether {@link #align} would now create a target table for this table alone. */
    default boolean createsTargetOf(TableId table, Target target) {
        return false;
    }

    /** The target's rows that the table must have to itself, if any. */
    default Optional<Placement> placement(TableId table) {
        return Optional.empty();
    }

    /** Which values the reader must give, also of columns yet to come. Asked from another thread. */
    BiPredicate<TableId, String> usedColumns(List<InsertPlan> plans);

    /** Throws if the target lacks what the statement names. */
    void checkTarget(Target target);

    /** For a source table of this shape and the target as it is now. Throws if the report then holds any problem. */
    BoundInsert bind(TableSchema table, Target target, Report report);

    /** Throws what {@link #align} and {@link #bind} would, as far as that can be known without changing anything. */
    Preview preview(@Nullable TableSchema before, TableSchema table, Target target, Report report);

    /** The same for all tables of a new job. Those with problems are left out. */
    default List<Preview> previewAll(List<TableSchema> tables, Target target, Report report) {
        return tables.stream()
                .flatMap(table -> report.part(part -> preview(null, table, target, part)).stream())
                .toList();
    }

    /** Readies the target for a new job, and tells of each table that it creates. */
    default void prepare(List<TableSchema> tables, Target target, Consumer<TableName> created) {}

    /**
     * Readies the target for a table that is about to be copied. It may be repeated.
     *
     * @param before the shape in which the job last knew a table of that name; no log leads from it to this one
     */
    Outcome align(@Nullable TableSchema before, TableSchema table, Target target);

    /**
     * Readies the target for the rows after the change, or throws why the job cannot go on. It may be repeated.
     *
     * @param plan that for the rows before; null if the form shapes the target, which may no longer fit those
     */
    Outcome follow(Entry.SchemaChange change, @Nullable InsertPlan plan, Target target);
}
