package io.cdcstream.target.embedded.dialect;

import io.cdcstream.data.Column;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/** A column that a query's expressions can name. */
record Field(@Nullable String database, @Nullable String table, String name, Typed value, Exposure exposure) {
    enum Exposure {
        ORDINARY,
        /** Left out of every {@code *}. */
        HIDDEN,
        /** The right side's copy of a USING column, which is seen only with its table's name. */
        QUALIFIED
    }

    static List<Field> allOf(Table source, @Nullable String database, @Nullable String table, String duckAlias) {
        List<Field> fields = new ArrayList<>();
        for (Column column : source.columns()) {
            fields.add(of(database, table, column, duckAlias + "." + DuckSql.identifier(column.name())));
        }
        for (Column column : source.hidden()) {
            fields.add(of(database, table, column, duckAlias + "." + DuckSql.identifier(column.name()))
                    .with(Exposure.HIDDEN));
        }
        return fields;
    }

    /** The columns of a translated query, which DuckDB knows by position because their labels may repeat. */
    static List<Field> outputsOf(List<Column> columns, @Nullable String table, String duckAlias) {
        return IntStream.range(0, columns.size())
                .mapToObj(i -> of(null, table, columns.get(i), duckAlias + "." + DuckSql.outputName(i)))
                .toList();
    }

    private static Field of(@Nullable String database, @Nullable String table, Column column, String sql) {
        Typed value = new Typed(sql, column.type(), column.nullable(), null);
        return new Field(database, table, column.name(), value, Exposure.ORDINARY);
    }

    Field with(Exposure other) {
        return new Field(database, table, name, value, other);
    }

    Field nullable() {
        return new Field(database, table, name, Typed.of(value.sql(), value.type()), exposure);
    }

    boolean isUnder(List<String> qualifier) {
        return switch (qualifier.size()) {
            case 0 -> exposure != Exposure.QUALIFIED;
            case 1 -> qualifier.get(0).equalsIgnoreCase(table);
            case 2 -> qualifier.get(0).equalsIgnoreCase(database) && isUnder(qualifier.subList(1, 2));
            case 3 -> qualifier.get(0).equalsIgnoreCase("internal") && isUnder(qualifier.subList(1, 3));
            default -> false;
        };
    }
}
