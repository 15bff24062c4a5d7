package io.cdcstream.tvf;

import static io.cdcstream.tvf.Amendments.NEW_JOB;

import io.cdcstream.change.TableId;
import io.cdcstream.change.TableSchema;
import io.cdcstream.sql.KeyValues;
import io.cdcstream.sql.Report;
import java.time.ZoneId;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import org.jspecify.annotations.Nullable;

/** The rules by which the {@code FROM ... TO} of ALTER JOB merges into a job's own. */
public final class FromToAmendment {
    private FromToAmendment() {}

    /** Throws if the report then holds any problem. */
    public static FromTo merge(FromTo job, FromTo given, Report report) {
        if (given.type() != job.type()) {
            report.refuse(
                    "The source type can't be modified: it is %s."
                            .formatted(job.type().name()),
                    "Create another job.");
        }
        if (!given.to().sql().equals(job.to().sql())) {
            report.refuse(
                    "The target database can't be modified: the job writes TO %s."
                            .formatted(job.to().sql()),
                    "Create another job.");
        }
        FromTo merged = new FromTo(
                job.type(),
                merge(job.source(), given.source(), report),
                job.to().withKeys(merge(job.to().keys(), given.to().keys(), report)));
        report.throwIfRefused();
        return merged;
    }

    private static KeyValues merge(KeyValues job, KeyValues given, Report report) {
        Map<String, String> stored = byKey(job, report);
        Map<String, String> values = byKey(given, report);
        Map<String, String> merged = Amendments.merge(stored, values);
        return merged.equals(stored) ? job : new KeyValues(List.copyOf(merged.entrySet()));
    }

    private static Map<String, String> byKey(KeyValues keys, Report report) {
        Map<String, String> values = new LinkedHashMap<>();
        for (Map.Entry<String, String> entry : keys.entries()) {
            String key = TableKeys.normalize(entry.getKey());
            if (values.put(key, entry.getValue()) != null) {
                KeyValues.refuseRepeated(KeyValues.shown(key), report);
            }
        }
        return values;
    }

    /** Refuses what would make it another job: its position, slot and rows belong to these. */
    public static void checkFixed(DatabaseArguments job, ZoneId zone, DatabaseArguments now, Report report) {
        SourceSettings before = job.source();
        SourceSettings after = now.source();
        boolean postgres = before.type() == SourceType.POSTGRES;
        if (postgres) {
            requireSame(Parameters.DATABASE, before.database(), after.database(), report);
        }
        requireSame(
                postgres ? Parameters.SCHEMA : Parameters.DATABASE,
                job.tables().namespaces(),
                now.tables().namespaces(),
                report);
        requireSame(Parameters.SLOT_NAME, before.slot(), after.slot(), report);
        requireSame(Parameters.PUBLICATION_NAME, before.publication(), after.publication(), report);
        requireSame(Parameters.SHARD_NAME, job.shardName(), now.shardName(), report);
        requireSame(Parameters.SHARD_COLUMNS, job.shardColumns(), now.shardColumns(), report);
        if (!job.offset().equals(now.offset())) {
            report.refuse("The offset in source properties cannot be modified in ALTER JOB.", Amendments.MOVE);
        }
        Amendments.checkValueOptions(before, zone, after, report);
    }

    /** Refuses {@code table.*} keys that would treat a table which stays in the job otherwise than so far. */
    public static void checkTables(TableSelection job, TableSelection now, List<TableSchema> tables, Report report) {
        for (TableSchema schema : tables) {
            TableId table = schema.id();
            if (!now.selects(table)) {
                continue;
            }
            if (!job.targetName(table).equals(now.targetName(table)) || job.merges(table) != now.merges(table)) {
                refuseTableKey(table, TableKeys.TARGET_TABLE, report);
            }
            if (!job.keptColumns(schema).equals(now.keptColumns(schema))) {
                refuseTableKey(table, TableKeys.EXCLUDE_COLUMNS, report);
            }
        }
    }

    private static void refuseTableKey(TableId table, String setting, Report report) {
        refuseFixed(
                TableKeys.key(new NamePatterns.Name(table.name()), setting),
                "The job has %s already. Take it out with exclude_tables and let the job run; then add it again."
                        .formatted(table),
                report);
    }

    private static void requireSame(
            Parameter<?> parameter, @Nullable Object before, @Nullable Object after, Report report) {
        if (!Objects.equals(before, after)) {
            refuseFixed(parameter.key(), NEW_JOB, report);
        }
    }

    private static void refuseFixed(String key, String fix, Report report) {
        report.refuse("The %s property cannot be modified in ALTER JOB.".formatted(key), fix);
    }
}
