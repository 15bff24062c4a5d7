package io.cdcstream.tvf;

import io.cdcstream.change.SourceColumn;
import io.cdcstream.change.TableId;
import io.cdcstream.change.TableSchema;
import io.cdcstream.error.ErrorCode;
import io.cdcstream.error.Problem;
import io.cdcstream.sql.Report;
import io.cdcstream.sql.Spelling;
import io.cdcstream.tvf.NamePatterns.Name;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.regex.Pattern;
import java.util.stream.Stream;

/**
 * The tables and columns that a job of the form {@code FROM ... TO} takes, and their names at the other end.
 *
 * @param include empty for all tables
 */
public record TableSelection(NamePatterns namespaces, NamePatterns include, NamePatterns exclude, TableKeys keys) {
    /** Of gh-ost, pt-online-schema-change, Spirit, Vitess, OnlineSchemaChange and LHM. */
    private static final Pattern WORK_TABLE =
            Pattern.compile("(?s)_.+_(gho|ghc|ghk|del|new|old|chkpnt)|_vt_.*|__osc_.*|lhm[an]_.*");

    private static final int MOST_NAMES_SHOWN = 20;

    public boolean hasNamespace(String namespace) {
        return namespaces.matches(namespace);
    }

    /** A table that include_tables names in full is taken, whatever else is said about it. */
    public boolean selects(TableId table) {
        return hasNamespace(table.namespace())
                && (include.spellsOut(table)
                        || (matchesPatterns(table)
                                && !WORK_TABLE.matcher(table.name()).matches()));
    }

    private boolean matchesPatterns(TableId table) {
        return (include.isEmpty() || include.matches(table)) && !exclude.matches(table);
    }

    public String targetName(TableId table) {
        return keys.targetOf(table);
    }

    /** Whether a pattern lets tables that are yet to come lead to the same target as this one. */
    public boolean merges(TableId table) {
        return namespaces.mayBeSeveral() || keys.merges(targetName(table));
    }

    /** The key, and the other columns that exclude_columns does not name. In the source's order. */
    public List<SourceColumn> keptColumns(TableSchema schema) {
        NamePatterns excluded = keys.excludedOf(schema.id());
        List<SourceColumn> key = schema.keyColumns();
        return schema.columns().stream()
                .filter(column -> key.contains(column)
                        || excluded.entries().stream().noneMatch(name -> names(name, column, schema)))
                .toList();
    }

    /** Whether exclude_columns surely names the column, be it one that is yet to come. */
    public boolean excludes(TableId table, String column) {
        return keys.excludedOf(table).entries().stream().anyMatch(name -> name.matches(column));
    }

    /** PostgreSQL allows columns that differ only in case, so the exact spelling wins. */
    private static boolean names(Name name, SourceColumn column, TableSchema schema) {
        return schema.indexOf(name.text()) >= 0
                ? name.text().equals(column.name())
                : lower(name).matches(column.name().toLowerCase(Locale.ROOT));
    }

    /** The selected ones among all tables of the namespaces, for a new job. Throws if the report then holds any problem. */
    public List<TableId> choose(List<TableId> all, Report report) {
        return choose(all, new TableSelection(namespaces, NamePatterns.NONE, NamePatterns.NONE, keys), report);
    }

    /** The same for a job that is altered. Names that it had before may be of tables that are gone. */
    public List<TableId> choose(List<TableId> all, TableSelection before, Report report) {
        List<TableId> chosen = all.stream().filter(this::selects).toList();
        if (all.isEmpty()) {
            refuse(
                    "No tables found in database %s.".formatted(namespaces),
                    "Check the name and its letter case, and that the account may read the tables.",
                    report);
        } else {
            added(include, before.include).forEach(name -> checkIncluded(name, all, report));
            added(exclude, before.exclude).forEach(name -> checkExcluded(name, all, report));
            if (chosen.isEmpty() && !report.refused()) {
                refuse(
                        "Can not found match table in database %s.".formatted(namespaces),
                        "Correct include_tables or exclude_tables, in which only * is a wildcard. " + listing(all),
                        report);
            }
        }
        report.throwIfRefused();
        Stream.concat(keys.targets().keySet().stream(), keys.excludedColumns().keySet().stream())
                .forEach(name -> checkConfigured(name, chosen, report));
        report.throwIfRefused();
        all.stream()
                .filter(table -> matchesPatterns(table) && !selects(table))
                .forEach(table -> report.warn(
                        "%s is left out, as the work table of an online schema change. To copy it, name it in include_tables."
                                .formatted(table)));
        return chosen;
    }

    private static Stream<Name> added(NamePatterns now, NamePatterns before) {
        return now.entries().stream().filter(name -> !before.entries().contains(name));
    }

    private void checkIncluded(Name name, List<TableId> all, Report report) {
        if (all.stream().anyMatch(name::matches)) {
            return;
        }
        if (name.isPattern()) {
            report.warn("'%s' in include_tables matches no table yet.".formatted(name));
        } else {
            refuse(
                    "Can not found match table in database %s for '%s' in include_tables.".formatted(namespaces, name),
                    name.text().matches("(?s).*[%?\\[|].*") ? "Only * is a wildcard." : suggest(name, all),
                    report);
        }
    }

    /** A slip here would copy what was meant to stay out. */
    private static void checkExcluded(Name name, List<TableId> all, Report report) {
        if (all.stream().anyMatch(name::matches)) {
            return;
        }
        if (matchesInOtherCase(name, all)) {
            refuseCase("'%s' in exclude_tables".formatted(name), report);
        } else {
            report.warn("'%s' in exclude_tables matches no table. Only * is a wildcard.".formatted(name));
        }
    }

    private static void checkConfigured(Name name, List<TableId> chosen, Report report) {
        if (chosen.stream().anyMatch(name::matches)) {
            return;
        }
        if (matchesInOtherCase(name, chosen)) {
            refuseCase("The key table.%s".formatted(name), report);
        } else {
            report.warn("The key table.%s matches none of the job's tables.".formatted(name));
        }
    }

    private static boolean matchesInOtherCase(Name name, List<TableId> tables) {
        return tables.stream()
                .map(table -> new TableId(
                        table.namespace().toLowerCase(Locale.ROOT), table.name().toLowerCase(Locale.ROOT)))
                .anyMatch(lower(name)::matches);
    }

    private static void refuseCase(String what, Report report) {
        refuse(what + " matches a table only in another letter case.", "Spell it as the source does.", report);
    }

    /** Checks exclude_columns against the chosen tables. A column that a pattern names need not be in each of them. */
    public void checkColumns(List<TableSchema> schemas, Report report) {
        checkColumns(schemas, Map.of(), report);
    }

    /** The same for a job that is altered. Columns that it excluded before may be gone. */
    public void checkColumns(List<TableSchema> schemas, TableSelection before, Report report) {
        checkColumns(schemas, before.keys.excludedColumns(), report);
    }

    private void checkColumns(List<TableSchema> schemas, Map<Name, NamePatterns> before, Report report) {
        keys.excludedColumns().forEach((table, columns) -> {
            List<TableSchema> matching = schemas.stream()
                    .filter(schema -> table.matches(schema.id()))
                    .toList();
            for (Name column : added(columns, before.getOrDefault(table, NamePatterns.NONE))
                    .toList()) {
                matching.forEach(schema -> checkNotKey(column, schema, report));
                if (!matching.isEmpty()
                        && !column.isPattern()
                        && matching.stream().noneMatch(has -> has(has, column))) {
                    refuseUnknown(column, table, matching.get(0), report);
                }
            }
        });
    }

    private static boolean has(TableSchema schema, Name name) {
        return schema.leftOut().containsKey(name.text())
                || schema.columns().stream().anyMatch(column -> names(name, column, schema));
    }

    private static void checkNotKey(Name name, TableSchema schema, Report report) {
        schema.keyColumns().stream()
                .filter(column -> names(name, column, schema))
                .forEach(column -> report.refuse(
                        "Column '%s' of %s is a primary key column and cannot be excluded."
                                .formatted(column.name(), schema.id()),
                        "Take it out of exclude_columns."));
    }

    private static void refuseUnknown(Name column, Name table, TableSchema schema, Report report) {
        report.refuse(
                ErrorCode.UNKNOWN_COLUMN,
                new Problem(
                        "Column '%s' of exclude_columns does not exist in table %s.".formatted(column, table),
                        Spelling.suggest(
                                column.text(),
                                schema.columns().stream()
                                        .map(SourceColumn::name)
                                        .toList())));
    }

    private static String suggest(Name name, List<TableId> all) {
        return Spelling.nearest(name.text(), all.stream().map(TableId::name).toList())
                .map(nearest -> "Did you mean '" + nearest + "'?")
                .orElseGet(() -> listing(all));
    }

    private static String listing(List<TableId> all) {
        List<String> names = all.stream().map(TableId::name).distinct().toList();
        return "The tables are: %s%s."
                .formatted(
                        String.join(", ", names.subList(0, Math.min(names.size(), MOST_NAMES_SHOWN))),
                        names.size() > MOST_NAMES_SHOWN ? " and " + (names.size() - MOST_NAMES_SHOWN) + " more" : "");
    }

    private static Name lower(Name name) {
        return new Name(name.text().toLowerCase(Locale.ROOT));
    }

    private static void refuse(String cause, String fix, Report report) {
        report.refuse(ErrorCode.UNKNOWN_TABLE, new Problem(cause, fix));
    }
}
