package io.cdcstream.testing.doris.sql;

import static io.cdcstream.testing.doris.storage.DorisError.require;

import io.cdcstream.testing.doris.storage.ColumnType;
import io.cdcstream.testing.doris.storage.ColumnType.Kind;
import io.cdcstream.testing.doris.storage.DorisError;
import java.util.List;

/** Reads the name of a type, within Doris's limits. */
final class TypeParser {
    private TypeParser() {}

    static ColumnType parse(Tokens tokens) {
        String name = tokens.next().upper();
        if (name.equals("ARRAY")) {
            tokens.expect("<");
            ColumnType element = parse(tokens);
            tokens.expect(">");
            return new ColumnType(Kind.ARRAY, 0, 0, element);
        }
        List<Integer> sizes = tokens.at("(") ? tokens.list(tokens::number) : List.of();
        return switch (name) {
            case "BOOLEAN", "TINYINT", "SMALLINT", "INT", "BIGINT", "LARGEINT", "FLOAT", "DOUBLE", "DATE", "JSON" ->
                ColumnType.of(Kind.valueOf(name));
            case "INTEGER" -> ColumnType.of(Kind.INT);
            case "DATEV2" -> ColumnType.of(Kind.DATE);
            case "STRING", "TEXT" -> ColumnType.STRING;
            case "CHAR" -> text(Kind.CHAR, sizes, 255);
            case "VARCHAR" -> text(Kind.VARCHAR, sizes, ColumnType.MAX_VARCHAR);
            case "DECIMAL", "DECIMALV3" -> decimal(sizes);
            case "DATETIME", "DATETIMEV2" -> {
                int scale = sizes.isEmpty() ? 0 : sizes.get(0);
                require(scale <= 6, "Scale of Datetime/Time must between 0 and 6. Scale was set to: " + scale);
                yield ColumnType.of(Kind.DATETIME, 0, scale);
            }
            default -> throw DorisError.unknown("the type " + name);
        };
    }

    private static ColumnType text(Kind kind, List<Integer> sizes, int most) {
        int size = sizes.isEmpty() ? most : sizes.get(0);
        require(size >= 1 && size <= most, "%s size must be between 1 and %d: %d".formatted(kind, most, size));
        return ColumnType.of(kind, size, 0);
    }

    private static ColumnType decimal(List<Integer> sizes) {
        int precision = sizes.isEmpty() ? 38 : sizes.get(0);
        int scale = sizes.isEmpty() ? 9 : sizes.size() > 1 ? sizes.get(1) : 0;
        require(precision >= 1 && precision <= 38, "Precision of decimal must between 1 and 38: " + precision);
        require(scale <= precision, "Scale of decimal must be smaller than precision: " + scale);
        return ColumnType.of(Kind.DECIMAL, precision, scale);
    }
}
