package io.cdcstream.target.embedded;

import io.cdcstream.data.DataType;
import io.cdcstream.error.CdcException;
import io.cdcstream.error.ErrorCode;
import io.cdcstream.sql.TableName;
import io.cdcstream.sql.Token;
import io.cdcstream.sql.TokenCursor;
import io.cdcstream.tvf.TargetTable;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.Locale;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/** Reads what follows the name in CREATE TABLE. The clauses after the columns may come in any order. */
final class TableParser {
    private static final int SHORT_KEY_COLUMNS = 3;
    private static final List<String> CLAUSES =
            List.of("ENGINE", "UNIQUE", "DUPLICATE", "COMMENT", "PARTITION", "AUTO", "DISTRIBUTED", "PROPERTIES");

    private final TokenCursor tokens;
    private final TableDraft table;
    private final List<String> markedKeys = new ArrayList<>();
    private @Nullable List<String> key;
    private boolean unique;
    private boolean distributed;

    private TableParser(TokenCursor tokens, TableName name) {
        this.tokens = tokens;
        this.table = TableDraft.empty(name);
    }

    static TableDefinition read(TokenCursor tokens, TableName name) {
        TableParser parser = new TableParser(tokens, name);
        parser.refuseQuery();
        parser.readElements();
        Set<String> seen = new HashSet<>();
        while (!tokens.atEnd()) {
            String word = tokens.peek().text().toUpperCase(Locale.ROOT);
            if (CLAUSES.contains(word) && !seen.add(word.replace("DUPLICATE", "UNIQUE"))) {
                throw tokens.error("The table has a second %s clause.".formatted(word), "Keep one.");
            }
            parser.readClause();
        }
        return parser.finish();
    }

    static CdcException mysqlKey() {
        return Refusals.invalid(
                "Doris has no PRIMARY KEY, and declares keys after the column list.",
                "Write CREATE TABLE t (id INT, ...) UNIQUE KEY(id) DISTRIBUTED BY HASH(id).");
    }

    private void refuseQuery() {
        for (int i = tokens.position(); i < tokens.tokens().size(); i++) {
            if (tokens.tokens().get(i).is("SELECT")) {
                throw Refusals.unsupported(
                        "CREATE TABLE ... AS SELECT", "Create the table, then run INSERT ... SELECT.");
            }
        }
    }

    private void readElements() {
        List<IndexClause> indexes = new ArrayList<>();
        tokens.expect("(");
        do {
            if (tokens.at("PRIMARY", "KEY") || tokens.at("UNIQUE", "KEY") || tokens.at("UNIQUE", "(")) {
                throw mysqlKey();
            }
            if (tokens.at("KEY")) {
                throw Refusals.invalid(
                        "Doris has no KEY among the columns.",
                        "Write INDEX name (column) for an index, or `key` in backticks for a column.");
            }
            if (tokens.accept("INDEX")) {
                tokens.accept("IF", "NOT", "EXISTS");
                indexes.add(IndexClause.read(tokens.name("an index name"), tokens));
            } else {
                ColumnClause clause = ColumnClause.read(tokens);
                table.columns.add(table.newColumn(clause));
                if (clause.key()) {
                    markedKeys.add(clause.name());
                }
            }
        } while (tokens.accept(",") && !tokens.at(")"));
        if (!tokens.accept(")")) {
            throw tokens.unexpected("',' or ')'");
        }
        indexes.forEach(index -> index.addTo(table));
    }

    private void readClause() {
        if (tokens.accept("ENGINE")) {
            tokens.accept("=");
            String engine = tokens.name("an engine");
            if (!engine.equalsIgnoreCase("OLAP")) {
                throw Refusals.unsupported("ENGINE=" + engine, "Write ENGINE=OLAP, or leave it out.");
            }
        } else if (tokens.at("UNIQUE") || tokens.at("DUPLICATE")) {
            unique = tokens.next().is("UNIQUE");
            tokens.expect("KEY");
            key = Clauses.columnNames(tokens);
        } else if (tokens.at("COMMENT")) {
            table.comment = Clauses.comment(tokens);
        } else if (tokens.at("PARTITION") || tokens.at("AUTO")) {
            readPartitions();
        } else if (tokens.accept("DISTRIBUTED")) {
            readDistribution();
        } else if (tokens.accept("PROPERTIES")) {
            table.properties.putAll(Clauses.properties(tokens));
        } else if (tokens.at("PRIMARY")) {
            throw mysqlKey();
        } else if (tokens.at("AGGREGATE")) {
            throw Refusals.unsupported("AGGREGATE KEY", "Use UNIQUE KEY or DUPLICATE KEY, and aggregate in queries.");
        } else if (tokens.at("ROLLUP") || tokens.at("CLUSTER", "BY") || tokens.at("ORDER", "BY")) {
            throw Refusals.unsupported(Clauses.leadingWords(tokens), "Leave it out: it does not change any result.");
        } else {
            throw tokens.unexpected("UNIQUE KEY, DUPLICATE KEY, COMMENT, PARTITION BY, DISTRIBUTED BY or PROPERTIES");
        }
    }

    private void readPartitions() {
        int start = tokens.position();
        tokens.accept("AUTO");
        tokens.expect("PARTITION", "BY");
        if (!tokens.accept("RANGE")) {
            tokens.accept("LIST");
        }
        List<String> columns = new ArrayList<>();
        tokens.expect("(");
        do {
            columns.add(readPartitionColumn());
        } while (tokens.accept(","));
        tokens.expect(")");
        if (tokens.at("(")) {
            skipPartitionList();
        }
        table.layout = new Layout(
                tokens.text(start, tokens.position()),
                table.columnIds(columns),
                table.layout.hashColumns(),
                table.layout.buckets(),
                List.of());
    }

    /** A half-open range opens with a square bracket and closes with a round one. */
    private void skipPartitionList() {
        int depth = 0;
        do {
            if (tokens.atEnd()) {
                throw tokens.unexpected("')'");
            }
            depth += Clauses.nesting(tokens.next());
        } while (depth > 0);
    }

    /** A column, or a call on one such as {@code date_trunc(day, 'month')}. */
    private String readPartitionColumn() {
        String name = tokens.name("a partition column");
        if (!tokens.at("(")) {
            return name;
        }
        Token argument = tokens.peek(1).isName() ? tokens.peek(1) : tokens.peek(3);
        tokens.skipParentheses();
        return argument.value();
    }

    private void readDistribution() {
        tokens.expect("BY");
        List<String> columns = List.of();
        if (tokens.accept("HASH")) {
            columns = Clauses.columnNames(tokens);
        } else if (!tokens.accept("RANDOM")) {
            throw tokens.unexpected("HASH or RANDOM");
        }
        String buckets = "10";
        if (tokens.accept("BUCKETS")) {
            buckets = tokens.accept("AUTO") ? "AUTO" : Long.toString(tokens.integer("a number of buckets or AUTO"));
        }
        distributed = true;
        distribute(columns, buckets);
    }

    private void distribute(List<String> columns, String buckets) {
        table.layout = new Layout(
                table.layout.partitionClause(),
                table.layout.partitionColumns(),
                table.columnIds(columns),
                buckets,
                List.of());
    }

    private TableDefinition finish() {
        List<String> names = key != null ? key : markedKeys.isEmpty() ? impliedKey() : markedKeys;
        for (int i = 0; i < names.size(); i++) {
            requireKeyAt(i, names.get(i));
        }
        table.keySize = names.size();
        if (unique) {
            table.model = TableProperties.mergesOnWrite(table.properties)
                    ? TargetTable.Model.MERGE_ON_WRITE
                    : TargetTable.Model.MERGE_ON_READ;
            if (!distributed) {
                distribute(names, "AUTO");
            }
        }
        return table.build();
    }

    private void requireKeyAt(int index, String name) {
        if (table.build().find(name).isEmpty()) {
            throw new CdcException(
                    ErrorCode.UNKNOWN_COLUMN,
                    "Key column[%s] doesn't exist.".formatted(name),
                    "Name a declared column.");
        }
        String declared =
                index < table.columns.size() ? table.columns.get(index).name() : "missing";
        if (!declared.equalsIgnoreCase(name)) {
            throw Refusals.invalid(
                    "Key columns should be a ordered prefix of the schema. Key column %s is '%s', but column %1$s is '%3$s'."
                            .formatted(index + 1, name, declared),
                    "Declare the key columns first, once each and in the key's order.");
        }
    }

    /** Without a key clause Doris sorts by the first few columns, up to a VARCHAR or one that cannot be a key. */
    private List<String> impliedKey() {
        List<String> names = new ArrayList<>();
        if (TableProperties.isKeyless(table.properties)) {
            return names;
        }
        for (ColumnDefinition column : table.columns) {
            if (names.size() == SHORT_KEY_COLUMNS || TableRules.keyObjection(column) != null) {
                break;
            }
            names.add(column.name());
            if (column.type().kind() == DataType.Kind.VARCHAR) {
                break;
            }
        }
        if (names.isEmpty()) {
            throw Refusals.invalid(
                    "The olap table first column could not be float, double, string or array, nor JSON.",
                    "Use DECIMAL or VARCHAR for it, or put another column first.");
        }
        return names;
    }
}
