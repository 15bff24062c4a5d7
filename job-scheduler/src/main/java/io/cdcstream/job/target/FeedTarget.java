package io.cdcstream.job.target;

import io.cdcstream.sql.TableName;
import io.cdcstream.tvf.InsertPlan;
import io.cdcstream.tvf.SourceType;
import io.cdcstream.tvf.TargetTable;
import java.nio.file.Path;
import java.util.List;

/**
 * The target of one job that publishes its changes as messages. It has no tables: of a plan it takes the input's
 * columns, and the target's name as the messages' tag.
 */
public interface FeedTarget extends Target {
    /**
     * The job that feeds.
     *
     * @param database the source's, for a source whose tables lie in schemas
     * @param folder is the feed's alone, and goes with the job
     */
    record Origin(long jobId, String jobName, SourceType source, String database, Path folder) {}

    /**
     * Throws unless the servers answer and accept the job. Changes nothing.
     *
     * @return how it would publish, a sentence each, for EXPLAIN
     */
    List<String> probe();

    /** Makes what the messages go into, if that is missing. */
    void provide();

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
    default Comparisons compare(long jobId) {
        throw noTables();
    }

    @Override
    default List<String> check(InsertPlan plan) {
        return List.of();
    }

    @Override
    default boolean holdsRows(InsertPlan plan) {
        return false;
    }

    private static UnsupportedOperationException noTables() {
        return new UnsupportedOperationException("A feed has no tables");
    }
}
