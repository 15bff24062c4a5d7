package io.cdcstream.target.embedded;

import io.cdcstream.error.CdcException;
import io.cdcstream.target.embedded.dialect.Assignment;
import io.cdcstream.target.embedded.dialect.Dialect;
import io.cdcstream.target.embedded.dialect.Inputs;
import io.cdcstream.target.embedded.dialect.Use;
import io.cdcstream.target.embedded.dialect.Value;
import io.cdcstream.tvf.ResultSchema;
import java.util.List;
import java.util.Locale;
import java.util.Set;
import java.util.TreeSet;
import org.jspecify.annotations.Nullable;

/** Doris's rules for a table's definition, so that one which is accepted here can be taken to a cluster. */
final class TableRules {
    private static final int MAX_NAME_LENGTH = 64;
    private static final int MAX_COLUMN_NAME_LENGTH = 256;
    private static final String RESERVED_PREFIX = "__DORIS_";

    private TableRules() {}

    static void check(TableDefinition table, Scope scope) {
        checkName("table", table.name().name());
        Set<String> names = new TreeSet<>(String.CASE_INSENSITIVE_ORDER);
        for (ColumnDefinition column : table.columns()) {
            checkColumnName(column.name());
            if (!names.add(column.name())) {
                throw Refusals.invalid(
                        "Duplicate column name '%s'.".formatted(column.name()), "Column names ignore letter case.");
            }
            checkDefault(column, scope);
        }
        for (ColumnDefinition column : table.key()) {
            String objection = keyObjection(column);
            if (objection != null) {
                throw Refusals.invalid(
                        objection, "A key may be a whole number, DECIMAL, DATE, DATETIME, CHAR or VARCHAR(65533).");
            }
        }
        checkLayout(table);
        TableProperties.check(table);
    }

    /** The kind is "table" or "database". */
    static void checkName(String kind, String name) {
        if (!isPrintable(name, MAX_NAME_LENGTH)) {
            throw Refusals.invalid(
                    "Incorrect %s name '%s'.".formatted(kind, name),
                    "Use 1 to %s characters, with no control character and no blank at the end."
                            .formatted(MAX_NAME_LENGTH));
        }
    }

    /** Why the column cannot be in a key, or null if it can. */
    static @Nullable String keyObjection(ColumnDefinition column) {
        String place = "key column[%s].".formatted(column.name());
        return switch (column.type().kind()) {
            case FLOAT, DOUBLE -> "Float or double can not used as a key, use decimal instead: " + place;
            case STRING -> "String Type should not be used in " + place;
            case JSON -> "JsonType type should not be used in " + place;
            case ARRAY -> "Array can only be used in the non-key column, not in " + place;
            default -> null;
        };
    }

    private static void checkColumnName(String name) {
        if (name.toUpperCase(Locale.ROOT).startsWith(RESERVED_PREFIX)) {
            throw Refusals.invalid(
                    "Incorrect column name '%s': names that start with %s are reserved."
                            .formatted(name, RESERVED_PREFIX),
                    "A UNIQUE KEY table has %s without declaring it.".formatted(ResultSchema.DELETE_SIGN));
        }
        if (!isPrintable(name, MAX_COLUMN_NAME_LENGTH)) {
            throw Refusals.invalid(
                    "Incorrect column name '%s'.".formatted(name),
                    "Use 1 to %s characters, with no control character and no blank at the end."
                            .formatted(MAX_COLUMN_NAME_LENGTH));
        }
    }

    private static boolean isPrintable(String name, int maxLength) {
        return !name.isEmpty()
                && name.length() <= maxLength
                && !name.endsWith(" ")
                && name.chars().noneMatch(Character::isISOControl);
    }

    private static void checkDefault(ColumnDefinition column, Scope scope) {
        ColumnDefinition.Default fallback = column.defaultValue();
        boolean clock = fallback != null && fallback.clock();
        if (column.refreshed() && !clock) {
            throw Refusals.invalid(
                    "Column '%s' has ON UPDATE CURRENT_TIMESTAMP without that default.".formatted(column.name()),
                    "Add DEFAULT CURRENT_TIMESTAMP.");
        }
        if (fallback == null) {
            return;
        }

        Dialect dialect = scope.dialect();
        Value value = dialect.expression(fallback.expression(), Inputs.NONE, Use.STATEMENT);
        if (clock && !TypeChanges.isExact(value.type(), column.type())) {
            throw invalidDefault(
                    column, "%s is a %s, which %s cannot hold".formatted(fallback.text(), value.type(), column.type()));
        }
        Assignment assignment = dialect.assign(value, column.toColumn());
        if (assignment.misfit() != null
                && Boolean.parseBoolean(scope.connection().value("SELECT " + assignment.misfit()))) {
            throw invalidDefault(column, assignment.rule());
        }
    }

    private static CdcException invalidDefault(ColumnDefinition column, String reason) {
        return Refusals.invalid(
                "Invalid default value for '%s': %s.".formatted(column.name(), reason),
                "Change the default or the type.");
    }

    private static void checkLayout(TableDefinition table) {
        Layout layout = table.layout();
        if (layout.buckets().equals("0")) {
            throw Refusals.invalid("The number of buckets must be greater than 0.", "Write BUCKETS AUTO.");
        }
        if (!table.model().keyed()) {
            return;
        }
        if (layout.hashColumns().isEmpty()) {
            throw Refusals.invalid(
                    "Create unique keys table should not contain random distribution desc.",
                    "Write DISTRIBUTED BY HASH with key columns.");
        }
        requireKeys(table, layout.hashColumns(), "Distribution column[%s] is not key column.");
        requireKeys(
                table,
                layout.partitionColumns(),
                "A UNIQUE KEY table's partition column must be KEY column, and '%s' is not.");
    }

    private static void requireKeys(TableDefinition table, List<Integer> columnIds, String cause) {
        for (int id : columnIds) {
            ColumnDefinition column = table.column(id);
            if (!table.isKey(column)) {
                throw Refusals.invalid(
                        cause.replace("%s", column.name()), "Add it to the UNIQUE KEY, or use a key column.");
            }
        }
    }
}
