package io.cdcstream.statement;

import io.cdcstream.error.CdcException;
import io.cdcstream.error.ErrorCode;
import io.cdcstream.sql.KeyValues;
import io.cdcstream.sql.TokenCursor;
import io.cdcstream.tvf.FromTo;
import io.cdcstream.tvf.InsertStatement;
import io.cdcstream.tvf.JobBody;
import java.time.Duration;
import java.util.Optional;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/** The grammar of {@link JobStatement}. */
final class JobStatementParser {
    /** Spares the lexer most statements of other kinds, which may be large. */
    private static final Pattern MAY_BE_OURS = Pattern.compile("(?i)job|file|function");

    private static final long LONGEST_TIMEOUT_SECONDS = Integer.MAX_VALUE;

    private final TokenCursor cursor;

    private JobStatementParser(TokenCursor cursor) {
        this.cursor = cursor;
    }

    static Optional<JobStatement> parse(String sql) {
        if (!MAY_BE_OURS.matcher(sql).find()) {
            return Optional.empty();
        }
        TokenCursor cursor = TokenCursor.of(sql);
        JobStatement statement = new JobStatementParser(cursor).statement();
        if (statement != null) {
            cursor.expectEnd();
        }
        return Optional.ofNullable(statement);
    }

    private @Nullable JobStatement statement() {
        if (cursor.accept("CREATE", "JOB")) {
            return createJob(false);
        }
        if (cursor.accept("EXPLAIN", "CREATE", "JOB")) {
            return createJob(true);
        }
        if (cursor.accept("ALTER", "JOB")) {
            return alterJob();
        }
        if (cursor.accept("SHOW", "CREATE", "JOB")) {
            return new JobStatement.ShowCreateJob(jobName());
        }
        if (cursor.accept("PAUSE", "JOB")) {
            return new JobStatement.PauseJob(jobName());
        }
        if (cursor.accept("RESUME", "JOB")) {
            return new JobStatement.ResumeJob(jobName(), properties());
        }
        if (cursor.accept("DROP", "JOB")) {
            boolean ifExists = cursor.accept("IF", "EXISTS");
            return new JobStatement.DropJob(jobName(), ifExists);
        }
        if (cursor.accept("WAIT", "JOB")) {
            return new JobStatement.WaitJob(jobName(), timeout());
        }
        if (cursor.accept("VERIFY", "JOB")) {
            return new JobStatement.PassOverJob(jobName(), PassOptions.parse(cursor, PassOptions.Kind.VERIFY));
        }
        if (cursor.accept("RESYNC", "JOB")) {
            return new JobStatement.PassOverJob(jobName(), PassOptions.parse(cursor, PassOptions.Kind.RESYNC));
        }
        if (cursor.accept("CREATE", "FILE")) {
            return new JobStatement.CreateFile(cursor.nameOrString("a file name"), database(), properties());
        }
        if (cursor.accept("DROP", "FILE")) {
            return new JobStatement.DropFile(cursor.nameOrString("a file name"), database(), properties());
        }
        if (cursor.accept("SHOW", "FILE") || cursor.accept("SHOW", "FILES")) {
            return new JobStatement.ShowFiles(database());
        }
        if (cursor.peek(2).isName() && (cursor.accept("DESC", "FUNCTION") || cursor.accept("DESCRIBE", "FUNCTION"))) {
            int from = cursor.position();
            cursor.name("a table function");
            cursor.skipParentheses();
            return new JobStatement.DescribeFunction(cursor.text(from, cursor.position()));
        }
        refuseUnsupported();
        return null;
    }

    private void refuseUnsupported() {
        if (cursor.at("SHOW", "JOB") || cursor.at("SHOW", "JOBS")) {
            throw cursor.error("There is no SHOW JOBS.", "Use SELECT * FROM jobs(\"type\" = \"insert\").");
        }
    }

    private JobStatement createJob(boolean explain) {
        if (cursor.at("IF", "NOT", "EXISTS")) {
            throw cursor.error(
                    "CREATE JOB has no IF NOT EXISTS.",
                    "Leave it out; `cdc-stream run` accepts a job that it made before.");
        }
        String name = cursor.nameOrString("a job name");
        KeyValues properties = properties();
        if (cursor.at("ON", "SCHEDULE")) {
            throw new CdcException(
                    ErrorCode.INVALID_STATEMENT, "Jobs ON SCHEDULE are not supported.", "Use ON STREAMING.");
        }
        cursor.expect("ON", "STREAMING");
        String comment = cursor.accept("COMMENT") ? cursor.string("a comment in quotes") : "";
        if (!cursor.accept("DO") && !cursor.at("FROM")) {
            throw cursor.unexpected("DO or FROM");
        }
        return new JobStatement.CreateJob(name, properties, comment, body(), explain);
    }

    /** Also takes ON STREAMING and DO, so that the text of a CREATE JOB needs only another first word. */
    private JobStatement alterJob() {
        String name = jobName();
        KeyValues properties = properties();
        cursor.accept("ON", "STREAMING");
        String comment = cursor.accept("COMMENT") ? cursor.string("a comment in quotes") : null;
        if (cursor.accept("DO") || cursor.at("INSERT") || cursor.at("FROM")) {
            return new JobStatement.AlterJob(name, properties, comment, body());
        }
        if (!cursor.atEnd()) {
            throw cursor.unexpected("PROPERTIES, COMMENT, then INSERT or FROM, in that order");
        }
        return new JobStatement.AlterJob(name, properties, comment, null);
    }

    private JobBody body() {
        if (cursor.at("FROM")) {
            return FromTo.parse(cursor);
        }
        InsertStatement insert = InsertStatement.parse(cursor);
        cursor.seek(cursor.tokens().size());
        return insert;
    }

    private String jobName() {
        if (cursor.accept("WHERE")) {
            if (!cursor.peek().isName() || !cursor.peek().value().equalsIgnoreCase("jobname")) {
                throw cursor.unexpected("jobname");
            }
            cursor.next();
            cursor.expect("=");
        }
        return cursor.nameOrString("a job name");
    }

    private @Nullable Duration timeout() {
        return cursor.accept("TIMEOUT")
                ? Duration.ofSeconds(Math.min(cursor.integer("a whole number of seconds"), LONGEST_TIMEOUT_SECONDS))
                : null;
    }

    private @Nullable String database() {
        return cursor.accept("IN") || cursor.accept("FROM") ? cursor.name("a database name") : null;
    }

    private KeyValues properties() {
        return cursor.accept("PROPERTIES") ? KeyValues.parse(cursor) : KeyValues.NONE;
    }
}
