package io.cdcstream.source.postgres;

import static java.util.Objects.requireNonNull;

import com.fasterxml.jackson.core.type.TypeReference;
import com.fasterxml.jackson.databind.ObjectMapper;
import io.cdcstream.change.TableId;
import io.cdcstream.change.TableSchema;
import io.cdcstream.error.CdcException;
import io.cdcstream.error.ErrorCode;
import io.cdcstream.source.jdbc.Connections;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardCopyOption;
import java.nio.file.StandardOpenOption;
import java.util.HashMap;
import java.util.Map;
import java.util.Optional;
import java.util.TreeMap;
import org.jspecify.annotations.Nullable;

/**
 * Notices in the catalog what changes a table's content, or ends its publication, with no trace in the log.
 *
 * <p>It compares facts, each a name such as {@code partition:16412} with a value. Those of the job's start are in the
 * table's schema; once they have changed harmlessly, the current ones are in a file of the work folder.
 */
final class TableWatch {
    private static final String BASELINE = "facts";
    private static final String PARTITION = "partition";
    private static final String COLUMN = "column";
    private static final ObjectMapper JSON = new ObjectMapper();

    private static final String FACTS = "WITH RECURSIVE " + Catalog.TREE + """
            , t AS (SELECT * FROM pg_class WHERE oid = ?::int8::oid),
            p AS (SELECT * FROM pg_publication WHERE pubname::text = ?),
            above (oid) AS (SELECT relid::oid FROM t, pg_partition_ancestors(t.oid) UNION SELECT oid FROM t),
            columns AS (SELECT attname, attnum, atttypid FROM pg_attribute, t
                        WHERE attrelid = t.oid AND attnum > 0 AND NOT attisdropped),
            types (oid) AS (
                SELECT atttypid FROM columns
                UNION
                SELECT greatest(typbasetype, typelem) FROM types JOIN pg_type USING (oid))
            SELECT 'table:', oid::regclass::text FROM t
            UNION ALL SELECT 'logged:', bool_and(relpersistence = 'p')::text FROM tree JOIN pg_class USING (oid)
            UNION ALL SELECT 'key:', conkey::text FROM pg_constraint, t
                WHERE conrelid = t.oid AND contype = 'p' AND NOT condeferrable
            UNION ALL SELECT 'column:' || attname, attnum::text FROM columns
            UNION ALL SELECT 'label:' || e.oid, enumlabel::text FROM pg_enum e JOIN types ON enumtypid = types.oid
            UNION ALL SELECT 'partition:' || c.oid, c.relfilenode::text FROM tree JOIN pg_class c USING (oid), t
                WHERE c.oid <> t.oid AND c.relkind <> 'p'
            UNION ALL SELECT 'publication:', concat_ws(' ', p.oid, pubinsert, pubupdate, pubdelete, pubtruncate,
                    pubviaroot AND (t.relkind = 'p' OR t.relispartition),
                    pubviaroot AND EXISTS (SELECT FROM pg_publication_rel JOIN above ON prrelid = above.oid
                                           WHERE prpubid = p.oid AND prrelid <> t.oid))
                FROM p, t
            UNION ALL SELECT 'member:' || r.oid, '' FROM pg_publication_rel r, p
                WHERE prpubid = p.oid AND prrelid IN (SELECT oid FROM above)
            """;
    private static final String SCHEMA_MEMBERS = """
            UNION ALL SELECT 'member:' || n.oid, '' FROM pg_publication_namespace n, p
                WHERE pnpubid = p.oid AND pnnspid IN (SELECT relnamespace FROM above JOIN pg_class USING (oid))""";

    /** Gives a query for rows of a partition that are older than a catalog row. It reads through the granted parent. */
    private static final String OLDER_ROWS = """
            SELECT c.oid::regclass::text, format(
                'SELECT 1 FROM %%s WHERE %%s AND tableoid = %%s
                 AND (age(xmin) > age(%%L::xid) OR xmin = %%4$L::xid AND cmin::text::int8 < %%s) LIMIT 1',
                ?::text, coalesce(pg_get_partition_constraintdef(c.oid), 'true'), c.oid, %1$s.xmin, %1$s.cmin)
            FROM pg_class c JOIN pg_inherits i ON i.inhrelid = c.oid WHERE c.oid = ?::int8::oid""";

    private record Probe(String partition, String sql) {}

    private final Connections pool;
    private final String publication;
    private final Path file;
    private Map<String, String> known;

    /** A partition was emptied before this point, which is in order if the log holds a TRUNCATE of the whole table. */
    private @Nullable Lsn truncationDue;

    private TableWatch(Connections pool, String publication, Path file, Map<String, String> known) {
        this.pool = pool;
        this.publication = publication;
        this.file = file;
        this.known = known;
    }

    static TableSchema withBaseline(Connections pool, TableSchema table, String publication) {
        Map<String, String> attributes = new HashMap<>(table.attributes());
        attributes.put(
                BASELINE, JSON.valueToTree(facts(pool, table, publication)).toString());
        return new TableSchema(
                table.id(), table.version(), table.columns(), table.key(), table.logsWholeOldRow(), attributes);
    }

    /** Empty for an ad-hoc read, which promises nothing about a target. */
    static Optional<TableWatch> open(Connections pool, TableSchema table, String publication, Path workFolder) {
        String baseline = table.attributes().get(BASELINE);
        if (baseline == null) {
            return Optional.empty();
        }
        Path file = workFolder.resolve("facts-%d-%x.json".formatted(Catalog.oid(table), baseline.hashCode()));
        try {
            String json = Files.exists(file) ? Files.readString(file) : baseline;
            return Optional.of(new TableWatch(
                    pool, publication, file, JSON.readValue(json, new TypeReference<TreeMap<String, String>>() {})));
        } catch (IOException e) {
            throw unwritable(file, e);
        }
    }

    /** Throws if the target can no longer be kept equal. {@code position} is how far the log has been read. */
    void inspect(TableSchema table, Lsn position) {
        Map<String, String> now = facts(pool, table, publication);
        if (!now.containsKey("table:")) {
            throw new CdcException(
                    ErrorCode.UNSUPPORTED_CHANGE,
                    "%s was dropped. Any table that has its name now is another one.".formatted(table.id()),
                    Advice.COPY_AGAIN);
        }
        Map<String, String> next = new TreeMap<>(now);
        String emptied = null;
        for (Map.Entry<String, String> fact : known.entrySet()) {
            String kind = fact.getKey().substring(0, fact.getKey().indexOf(':'));
            String subject = fact.getKey().substring(kind.length() + 1);
            String value = now.get(fact.getKey());
            if (fact.getValue().equals(value) || (kind.equals(COLUMN) && table.indexOf(subject) < 0)) {
                continue;
            }
            if (value == null && kind.equals(COLUMN)) {
                // The log reports a dropped column, unless one of the same name follows first.
                next.put(fact.getKey(), fact.getValue());
            } else if (value != null && kind.equals(PARTITION)) {
                Optional<Probe> probe = probe(table, subject, "c");
                if (probe.isPresent() && !finds(probe.get())) {
                    emptied = probe.get().partition();
                    next.put(fact.getKey(), fact.getValue());
                }
            } else if (value != null || !kind.equals("label")) {
                throw broken(table.id(), kind, subject, fact.getValue(), value);
            }
        }
        checkAttached(table, now);
        checkEmptied(table.id(), emptied, position);
        remember(next);
    }

    /** The log has delivered a TRUNCATE of the whole table, now visible, which gave each partition a new file. */
    void truncated(TableSchema table) {
        Map<String, String> next = new TreeMap<>(known);
        facts(pool, table, publication).forEach((name, value) -> {
            if (name.startsWith(PARTITION)) {
                next.replace(name, value);
            }
        });
        truncationDue = null;
        remember(next);
    }

    private void checkAttached(TableSchema table, Map<String, String> now) {
        for (String name : now.keySet()) {
            if (name.startsWith(PARTITION) && !known.containsKey(name)) {
                Optional<Probe> filled = probe(table, name.substring(PARTITION.length() + 1), "i")
                        .filter(this::finds);
                if (filled.isPresent()) {
                    throw new CdcException(
                            ErrorCode.UNSUPPORTED_CHANGE,
                            "%s was attached to %s with rows in it, which the log does not report."
                                    .formatted(filled.get().partition(), table.id()),
                            Advice.COPY_AGAIN);
                }
            }
        }
    }

    private void checkEmptied(TableId table, @Nullable String partition, Lsn position) {
        if (partition == null) {
            truncationDue = null;
        } else if (truncationDue == null) {
            truncationDue = pool.call(Wal::reachableEnd);
        } else if (position.reaches(truncationDue)) {
            throw new CdcException(
                    ErrorCode.UNSUPPORTED_CHANGE,
                    "The partition %s of %s was truncated or rewritten, which the log does not report."
                            .formatted(partition, table),
                    Advice.COPY_AGAIN);
        }
    }

    /** @param catalogRow {@code i} for the moment of attaching, {@code c} for that of the partition's new file */
    private Optional<Probe> probe(TableSchema table, String partition, String catalogRow) {
        return pool
                .query(
                        OLDER_ROWS.formatted(catalogRow),
                        row -> new Probe(row.getString(1), row.getString(2)),
                        Sql.name(table.id()),
                        Long.parseLong(partition))
                .stream()
                .findFirst();
    }

    private boolean finds(Probe probe) {
        return !pool.call(connection -> Sql.firstRow(connection, probe.sql())).isEmpty();
    }

    private CdcException broken(TableId table, String kind, String subject, String was, @Nullable String now) {
        String cause = switch (kind) {
            case "table" -> "%s was renamed to %s.".formatted(table, now);
            case "logged" -> "%s or one of its partitions was made UNLOGGED.".formatted(table);
            case "key" -> "The primary key of %s was changed or dropped.".formatted(table);
            case COLUMN -> "The column %s of %s was replaced by another of that name.".formatted(subject, table);
            case "label" -> "The enum label '%s', used by %s, was renamed to '%s'.".formatted(was, table, now);
            case PARTITION ->
                "A partition of %s (OID %s) was detached or dropped, which the log does not report."
                        .formatted(table, subject);
            default ->
                "Publication %s was dropped or altered, or %s was taken out of it, so changes may be missing."
                        .formatted(publication, table);
        };
        boolean reversible = kind.equals("table") || kind.equals("label");
        return new CdcException(
                ErrorCode.UNSUPPORTED_CHANGE,
                cause,
                (reversible ? "Rename it back and resume the job. Or: " : "") + Advice.COPY_AGAIN);
    }

    private void remember(Map<String, String> facts) {
        if (facts.equals(known)) {
            return;
        }
        try {
            Files.createDirectories(requireNonNull(file.getParent()));
            Path draft = Path.of(file + ".new");
            Files.write(
                    draft,
                    JSON.writeValueAsBytes(facts),
                    StandardOpenOption.CREATE,
                    StandardOpenOption.TRUNCATE_EXISTING,
                    StandardOpenOption.SYNC);
            Files.move(draft, file, StandardCopyOption.ATOMIC_MOVE);
        } catch (IOException e) {
            throw unwritable(file, e);
        }
        known = facts;
    }

    private static Map<String, String> facts(Connections pool, TableSchema table, String publication) {
        long oid = Catalog.oid(table);
        Map<String, String> facts = new TreeMap<>();
        pool.call(connection -> Connections.query(
                        connection,
                        FACTS + (Catalog.version(connection) >= 15 ? SCHEMA_MEMBERS : ""),
                        row -> Map.entry(row.getString(1), String.valueOf(row.getString(2))),
                        oid,
                        oid,
                        publication))
                .forEach(fact -> facts.put(fact.getKey(), fact.getValue()));
        return facts;
    }

    private static CdcException unwritable(Path file, IOException origin) {
        return new CdcException(
                ErrorCode.TARGET_UNAVAILABLE,
                "%s cannot be read or written: %s.".formatted(file, origin),
                "Check the data folder's disk and permissions.",
                origin);
    }
}
