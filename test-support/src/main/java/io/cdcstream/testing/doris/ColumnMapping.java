package io.cdcstream.testing.doris;

import static java.util.stream.Collectors.joining;

import io.cdcstream.testing.doris.BodyReader.Field;
import io.cdcstream.testing.doris.sql.QueryEngine;
import io.cdcstream.testing.doris.sql.Scope;
import io.cdcstream.testing.doris.sql.Tokens;
import io.cdcstream.testing.doris.sql.Translator;
import io.cdcstream.testing.doris.storage.Column;
import io.cdcstream.testing.doris.storage.ColumnType;
import io.cdcstream.testing.doris.storage.DorisError;
import io.cdcstream.testing.doris.storage.Row;
import io.cdcstream.testing.doris.storage.Sink;
import io.cdcstream.testing.doris.storage.Table;
import io.cdcstream.testing.doris.storage.TableDefinition;
import io.cdcstream.testing.doris.storage.Values;
import io.cdcstream.testing.doris.wire.HttpExchange;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.Iterator;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.Set;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** How the fields of a Stream Load become a table's columns, by its {@code columns} and {@code hidden_columns}. */
final class ColumnMapping implements Scope {
    private final TableDefinition definition;
    private final QueryEngine engine;
    private final boolean strict;
    private final List<Field> fields = new ArrayList<>();
    private final Map<Column, String> assignments = new LinkedHashMap<>();
    private final Set<String> assignedNames = new HashSet<>();
    private final BodyReader reader;
    private final Sink sink;

    ColumnMapping(Table table, HttpExchange request, QueryEngine engine) {
        this.definition = table.definition();
        this.engine = engine;
        this.strict = Boolean.parseBoolean(request.header("strict_mode").orElse("false"));
        Optional<String> columns = request.header("columns");
        columns.ifPresent(this::readFields);
        if (fields.isEmpty()) {
            definition.columns().forEach(column -> addField(column.name()));
            request.header("hidden_columns").stream()
                    .flatMap(names -> Stream.of(names.split(",")))
                    .forEach(name -> addField(definition.column(name).name()));
        }
        columns.ifPresent(this::readAssignments);
        Set<Column> given = new HashSet<>(assignments.keySet());
        fields.forEach(field -> field.column().ifPresent(given::add));
        this.sink = new Sink(table, given);
        this.reader = new BodyReader(request, fields);
    }

    private void addField(String name) {
        DorisError.require(indexOf(name) < 0, "Duplicate column: " + name);
        fields.add(new Field(name, definition.find(name)));
    }

    /** Expressions are only skipped here, since they may name fields that come after them. */
    private void readFields(String header) {
        Tokens tokens = new Tokens(header);
        do {
            String name = tokens.name();
            if (!tokens.accept("=")) {
                addField(name);
                continue;
            }
            DorisError.require(assignedNames.add(Column.id(name)), "Duplicate column: " + name);
            for (int depth = 0; !tokens.atEnd() && (depth > 0 || !tokens.at(",")); tokens.next()) {
                depth += tokens.at("(") ? 1 : tokens.at(")") ? -1 : 0;
            }
        } while (tokens.accept(","));
        tokens.expectEnd();
    }

    private void readAssignments(String header) {
        Tokens tokens = new Tokens(header);
        do {
            String name = tokens.name();
            if (tokens.accept("=")) {
                assignments.put(definition.column(name), "(" + new Translator(tokens, this).expression() + ")");
            }
        } while (tokens.accept(","));
    }

    private int indexOf(String field) {
        return fields.stream().map(each -> Column.id(each.name())).toList().indexOf(Column.id(field));
    }

    Sink load(byte[] body) {
        List<List<@Nullable String>> lines = reader.read(body, sink);
        List<List<@Nullable String>> computed =
                assignments.isEmpty() ? List.of() : engine.map(assignments.values(), fields.size(), lines);
        for (int i = 0; i < lines.size(); i++) {
            add(lines.get(i), assignments.isEmpty() ? List.of() : computed.get(i));
        }
        return sink;
    }

    private void add(List<@Nullable String> line, List<@Nullable String> computed) {
        String sourceLine =
                line.stream().map(value -> Objects.toString(value, "NULL")).collect(joining(" "));
        Row row = new Row();
        for (int i = 0; i < fields.size(); i++) {
            Column column = fields.get(i).column().orElse(null);
            if (column == null || assignments.containsKey(column)) {
                continue;
            }
            String value = Values.convert(line.get(i), column.type());
            if (strict && value == null && line.get(i) != null) {
                sink.reject(
                        "column(%s) value is incorrect while strict mode is true, src value is %s"
                                .formatted(column.name(), line.get(i)),
                        sourceLine);
                return;
            }
            row.set(column, strict ? value : Values.cut(value, column.type()));
        }
        // Strict mode has no say over the result of an expression.
        Iterator<@Nullable String> results = computed.iterator();
        for (Column column : assignments.keySet()) {
            row.set(column, Values.cut(Values.convert(results.next(), column.type()), column.type()));
        }
        sink.add(row, sourceLine);
    }

    /** An earlier assignment hides the field of its name. A field named like a column that is not assigned has its type. */
    @Override
    public String column(List<String> name) {
        Optional<Column> column = definition.find(name.get(0));
        Optional<String> assigned = column.map(assignments::get);
        int index = indexOf(name.get(0));
        DorisError.require(
                name.size() == 1 && (assigned.isPresent() || index >= 0),
                "unknown reference column, reference=" + String.join(".", name));
        ColumnType type = column.filter(each -> !assignedNames.contains(each.id()))
                .map(Column::type)
                .orElse(ColumnType.STRING);
        return assigned.orElseGet(() -> QueryEngine.field(index, type));
    }

    @Override
    public Table table(Tokens tokens) {
        throw new DorisError("A column mapping cannot hold a subquery");
    }

    @Override
    public @Nullable String variable(String name) {
        throw DorisError.unknown(name + " in a column mapping");
    }

    @Override
    public boolean showsHidden() {
        return false;
    }
}
