package io.cdcstream.target.doris;

import static java.util.stream.Collectors.toSet;

import io.cdcstream.error.CdcException;
import io.cdcstream.error.ErrorCode;
import io.cdcstream.sql.Quoting;
import io.cdcstream.sql.TableName;
import io.cdcstream.sql.TokenCursor;
import java.time.Duration;
import java.util.List;
import java.util.Set;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** The CREATE TABLE and ALTER TABLE that jobs run. Doris may do an ALTER in the background, one for a table at a time. */
final class TableStatements {
    private static final Logger LOG = LoggerFactory.getLogger(TableStatements.class);
    private static final Duration FIRST_PAUSE = Duration.ofMillis(50);
    private static final int MOST_DOUBLINGS = 5;

    /** Users resume a job right after the ALTER that its pause asked for. Doris takes loads during a longer one. */
    private static final Duration PATIENCE = Duration.ofMinutes(1);

    private static final Pattern TOO_FEW_BACKENDS = Pattern.compile("available backend num is ([12])\\b");

    private TableStatements() {}

    /** Doris's default of three replicas cannot be had on a smaller cluster, so there it takes one for each backend. */
    static void create(SqlPort sql, String statement) {
        try {
            sql.define("to create a table", statement);
        } catch (CdcException e) {
            Matcher backends = TOO_FEW_BACKENDS.matcher(e.getMessage());
            TokenCursor tokens = TokenCursor.of(statement);
            while (!tokens.atEnd() && !tokens.at("PROPERTIES", "(")) {
                tokens.next();
            }
            if (!backends.find()
                    || tokens.atEnd()
                    || statement.substring(tokens.peek().start()).contains("replication_")) {
                throw e;
            }
            LOG.warn("A new table gets replication_num = {}, as Doris has no more backends", backends.group(1));
            int at = tokens.peek(1).end();
            sql.define(
                    "to create a table",
                    "%s\"replication_num\" = \"%s\", %s"
                            .formatted(statement.substring(0, at), backends.group(1), statement.substring(at)));
        }
    }

    /** Returns once the table has its new shape. */
    static void alter(Journal journal, TableName table, String statement) {
        List<SqlPort.Row> earlier = changesOf(journal, table);
        if (earlier.stream().anyMatch(TableStatements::isRunning)) {
            awaitChanges(journal, table);
            throw new CdcException(
                    ErrorCode.TARGET_UNAVAILABLE,
                    "Someone else was altering %s.".formatted(table),
                    "The job looks at the table again.");
        }
        journal.ledger().altering = table;
        journal.ledger().altered.add(table);
        journal.save();
        journal.sql().define("to alter " + table, statement);
        Set<String> known = earlier.stream().map(change -> change.text("JobId")).collect(toSet());
        List<SqlPort.Row> all = awaitChanges(journal, table);
        journal.ledger().altering = null;
        journal.save();
        for (SqlPort.Row change : all) {
            if (!known.contains(change.text("JobId")) && change.text("State").equals("CANCELLED")) {
                throw new CdcException(
                        ErrorCode.INVALID_STATEMENT,
                        "Doris cancelled the schema change of %s: %s"
                                .formatted(table, DorisErrors.sentence(change.text("Msg"))),
                        "The table is as it was. Remove the cause, then resume the job, which tries again.");
            }
        }
    }

    /** Waits for the end of an ALTER that an earlier run may have sent, and for a while for those of others. */
    static void settle(Journal journal) {
        TableName table = journal.ledger().altering;
        if (table != null) {
            awaitChanges(journal, table);
            journal.ledger().altering = null;
            journal.save();
        }
        long deadline = System.nanoTime() + PATIENCE.toNanos();
        Set<TableName> tables = journal.ledger().footprints.values().stream()
                .map(footprint -> footprint.table)
                .collect(toSet());
        for (int round = 0; isAltered(journal, tables) && System.nanoTime() - deadline < 0; round++) {
            pause(journal, round, "one of the job's tables");
        }
    }

    private static boolean isAltered(Journal journal, Set<TableName> tables) {
        try {
            return tables.stream()
                    .map(TableName::database)
                    .distinct()
                    .anyMatch(database -> changesIn(journal, database, "").stream()
                            .anyMatch(change -> isRunning(change)
                                    && tables.contains(new TableName(database, change.text("TableName")))));
        } catch (CdcException e) {
            // The job's next batch says more of a database that is gone, and needs no privilege for this.
            if (e.code().isTransient() || e.code() == ErrorCode.CANCELLED) {
                throw e;
            }
            return false;
        }
    }

    private static void pause(Journal journal, int round, Object what) {
        if (round == 0) {
            LOG.info("Waiting while Doris rewrites {}; SHOW ALTER TABLE COLUMN tells how far it is", what);
        }
        journal.pause(FIRST_PAUSE.multipliedBy(1L << Math.min(round, MOST_DOUBLINGS)));
    }

    /** Gives the table's schema changes, once none is running. */
    private static List<SqlPort.Row> awaitChanges(Journal journal, TableName table) {
        for (int round = 0; ; round++) {
            List<SqlPort.Row> changes = changesOf(journal, table);
            if (changes.stream().noneMatch(TableStatements::isRunning)) {
                return changes;
            }
            pause(journal, round, table);
        }
    }

    private static List<SqlPort.Row> changesOf(Journal journal, TableName table) {
        return changesIn(journal, table.database(), " WHERE TableName = " + Quoting.string(table.name()));
    }

    private static List<SqlPort.Row> changesIn(Journal journal, String database, String where) {
        return journal.sql()
                .query("to list its schema changes", "SHOW ALTER TABLE COLUMN FROM " + Quoting.name(database) + where);
    }

    private static boolean isRunning(SqlPort.Row change) {
        return !Set.of("FINISHED", "CANCELLED").contains(change.text("State"));
    }
}
