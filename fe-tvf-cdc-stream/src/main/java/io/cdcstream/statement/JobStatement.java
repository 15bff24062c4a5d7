package io.cdcstream.statement;

import io.cdcstream.sql.KeyValues;
import io.cdcstream.sql.Masking;
import io.cdcstream.tvf.JobBody;
import java.time.Duration;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/** A statement that the scheduler runs itself. */
public sealed interface JobStatement {
    /** Empty if the statement is of another kind. Throws if it is of this kind and malformed. */
    static Optional<JobStatement> parse(String sql) {
        return JobStatementParser.parse(sql);
    }

    /** {@code [EXPLAIN] CREATE JOB}. */
    record CreateJob(String name, KeyValues properties, String comment, JobBody body, boolean explain)
            implements JobStatement {}

    /** {@code ALTER JOB}. What it leaves out is null. */
    record AlterJob(
            String name,
            KeyValues properties,
            @Nullable String comment,
            @Nullable JobBody body) implements JobStatement {}

    /** {@code SHOW CREATE JOB}. */
    record ShowCreateJob(String name) implements JobStatement {}

    /** {@code PAUSE JOB}. */
    record PauseJob(String name) implements JobStatement {}

    /** {@code RESUME JOB}, whose properties decide about the truncation that paused it. */
    record ResumeJob(String name, KeyValues properties) implements JobStatement {}

    /** {@code DROP JOB}. */
    record DropJob(String name, boolean ifExists) implements JobStatement {}

    /** {@code WAIT JOB}. */
    record WaitJob(String name, @Nullable Duration timeout) implements JobStatement {}

    /** {@code VERIFY JOB} or {@code RESYNC JOB}: a pass over the job's rows. */
    record PassOverJob(String name, PassOptions options) implements JobStatement {}

    /** {@code CREATE FILE}. */
    record CreateFile(String name, @Nullable String database, KeyValues properties) implements JobStatement {}

    /** {@code DROP FILE}. */
    record DropFile(String name, @Nullable String database, KeyValues properties) implements JobStatement {}

    /** {@code SHOW FILE}. */
    record ShowFiles(@Nullable String database) implements JobStatement {}

    /** {@code DESC FUNCTION}, with the text of the call. */
    record DescribeFunction(String call) implements JobStatement {
        @Override
        public String toString() {
            return Masking.statement(call);
        }
    }
}
