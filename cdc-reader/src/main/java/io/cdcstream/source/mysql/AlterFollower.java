package io.cdcstream.source.mysql;

import static java.util.stream.Collectors.joining;

import io.cdcstream.change.SourceColumn;
import io.cdcstream.change.TableId;
import io.cdcstream.change.TableSchema;
import io.cdcstream.error.CdcException;
import io.debezium.connector.mysql.antlr.MySqlAntlrDdlParser;
import io.debezium.relational.Table;
import io.debezium.relational.Tables;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.HashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Set;
import java.util.StringJoiner;

/**
 * Works out a table's columns after an ALTER TABLE, with Debezium's parser. The live table cannot tell, since it may have
 * changed again. The next table map checks the result.
 */
final class AlterFollower {
    private final MySqlCatalog catalog;

    AlterFollower(MySqlCatalog catalog) {
        this.catalog = catalog;
    }

    TableSchema apply(TableSchema from, LoggedStatement alter, Set<String> removedColumns) {
        if (alter.oversized() || alter.ansiQuotes() || alter.sql().contains("/*!")) {
            throw cannotFollow(from, alter, "its quoting or its versioned comments could be misread");
        }
        Table before;
        Table after;
        try {
            TableId written = writtenName(alter);
            Tables tables = new Tables();
            MySqlAntlrDdlParser parser = new MySqlAntlrDdlParser();
            parser.setCurrentSchema(written.namespace());
            parser.parse(createTable(written, from), tables);
            before = tables.forTable(written.namespace(), null, written.name());
            parser.parse(alter.sql(), tables);
            after = tables.forTable(written.namespace(), null, written.name());
        } catch (RuntimeException e) {
            throw cannotFollow(from, alter, "the DDL parser does not know its syntax");
        }

        List<SourceColumn> columns = new ArrayList<>();
        for (io.debezium.relational.Column column : after.columns()) {
            if (removedColumns.contains(column.name().toLowerCase(Locale.ROOT))) {
                throw cannotFollow(from, alter, "it gives the name %s to another column".formatted(column.name()));
            }
            int old = from.indexOf(column.name());
            boolean same = old >= 0 && definition(column).equals(definition(before.columnWithName(column.name())));
            columns.add(
                    same
                            ? from.columns().get(old)
                            : catalog.column(
                                    from.id(),
                                    column.name(),
                                    typeOf(column),
                                    column.charsetName(),
                                    column.isOptional()));
        }
        List<String> names = columns.stream().map(SourceColumn::name).toList();
        Map<String, String> attributes = new HashMap<>(from.attributes());
        attributes.put(MySqlCatalog.CHARSET, after.defaultCharsetName());
        return new TableSchema(
                from.id(),
                from.version() + 1,
                columns,
                after.primaryKeyColumnNames().stream().map(names::indexOf).toList(),
                true,
                attributes);
    }

    /** The table as the statement spells it, which may be in another letter case. */
    private static TableId writtenName(LoggedStatement alter) {
        Words words = new Words(alter);
        words.skip("ALTER", "ONLINE", "OFFLINE", "TABLE", "IF", "EXISTS");
        return words.table();
    }

    private static String createTable(TableId name, TableSchema table) {
        StringJoiner parts = new StringJoiner(", ");
        for (SourceColumn column : table.columns()) {
            String charset = column.attributes().get(MySqlCatalog.CHARSET);
            parts.add(MySqlServer.quote(column.name()) + " " + column.sourceType()
                    + (charset == null ? "" : " CHARACTER SET " + charset)
                    + (column.nullable() ? "" : " NOT NULL"));
        }
        parts.add(table.keyColumns().stream()
                .map(column -> MySqlServer.quote(column.name()))
                .collect(joining(", ", "PRIMARY KEY (", ")")));
        return "CREATE TABLE %s (%s) DEFAULT CHARSET = %s"
                .formatted(MySqlServer.quote(name), parts, table.attributes().get(MySqlCatalog.CHARSET));
    }

    private static List<Object> definition(io.debezium.relational.Column column) {
        return Arrays.asList(typeOf(column), column.charsetName(), column.isOptional());
    }

    /** The type as {@code information_schema} would spell it. */
    private static String typeOf(io.debezium.relational.Column column) {
        String declared = column.typeName().toLowerCase(Locale.ROOT);
        String unsigned = declared.contains("unsigned") || declared.contains("zerofill") ? " unsigned" : "";
        String name = declared.replaceAll(" (unsigned|signed|zerofill|binary|precision)", "");
        int length = column.length();
        return switch (name) {
            case "bool", "boolean" -> "tinyint(1)";
            case "integer" -> "int" + unsigned;
            case "real" -> "double" + unsigned;
            case "float" -> (length > 24 && column.scale().isEmpty() ? "double" : "float") + unsigned;
            case "tinyint" -> (length == 1 ? "tinyint(1)" : name) + unsigned;
            case "decimal", "numeric", "dec", "fixed" ->
                "decimal(%s,%s)%s"
                        .formatted(length > 0 ? length : 10, column.scale().orElse(0), unsigned);
            case "char", "binary", "bit" -> name + "(" + (length < 0 ? 1 : length) + ")";
            case "varchar", "varbinary" -> name + "(" + length + ")";
            case "datetime", "timestamp", "time" -> length > 0 ? name + "(" + length + ")" : name;
            case "enum", "set" ->
                column.enumValues().stream().map(AlterFollower::label).collect(joining(",", name + "(", ")"));
            default -> name + unsigned;
        };
    }

    /** The parser keeps a label's quotes and escapes its commas; the server drops its trailing blanks. */
    private static String label(String literal) {
        String content =
                literal.substring(1, literal.length() - 1).replace("\\,", ",").replace("\\'", "''");
        return "'" + (literal.startsWith("\"") ? content.replace("'", "''") : content).stripTrailing() + "'";
    }

    private static CdcException cannotFollow(TableSchema table, LoggedStatement alter, String reason) {
        return Stops.cannotFollow("The columns of %s after \"%s\" cannot be known, because %s."
                .formatted(table.id(), alter.excerpt(), reason));
    }
}
