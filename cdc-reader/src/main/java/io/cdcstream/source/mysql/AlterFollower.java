package io.cdcstream.source.mysql;

import io.cdcstream.change.SourceColumn;
import io.cdcstream.change.TableSchema;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.function.Predicate;
import java.util.stream.IntStream;

/**
 * Works out a table's columns after an ALTER TABLE. The live table cannot tell, since it may have changed again. The
 * next table map checks the result.
 *
 * <p>Debezium's parser is not used, because it overlooks a new default character set and some collations, keeps the old
 * length through CHANGE, and fails on parts of MySQL 8's syntax.
 */
final class AlterFollower {
    private static final int NEW = -1;

    /** @param origin the column's index before the statement, or {@link #NEW} */
    private record Slot(int origin, SourceColumn column) {}

    private record Defined(int origin, ColumnDefinition definition) {}

    private final MySqlCatalog catalog;
    private final TableSchema from;
    private final LoggedStatement alter;
    private final Words words;
    private final List<Slot> slots = new ArrayList<>();
    /** Applied last, since the default character set holds for them wherever the statement sets it. */
    private final List<Defined> definitions = new ArrayList<>();

    private String defaultCharset;
    private boolean reversible = true;
    /** ALTER COLUMN can also give a default to a column that the same statement adds. */
    private boolean altersColumn;

    private AlterFollower(MySqlCatalog catalog, TableSchema from, LoggedStatement alter) {
        this.catalog = catalog;
        this.from = from;
        this.alter = alter;
        this.words = new Words(alter);
        this.defaultCharset = from.attributes().getOrDefault(MySqlCatalog.CHARSET, "");
        from.columns().forEach(column -> slots.add(new Slot(slots.size(), column)));
    }

    /** @param mayReorderKey whether a key column is gone, or was defined anew and may sort otherwise */
    record Altered(TableSchema schema, boolean mayReorderKey) {}

    static Altered apply(MySqlCatalog catalog, TableSchema from, LoggedStatement alter) {
        try {
            if (alter.oversized()) {
                throw new IllegalArgumentException("it is too long to read");
            }
            return new AlterFollower(catalog, from, alter).follow();
        } catch (IllegalArgumentException e) {
            throw Stops.cannotFollow("The columns of %s after \"%s\" cannot be known, because %s."
                    .formatted(from.id(), alter.excerpt(), e.getMessage()));
        }
    }

    /** The new columns' names, if the statement surely did nothing else to the columns that {@code later} has. */
    static Optional<List<String>> onlyAdded(MySqlCatalog catalog, TableSchema later, LoggedStatement alter) {
        AlterFollower follower = new AlterFollower(catalog, later, alter);
        try {
            follower.readClauses();
        } catch (IllegalArgumentException e) {
            return Optional.empty();
        }
        return Optional.of(follower.definitions.stream()
                        .map(defined -> defined.definition().name())
                        .toList())
                .filter(names -> follower.reversible && !alter.oversized());
    }

    private void readClauses() {
        words.skipThrough("TABLE");
        words.skip("IF", "EXISTS");
        words.table();
        do {
            clause();
            while (!words.atItemEnd()) {
                words.skipTerm();
            }
        } while (words.accept(","));
        if (!words.atEnd()) {
            throw new IllegalArgumentException("its brackets do not match");
        }
    }

    private Altered follow() {
        readClauses();
        // As the server does: AFTER means the new names, so all columns get theirs before any moves.
        definitions.stream()
                .filter(defined -> defined.origin() != NEW)
                .forEach(defined -> slots.set(indexOf(defined.origin()), slot(defined)));
        definitions.forEach(this::place);
        TableSchema to = schema();
        return new Altered(
                to,
                to.splitColumns().size() != from.splitColumns().size()
                        || definitions.stream()
                                .map(Defined::origin)
                                .filter(origin -> origin != NEW
                                        && from.splitColumns()
                                                .contains(from.columns().get(origin)))
                                .anyMatch(this::mayReorder));
    }

    private boolean mayReorder(int origin) {
        ColumnType before = ColumnType.of(from.columns().get(origin));
        ColumnType after = ColumnType.of(slots.get(indexOf(origin)).column());
        return before.kind().isText()
                || !before.labels().isEmpty()
                || !(before.kind() == after.kind()
                        || (before.kind().isInteger() && after.kind().isInteger()));
    }

    private void clause() {
        if (words.accept("ADD")) {
            add();
        } else if (words.accept("DROP")) {
            if (!words.at(DdlReader.INDEX_WORDS)) {
                reversible = false;
                boolean optional = skipToName();
                int origin = origin(words.next(), optional);
                slots.removeIf(slot -> slot.origin() == origin);
            }
        } else if (words.accept("RENAME")) {
            if (words.at("COLUMN")) {
                rename();
            }
        } else if (words.at("CHANGE", "MODIFY")) {
            redefine();
        } else if (words.at("ALTER")) {
            altersColumn = true;
        } else {
            tableOptions();
        }
    }

    private void add() {
        if (words.at(DdlReader.INDEX_WORDS) || words.at("PARTITION")) {
            return;
        }
        boolean optional = skipToName();
        reversible &= !optional;
        boolean several = words.accept("(");
        do {
            if (words.at(DdlReader.INDEX_WORDS)) {
                while (!words.atItemEnd()) {
                    words.skipTerm();
                }
            } else {
                ColumnDefinition definition = ColumnDefinition.read(words, alter);
                if (!optional || origin(definition.name(), true) == NEW) {
                    definitions.add(new Defined(NEW, definition));
                }
            }
        } while (several && words.accept(","));
        words.skip(")");
    }

    private void rename() {
        reversible = false;
        boolean optional = skipToName();
        int origin = origin(words.next(), optional);
        words.skip("TO");
        if (origin != NEW) {
            SourceColumn old = from.columns().get(origin);
            slots.set(indexOf(origin), successor(origin, words.next(), old, old.attributes()));
        }
    }

    private void redefine() {
        reversible = false;
        boolean renames = words.next().equalsIgnoreCase("CHANGE");
        boolean optional = skipToName();
        String oldName = renames ? words.next() : null;
        ColumnDefinition definition = ColumnDefinition.read(words, alter);
        int origin = origin(Objects.requireNonNullElse(oldName, definition.name()), optional);
        if (origin != NEW) {
            definitions.add(new Defined(origin, definition));
        }
    }

    private void tableOptions() {
        while (!words.atItemEnd()) {
            if (words.at("CHARACTER", "CHAR", "CHARSET", "COLLATE")) {
                reversible = false;
                defaultCharset = ColumnDefinition.readCharset(words);
            } else {
                words.skipTerm();
            }
        }
        if (defaultCharset.equals("default")) {
            throw new IllegalArgumentException("the database's character set at that time is not logged");
        }
    }

    /** Says whether the clause has MariaDB's IF [NOT] EXISTS. */
    private boolean skipToName() {
        words.skip("COLUMN");
        boolean optional = words.at("IF");
        words.skip("IF", "NOT", "EXISTS");
        return optional;
    }

    private Slot slot(Defined defined) {
        ColumnDefinition definition = defined.definition();
        String charset = Objects.requireNonNullElse(definition.charset(), defaultCharset);
        String type = charset.equals("binary")
                ? definition.type().replaceFirst("^(var)?char", "$1binary").replaceFirst("^(\\w*)text", "$1blob")
                : definition.type();
        boolean inKey = from.key().contains(defined.origin());
        if (inKey && definition.nullable() && from.attributes().containsKey(UniqueKeys.INDEX)) {
            throw new IllegalArgumentException(
                    "its unique key may now hold NULL, and so no longer identifies its rows");
        }
        boolean nullable = definition.nullable() && !inKey;
        SourceColumn column =
                catalog.column(from.id(), definition.name(), type, charset, nullable, definition.autoIncrement());
        Map<String, String> attributes = new HashMap<>(column.attributes());
        if (defined.origin() == NEW) {
            attributes.put(SourceColumn.ID, newId(column.name()));
            if (definition.fillsNull() && !altersColumn) {
                attributes.put(SourceColumn.ADDED_AS_NULL, "true");
            }
            return new Slot(
                    NEW, new SourceColumn(column.name(), column.type(), nullable, column.sourceType(), attributes));
        }
        SourceColumn old = from.columns().get(defined.origin());
        // A definition that only repeats the column is then no change.
        for (String kept : List.of(SourceColumn.ID, SourceColumn.ADDED_AS_NULL, SourceColumn.COMMENT)) {
            Optional.ofNullable(old.attributes().get(kept)).ifPresent(value -> attributes.put(kept, value));
        }
        boolean numbered = definition.autoIncrement() && !old.attributes().containsKey(MySqlCatalog.AUTO_INCREMENT);
        if (numbered) {
            attributes.put(
                    SourceColumn.REWRITE_CAUSE,
                    "column %s became AUTO_INCREMENT, which numbers its zeros and NULLs without logging them"
                            .formatted(old.name()));
        }
        int rewrites = old.rewrites() + (numbered || mayRewrite(old, column) ? 1 : 0);
        if (rewrites > 0) {
            attributes.put(SourceColumn.REWRITES, Integer.toString(rewrites));
        }
        return successor(defined.origin(), column.name(), column, attributes);
    }

    /** The column under the name that the statement gives it. Names ignore case, so another spelling renames nothing. */
    private Slot successor(int origin, String written, SourceColumn shape, Map<String, String> attributes) {
        SourceColumn old = from.columns().get(origin);
        boolean renamed = !written.equalsIgnoreCase(old.name());
        Map<String, String> identified = new HashMap<>(attributes);
        if (renamed) {
            identified.put(SourceColumn.ID, old.id());
        }
        return new Slot(
                origin,
                new SourceColumn(
                        renamed ? written : old.name(),
                        shape.type(),
                        shape.nullable(),
                        shape.sourceType(),
                        identified));
    }

    /** No column has had it: the version is new, and no name ends in a blank. */
    private String newId(String name) {
        return name + " " + (from.version() + 1) + " ";
    }

    /** Where a strict session would fail, a lenient one replaces NULLs and characters that the new set lacks. */
    private boolean mayRewrite(SourceColumn old, SourceColumn column) {
        String charset = column.attributes().getOrDefault(MySqlCatalog.CHARSET, "utf8mb4");
        boolean losesCharacters =
                !charset.equals("utf8mb4") && !charset.equals(old.attributes().get(MySqlCatalog.CHARSET));
        boolean losesNulls = old.nullable() && !column.nullable();
        boolean fillsNulls = ColumnType.of(column).kind() == ColumnType.Kind.TIMESTAMP;
        return alter.strict() ? losesNulls && fillsNulls : losesNulls || losesCharacters;
    }

    private void place(Defined defined) {
        String after = defined.definition().after();
        if (defined.origin() != NEW && after == null) {
            return;
        }
        Slot slot = defined.origin() == NEW ? slot(defined) : slots.remove(indexOf(defined.origin()));
        int index = after == null
                ? slots.size()
                : after.isEmpty() ? 0 : find(other -> other.column().name().equalsIgnoreCase(after)) + 1;
        slots.add(index, slot);
    }

    private TableSchema schema() {
        List<Integer> origins = slots.stream().map(Slot::origin).toList();
        Map<String, String> attributes = new HashMap<>(from.attributes());
        attributes.put(MySqlCatalog.CHARSET, defaultCharset);
        return new TableSchema(
                from.id(),
                from.version() + 1,
                slots.stream().map(Slot::column).toList(),
                from.key().stream()
                        .filter(origins::contains)
                        .map(origins::indexOf)
                        .toList(),
                from.logsWholeOldRow(),
                attributes);
    }

    private int origin(String name, boolean optional) {
        int origin = IntStream.range(0, from.columns().size())
                .filter(i -> from.columns().get(i).name().equalsIgnoreCase(name))
                .findFirst()
                .orElse(NEW);
        if (origin == NEW && !optional) {
            throw new IllegalArgumentException("the job does not know the column " + name);
        }
        return origin;
    }

    private int indexOf(int origin) {
        return find(slot -> slot.origin() == origin);
    }

    private int find(Predicate<Slot> wanted) {
        return IntStream.range(0, slots.size())
                .filter(i -> wanted.test(slots.get(i)))
                .findFirst()
                .orElseThrow(() -> new IllegalArgumentException("it refers to a column that is not there"));
    }
}
