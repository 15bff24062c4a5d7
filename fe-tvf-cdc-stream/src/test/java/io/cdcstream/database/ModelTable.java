package io.cdcstream.database;

import static org.assertj.core.api.Assertions.assertThat;

import io.cdcstream.data.Column;
import io.cdcstream.data.DataType;
import io.cdcstream.tvf.TargetTable;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/** Runs the ALTER TABLEs of an evolution, and remembers which source column's values each of its columns holds. */
final class ModelTable {
    private static final Pattern ACTION = Pattern.compile(
            "ALTER TABLE `db`.`t` (ADD|DROP|RENAME|MODIFY) COLUMN `(\\w+)`(?: `(\\w+)`| (\\S+)( KEY)?( NOT)? NULL)?");
    private static final Pattern TYPE = Pattern.compile("(\\w+)(?:\\((\\d+)(?:,(\\d+))?\\)|<(.*)>)?");

    /** By column, the id of the source column; none for a column of NULLs. */
    final Map<String, String> values = new TreeMap<>(String.CASE_INSENSITIVE_ORDER);

    private final TargetTable first;
    private final List<Column> columns;
    private final List<String> key;

    ModelTable(TargetTable table) {
        first = table;
        columns = new ArrayList<>(table.columns());
        key = new ArrayList<>(table.key());
        columns.forEach(column -> values.put(column.name(), column.name()));
    }

    TargetTable describe() {
        return new TargetTable(first.name(), first.model(), List.copyOf(columns), List.copyOf(key), first.defaulted());
    }

    void run(String statement) {
        Matcher action = ACTION.matcher(statement);
        assertThat(action.matches()).as(statement).isTrue();
        String name = action.group(2);
        Column old = describe().column(name).orElse(null);
        assertThat(old == null).as(statement).isEqualTo(action.group(1).equals("ADD"));
        switch (action.group(1)) {
            case "ADD" -> columns.add(new Column(name, type(action.group(4)), true));
            case "DROP" -> {
                assertThat(key).doesNotContain(name);
                columns.remove(old);
                values.remove(name);
            }
            case "RENAME" -> {
                String to = action.group(3);
                assertThat(describe().column(to)).as(statement).isEmpty();
                columns.set(columns.indexOf(old), new Column(to, old.type(), old.nullable()));
                key.replaceAll(column -> column.equals(name) ? to : column);
                values.compute(to, (column, none) -> values.get(name));
                values.remove(name);
            }
            default -> {
                assertThat(action.group(5) != null).as(statement).isEqualTo(key.contains(name));
                columns.set(columns.indexOf(old), new Column(name, type(action.group(4)), action.group(6) == null));
            }
        }
    }

    private static DataType type(String text) {
        Matcher type = TYPE.matcher(text);
        assertThat(type.matches()).isTrue();
        DataType.Kind kind = DataType.Kind.valueOf(type.group(1));
        int first = type.group(2) == null ? 0 : Integer.parseInt(type.group(2));
        return switch (kind) {
            case ARRAY -> DataType.array(type(type.group(4)));
            case DATETIME -> DataType.datetime(first);
            default -> new DataType(kind, first, type.group(3) == null ? 0 : Integer.parseInt(type.group(3)), null);
        };
    }
}
