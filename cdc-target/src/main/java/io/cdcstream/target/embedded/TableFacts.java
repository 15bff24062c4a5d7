package io.cdcstream.target.embedded;

import java.time.LocalDateTime;
import java.util.List;
import java.util.Map;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** What SHOW and information_schema both say about tables, in MySQL's terms. */
final class TableFacts {
    static final String CHARACTER_SET = "utf8mb4";
    static final String COLLATION = "utf8mb4_0900_bin";
    static final String ENGINE = "Doris";
    /** Clients look for a table's unique key under this name. */
    static final String PRIMARY = "PRIMARY";

    /** One column of an index. */
    record IndexPart(Layout.Index index, int position, ColumnDefinition column) {
        int nonUnique() {
            return index.name().equals(PRIMARY) ? 0 : 1;
        }

        String nullable() {
            return column.nullable() ? "YES" : "";
        }
    }

    private TableFacts() {}

    /** The unique key, if there is one, and then the declared indexes. */
    static Stream<IndexPart> indexParts(TableDefinition table) {
        List<Integer> key = table.columns().stream()
                .filter(table::identifiesBy)
                .map(ColumnDefinition::id)
                .toList();
        return Stream.concat(
                        Stream.of(new Layout.Index(PRIMARY, key, "BTREE", Map.of(), "")),
                        table.layout().indexes().stream())
                .flatMap(index -> IntStream.range(0, index.columns().size())
                        .mapToObj(i -> new IndexPart(
                                index, i + 1, table.column(index.columns().get(i)))));
    }

    static String keyKind(TableDefinition table, ColumnDefinition column) {
        if (!table.isKey(column)) {
            return "";
        }
        return table.model().keyed() ? "UNI" : "DUP";
    }

    static String yesOrNo(boolean value) {
        return value ? "YES" : "NO";
    }

    static @Nullable String collation(ColumnDefinition column) {
        return TypeChanges.isText(column.type()) ? COLLATION : null;
    }

    static long rowCount(Scope scope, TableDefinition table) {
        return Long.parseLong(scope.connection()
                .value("SELECT count(*) FROM " + scope.catalog().overlays().rowsOf(table)));
    }

    static LocalDateTime created(Scope scope, TableDefinition table) {
        return LocalDateTime.ofInstant(table.created(), scope.zone());
    }
}
