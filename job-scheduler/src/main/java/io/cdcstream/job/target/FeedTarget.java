package io.cdcstream.job.target;

import io.cdcstream.sql.KeyValues;
import io.cdcstream.sql.Report;
import io.cdcstream.sql.TableName;
import io.cdcstream.tvf.InsertPlan;
import io.cdcstream.tvf.SourceType;
import io.cdcstream.tvf.TargetTable;
import java.nio.file.Path;
import java.time.ZoneId;
import java.util.List;
import java.util.Optional;

/**
 * The target of one job that publishes its changes as messages. It has no tables: of a plan it takes the input's
 * columns, and the target's name as the messages' tag.
 */
public interface FeedTarget extends Target {
    /** Makes feeds. */
    interface Factory {
        /** Reaches no server and no file. Throws if the settings are wrong, once all that is wrong is in the report. */
        FeedTarget of(KeyValues settings, Origin origin, Report report);
    }

    /**
     * The job that feeds.
     *
     * @param database the source's, for a source whose tables lie in schemas
     * @param folder is the feed's alone, and goes with the job
     */
    record Origin(long jobId, String jobName, SourceType source, String database, Path folder) {}

    /** Where the messages go, in a few words. */
    String destination();

    /** The zone in which the format needs the source's instants, if it needs one. */
    Optional<ZoneId> zone();

    /**
     * Throws unless the servers answer and accept the job. Changes nothing.
     *
     * @return how it would publish, a sentence each, for EXPLAIN
     */
    List<String> probe();

    /** Makes what the messages go into, if that is missing. */
    void provide();

    /** Refuses the settings that may not differ from those that the job has had. */
    void checkChangeFrom(KeyValues earlier, Report report);

    @Override
    default boolean hasDatabase(String database) {
        return false;
    }

    @Override
    default TargetTable describe(TableName table) {
        throw noTables();
    }

    @Override
    default void createTable(String sql) {
        throw noTables();
    }

    @Override
    default void alterTable(long jobId, TableName table, String sql) {
        throw noTables();
    }

    @Override
    default Comparison compare(long jobId, InsertPlan plan, Comparison.Extent extent) {
        throw noTables();
    }

    @Override
    default List<String> check(InsertPlan plan) {
        return List.of();
    }

    @Override
    default void forget(long jobId) {}

    private static UnsupportedOperationException noTables() {
        return new UnsupportedOperationException("A feed has no tables");
    }
}
