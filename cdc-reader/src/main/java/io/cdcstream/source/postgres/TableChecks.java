package io.cdcstream.source.postgres;

import io.cdcstream.change.TableId;
import io.cdcstream.change.TableSchema;
import io.cdcstream.error.Problem;
import io.cdcstream.source.Findings;
import io.cdcstream.source.SourceConfig;
import io.cdcstream.source.StartOffset;
import io.cdcstream.source.jdbc.Connections;
import java.sql.Connection;
import java.sql.SQLException;
import java.util.List;
import java.util.Map;
import java.util.Optional;

/** Checks that one table can be read exactly, and that publishing it cannot make the application's writes fail. */
final class TableChecks {
    private static final String ACCESS = """
            SELECT has_schema_privilege(relnamespace, 'USAGE'), has_table_privilege(oid, 'SELECT'),
                pg_has_role(relowner, 'USAGE'), relowner::regrole::text, row_security_active(oid),
                EXISTS (SELECT FROM pg_constraint WHERE conrelid = c.oid AND contype = 'p' AND condeferrable),
                relkind = 'r' AND EXISTS (SELECT FROM pg_inherits WHERE inhparent = c.oid)
            FROM pg_class c WHERE oid = ?::int8::oid""";

    /** An index serves as the identity if its key holds the primary key's columns. */
    private static final String PARTS = "WITH RECURSIVE " + Catalog.TREE + """
            SELECT oid::regclass::text, relkind = 'f', relpersistence <> 'p', relreplident = 'f',
                relreplident IN ('d', 'f') OR relreplident = 'i' AND EXISTS (
                    SELECT FROM pg_index i JOIN pg_constraint k ON k.conrelid = i.indrelid AND k.contype = 'p'
                    WHERE i.indrelid = c.oid AND i.indisreplident AND k.conkey <@ (i.indkey::int2[])[0:i.indnkeyatts - 1])
            FROM tree JOIN pg_class c USING (oid) WHERE relkind <> 'p' ORDER BY 1""";

    private record Access(
            boolean usage,
            boolean select,
            boolean owned,
            String owner,
            boolean rowSecurity,
            boolean deferrableKey,
            boolean inherited) {}

    /** The table itself, or one of its partitions. */
    private record Part(String name, boolean foreign, boolean unlogged, boolean fullIdentity, boolean logsKey) {}

    private final SourceConfig.Postgres config;
    private final boolean readsLog;
    private final Connection connection;
    private final Findings findings;
    private final TableId id;
    private final String name;
    private final String role;

    TableChecks(
            SourceConfig.Postgres config, StartOffset offset, Connection connection, Findings findings, TableId id) {
        this.config = config;
        this.readsLog = offset.readsLog();
        this.connection = connection;
        this.findings = findings;
        this.id = id;
        this.name = Sql.name(id);
        this.role = Sql.name(config.endpoint().user());
    }

    /** Gives the table's schema, if it is a table. */
    Optional<TableSchema> run() throws SQLException {
        Catalog.Table table = Catalog.table(connection, id).orElse(null);
        if (table == null) {
            findings.problems().add(Catalog.missing(connection, id));
            return Optional.empty();
        }
        String otherKind = Map.of("v", "view", "m", "materialized view", "f", "foreign table")
                .get(table.kind());
        if (otherKind != null) {
            problem(
                    "%s is a %s, which has no primary key and no logged changes.".formatted(id, otherKind),
                    "Name the table that holds its rows.");
            return Optional.empty();
        }
        TableSchema schema = Catalog.describe(connection, id);
        Access access = Connections.query(
                        connection,
                        ACCESS,
                        row -> new Access(
                                row.getBoolean(1),
                                row.getBoolean(2),
                                row.getBoolean(3),
                                row.getString(4),
                                row.getBoolean(5),
                                row.getBoolean(6),
                                row.getBoolean(7)),
                        table.oid())
                .get(0);
        List<Part> parts = Connections.query(
                connection,
                PARTS,
                row -> new Part(
                        row.getString(1), row.getBoolean(2), row.getBoolean(3), row.getBoolean(4), row.getBoolean(5)),
                table.oid());
        List<Catalog.Attribute> attributes = Catalog.attributes(connection, table.oid());
        checkAccess(access);
        checkKey(schema, attributes, access);
        checkGenerated(attributes, parts.stream().anyMatch(Part::fullIdentity));
        if (readsLog) {
            parts.forEach(this::checkLogging);
        }
        if (access.inherited()) {
            warn(
                    "Other tables inherit from %s, and their rows are not read with it.".formatted(id),
                    "Give each of them a job of its own.");
        }
        return Optional.of(schema);
    }

    private void checkAccess(Access access) {
        require(
                access.usage(),
                "The role %s may not use schema %s.".formatted(role, id.namespace()),
                "GRANT USAGE ON SCHEMA %s TO %s".formatted(Sql.name(id.namespace()), role));
        require(
                access.select(),
                "The role %s may not read %s.".formatted(role, id),
                "GRANT SELECT ON %s TO %s".formatted(name, role));
        if (access.rowSecurity()) {
            require(
                    false,
                    "Row-level security hides rows of %s from the role %s.".formatted(id, role),
                    "ALTER ROLE %s BYPASSRLS".formatted(role));
        }
        if (readsLog && config.publication().ours()) {
            findings.grants().add("ALTER TABLE %s OWNER TO %s".formatted(name, role));
            if (!access.owned()) {
                problem(
                        "Only the owner of %s, %s, may publish it.".formatted(id, access.owner()),
                        ("Have the owner run CREATE PUBLICATION <name> FOR TABLE %s WITH (publish_via_partition_root ="
                                        + " true) and give that name as publication_name; or run GRANT %s TO %s.")
                                .formatted(name, access.owner(), role));
            }
        }
    }

    private void checkKey(TableSchema schema, List<Catalog.Attribute> attributes, Access access) throws SQLException {
        if (attributes.stream().allMatch(attribute -> attribute.keyPlace() == 0)) {
            problem(
                    "%s has no primary key.".formatted(id),
                    "Run ALTER TABLE %s ADD PRIMARY KEY (...).".formatted(name));
        }
        if (readsLog && access.deferrableKey()) {
            problem(
                    "The primary key of %s is deferrable, so it does not identify rows in the log.".formatted(id),
                    "Replace it with one that is NOT DEFERRABLE.");
        }
        findings.warnings()
                .addAll(AmbiguousKeys.warnings(
                        connection, schema, config.endpoint().zone()));
    }

    private void checkGenerated(List<Catalog.Attribute> attributes, boolean fullIdentity) throws SQLException {
        int version = Catalog.version(connection);
        for (Catalog.Attribute column : attributes) {
            if (column.isLogged(version)) {
                continue;
            }
            String cause = Catalog.notLogged(version, column, id);
            if (column.keyPlace() > 0) {
                problem(cause + ", which is part of its primary key.", "Give the table a key of ordinary columns.");
            } else if (readsLog && fullIdentity && version >= Catalog.PUBLISHES_GENERATED) {
                problem(
                        cause
                                + ", and with REPLICA IDENTITY FULL it would refuse all updates once the table is published.",
                        "Make the column STORED, or run ALTER TABLE %s REPLICA IDENTITY DEFAULT.".formatted(name));
            }
        }
    }

    private void checkLogging(Part part) {
        if (part.foreign()) {
            problem(
                    "The partition %s is a foreign table, whose changes are not logged.".formatted(part.name()),
                    "Detach it.");
        } else if (part.unlogged()) {
            problem(
                    "%s is UNLOGGED, so its changes never reach the log.".formatted(part.name()),
                    "Run ALTER TABLE %s SET LOGGED.".formatted(part.name()));
        } else if (!part.logsKey()) {
            problem(
                    "The replica identity of %s does not hold its primary key, so updates and deletes cannot be followed."
                            .formatted(part.name()),
                    "Run ALTER TABLE %s REPLICA IDENTITY DEFAULT (or FULL).".formatted(part.name()));
        }
    }

    private void require(boolean held, String cause, String grant) {
        findings.grants().add(grant);
        if (!held) {
            problem(cause, "Run " + grant + ".");
        }
    }

    private void problem(String cause, String fix) {
        findings.problems().add(new Problem(cause, fix));
    }

    private void warn(String cause, String fix) {
        findings.warnings().add(new Problem(cause, fix));
    }
}
