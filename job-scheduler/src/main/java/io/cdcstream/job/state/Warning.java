package io.cdcstream.job.state;

import io.cdcstream.change.TableId;
import io.cdcstream.error.Problem;
import io.cdcstream.job.target.Rejects;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.Stream;

/**
 * A way in which a job's target may differ from its source. A stored format.
 *
 * @param table the source table concerned; empty if it is all of the job's
 * @param subject as the kind says
 * @param count of the values, rows or events so far, for the kinds that count them
 * @param keys those of the first source rows concerned, where they are known
 * @param raisedMillis when it was last raised, so that one raised again never equals one that was cleared
 */
public record Warning(Kind kind, String table, String subject, long count, List<String> keys, long raisedMillis) {
    public static final int MOST_KEYS = Rejects.MOST_KEYS;

    private static final int MOST_STORED = 50;
    private static final int MOST_SHOWN = 20;
    private static final String OVERFLOW =
            "More has happened that may make the target differ than these warnings can list. " + Problem.VERIFY;
    private static final int LONGEST_KEY = 200;
    private static final String MEND = "Run VERIFY JOB to see what differs, and VERIFY JOB ... REPAIR to mend it.";

    /** What happened. */
    public enum Kind {
        /** The job or its source is set up so that they can drift apart at any time. The subject is the message. */
        STANDING,
        /** Something happened at the source that may have cost changes. The subject is the message. */
        DOUBT,
        /** Values of the subject column became NULL. Only a pass that meets no such value disproves this. */
        UNREPRESENTABLE,
        /** Values of the subject key column also stand for others. Only a pass that meets none disproves this. */
        AMBIGUOUS_KEY,
        IGNORED_TRUNCATE,
        /** Rows were dropped under a filter ratio. The subject is the first one's fault. */
        FILTERED_ROWS,
        /** ALTER JOB did what the subject says, and the count is of the changes known to be skipped. */
        ALTERED,
        /** A pass found rows missing or different, as the subject says. */
        FOUND_DIFFERENT,
        /** The target has, or may have, rows that the source lacks, as the subject says. */
        FOUND_EXTRA,
        RESYNCING,
        /** The job selects the table and cannot take it in, for the reason in the subject. Never stored. */
        REFUSED_TABLE,
        /** The user answered a question of the target. The subject is the message. */
        DECIDED;

        /** Whether a clean VERIFY JOB or a RESYNC JOB of the whole table ends it. */
        public boolean clearable() {
            return this != STANDING && this != REFUSED_TABLE;
        }
    }

    /** A warning of a check or of the log stands, unless it leaves the last word to a pass. */
    public static Warning standing(String message) {
        return new Warning(
                message.endsWith(Problem.VERIFY) || message.endsWith(Problem.SEND_AGAIN) ? Kind.DOUBT : Kind.STANDING,
                "",
                message,
                0,
                List.of(),
                0);
    }

    public static Warning refused(TableId table, String reason) {
        return new Warning(Kind.REFUSED_TABLE, table.toString(), reason, 0, List.of(), 0);
    }

    public static Warning decided(String message) {
        return new Warning(Kind.DECIDED, "", message, 0, List.of(), 0);
    }

    public static Warning raise(Kind kind, String table, String subject, long count, List<String> keys) {
        return new Warning(
                kind,
                table,
                subject,
                count,
                keys.stream().limit(MOST_KEYS).map(Warning::brief).toList(),
                System.currentTimeMillis());
    }

    public static String brief(String key) {
        return key.codePointCount(0, key.length()) <= LONGEST_KEY
                ? key
                : key.substring(0, key.offsetByCodePoints(0, LONGEST_KEY - 4)) + "...)";
    }

    /** Each is added, or counted into an earlier one about the same thing. */
    public static List<Warning> addAll(List<Warning> raised, List<Warning> earlier) {
        List<Warning> all = earlier;
        for (Warning warning : raised) {
            all = warning.addTo(all);
        }
        return all;
    }

    private List<Warning> addTo(List<Warning> earlier) {
        List<Warning> all = new ArrayList<>(earlier);
        for (int i = 0; i < all.size(); i++) {
            Warning other = all.get(i);
            if (other.kind == kind
                    && other.table.equals(table)
                    && (kind == Kind.FILTERED_ROWS || other.subject.equals(subject))) {
                List<String> allKeys = Stream.concat(other.keys.stream(), keys.stream())
                        .distinct()
                        .limit(MOST_KEYS)
                        .toList();
                long raised = Math.max(raisedMillis, other.raisedMillis + 1);
                all.set(i, new Warning(kind, table, other.subject, other.count + count, allKeys, raised));
                return all;
            }
        }
        all.add(this);
        return all;
    }

    /** Keeps the state that goes with each batch small, however many tables have something wrong. */
    static List<Warning> bounded(List<Warning> all) {
        if (all.size() <= MOST_STORED + 1) {
            return all;
        }
        List<Warning> first = all.stream()
                .filter(warning -> !warning.subject.equals(OVERFLOW))
                .limit(MOST_STORED)
                .toList();
        return raise(Kind.DOUBT, "", OVERFLOW, 0, List.of()).addTo(first);
    }

    /** The first messages, and how many more there are. */
    public static List<String> messages(List<Warning> warnings) {
        Stream<String> rest = warnings.size() > MOST_SHOWN
                ? Stream.of("There are %d more warnings; job_tables() shows those of each table."
                        .formatted(warnings.size() - MOST_SHOWN))
                : Stream.empty();
        return Stream.concat(warnings.stream().limit(MOST_SHOWN).map(Warning::message), rest)
                .toList();
    }

    /** The messages in one text, with the advice that several share given once. */
    public static String join(List<Warning> warnings) {
        String all = String.join(" ", messages(warnings));
        return all.contains(MEND) ? all.replace(" " + MEND, "") + " " + MEND : all;
    }

    public boolean isAlike(Warning other) {
        return kind == other.kind && subject.equals(other.subject);
    }

    public String message() {
        return switch (kind) {
            case STANDING, DOUBT, FOUND_DIFFERENT, FOUND_EXTRA, DECIDED -> subject;
            case REFUSED_TABLE ->
                "%s is not copied. %s The job takes it in by itself once it can.".formatted(table, subject);
            case RESYNCING ->
                "%s, and the target may differ until that ends."
                        .formatted(
                                table.isEmpty()
                                        ? "RESYNC JOB is copying rows again"
                                        : table + " is being copied again");
            case UNREPRESENTABLE ->
                "%d unrepresentable %s of column %s became NULL (zero dates, NaN, infinities, or text that is not Unicode). Correct them at the source."
                        .formatted(count, count == 1 ? "value" : "values", subject);
            case AMBIGUOUS_KEY ->
                ("%d %s of the key column %s of %s arrived as other keys would too, so two rows can become one.%s"
                                + " For a time in an hour that the job's zone repeats, set the zone in jdbc_url to UTC or"
                                + " a fixed offset. For text that does not convert exactly to Unicode, or an array that"
                                + " does not start at 1, correct the key at the source.")
                        .formatted(count, count == 1 ? "value" : "values", subject, table, listedKeys());
            case IGNORED_TRUNCATE ->
                ("TRUNCATE of the source table was ignored %s, so the target keeps rows that the source lost."
                                + " Give the job \"on_truncate\" = \"apply\" to follow it.")
                        .formatted(count == 1 ? "once" : count + " times");
            case FILTERED_ROWS ->
                "%d %s of %s %s dropped under the filter ratio.%s The first fault: %s Make room for them in the target. %s"
                        .formatted(
                                count,
                                count == 1 ? "row" : "rows",
                                table,
                                count == 1 ? "was" : "were",
                                listedKeys(),
                                subject,
                                MEND);
            case ALTERED -> subject + listedKeys() + " " + MEND;
        };
    }

    private String listedKeys() {
        return keys.isEmpty()
                ? ""
                : " Keys: %s%s."
                        .formatted(
                                String.join(", ", keys),
                                keys.size() == MOST_KEYS && count > MOST_KEYS ? " and more" : "");
    }
}
