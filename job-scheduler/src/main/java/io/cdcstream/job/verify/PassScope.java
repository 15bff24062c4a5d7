package io.cdcstream.job.verify;

import static java.util.stream.Collectors.joining;

import io.cdcstream.change.TableId;
import io.cdcstream.job.live.Job;
import io.cdcstream.job.state.JobErrors;
import io.cdcstream.sql.TableName;
import io.cdcstream.statement.PassOptions;
import java.util.List;
import java.util.regex.Pattern;
import java.util.stream.Stream;

/** Which of a job's tables the TABLE clause of a VERIFY or RESYNC names. */
final class PassScope {
    private static final int MOST_LISTED = 5;

    private PassScope() {}

    static List<TableId> named(Job job, PassOptions options, List<TableId> tables) {
        List<Pattern> names = options.tables().stream().map(PassScope::pattern).toList();
        return tables.stream()
                .filter(table -> names.isEmpty() || names.stream().anyMatch(name -> fits(name, table, job)))
                .toList();
    }

    /** The same, but it throws for a name that fits no table. */
    static List<TableId> requireNamed(Job job, PassOptions options, List<TableId> tables) {
        for (String name : options.tables()) {
            Pattern pattern = pattern(name);
            if (tables.stream().noneMatch(table -> fits(pattern, table, job))) {
                throw JobErrors.refusal("The job has no table %s.".formatted(name), describe(tables, job));
            }
        }
        return named(job, options, tables);
    }

    private static String describe(List<TableId> tables, Job job) {
        String some = tables.stream()
                .limit(MOST_LISTED)
                .map(table -> table + " into " + job.form().targetOf(table))
                .collect(joining(", "));
        String rest = tables.size() > MOST_LISTED ? ", and %d more".formatted(tables.size() - MOST_LISTED) : "";
        return tables.isEmpty() ? "It has none left." : "It copies %s%s.".formatted(some, rest);
    }

    private static boolean fits(Pattern name, TableId source, Job job) {
        TableName target = job.form().targetOf(source);
        return Stream.of(source.name(), source.toString(), target.name(), target.toString())
                .anyMatch(name.asMatchPredicate());
    }

    private static Pattern pattern(String name) {
        return Pattern.compile(
                Stream.of(name.split("\\*+", -1)).map(Pattern::quote).collect(joining(".*")),
                Pattern.CASE_INSENSITIVE | Pattern.UNICODE_CASE | Pattern.DOTALL);
    }
}
