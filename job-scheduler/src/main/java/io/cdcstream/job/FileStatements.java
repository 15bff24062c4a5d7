package io.cdcstream.job;

import io.cdcstream.error.CdcException;
import io.cdcstream.error.ErrorCode;
import io.cdcstream.job.live.Job;
import io.cdcstream.job.live.Services;
import io.cdcstream.sql.Result;
import io.cdcstream.statement.JobStatement;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** Runs CREATE FILE, DROP FILE and SHOW FILE. {@code current} is the session's database. */
final class FileStatements {
    private final Services services;
    private final @Nullable String current;

    FileStatements(Services services, @Nullable String current) {
        this.services = services;
        this.current = current;
    }

    Result create(JobStatement.CreateFile file) {
        return services.files().create(existing(file.database()), file.name(), file.properties());
    }

    Result show(JobStatement.ShowFiles show) {
        return services.files().show(existing(show.database()));
    }

    Result drop(JobStatement.DropFile statement, List<Job> jobs) {
        String database = named(statement.database());
        boolean forJobs = services.files().drop(database, statement.name(), statement.properties());
        List<String> warnings = jobs.stream()
                .filter(job -> forJobs && job.definition().databases().contains(database))
                .filter(job -> statement.name().equals(job.arguments().source().rootCertificate()))
                .map(job ->
                        "The file is the ssl_rootcert of %s, which pauses when it next reconnects unless the file is created again."
                                .formatted(job.definition()))
                .toList();
        return new Result.Done(0, warnings);
    }

    private String named(@Nullable String database) {
        String chosen = database != null ? database : current;
        if (chosen == null) {
            throw new CdcException(
                    ErrorCode.UNKNOWN_DATABASE, "No database selected.", "Run USE first, or name one with IN or FROM.");
        }
        return chosen;
    }

    private String existing(@Nullable String database) {
        String chosen = named(database);
        if (!services.target().hasDatabase(chosen)) {
            throw new CdcException(
                    ErrorCode.UNKNOWN_DATABASE, "Unknown database '%s'.".formatted(chosen), "Create it first.");
        }
        return chosen;
    }
}
