package io.cdcstream.regression.faults;

import static java.util.stream.Collectors.joining;
import static java.util.stream.Collectors.toSet;

import java.util.Collection;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/** Compares the targets of a round with the source. */
final class Audit {
    private static final int SAMPLES = 5;

    private final Accounts table;
    private final Books books;
    private final Jobs jobs;
    private final List<List<@Nullable String>> firstRows;

    /** Before the first write. */
    Audit(Accounts table, Books books, Jobs jobs) {
        this.books = books;
        this.table = table;
        this.jobs = jobs;
        this.firstRows = table.source().query("SELECT id, version FROM " + table.name());
    }

    /** Holds at any moment after the copy, if the target shows whole transactions only. */
    void checkSums() {
        checkSum(List.of(jobs.keyed()), Accounts.SUM);
        if (books.exist()) {
            checkSum(books.funded(), Books.SUM);
        }
    }

    private void checkSum(List<String> tables, long wanted) {
        String balances =
                tables.stream().map("SELECT balance FROM %s"::formatted).collect(joining(" UNION ALL "));
        String sum = jobs.query("SELECT sum(balance) FROM (%s) b".formatted(balances))
                .get(0)
                .get(0);
        Finding.unless(
                Long.toString(wanted).equals(sum),
                "The balances of %s add up to %s, not %d.",
                tables,
                String.valueOf(sum),
                wanted);
    }

    /** While the books are written, a VERIFY must find nothing. */
    void checkVerdict() {
        List<List<@Nullable String>> verdicts = jobs.query("VERIFY JOB " + jobs.database());
        Finding.unless(
                verdicts.size() == books.names().size()
                        && verdicts.stream().allMatch(row -> row.subList(2, 5).equals(List.of("0", "0", "0"))),
                "VERIFY JOB finds %s",
                verdicts);
    }

    /** Once the writes have ended and the job has caught up. */
    void checkBooks() {
        for (String book : books.names()) {
            List<String> columns = books
                    .source()
                    .query("SELECT column_name FROM information_schema.columns WHERE table_name = '%s'".formatted(book))
                    .stream()
                    .map(row -> String.valueOf(row.get(0)))
                    .toList();
            List<String> copied = jobs.query("DESC " + book).stream()
                    .map(row -> String.valueOf(row.get(0)))
                    .toList();
            requireEqual("columns", book, columns, copied);
            String rows = "SELECT %s FROM %s".formatted(String.join(", ", columns), book);
            requireEqual("rows of " + columns, book, books.source().query(rows), jobs.query(rows));
        }
        List<?> warnings =
                jobs.query("SELECT Warnings FROM jobs('type' = 'insert') WHERE Warnings <> '' AND Name = '%s'"
                        .formatted(jobs.database()));
        Finding.unless(warnings.isEmpty(), "The books are exact, and their job warns: %s", warnings);
    }

    /** Once the writes have ended and the jobs have caught up. Gives the number of changes. */
    int checkTargets() {
        String rows = "SELECT id, version, balance FROM ";
        requireEqual("rows", jobs.keyed(), table.source().query(rows + table.name()), jobs.query(rows + jobs.keyed()));

        List<List<@Nullable String>> changes = table.source()
                .query("SELECT id, %s, replace(op, 'o', 'u') FROM %s"
                        .formatted(
                                table.logsWholeOldRows() ? "version" : "CASE WHEN op = 'u' THEN version END",
                                table.history()));
        requireEqual(
                "changes",
                jobs.appending(),
                changes,
                jobs.query("SELECT id, version, CASE WHEN op = 'd' THEN 'd' ELSE 'u' END FROM %s WHERE op <> 'r'"
                        .formatted(jobs.appending())));

        // A first row that was changed later may have been copied before that, or not at all.
        Set<String> touched =
                changes.stream().map(row -> String.valueOf(row.get(0))).collect(toSet());
        List<List<@Nullable String>> untouched =
                firstRows.stream().filter(row -> !touched.contains(row.get(0))).toList();
        List<List<@Nullable String>> copied =
                jobs.query("SELECT id, version FROM %s WHERE op = 'r'".formatted(jobs.appending()));
        requireAmong(jobs.appending() + " lacks copied rows", untouched, copied);
        requireAmong(jobs.appending() + " has states twice", copied, firstRows);
        return changes.size();
    }

    private static <T> void requireEqual(String what, String target, List<T> wanted, List<T> actual) {
        requireAmong("%s lacks %s".formatted(target, what), wanted, actual);
        requireAmong("%s has surplus %s".formatted(target, what), actual, wanted);
    }

    /** Each of {@code others} accounts for one of {@code rows}. */
    private static <T> void requireAmong(String complaint, Collection<T> rows, Collection<T> others) {
        Map<T, Integer> allowance = new HashMap<>();
        others.forEach(row -> allowance.merge(row, 1, Integer::sum));
        List<T> left = rows.stream()
                .filter(row -> allowance.merge(row, -1, Integer::sum) < 0)
                .toList();
        Finding.unless(
                left.isEmpty(),
                "%s: %d, such as %s",
                complaint,
                left.size(),
                left.subList(0, Math.min(SAMPLES, left.size())));
    }
}
