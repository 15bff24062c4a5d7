package io.cdcstream.tvf;

import static io.cdcstream.tvf.Amendments.NEW_JOB;
import static java.util.stream.Collectors.joining;

import io.cdcstream.sql.KeyValues;
import io.cdcstream.sql.Masking;
import io.cdcstream.sql.Quoting;
import io.cdcstream.sql.Report;
import io.cdcstream.sql.Token;
import io.cdcstream.sql.TokenCursor;
import java.time.ZoneId;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Objects;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** The rules by which the INSERT of ALTER JOB takes the place of a job's own. */
public final class InsertAmendment {
    private InsertAmendment() {}

    /** The given INSERT, with the job's values for the parameters that it leaves out or shows masked. */
    public static InsertStatement merge(InsertStatement job, InsertStatement given, Report report) {
        Map<String, String> own = valuesOf(job, new Report());
        Map<String, String> values = valuesOf(given, report);
        String type = values.getOrDefault(Parameters.TYPE.key(), "");
        if (!type.isBlank()
                && !KeyValues.normalize(type)
                        .equals(KeyValues.normalize(own.getOrDefault(Parameters.TYPE.key(), "")))) {
            refuseFixed(Parameters.TYPE, NEW_JOB, report);
        }
        List<String> stored = wordsOf(job);
        if (wordsOf(given).stream().anyMatch(word -> word.contains(Masking.MASK) && !stored.contains(word))) {
            report.refuse(
                    "The SELECT holds %s, which SHOW CREATE JOB prints for a value that looks like a password."
                            .formatted(Masking.MASK),
                    "Write the value itself there.");
        }
        report.throwIfRefused();
        Map<String, String> merged = Amendments.merge(own, values);
        return merged.equals(values) ? given : withArguments(given, merged);
    }

    /** Refuses what would make it another job: its position, slot and rows belong to these. */
    public static void checkFixed(Arguments job, ZoneId zone, Arguments now, Report report) {
        SourceSettings before = job.source();
        SourceSettings after = now.source();
        requireSame(Parameters.DATABASE, before.database(), after.database(), report);
        if (before.type() == SourceType.POSTGRES) {
            requireSame(Parameters.SCHEMA, job.table().namespace(), now.table().namespace(), report);
        }
        requireSame(Parameters.TABLE, job.table().name(), now.table().name(), report);
        requireSame(Parameters.SLOT_NAME, before.slot(), after.slot(), report);
        requireSame(Parameters.PUBLICATION_NAME, before.publication(), after.publication(), report);
        requireSame(
                Parameters.SPLIT_KEY, job.snapshot().splitKey(), now.snapshot().splitKey(), report);
        if (!job.offset().equals(now.offset())) {
            refuseFixed(Parameters.OFFSET, Amendments.MOVE, report);
        }
        Amendments.checkValueOptions(before, zone, after, report);
    }

    /** Whether the two differ only in layout, in how they name the target, and in the parameters. */
    public static boolean sameSelect(InsertStatement one, InsertStatement other) {
        return wordsOf(one).equals(wordsOf(other));
    }

    private static List<String> wordsOf(InsertStatement insert) {
        TokenCursor cursor = TokenCursor.of(insert.sql());
        while (!cursor.at("(") && !cursor.at("SELECT")) {
            cursor.next();
        }
        int first = cursor.position();
        int open = seekArguments(cursor);
        List<Token> tokens = cursor.tokens();
        return Stream.concat(
                        tokens.subList(first, open).stream(), tokens.subList(cursor.position(), tokens.size()).stream())
                .filter(token -> !token.is(";"))
                .map(token -> token.kind() == Token.Kind.STRING
                        ? Quoting.string(token.value())
                        : token.value().toLowerCase(Locale.ROOT))
                .toList();
    }

    /** Gives the place of the call's opening parenthesis, and leaves the cursor after its closing one. */
    private static int seekArguments(TokenCursor cursor) {
        while (!cursor.atEnd()
                && !(cursor.peek(-2).is("FROM")
                        && cursor.peek(-1).value().equalsIgnoreCase("cdc_stream")
                        && cursor.at("("))) {
            cursor.next();
        }
        int open = cursor.position();
        cursor.skipParentheses();
        return open;
    }

    private static InsertStatement withArguments(InsertStatement insert, Map<String, String> values) {
        String sql = insert.sql();
        TokenCursor cursor = TokenCursor.of(sql);
        int open = seekArguments(cursor);
        String arguments = values.entrySet().stream()
                .map(value -> Quoting.string(value.getKey()) + " = " + Quoting.string(value.getValue()))
                .collect(joining(", ", "(", ")"));
        return InsertStatement.parse(
                TokenCursor.of(sql.substring(0, cursor.tokens().get(open).start())
                        + arguments
                        + sql.substring(cursor.peek(-1).end())));
    }

    private static Map<String, String> valuesOf(InsertStatement insert, Report report) {
        return insert.arguments()
                .check(Parameters.ALL.stream().map(Parameter::key).toList(), "Unknown parameter", report);
    }

    private static void requireSame(
            Parameter<?> parameter, @Nullable String before, @Nullable String after, Report report) {
        if (!Objects.equals(before, after)) {
            refuseFixed(parameter, NEW_JOB, report);
        }
    }

    private static void refuseFixed(Parameter<?> parameter, String fix, Report report) {
        report.refuse(
                "The '%s' property cannot be modified in ALTER JOB for cdc_stream.".formatted(parameter.key()), fix);
    }
}
