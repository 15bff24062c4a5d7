package io.cdcstream.source.postgres;

import static java.util.stream.Collectors.toMap;

import io.cdcstream.change.Position;
import io.cdcstream.change.TableId;
import io.cdcstream.change.TableSchema;
import io.cdcstream.error.CdcException;
import io.cdcstream.error.Problem;
import io.cdcstream.source.Findings;
import io.cdcstream.source.ReadRequest;
import io.cdcstream.source.SourceConfig;
import io.cdcstream.source.StartOffset;
import io.cdcstream.source.jdbc.Connections;
import java.sql.Connection;
import java.sql.SQLException;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/** Checks the slot and the publication, and that they cover the offset. */
final class LogObjectChecks {
    /** Going through JSON reads columns that older versions lack. */
    private static final String PUBLICATION = """
            SELECT pubinsert AND pubupdate AND pubdelete AND pubtruncate, pubviaroot, to_jsonb(p) ->> 'pubgencols' = 's'
            FROM pg_publication p WHERE pubname::text = ?""";

    private static final String MEMBERS = """
            SELECT schemaname, tablename, to_jsonb(t) ->> 'rowfilter' IS NOT NULL, to_jsonb(r) ->> 'prattrs' IS NOT NULL
            FROM pg_publication_tables t JOIN pg_publication p USING (pubname)
            JOIN pg_namespace n ON nspname = schemaname JOIN pg_class c ON relnamespace = n.oid AND relname = tablename
            LEFT JOIN pg_publication_rel r ON prpubid = p.oid AND prrelid = c.oid
            WHERE pubname::text = ?""";

    private static final String NESTED = """
            SELECT DISTINCT c.oid::regclass::text FROM pg_class c, pg_partition_ancestors(c.oid)
            WHERE c.oid = ANY (?::oid[]) AND relispartition AND relid <> c.oid AND (relid = ANY (?::oid[]) OR relid IN (
                SELECT prrelid FROM pg_publication_rel JOIN pg_publication p ON p.oid = prpubid WHERE pubname::text = ?))""";

    private record Publication(boolean allOperations, boolean viaRoot, boolean generatedColumns) {}

    private record Member(TableId table, boolean rowFilter, boolean columnList) {}

    private final SourceConfig.Postgres config;
    private final ReadRequest request;
    private final Connection connection;
    private final Findings findings;
    private final String slotName;
    private final String publicationName;

    LogObjectChecks(SourceConfig.Postgres config, ReadRequest request, Connection connection, Findings findings) {
        this.config = config;
        this.request = request;
        this.connection = connection;
        this.findings = findings;
        this.slotName = config.slot().name();
        this.publicationName = config.publication().name();
    }

    void run(List<Description> tables, boolean standby) throws SQLException {
        Catalog.Slot slot = checkSlot();
        Optional<Publication> publication = publication();
        if (config.publication().ours()) {
            checkOurPublication(publication.isPresent(), tables);
        } else if (publication.isPresent()) {
            checkUsersPublication(publication.get(), tables);
        } else {
            problem(
                    "publication does not exist: %s, in database %s.".formatted(publicationName, config.database()),
                    "Run CREATE PUBLICATION %s FOR TABLE %s, or leave publication_name out."
                            .formatted(Sql.name(publicationName), Sql.names(request.tables())));
        }
        if (request.offset() == StartOffset.Keyword.EARLIEST) {
            problem("Invalid value for key 'offset': earliest, which is for MySQL.", "Use initial, latest or an LSN.");
        } else if (request.offset() instanceof StartOffset.At at && !standby) {
            checkOffset(at.position(), slot);
            checkPublishedAtOffset(tables);
        }
    }

    void runForJoining(List<Description> tables) throws SQLException {
        Publication publication = publication().orElse(null);
        if (publication == null) {
            problem("Publication %s was dropped.".formatted(publicationName), Advice.COPY_AGAIN);
        } else if (config.publication().ours()) {
            checkNesting(tables);
        } else {
            checkUsersPublication(publication, tables);
        }
    }

    private Optional<Publication> publication() throws SQLException {
        return Connections.query(
                        connection,
                        PUBLICATION,
                        row -> new Publication(row.getBoolean(1), row.getBoolean(2), row.getBoolean(3)),
                        publicationName)
                .stream()
                .findFirst();
    }

    /** Gives the user's slot, if it can be read. */
    private Catalog.@Nullable Slot checkSlot() throws SQLException {
        Catalog.Slot slot = Catalog.slot(connection, slotName).orElse(null);
        String create = "SELECT pg_create_logical_replication_slot('%s', 'pgoutput') in database %s"
                .formatted(slotName, config.database());
        if (config.slot().ours()) {
            if (slot != null && !request.again()) {
                problem(
                        "Replication slot %s, which this job would create, already exists.".formatted(slotName),
                        "If nothing uses it, run SELECT pg_drop_replication_slot('%s').".formatted(slotName));
            }
        } else if (slot == null) {
            problem(
                    "replication slot does not exist: %s.".formatted(slotName),
                    "Run " + create + ", or leave slot_name out.");
        } else if (!slot.plugin().equals("pgoutput") || !slot.database().equals(config.database())) {
            problem(
                    slot.plugin().isEmpty()
                            ? "Replication slot %s is a physical slot.".formatted(slotName)
                            : "Replication slot %s decodes database %s with %s, not %s with pgoutput."
                                    .formatted(slotName, slot.database(), slot.plugin(), config.database()),
                    "Name a pgoutput slot of this database, or leave slot_name out.");
        } else if (slot.twoPhase()) {
            problem(
                    "Replication slot %s has two_phase on, so it sends transactions that may yet be rolled back."
                            .formatted(slotName),
                    "Run SELECT pg_copy_logical_replication_slot('%1$s', '%1$s_copy') and name the copy, which has it off."
                            .formatted(slotName));
        } else if (slot.invalidated()) {
            problem(
                    "Replication slot invalidated: the server no longer keeps the log for %s.".formatted(slotName),
                    "Drop it, then run " + create + ".");
        } else {
            if (slot.holder() != 0 && !request.adHoc() && !request.again()) {
                problem(
                        "Replication slot %s is in use by process %d.".formatted(slotName, slot.holder()),
                        "Stop that reader, or give this job a slot of its own.");
            }
            return slot;
        }
        return null;
    }

    private void checkOurPublication(boolean exists, List<Description> tables) throws SQLException {
        String grant = "GRANT CREATE ON DATABASE %s TO %s"
                .formatted(
                        Sql.name(config.database()), Sql.name(config.endpoint().user()));
        findings.grants().add(grant);
        if (Sql.firstRow(connection, "SELECT 1 WHERE has_database_privilege(current_database(), 'CREATE')")
                .isEmpty()) {
            problem(
                    "The role may not create a publication in database %s.".formatted(config.database()),
                    "Run " + grant + ", or give an existing one as publication_name.");
        }
        if (exists && !request.again()) {
            problem(
                    "Publication %s, which this job would create, already exists.".formatted(publicationName),
                    "If nothing uses it, run DROP PUBLICATION %s.".formatted(Sql.name(publicationName)));
        }
        checkNesting(tables);
    }

    private void checkNesting(List<Description> tables) throws SQLException {
        String oids = Catalog.oids(tables.stream().map(Description::schema).toList());
        for (String partition :
                Connections.query(connection, NESTED, row -> row.getString(1), oids, oids, publicationName)) {
            problem("%s is a partition of another table that is read.".formatted(partition), "Leave it out.");
        }
    }

    private void checkUsersPublication(Publication publication, List<Description> tables) throws SQLException {
        if (!publication.allOperations()) {
            alter("does not publish every kind of change", "SET (publish = 'insert, update, delete, truncate')");
        }
        List<TableId> missing = new ArrayList<>();
        Map<TableId, Member> members = Connections.query(
                        connection,
                        MEMBERS,
                        row -> new Member(
                                new TableId(row.getString(1), row.getString(2)), row.getBoolean(3), row.getBoolean(4)),
                        publicationName)
                .stream()
                .collect(toMap(Member::table, member -> member, (one, same) -> one));
        for (Description described : tables) {
            TableSchema table = described.schema();
            Member member = members.get(table.id());
            if (Catalog.isPartitioned(table) && !publication.viaRoot()) {
                alter(
                        "does not publish the partitions of %s as that table".formatted(table.id()),
                        "SET (publish_via_partition_root = true)");
            } else if (member == null) {
                missing.add(table.id());
            } else if (member.rowFilter() || member.columnList()) {
                alter(
                        "has a %s for %s".formatted(member.rowFilter() ? "row filter" : "column list", table.id()),
                        "DROP TABLE %1$s; ALTER PUBLICATION %2$s ADD TABLE %1$s"
                                .formatted(Sql.name(table.id()), Sql.name(publicationName)));
            }
            if (!publication.generatedColumns()
                    && described.attributes().stream()
                            .anyMatch(column -> !column.generated().isEmpty() && table.indexOf(column.name()) >= 0)) {
                alter("leaves out the generated columns of " + table.id(), "SET (publish_generated_columns = stored)");
            }
        }
        if (!missing.isEmpty()) {
            alter("is missing required tables: " + Advice.some(missing), "ADD TABLE " + Sql.names(missing));
        }
    }

    private void checkOffset(Position position, Catalog.@Nullable Slot slot) throws SQLException {
        Lsn offset;
        try {
            offset = Lsn.of(position);
        } catch (CdcException e) {
            problem(e.getMessage(), "");
            return;
        }
        if (config.slot().ours() || config.publication().ours()) {
            problem(
                    "PostgreSQL can give the changes after LSN %s only from a slot and a publication that existed then."
                            .formatted(offset),
                    "Name both with slot_name and publication_name, or use offset 'latest'.");
        } else if (slot != null && !offset.reaches(slot.confirmed())) {
            problem(
                    "Replication slot %s does not cover LSN %s: it has moved on to %s."
                            .formatted(slotName, offset, slot.confirmed()),
                    "Start at that position or later.");
        }
        Lsn end = Wal.insertPosition(connection);
        if (!end.reaches(offset)) {
            problem(
                    "LSN %s lies beyond the end of the log, %s.".formatted(offset, end),
                    "Use an offset only with the server that it came from.");
        }
    }

    /** The server leaves a change out if its table was not published at the time, and nothing marks the gap. */
    private void checkPublishedAtOffset(List<Description> tables) throws SQLException {
        List<TableSchema> recent = Catalog.publishedRecently(
                connection, tables.stream().map(Description::schema).toList(), slotName, publicationName);
        if (!recent.isEmpty()) {
            findings.warnings()
                    .add(new Problem(
                            ("Publication %s was altered, or got %s, so recently that it may have been after the offset."
                                            + " Changes between the two would be missing.")
                                    .formatted(
                                            publicationName,
                                            Advice.some(recent.stream()
                                                    .map(TableSchema::id)
                                                    .toList())),
                            Problem.VERIFY));
        }
    }

    private void alter(String fault, String clause) {
        problem(
                "Publication %s %s.".formatted(publicationName, fault),
                "Run ALTER PUBLICATION %s %s.".formatted(Sql.name(publicationName), clause));
    }

    private void problem(String cause, String fix) {
        findings.problems().add(new Problem(cause, fix));
    }
}
