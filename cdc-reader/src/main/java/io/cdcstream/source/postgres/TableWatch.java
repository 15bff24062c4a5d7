package io.cdcstream.source.postgres;

import static java.util.Objects.requireNonNull;

import com.fasterxml.jackson.core.type.TypeReference;
import com.fasterxml.jackson.databind.ObjectMapper;
import io.cdcstream.change.TableId;
import io.cdcstream.change.TableSchema;
import io.cdcstream.error.CdcException;
import io.cdcstream.error.ErrorCode;
import io.cdcstream.source.DurableFiles;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardCopyOption;
import java.nio.file.StandardOpenOption;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.TreeMap;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/**
 * Notices what changes a table's content, or ends its publication, with no trace in the log.
 *
 * <p>The {@link CatalogFacts} of the job's start are in the table's schema. Once they have changed harmlessly, the
 * current ones are in a file of the work folder.
 */
final class TableWatch {
    private static final String BASELINE = "facts";
    private static final ObjectMapper JSON = new ObjectMapper();

    private final CatalogFacts catalog;
    private final Path file;
    private Map<String, String> known;

    /** Rows were replaced before this point, which is in order if the log holds a TRUNCATE of the whole table. */
    private @Nullable Lsn truncationDue;

    private TableWatch(CatalogFacts catalog, Path file, Map<String, String> known) {
        this.catalog = catalog;
        this.file = file;
        this.known = known;
    }

    static TableSchema withBaseline(CatalogFacts catalog, TableSchema table) {
        Map<String, String> attributes = new HashMap<>(table.attributes());
        attributes.put(BASELINE, JSON.valueToTree(catalog.read(table)).toString());
        return new TableSchema(
                table.id(), table.version(), table.columns(), table.key(), table.logsWholeOldRow(), attributes);
    }

    /** Empty for an ad-hoc read, which promises nothing about a target. */
    static Optional<TableWatch> open(CatalogFacts catalog, TableSchema table, Path workFolder) {
        String baseline = table.attributes().get(BASELINE);
        if (baseline == null) {
            return Optional.empty();
        }
        Path file = workFolder.resolve("facts-%s-%x.json".formatted(Catalog.oid(table), baseline.hashCode()));
        try {
            String json = Files.exists(file) ? Files.readString(file) : baseline;
            return Optional.of(new TableWatch(
                    catalog, file, JSON.readValue(json, new TypeReference<TreeMap<String, String>>() {})));
        } catch (IOException e) {
            throw DurableFiles.failure(file, e);
        }
    }

    /** Throws if the target can no longer be kept equal. {@code position} is how far the log has been read. */
    void inspect(TableSchema table, Lsn position, Supplier<Lsn> logEnd) {
        Map<String, String> now = catalog.read(table);
        if (!now.containsKey(CatalogFacts.TABLE)) {
            throw stop("%s was dropped. Any table that has its name now is another one.".formatted(table.id()));
        }
        List<String> changed = known.keySet().stream()
                .filter(fact -> !Objects.equals(known.get(fact), now.get(fact)))
                .toList();
        changed.forEach(fact -> requireHarmless(table, fact, now.get(fact)));
        now.keySet().stream()
                .filter(fact -> CatalogFacts.kind(fact).equals(CatalogFacts.PARTITION) && !known.containsKey(fact))
                .forEach(fact -> requireAttachedEmpty(table, CatalogFacts.subject(fact)));

        Map<String, String> next = new TreeMap<>(now);
        String suspicion = null;
        for (String fact : changed) {
            Optional<String> replaced = replacedRows(table, fact, changed.contains(CatalogFacts.SHAPE));
            suspicion = replaced.orElse(suspicion);
            // The log reports a dropped column, unless one of the same name follows first.
            if (replaced.isPresent() || isCapturedColumn(table, fact)) {
                next.put(fact, known.get(fact));
            }
        }
        if (suspicion == null) {
            truncationDue = null;
        } else if (truncationDue == null) {
            truncationDue = logEnd.get();
        } else if (position.reaches(truncationDue)) {
            throw stop(suspicion + ", which the log does not report.");
        }
        remember(next);
    }

    /** The log has delivered a TRUNCATE, now visible, which gave the table or each of its partitions a new file. */
    void truncated(TableSchema table) {
        Map<String, String> next = new TreeMap<>(known);
        catalog.read(table).forEach((fact, value) -> {
            if (fact.equals(CatalogFacts.FILE) || CatalogFacts.kind(fact).equals(CatalogFacts.PARTITION)) {
                next.replace(fact, value);
            }
        });
        truncationDue = null;
        remember(next);
    }

    private void requireHarmless(TableSchema table, String fact, @Nullable String now) {
        TableId id = table.id();
        switch (CatalogFacts.kind(fact)) {
            case CatalogFacts.FILE, CatalogFacts.SHAPE -> {
                // Either alone says nothing about the rows.
            }
            case CatalogFacts.TABLE -> throw renamed("%s was renamed to %s.".formatted(id, now));
            case CatalogFacts.LOGGED -> throw stop("%s or one of its partitions was made UNLOGGED.".formatted(id));
            case CatalogFacts.KEY -> throw stop("The primary key of %s was changed or dropped.".formatted(id));
            case CatalogFacts.COLUMN -> {
                if (now != null && isCapturedColumn(table, fact)) {
                    throw stop("The column %s of %s was replaced by another of that name."
                            .formatted(CatalogFacts.subject(fact), id));
                }
            }
            case CatalogFacts.LABEL -> {
                if (now != null) {
                    throw renamed("The enum label '%s', used by %s, was renamed to '%s'."
                            .formatted(known.get(fact), id, now));
                }
            }
            case CatalogFacts.PARTITION -> {
                if (now == null) {
                    throw stop("A partition of %s (OID %s) was detached or dropped, which the log does not report."
                            .formatted(id, CatalogFacts.subject(fact)));
                }
            }
            default ->
                throw stop(
                        "Publication %s was dropped or altered, or %s was taken out of it, so changes may be missing."
                                .formatted(catalog.publication(), id));
        }
    }

    private void requireAttachedEmpty(TableSchema table, String oid) {
        CatalogFacts.Partition partition = catalog.partition(oid).orElse(null);
        if (partition != null && catalog.hasRowsOlderThan(partition.attached(), table, partition)) {
            throw stop("%s was attached to %s with rows in it, which the log does not report."
                    .formatted(partition.name(), table.id()));
        }
    }

    /** What happened to the rows, if the fact is a new file that does not hold the old ones. */
    private Optional<String> replacedRows(TableSchema table, String fact, boolean otherColumns) {
        if (CatalogFacts.kind(fact).equals(CatalogFacts.PARTITION)) {
            return catalog.partition(CatalogFacts.subject(fact))
                    .filter(partition -> !catalog.hasRowsOlderThan(partition.lastAltered(), table, partition))
                    .map(partition -> "The partition %s of %s was truncated or rewritten"
                            .formatted(partition.name(), table.id()));
        }
        // A rewrite that comes with other columns reaches the job as a schema change.
        return fact.equals(CatalogFacts.FILE) && !otherColumns && catalog.wasRewritten(table)
                ? Optional.of("ALTER TABLE rewrote the rows of " + table.id())
                : Optional.empty();
    }

    private static boolean isCapturedColumn(TableSchema table, String fact) {
        return CatalogFacts.kind(fact).equals(CatalogFacts.COLUMN) && table.indexOf(CatalogFacts.subject(fact)) >= 0;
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
            // Makes the new name durable too.
            DurableFiles.open(file).close();
        } catch (IOException e) {
            throw DurableFiles.failure(file, e);
        }
        known = facts;
    }

    private static CdcException stop(String cause) {
        return new CdcException(ErrorCode.UNSUPPORTED_CHANGE, cause, Advice.COPY_AGAIN);
    }

    private static CdcException renamed(String cause) {
        return new CdcException(
                ErrorCode.UNSUPPORTED_CHANGE, cause, "Rename it back and resume the job. Or: " + Advice.COPY_AGAIN);
    }
}
