package io.cdcstream.job.review;

import io.cdcstream.change.Position;
import io.cdcstream.job.form.JobForm;
import io.cdcstream.job.state.JobDefinition;
import io.cdcstream.job.state.JobErrors;
import io.cdcstream.job.state.JobProperties;
import io.cdcstream.source.StartOffset;
import io.cdcstream.sql.Report;
import io.cdcstream.sql.TableName;
import io.cdcstream.statement.JobStatement;
import io.cdcstream.tvf.Arguments;
import io.cdcstream.tvf.DatabaseArguments;
import io.cdcstream.tvf.FromTo;
import io.cdcstream.tvf.FromToAmendment;
import io.cdcstream.tvf.InsertAmendment;
import io.cdcstream.tvf.InsertStatement;
import io.cdcstream.tvf.JobArguments;
import io.cdcstream.tvf.JobBody;
import io.cdcstream.tvf.Offsets;
import java.time.ZoneId;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/**
 * What the text of an ALTER JOB asks for, as far as that can be checked without the source and the target.
 *
 * @param definition the job's as it would be
 * @param report gathers the statement's problems and warnings
 */
record AlterRequest(
        JobDefinition definition,
        JobArguments arguments,
        Optional<Position> offset,
        boolean hasBody,
        boolean changesSelect,
        boolean changesServer,
        Report report) {

    private record Body(String sql, JobArguments arguments, boolean changesSelect) {}

    /** Throws all that is wrong with the text. */
    static AlterRequest of(JobStatement.AlterJob statement, JobDefinition job, @Nullable String currentDatabase) {
        Report report = new Report();
        JobArguments before = JobForm.of(job).arguments();
        Map<String, String> properties = JobProperties.check(job.properties(), statement.properties(), report);
        Optional<Position> offset = Optional.ofNullable(properties.remove(JobProperties.OFFSET))
                .flatMap(text -> offset(text, before, report));
        JobBody given = statement.body();
        Body body;
        if (given == null) {
            body = new Body(job.sql(), before, false);
        } else if (given instanceof InsertStatement insert && before instanceof Arguments call) {
            body = amend(insert, job, call, currentDatabase, report);
        } else if (given instanceof FromTo fromTo && before instanceof DatabaseArguments tables) {
            body = amend(fromTo, job, tables, report);
        } else {
            throw JobErrors.refusal(
                    "ALTER JOB cannot turn an INSERT into FROM ... TO, or back.",
                    "Alter %s in the form that SHOW CREATE JOB shows, or create another job.".formatted(job));
        }
        report.throwIfRefused();
        return new AlterRequest(
                job.amended(Objects.requireNonNullElse(statement.comment(), job.comment()), properties, body.sql()),
                body.arguments(),
                offset,
                given != null,
                body.changesSelect(),
                !before.source()
                        .url()
                        .address()
                        .equalsIgnoreCase(body.arguments().source().url().address()),
                report);
    }

    private static Body amend(
            InsertStatement given, JobDefinition job, Arguments before, @Nullable String current, Report report) {
        checkNames(given, job, current, report);
        InsertStatement insert = InsertAmendment.merge(job.insert(), given, report);
        Arguments after = Arguments.parse(insert.arguments(), Arguments.Use.JOB, report);
        InsertAmendment.checkFixed(before, job.zoneId(), after, report);
        boolean changesSelect = !InsertAmendment.sameSelect(job.insert(), insert)
                || before.deleteSign() != after.deleteSign()
                || before.metadata() != after.metadata();
        // Keeps the text as it is stored if the statement only repeats it.
        return new Body(changesSelect || !after.equals(before) ? insert.sql() : job.sql(), after, changesSelect);
    }

    private static Body amend(FromTo given, JobDefinition job, DatabaseArguments before, Report report) {
        FromTo merged = FromToAmendment.merge((FromTo) JobBody.parse(job.sql()), given, report);
        DatabaseArguments after = DatabaseArguments.parse(merged, report);
        // A feed's format may have overruled the zone that its URL names.
        ZoneId zone = Objects.requireNonNullElse(before.source().url().zone(), job.zoneId());
        FromToAmendment.checkFixed(before, zone, after, report);
        return new Body(merged.sql(), after, false);
    }

    /** Whether the source and the target have a say. */
    boolean needsChecks() {
        return hasBody || offset.isPresent();
    }

    AlterRequest withServerId(long serverId) {
        return new AlterRequest(
                definition.withServerId(serverId), arguments, offset, hasBody, changesSelect, changesServer, report);
    }

    private static Optional<Position> offset(String text, JobArguments job, Report report) {
        if (!job.offset().readsLog()) {
            report.refuse("The job has offset 'snapshot', so it has no position in the log to move.", "");
        } else if (Offsets.parse(text).orElse(null) instanceof StartOffset.At at) {
            return Optional.of(at.position());
        } else {
            report.refuse(
                    "ALTER JOB for CDC only supports JSON specific offset.",
                    "Give one as CurrentOffset or EndOffset in jobs() shows it. To copy the table again, run RESYNC JOB.");
        }
        return Optional.empty();
    }

    private static void checkNames(InsertStatement given, JobDefinition job, @Nullable String current, Report report) {
        String database =
                given.database() != null ? given.database() : Objects.requireNonNullElse(current, job.targetDatabase());
        TableName target = new TableName(database, given.table());
        TableName fixed = new TableName(job.targetDatabase(), job.insert().table());
        if (!target.equals(fixed)) {
            report.refuse(
                    "The target table cannot be modified: it is %s, and the INSERT names %s.".formatted(fixed, target),
                    "Create another job for that table.");
        }
        if (current != null && !given.inDatabase(current).equals(given.inDatabase(job.database()))) {
            report.refuse(
                    "The job looks for joined tables in %s, which is not the current database."
                            .formatted(job.database()),
                    "Name each with its database.");
        }
    }
}
