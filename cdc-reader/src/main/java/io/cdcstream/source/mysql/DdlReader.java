package io.cdcstream.source.mysql;

import static io.cdcstream.source.mysql.StatementEffect.ADD_CASCADE;
import static io.cdcstream.source.mysql.StatementEffect.ALTER_COLUMNS;
import static io.cdcstream.source.mysql.StatementEffect.DROP;
import static io.cdcstream.source.mysql.StatementEffect.NONE;
import static io.cdcstream.source.mysql.StatementEffect.RENAME;
import static io.cdcstream.source.mysql.StatementEffect.TRUNCATE;
import static io.cdcstream.source.mysql.StatementEffect.UNLOGGED_CHANGE;

import io.cdcstream.change.TableId;
import io.cdcstream.change.TableSchema;
import java.util.stream.Stream;

/**
 * Tells what DDL does to one table. It goes by the statement's words alone, because a full parser fails on unusual DDL,
 * and DDL on other tables must not stop a job. Whatever names the table and is not recognised counts as {@link
 * StatementEffect#UNLOGGED_CHANGE}.
 */
final class DdlReader {
    static final String[] INDEX_WORDS = {
        "INDEX", "KEY", "UNIQUE", "FULLTEXT", "SPATIAL", "CONSTRAINT", "FOREIGN", "CHECK"
    };
    private static final String[] HARMLESS_CLAUSES = {
        "ALGORITHM",
        "AUTO_INCREMENT",
        "AUTOEXTEND_SIZE",
        "AVG_ROW_LENGTH",
        "CHECKSUM",
        "COALESCE",
        "COMMENT",
        "COMPRESSION",
        "DISABLE",
        "ENABLE",
        "ENCRYPTION",
        "FORCE",
        "KEY_BLOCK_SIZE",
        "LOCK",
        "MAX_ROWS",
        "MIN_ROWS",
        "PACK_KEYS",
        "PARTITION",
        "REMOVE",
        "ROW_FORMAT",
        "STATS_AUTO_RECALC",
        "STATS_PERSISTENT",
        "STATS_SAMPLE_PAGES",
        "TABLESPACE",
        "WITH",
        "WITHOUT"
    };

    /** Engines, and MariaDB's system versioning, under which the log no longer tells what the table holds. */
    private static final String[] HARMFUL_OPTIONS = {
        "BLACKHOLE", "MEMORY", "HEAP", "FEDERATED", "MERGE", "MRG_MYISAM", "VERSIONING"
    };

    private final Words words;
    private final TableSchema table;

    DdlReader(Words words, TableSchema table) {
        this.words = words;
        this.table = table;
    }

    StatementEffect effect() {
        if (words.accept("TRUNCATE")) {
            words.skip("TABLE");
            return when(atTable(), TRUNCATE);
        } else if (words.accept("ALTER")) {
            return alter();
        } else if (words.accept("CREATE")) {
            return create();
        } else if (words.accept("DROP")) {
            return drop();
        } else if (words.accept("RENAME")) {
            return when(words.accept("TABLE", "TABLES") && mentionsTable(), RENAME);
        } else if (words.accept("REPAIR")) {
            return when(mentionsTable(), UNLOGGED_CHANGE);
        }
        return NONE;
    }

    private StatementEffect create() {
        if (words.accept("OR") && words.accept("REPLACE") && words.at("DATABASE", "SCHEMA")) {
            return drop();
        }
        // IF NOT EXISTS is logged even when it did nothing. Had it made the table, a DROP would have come first.
        return when(words.accept("TABLE") && !words.at("IF") && atTable(), DROP);
    }

    private StatementEffect drop() {
        if (words.accept("DATABASE", "SCHEMA")) {
            words.skip("IF", "EXISTS");
            return when(
                    MySqlCatalog.isTable(
                            table, new TableId(words.next(), table.id().name())),
                    DROP);
        }
        if (words.accept("INDEX")) {
            return when(atKey() && mentionsTable(), UNLOGGED_CHANGE);
        }
        return when(words.accept("TABLE", "TABLES") && mentionsTable(), DROP);
    }

    private StatementEffect alter() {
        words.skip("ONLINE", "OFFLINE");
        boolean dropsDuplicates = words.accept("IGNORE");
        if (!words.accept("TABLE")) {
            return NONE;
        }
        words.skip("IF", "EXISTS");
        if (!atTable()) {
            return alterOfAnother();
        }
        StatementEffect worst = when(dropsDuplicates, UNLOGGED_CHANGE);
        while (!words.atEnd() && worst.compareTo(RENAME) < 0) {
            StatementEffect clause = clause();
            worst = clause.compareTo(worst) > 0 ? clause : worst;
        }
        return worst;
    }

    /** Another table can be renamed to this one, or swap a partition with it. */
    private StatementEffect alterOfAnother() {
        while (!words.atEnd()) {
            if (words.accept("RENAME") && !words.at("COLUMN", "INDEX", "KEY")) {
                words.skip("TO", "AS");
                if (atTable()) {
                    return RENAME;
                }
            } else if (words.accept("TABLE")) {
                return when(atTable(), UNLOGGED_CHANGE);
            } else {
                words.next();
            }
        }
        return NONE;
    }

    private StatementEffect clause() {
        if (words.accept("ADD")) {
            return words.at(INDEX_WORDS) || words.at("PARTITION")
                    ? restOfClause(NONE, "PRIMARY")
                    : restOfClause(ALTER_COLUMNS, "PRIMARY");
        } else if (words.accept("DROP")) {
            if (words.at("PARTITION", "PRIMARY", "SYSTEM")) {
                return UNLOGGED_CHANGE;
            } else if (words.accept(INDEX_WORDS)) {
                return restOfClause(when(atKey(), UNLOGGED_CHANGE));
            }
            return restOfClause(ALTER_COLUMNS);
        } else if (words.accept("RENAME")) {
            if (!words.at("COLUMN")) {
                return restOfClause(words.accept("INDEX", "KEY") ? when(atKey(), UNLOGGED_CHANGE) : RENAME);
            }
            return restOfClause(ALTER_COLUMNS);
        } else if (words.accept("CHANGE", "MODIFY")) {
            // A new generating expression gives the rows new values.
            return restOfClause(ALTER_COLUMNS, "AS", "PRIMARY");
        } else if (words.at("DEFAULT", "CHARACTER", "CHARSET", "COLLATE")) {
            return restOfClause(ALTER_COLUMNS);
        } else if (words.accept("ALTER")) {
            return restOfClause(NONE);
        } else if (words.accept("ANALYZE", "CHECK", "OPTIMIZE", "REBUILD", "REORGANIZE")) {
            // These stand alone, and their commas part partitions. Rows that fit none of the new lists are dropped.
            words.skipThrough("VALUES");
            StatementEffect effect = when(words.at("IN"), UNLOGGED_CHANGE);
            while (!words.atEnd()) {
                words.next();
            }
            return effect;
        } else if (words.accept("TRUNCATE")) {
            return words.accept("PARTITION") && words.accept("ALL") ? TRUNCATE : UNLOGGED_CHANGE;
        } else if (words.accept("ENGINE")) {
            words.skip("=");
            boolean harmful = Stream.of(HARMFUL_OPTIONS).anyMatch(words.nextValue()::equalsIgnoreCase);
            return restOfClause(when(harmful, UNLOGGED_CHANGE), HARMFUL_OPTIONS);
        } else if (!words.accept(HARMLESS_CLAUSES)) {
            return UNLOGGED_CHANGE;
        }
        return restOfClause(NONE, HARMFUL_OPTIONS);
    }

    /** Steps past the next comma outside brackets. Any of the {@code dangers} on the way overrides the effect. */
    private StatementEffect restOfClause(StatementEffect effect, String... dangers) {
        StatementEffect result = effect;
        boolean references = false;
        for (int depth = 0; !words.atEnd() && !(depth == 0 && words.accept(",")); words.next()) {
            if (words.at(dangers)) {
                return UNLOGGED_CHANGE;
            } else if (result == NONE && depth == 0 && words.at("CHARACTER", "CHARSET", "COLLATE")) {
                result = ALTER_COLUMNS;
            } else if (result == NONE && words.at("CASCADE", "SET") && references) {
                result = ADD_CASCADE;
            }
            references |= words.at("REFERENCES");
            depth += words.at("(") ? 1 : words.at(")") ? -1 : 0;
        }
        return result;
    }

    private boolean atKey() {
        words.skip("IF", "EXISTS");
        return UniqueKeys.isKey(table, words.next());
    }

    private boolean atTable() {
        return MySqlCatalog.isTable(table, words.table());
    }

    private boolean mentionsTable() {
        while (!words.atEnd()) {
            if (atTable()) {
                return true;
            }
        }
        return false;
    }

    private static StatementEffect when(boolean condition, StatementEffect effect) {
        return condition ? effect : NONE;
    }
}
