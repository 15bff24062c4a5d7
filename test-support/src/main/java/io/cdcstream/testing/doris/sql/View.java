package io.cdcstream.testing.doris.sql;

import io.cdcstream.testing.doris.storage.Column;
import io.cdcstream.testing.doris.storage.Row;
import io.cdcstream.testing.doris.storage.Table;
import java.util.List;

/** How much of its tables a query sees. */
enum View {
    PLAIN,
    /** A query may name a hidden column without {@code show_hidden_columns}, and still sees only live rows. */
    HIDDEN_COLUMNS,
    HIDDEN_COLUMNS_AND_DELETED_ROWS;

    static View of(Tokens query, Scope scope) {
        if (scope.showsHidden()) {
            return HIDDEN_COLUMNS_AND_DELETED_ROWS;
        }
        return query.hasAhead(Column.SEQUENCE) || query.hasAhead(Column.DELETE_SIGN.name()) ? HIDDEN_COLUMNS : PLAIN;
    }

    /** The name of the table's copy in DuckDB. */
    String nameOf(Table table) {
        return name() + "_" + table.id();
    }

    List<Column> columnsOf(Table table) {
        return this == PLAIN ? table.definition().columns() : table.definition().withHiddenColumns();
    }

    List<Row> rowsOf(Table table) {
        return table.rows(this == HIDDEN_COLUMNS_AND_DELETED_ROWS);
    }
}
