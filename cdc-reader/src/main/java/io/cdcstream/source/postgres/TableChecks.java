package io.cdcstream.source.postgres;

import static java.util.Objects.requireNonNull;
import static java.util.stream.Collectors.groupingBy;
import static java.util.stream.Collectors.toMap;

import io.cdcstream.change.SourceColumn;
import io.cdcstream.change.TableId;
import io.cdcstream.change.TableSchema;
import io.cdcstream.error.Problem;
import io.cdcstream.source.Findings;
import io.cdcstream.source.Keyless;
import io.cdcstream.source.ReadRequest;
import io.cdcstream.source.SourceConfig;
import io.cdcstream.source.jdbc.Connections;
import java.sql.Connection;
import java.sql.SQLException;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.TreeMap;
import java.util.function.Function;
import java.util.function.Predicate;

/**
 * Checks that tables can be read exactly, and that publishing them cannot make the application's writes fail. What many
 * of them lack is said once.
 */
final class TableChecks {
    private static final String ACCESS = """
            SELECT oid::int8, has_schema_privilege(relnamespace, 'USAGE'), has_table_privilege(oid, 'SELECT'),
                pg_has_role(relowner, 'USAGE'), relowner::regrole::text, pg_get_userbyid(relowner) = current_user,
                row_security_active(oid), relkind = 'r' AND relhassubclass AND EXISTS (SELECT FROM pg_inherits WHERE inhparent = c.oid)
            FROM pg_class c WHERE oid = ANY (?::oid[])""";

    /** A partition numbers its columns by itself, so those of its identity are given by the table's numbers. */
    private static final String PARTS = """
            SELECT t.oid::int8, c.oid::regclass::text, c.relkind = 'f', c.relpersistence <> 'p', c.relreplident = 'f',
                array_to_string(ARRAY(
                    SELECT whole.attnum FROM pg_index i
                    JOIN pg_attribute own ON own.attrelid = c.oid AND own.attnum = ANY (%s)
                    JOIN pg_attribute whole ON whole.attrelid = t.oid AND whole.attname = own.attname
                    WHERE indrelid = c.oid
                        AND CASE c.relreplident WHEN 'd' THEN indisprimary WHEN 'i' THEN indisreplident END), ' ')
            FROM pg_class t, LATERAL (WITH RECURSIVE %s SELECT oid FROM tree WHERE kind <> 'p') part,
                LATERAL (SELECT * FROM pg_class WHERE oid = part.oid OFFSET 0) c
            WHERE t.oid = ANY (?::oid[]) ORDER BY 2""".formatted(Catalog.INDEX_COLUMNS, Catalog.TREE_OF_T);

    private static final Map<String, String> OTHER_KINDS =
            Map.of("v", "view", "m", "materialized view", "f", "foreign table");

    /** @param mayOwn whether the role is the owner, or a member of it */
    private record Access(
            TableId table,
            boolean usage,
            boolean select,
            boolean mayOwn,
            String owner,
            boolean isOwner,
            boolean rowSecurity,
            boolean inherited) {}

    /** The table itself, or one of its partitions. */
    private record Part(
            long table, String name, boolean foreign, boolean unlogged, boolean fullIdentity, List<Integer> identity) {}

    private final SourceConfig.Postgres config;
    private final ReadRequest request;
    private final boolean readsLog;
    private final Connection connection;
    private final Findings findings;
    private final String role;

    TableChecks(SourceConfig.Postgres config, ReadRequest request, Connection connection, Findings findings) {
        this.config = config;
        this.request = request;
        this.readsLog = request.offset().readsLog();
        this.connection = connection;
        this.findings = findings;
        this.role = Sql.name(config.endpoint().user());
    }

    /** Gives those that are tables. */
    List<Description> run() throws SQLException {
        List<Description> tables = describe();
        String oids = Catalog.oids(tables.stream().map(Description::schema).toList());
        checkAccess(tables, oids);

        checkKeyless(tables);
        Map<Long, List<Part>> parts = Connections.query(
                        connection,
                        PARTS,
                        row -> new Part(
                                row.getLong(1),
                                row.getString(2),
                                row.getBoolean(3),
                                row.getBoolean(4),
                                row.getBoolean(5),
                                ColumnNumbers.parse(row.getString(6))),
                        oids)
                .stream()
                .collect(groupingBy(Part::table));
        boolean twins = AmbiguousKeys.hasTwins(connection);
        for (Description table : tables) {
            List<Part> own = parts.getOrDefault(Catalog.oid(table.schema()), List.of());
            findings.warnings()
                    .addAll(AmbiguousKeys.warnings(
                            table.schema(), twins, config.endpoint().zone()));
            checkGenerated(table, own.stream().anyMatch(Part::fullIdentity));
            if (readsLog) {
                checkLogging(table, own);
            }
        }
        return tables;
    }

    private List<Description> describe() throws SQLException {
        Map<TableId, Description> described = Description.of(connection, request.tables());
        List<Description> tables = new ArrayList<>();
        for (TableId id : request.tables()) {
            Description table = described.get(id);
            if (table == null) {
                findings.problems().add(Catalog.missing(connection, id));
            } else if (OTHER_KINDS.containsKey(table.kind())) {
                problem(
                        "%s is a %s, which has no primary key and no logged changes."
                                .formatted(id, OTHER_KINDS.get(table.kind())),
                        "Name the table that holds its rows.");
            } else {
                tables.add(table);
            }
        }
        return tables;
    }

    private void checkAccess(List<Description> described, String oids) throws SQLException {
        Map<Long, TableId> ids = described.stream()
                .collect(toMap(table -> Catalog.oid(table.schema()), Description::id, (one, same) -> one));
        List<Access> tables = new ArrayList<>(Connections.query(
                connection,
                ACCESS,
                row -> new Access(
                        requireNonNull(ids.get(row.getLong(1))),
                        row.getBoolean(2),
                        row.getBoolean(3),
                        row.getBoolean(4),
                        row.getString(5),
                        row.getBoolean(6),
                        row.getBoolean(7),
                        row.getBoolean(8)),
                oids));
        tables.sort(Comparator.comparing(access -> access.table().toString()));

        by(tables, access -> access.table().namespace()).forEach((schema, within) -> checkReading(schema, within));
        List<TableId> hidden = ids(tables, Access::rowSecurity);
        if (!hidden.isEmpty()) {
            String grant = "ALTER ROLE %s BYPASSRLS".formatted(role);
            findings.grants().add(grant);
            problem(
                    "Row-level security hides rows of %s from the role %s.".formatted(Advice.some(hidden), role),
                    "Run " + grant + ".");
        }
        if (readsLog && config.publication().ours()) {
            by(tables, Access::owner).forEach(this::checkOwning);
        }
        for (TableId parent : ids(tables, Access::inherited)) {
            findings.warnings()
                    .add(new Problem(
                            "Other tables inherit from %s, and their rows are not read with it.".formatted(parent),
                            "Read each of them as a table of its own."));
        }
    }

    private void checkReading(String schema, List<Access> tables) {
        String usage = "GRANT USAGE ON SCHEMA %s TO %s".formatted(Sql.name(schema), role);
        findings.grants().add(usage);
        if (!tables.get(0).usage()) {
            problem("The role %s may not use schema %s.".formatted(role, schema), "Run " + usage + ".");
        }
        findings.grants().add(grantSelect(schema, ids(tables, access -> true)));
        List<TableId> unreadable = ids(tables, access -> !access.select());
        if (!unreadable.isEmpty()) {
            problem(
                    "The role %s may not read %s.".formatted(role, Advice.some(unreadable)),
                    "Run " + grantSelect(schema, unreadable) + ".");
        }
    }

    private String grantSelect(String schema, List<TableId> tables) {
        return "GRANT SELECT ON %s TO %s"
                .formatted(
                        tables.size() > Advice.MOST_NAMED
                                ? "ALL TABLES IN SCHEMA " + Sql.name(schema)
                                : Sql.names(tables),
                        role);
    }

    private void checkOwning(String owner, List<Access> tables) {
        if (tables.size() <= Advice.MOST_NAMED) {
            tables.forEach(access ->
                    findings.grants().add("ALTER TABLE %s OWNER TO %s".formatted(Sql.name(access.table()), role)));
        } else if (!tables.get(0).isOwner()) {
            findings.grants().add("GRANT %s TO %s".formatted(owner, role));
        }
        if (tables.get(0).mayOwn()) {
            return;
        }
        List<TableId> ids = ids(tables, access -> true);
        problem(
                "Only the owner of %s, %s, may publish %s."
                        .formatted(Advice.some(ids), owner, ids.size() == 1 ? "it" : "them"),
                request.again()
                        ? "Run GRANT %s TO %s.".formatted(owner, role)
                        : ("Have the owner run CREATE PUBLICATION <name> FOR TABLE %s WITH (publish_via_partition_root ="
                                        + " true) and give that name as publication_name; or run GRANT %s TO %s.")
                                .formatted(ids.size() > Advice.MOST_NAMED ? "<tables>" : Sql.names(ids), owner, role));
    }

    private void checkKeyless(List<Description> tables) throws SQLException {
        List<TableSchema> keyless = tables.stream()
                .filter(table -> table.key() == null)
                .map(Description::schema)
                .toList();
        String splitKey = request.splitKey();
        Set<SourceColumn> unsortable = new HashSet<>();
        for (TableSchema table : keyless) {
            SourceColumn column =
                    splitKey == null ? null : Keyless.column(table, splitKey).orElse(null);
            if (column != null && !isSortable(column)) {
                unsortable.add(column);
            }
        }
        findings.problems().addAll(Keyless.problems(keyless, splitKey, column -> !unsortable.contains(column)));
    }

    private boolean isSortable(SourceColumn column) throws SQLException {
        try {
            Sql.execute(
                    connection,
                    "SELECT FROM (SELECT NULL::%s AS v) one WHERE false ORDER BY v".formatted(column.sourceType()));
            return true;
        } catch (SQLException e) {
            if (Connector.hasState(e, Connector.UNDEFINED_FUNCTION)) {
                return false;
            }
            throw e;
        }
    }

    private void checkGenerated(Description table, boolean fullIdentity) throws SQLException {
        int version = Catalog.version(connection);
        for (Description.Attribute column : table.attributes()) {
            if (column.isLogged(version)) {
                continue;
            }
            String cause = Catalog.notLogged(version, column.name(), table.id());
            if (table.key() != null && table.key().columns().contains(column.number())) {
                problem(cause + ", which is part of its primary key.", "Give the table a key of ordinary columns.");
            } else if (readsLog && fullIdentity && version >= Catalog.PUBLISHES_GENERATED) {
                problem(
                        cause
                                + ", and with REPLICA IDENTITY FULL it would refuse all updates once the table is published.",
                        "Make the column STORED, or run ALTER TABLE %s REPLICA IDENTITY DEFAULT."
                                .formatted(Sql.name(table.id())));
            }
        }
    }

    private void checkLogging(Description table, List<Part> parts) {
        Description.Key key = table.key();
        if (key != null && key.deferrable()) {
            problem(
                    "The primary key of %s is deferrable, so it does not identify rows in the log."
                            .formatted(table.id()),
                    "Replace it with one that is NOT DEFERRABLE.");
        }
        if (key == null
                && request.splitKey() != null
                && !table.schema().logsWholeOldRow()
                && parts.stream().allMatch(Part::fullIdentity)) {
            problem(
                    "%s has no key, and does not log whole old rows as its partitions do.".formatted(table.id()),
                    "Run ALTER TABLE %s REPLICA IDENTITY FULL.".formatted(Sql.name(table.id())));
        }
        for (Part part : parts) {
            if (part.foreign()) {
                problem(
                        "The partition %s is a foreign table, whose changes are not logged.".formatted(part.name()),
                        "Detach it.");
            } else if (part.unlogged()) {
                problem(
                        "%s is UNLOGGED, so its changes never reach the log.".formatted(part.name()),
                        "Run ALTER TABLE %s SET LOGGED.".formatted(part.name()));
            } else if (key == null && request.splitKey() != null && !part.fullIdentity()) {
                problem(
                        "%s has no key, so once it is published PostgreSQL would refuse its updates and deletes."
                                .formatted(part.name()),
                        "Run ALTER TABLE %s REPLICA IDENTITY FULL.".formatted(part.name()));
            } else if (key != null && !part.fullIdentity() && !part.identity().containsAll(key.columns())) {
                problem(
                        "The replica identity of %s does not hold its %s, so updates and deletes cannot be followed."
                                .formatted(part.name(), key.primary() ? "primary key" : "unique key " + key.index()),
                        "Run ALTER TABLE %s REPLICA IDENTITY %s.".formatted(part.name(), identityFor(table, key)));
            }
        }
    }

    private static String identityFor(Description table, Description.Key key) {
        if (key.primary()) {
            return "DEFAULT (or FULL)";
        }
        return Catalog.isPartitioned(table.schema())
                ? "FULL"
                : "USING INDEX %s (or FULL)".formatted(Sql.name(key.index()));
    }

    private static Map<String, List<Access>> by(List<Access> tables, Function<Access, String> subject) {
        return new TreeMap<>(tables.stream().collect(groupingBy(subject)));
    }

    private static List<TableId> ids(List<Access> tables, Predicate<Access> chosen) {
        return tables.stream().filter(chosen).map(Access::table).toList();
    }

    private void problem(String cause, String fix) {
        findings.problems().add(new Problem(cause, fix));
    }
}
