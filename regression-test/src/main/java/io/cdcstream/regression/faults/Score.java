package io.cdcstream.regression.faults;

import java.io.PrintStream;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;

/** The faults that have bitten, and what was checked around them. */
final class Score {
    /** @param copying whether a copy was still unfinished once the fault was over */
    record Bite(Mishap kind, boolean copying, Duration untilRecovered) {}

    private final List<Bite> bites = new ArrayList<>();
    private long changes;
    private int sums;
    private int schemaChanges;

    void add(Bite bite) {
        bites.add(bite);
    }

    void addChanges(int count) {
        changes += count;
    }

    void addSchemaChanges(int count) {
        schemaChanges += count;
    }

    void addSum() {
        sums++;
    }

    int faults() {
        return bites.size();
    }

    int schemaChanges() {
        return schemaChanges;
    }

    long count(Mishap kind, boolean copying) {
        return bites.stream()
                .filter(bite -> bite.kind() == kind && bite.copying() == copying)
                .count();
    }

    void print(List<Mishap> kinds, PrintStream out) {
        String line = "%-24s %8s %8s %18s%n";
        out.printf(line, "Fault", "In copy", "In log", "Longest outage, s");
        for (Mishap kind : kinds) {
            long longest = bites.stream()
                    .filter(bite -> bite.kind() == kind)
                    .mapToLong(bite -> bite.untilRecovered().toSeconds())
                    .max()
                    .orElse(0);
            out.printf(line, kind, count(kind, true), count(kind, false), longest);
        }
        out.printf(
                "%d faults, %d DDL statements, %d changes compared, %d sums checked.%n",
                faults(), schemaChanges, changes, sums);
    }
}
