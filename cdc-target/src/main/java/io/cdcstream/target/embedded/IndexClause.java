package io.cdcstream.target.embedded;

import io.cdcstream.error.CdcException;
import io.cdcstream.error.ErrorCode;
import io.cdcstream.sql.TokenCursor;
import java.util.List;
import java.util.Locale;
import java.util.Map;

/** An index as written, whose columns may be declared only later in the statement. */
record IndexClause(String name, List<String> columns, String method, Map<String, String> properties, String comment) {
    /** Reads what follows the index's name, or in CREATE INDEX the table's. */
    static IndexClause read(String name, TokenCursor tokens) {
        List<String> columns = Clauses.columnNames(tokens);
        String method = tokens.accept("USING") ? tokens.name("an index type").toUpperCase(Locale.ROOT) : "INVERTED";
        Map<String, String> properties = tokens.accept("PROPERTIES") ? Clauses.properties(tokens) : Map.of();
        return new IndexClause(name, columns, method, properties, Clauses.comment(tokens));
    }

    void addTo(TableDraft table) {
        if (table.indexes.stream().anyMatch(index -> index.name().equalsIgnoreCase(name))) {
            throw new CdcException(
                    ErrorCode.ALREADY_EXISTS, "Index '%s' already exists.".formatted(name), "Give it another name.");
        }
        table.indexes.add(new Layout.Index(name, table.columnIds(columns), method, properties, comment));
    }
}
