package io.cdcstream.database;

import io.cdcstream.change.SourceColumn;
import io.cdcstream.change.TableId;
import io.cdcstream.change.TableSchema;
import io.cdcstream.data.DataType;
import io.cdcstream.sql.Report;
import io.cdcstream.tvf.Calls;
import io.cdcstream.tvf.DatabaseArguments;
import java.time.ZoneOffset;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;

/** Jobs and MySQL tables, written briefly. */
final class Designs {
    static final Map<String, DataType> TYPES = Map.ofEntries(
            Map.entry("bit(1)", DataType.BOOLEAN),
            Map.entry("mediumint", DataType.INT),
            Map.entry("int", DataType.INT),
            Map.entry("bigint", DataType.BIGINT),
            Map.entry("bigint_unsigned", DataType.LARGEINT),
            Map.entry("decimal(5,2)", DataType.decimal(5, 2)),
            Map.entry("decimal(6,4)", DataType.decimal(6, 4)),
            Map.entry("decimal(38,0)", DataType.decimal(38, 0)),
            Map.entry("float", DataType.FLOAT),
            Map.entry("double", DataType.DOUBLE),
            Map.entry("date", DataType.DATE),
            Map.entry("datetime", DataType.datetime(0)),
            Map.entry("datetime(3)", DataType.datetime(3)),
            Map.entry("char(2)", DataType.fixedChar(2)),
            Map.entry("varchar(5)", DataType.varchar(5)),
            Map.entry("varchar(50)", DataType.varchar(50)),
            Map.entry("varchar(20000)", DataType.varchar(20000)),
            Map.entry("text", DataType.STRING),
            Map.entry("vector", DataType.array(DataType.FLOAT)));

    private Designs() {}

    static TableDesign design(String... changes) {
        return new TableDesign(DatabaseArguments.parse(Calls.fromMysql(changes), new Report()), ZoneOffset.UTC);
    }

    static TableSchema table(String columns) {
        return table(new TableId("shop", "t"), columns);
    }

    /**
     * Columns are {@code name type [word]...}. The words are {@code key}, {@code required} for NOT NULL, {@code was:name}
     * for another id, {@code new} for one added as NULL and {@code rewritten}.
     */
    static TableSchema table(TableId id, String columns) {
        List<SourceColumn> parsed = new ArrayList<>();
        List<Integer> key = new ArrayList<>();
        for (String column : columns.split(", ", -1)) {
            List<String> words = List.of(column.split(" "));
            Map<String, String> attributes = new HashMap<>();
            for (String word : words.subList(2, words.size())) {
                switch (word) {
                    case "key" -> key.add(parsed.size());
                    case "new" -> attributes.put(SourceColumn.ADDED_AS_NULL, "");
                    case "rewritten" -> attributes.put(SourceColumn.REWRITES, "1");
                    case "required" -> {}
                    default -> attributes.put(SourceColumn.ID, word.substring("was:".length()));
                }
            }
            boolean nullable = !words.contains("key") && !words.contains("required");
            parsed.add(new SourceColumn(
                    words.get(0),
                    TYPES.get(words.get(1)),
                    nullable,
                    words.get(1).replace('_', ' '),
                    attributes));
        }
        return new TableSchema(id, 1, parsed, key, true, Map.of());
    }
}
