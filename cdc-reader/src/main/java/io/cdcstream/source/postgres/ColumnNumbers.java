package io.cdcstream.source.postgres;

import static java.util.stream.Collectors.joining;

import io.cdcstream.change.SourceColumn;
import io.cdcstream.change.TableSchema;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.stream.IntStream;
import java.util.stream.Stream;

/**
 * Tells which column is which. PostgreSQL numbers a table's columns as they are added and never reuses a number, but
 * the log gives only their names and types, in that order, and the catalog may have moved on.
 */
final class ColumnNumbers {
    static final int UNKNOWN = 0;

    /** Of a column whose id is not its number, because that was unknown at first. */
    static final String NUMBER = "number";

    /** Of a table: the numbers of the columns that were dropped by then, or not logged. */
    private static final String ABSENT = "absentColumns";

    /** @param certain whether it is in the log from its creation until now */
    private record Candidate(int number, boolean certain) {}

    private ColumnNumbers() {}

    static int of(SourceColumn column) {
        String number = column.attributes().getOrDefault(NUMBER, column.id());
        return Character.isDigit(number.charAt(0)) ? Integer.parseInt(number) : UNKNOWN;
    }

    static List<Integer> parse(String numbers) {
        return numbers.isEmpty()
                ? List.of()
                : Stream.of(numbers.split(" ", -1)).map(Integer::valueOf).toList();
    }

    static String text(Stream<Integer> numbers) {
        return numbers.map(String::valueOf).collect(joining(" "));
    }

    /** The key's columns, as {@link TableFacts.Key} names them. */
    static String ofKey(TableSchema table) {
        return text(table.keyColumns().stream().map(ColumnNumbers::of));
    }

    /** The table is known to have had this many columns by then. */
    static int highest(TableSchema table) {
        return Stream.concat(table.columns().stream().map(ColumnNumbers::of), absent(table).stream())
                .reduce(0, Math::max);
    }

    static void noteAbsent(Map<String, String> tableAttributes, List<Integer> present, int highest) {
        String absent = text(IntStream.rangeClosed(1, highest).boxed().filter(number -> !present.contains(number)));
        if (absent.isEmpty()) {
            tableAttributes.remove(ABSENT);
        } else {
            tableAttributes.put(ABSENT, absent);
        }
    }

    /**
     * The numbers of so many logged columns, at some moment between {@code earlier} and {@code now}. A column that is
     * there now has been since it was added, so only those that were dropped leave a choice. Where they do, the number
     * is {@link #UNKNOWN}.
     */
    static List<Integer> between(TableSchema earlier, TableFacts now, int count) {
        List<Candidate> candidates = candidates(earlier, now);
        int existed = highest(earlier);
        int certainBefore = 0;
        int neededAfter = (int) candidates.stream()
                .filter(candidate -> candidate.certain() && candidate.number() <= existed)
                .count();
        int[] numbers = new int[count];
        int[] choices = new int[count];
        for (int i = 0; i < candidates.size(); i++) {
            Candidate candidate = candidates.get(i);
            neededAfter -= candidate.certain() && candidate.number() <= existed ? 1 : 0;
            int first = Math.max(certainBefore, count - (candidates.size() - i));
            for (int place = first; place <= Math.min(i, count - 1 - neededAfter); place++) {
                numbers[place] = candidate.number();
                choices[place]++;
            }
            certainBefore += candidate.certain() ? 1 : 0;
        }
        return IntStream.range(0, count)
                .mapToObj(place -> choices[place] == 1 ? numbers[place] : UNKNOWN)
                .toList();
    }

    private static List<Candidate> candidates(TableSchema earlier, TableFacts now) {
        List<Integer> absent = absent(earlier);
        List<Candidate> candidates = new ArrayList<>();
        for (int number = 1; number <= now.highest(); number++) {
            TableFacts.Column column = now.columns().get(number);
            if (column == null ? !absent.contains(number) : column.logged()) {
                candidates.add(new Candidate(number, column != null && !absent.contains(number)));
            }
        }
        return candidates;
    }

    private static List<Integer> absent(TableSchema table) {
        return parse(table.attributes().getOrDefault(ABSENT, ""));
    }
}
