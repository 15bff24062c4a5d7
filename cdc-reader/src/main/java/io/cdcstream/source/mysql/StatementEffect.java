package io.cdcstream.source.mysql;

import io.cdcstream.change.TableId;
import io.cdcstream.change.TableSchema;
import java.util.stream.Stream;

/**
 * What a logged statement does to one captured table.
 *
 * <p>It is told from the statement's words alone, because a full parser fails on unusual DDL, and DDL on other tables
 * must not stop a job. Whatever names the table and is not recognised counts as {@link Kind#UNLOGGED_CHANGE}.
 */
record StatementEffect(Kind kind) {
    /** From the mildest to the gravest. */
    enum Kind {
        NONE,
        TRUNCATE,
        /** A foreign key that may cascade is added, and the columns stay as they are. */
        ADD_CASCADE,
        ALTER_COLUMNS,
        /** It got another name, or another table got its name. */
        RENAME,
        /** It was dropped, or a table of its name was created. */
        DROP,
        /** DDL that may change rows without logging them, such as dropping a partition. */
        UNLOGGED_CHANGE,
        /** INSERT, UPDATE or the like, logged as a statement. */
        STATEMENT_FORMAT
    }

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

    static StatementEffect of(LoggedStatement statement, TableSchema table) {
        Kind kind = new Reader(Words.afterPrefix(statement), table).statement();
        boolean written = kind == Kind.NONE
                && Writes.of(statement).filter(writes -> writes.includes(table)).isPresent();
        return new StatementEffect(written ? Kind.STATEMENT_FORMAT : kind);
    }

    private static final class Reader {
        private final Words words;
        private final TableSchema table;

        Reader(Words words, TableSchema table) {
            this.words = words;
            this.table = table;
        }

        Kind statement() {
            if (words.accept("TRUNCATE")) {
                words.skip("TABLE");
                return when(atTable(), Kind.TRUNCATE);
            } else if (words.accept("ALTER")) {
                return alter();
            } else if (words.accept("CREATE")) {
                return create();
            } else if (words.accept("DROP")) {
                return drop();
            } else if (words.accept("RENAME")) {
                return when(words.accept("TABLE", "TABLES") && mentionsTable(), Kind.RENAME);
            } else if (words.accept("REPAIR")) {
                return when(mentionsTable(), Kind.UNLOGGED_CHANGE);
            }
            return Kind.NONE;
        }

        private Kind create() {
            if (words.accept("OR") && words.accept("REPLACE") && words.at("DATABASE", "SCHEMA")) {
                return drop();
            }
            // IF NOT EXISTS is logged even when it did nothing. Had it made the table, a DROP would have come first.
            return when(words.accept("TABLE") && !words.at("IF") && atTable(), Kind.DROP);
        }

        private Kind drop() {
            if (words.accept("DATABASE", "SCHEMA")) {
                words.skip("IF", "EXISTS");
                return when(
                        MySqlCatalog.isTable(
                                table, new TableId(words.next(), table.id().name())),
                        Kind.DROP);
            }
            if (words.accept("INDEX")) {
                return when(atKey() && mentionsTable(), Kind.UNLOGGED_CHANGE);
            }
            return when(words.accept("TABLE", "TABLES") && mentionsTable(), Kind.DROP);
        }

        private Kind alter() {
            words.skip("ONLINE", "OFFLINE");
            boolean dropsDuplicates = words.accept("IGNORE");
            if (!words.accept("TABLE")) {
                return Kind.NONE;
            }
            words.skip("IF", "EXISTS");
            if (!atTable()) {
                return alterOfAnother();
            }
            Kind worst = when(dropsDuplicates, Kind.UNLOGGED_CHANGE);
            while (!words.atEnd() && worst.compareTo(Kind.RENAME) < 0) {
                Kind clause = clause();
                worst = clause.compareTo(worst) > 0 ? clause : worst;
            }
            return worst;
        }

        /** Another table can be renamed to this one, or swap a partition with it. */
        private Kind alterOfAnother() {
            while (!words.atEnd()) {
                if (words.accept("RENAME") && !words.at("COLUMN", "INDEX", "KEY")) {
                    words.skip("TO", "AS");
                    if (atTable()) {
                        return Kind.RENAME;
                    }
                } else if (words.accept("TABLE")) {
                    return when(atTable(), Kind.UNLOGGED_CHANGE);
                } else {
                    words.next();
                }
            }
            return Kind.NONE;
        }

        private Kind clause() {
            if (words.accept("ADD")) {
                return words.at(INDEX_WORDS) || words.at("PARTITION")
                        ? restOfClause(Kind.NONE, "PRIMARY")
                        : restOfClause(Kind.ALTER_COLUMNS, "PRIMARY");
            } else if (words.accept("DROP")) {
                if (words.at("PARTITION", "PRIMARY", "SYSTEM")) {
                    return Kind.UNLOGGED_CHANGE;
                } else if (words.accept(INDEX_WORDS)) {
                    return restOfClause(when(atKey(), Kind.UNLOGGED_CHANGE));
                }

                return restOfClause(Kind.ALTER_COLUMNS);
            } else if (words.accept("RENAME")) {
                if (!words.at("COLUMN")) {
                    return restOfClause(
                            words.accept("INDEX", "KEY") ? when(atKey(), Kind.UNLOGGED_CHANGE) : Kind.RENAME);
                }

                return restOfClause(Kind.ALTER_COLUMNS);
            } else if (words.accept("CHANGE", "MODIFY")) {
                // A new generating expression gives the rows new values.
                return restOfClause(Kind.ALTER_COLUMNS, "AS", "PRIMARY");
            } else if (words.at("DEFAULT", "CHARACTER", "CHARSET", "COLLATE")) {
                return restOfClause(Kind.ALTER_COLUMNS);
            } else if (words.accept("ALTER")) {
                return restOfClause(Kind.NONE);
            } else if (words.accept("ANALYZE", "CHECK", "OPTIMIZE", "REBUILD", "REORGANIZE")) {
                // These stand alone, and their commas part partitions. Rows that fit none of the new lists are dropped.
                words.skipThrough("VALUES");
                Kind kind = when(words.at("IN"), Kind.UNLOGGED_CHANGE);
                while (!words.atEnd()) {
                    words.next();
                }
                return kind;
            } else if (words.accept("TRUNCATE")) {
                return words.accept("PARTITION") && words.accept("ALL") ? Kind.TRUNCATE : Kind.UNLOGGED_CHANGE;
            } else if (words.accept("ENGINE")) {
                words.skip("=");
                boolean harmful = Stream.of(HARMFUL_OPTIONS).anyMatch(words.nextValue()::equalsIgnoreCase);
                return restOfClause(when(harmful, Kind.UNLOGGED_CHANGE), HARMFUL_OPTIONS);
            } else if (!words.accept(HARMLESS_CLAUSES)) {
                return Kind.UNLOGGED_CHANGE;
            }
            return restOfClause(Kind.NONE, HARMFUL_OPTIONS);
        }

        /** Steps past the next comma outside brackets. Any of the {@code dangers} on the way overrides the kind. */
        private Kind restOfClause(Kind kind, String... dangers) {
            Kind result = kind;
            boolean references = false;
            for (int depth = 0; !words.atEnd() && !(depth == 0 && words.accept(",")); words.next()) {
                if (words.at(dangers)) {
                    return Kind.UNLOGGED_CHANGE;
                } else if (result == Kind.NONE && depth == 0 && words.at("CHARACTER", "CHARSET", "COLLATE")) {
                    result = Kind.ALTER_COLUMNS;
                } else if (result == Kind.NONE && words.at("CASCADE", "SET") && references) {
                    result = Kind.ADD_CASCADE;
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

        private static Kind when(boolean condition, Kind kind) {
            return condition ? kind : Kind.NONE;
        }
    }
}
