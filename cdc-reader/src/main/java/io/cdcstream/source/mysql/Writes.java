package io.cdcstream.source.mysql;

import io.cdcstream.change.TableId;
import io.cdcstream.change.TableSchema;
import java.util.HashSet;
import java.util.Optional;
import java.util.Set;

/**
 * What SQL may write to, as far as its words tell. Both sets also hold words that only stand in such a place.
 *
 * @param targets tables and views
 * @param calls stored functions and procedures
 */
record Writes(Set<TableId> targets, Set<TableId> calls) {
    /** Empty for DDL and the like. A stored function that changed data is logged as a SELECT. */
    static Optional<Writes> of(LoggedStatement statement) {
        Words words = Words.afterPrefix(statement);
        boolean writes = words.at("INSERT", "REPLACE", "UPDATE", "DELETE", "LOAD", "WITH", "SELECT", "DO", "CALL");
        if (words.accept("CREATE")) {
            words.skip("OR", "REPLACE", "TEMPORARY");
            boolean table = words.at("TABLE");
            words.skipThrough("SELECT");
            return table && !words.atEnd() ? Optional.of(new Writes(Set.of(), calls(statement))) : Optional.empty();
        }
        return writes ? Optional.of(ofProgram(statement)) : Optional.empty();
    }

    /** For any number of statements, as in a trigger. */
    static Writes ofProgram(LoggedStatement program) {
        Set<TableId> targets = new HashSet<>();
        Words words = new Words(program);
        while (!words.atEnd()) {
            if (words.accept("INSERT", "REPLACE")) {
                words.skip("LOW_PRIORITY", "DELAYED", "HIGH_PRIORITY", "IGNORE", "INTO", "TABLE");
                targets.add(words.table());
            } else if (words.accept("INTO")) {
                if (words.accept("TABLE")) {
                    targets.add(words.table());
                }
            } else if (words.accept("UPDATE")) {
                addNames(words, "SET", targets);
            } else if (words.accept("DELETE")) {
                words.skip("FROM");
                addNames(words, "WHERE", targets);
            } else if (words.accept("KEY", "FOR")) {
                // ON DUPLICATE KEY UPDATE and FOR UPDATE name no table.
                words.skip("UPDATE");
            } else {
                words.next();
            }
        }
        return new Writes(targets, calls(program));
    }

    /** A write to a view can go to any table that the view names. */
    static Writes ofView(LoggedStatement definition) {
        Set<TableId> targets = new HashSet<>();
        for (Words words = new Words(definition); !words.atEnd(); ) {
            targets.add(words.table());
        }
        return new Writes(targets, calls(definition));
    }

    boolean includes(TableSchema table) {
        return targets.stream().anyMatch(target -> MySqlCatalog.isTable(table, target));
    }

    /** RDS, for one, logs its own heartbeats as statements. */
    boolean isHousekeeping() {
        return !targets.isEmpty()
                && targets.stream().allMatch(target -> target.namespace().equals("mysql"));
    }

    /** The tables of a subquery are only read. */
    private static void addNames(Words words, String end, Set<TableId> names) {
        while (!words.atEnd() && !words.at(end, ";")) {
            if (words.accept("(")) {
                if (words.at("SELECT", "WITH")) {
                    while (!words.atEnd() && !words.at(")")) {
                        words.skipTerm();
                    }
                }
            } else {
                names.add(words.table());
            }
        }
    }

    private static Set<TableId> calls(LoggedStatement statement) {
        Set<TableId> calls = new HashSet<>();
        for (Words words = new Words(statement); !words.atEnd(); ) {
            boolean procedure = words.accept("CALL");
            TableId name = words.table();
            if (procedure || words.at("(")) {
                calls.add(name);
            }
        }
        return calls;
    }
}
