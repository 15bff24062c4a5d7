package io.cdcstream.tvf;

import static io.cdcstream.tvf.Parameters.DATABASE;
import static io.cdcstream.tvf.Parameters.OFFSET;
import static io.cdcstream.tvf.Parameters.SCHEMA;

import io.cdcstream.source.StartOffset;
import io.cdcstream.sql.KeyValues;
import io.cdcstream.sql.Report;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/**
 * The checked arguments of a job of the form {@code FROM ... TO}.
 *
 * @param shardColumns whether every table gets them, and not only those that a pattern merges
 * @param shardName tells this job's rows from those of another server with the same names
 * @param to its keys are unchecked, unless it is a database
 * @param targetKeys empty unless the destination is a database
 */
public record DatabaseArguments(
        SourceSettings source,
        StartOffset offset,
        Arguments.Snapshot snapshot,
        OnTruncate onTruncate,
        SchemaChangeBehavior behavior,
        TableSelection tables,
        boolean shardColumns,
        @Nullable String shardName,
        FromTo.Destination to,
        TargetKeys targetKeys)
        implements JobArguments {

    /** Checks all that can be checked without the source. Throws if the report then holds any problem. */
    public static DatabaseArguments parse(FromTo given, Report report) {
        List<Map.Entry<String, String>> plain = given.source().entries().stream()
                .filter(entry -> !TableKeys.isOne(entry.getKey()))
                .toList();
        GivenValues values = GivenValues.ofDatabaseForm(given.type(), new KeyValues(plain), report);
        TableKeys keys = TableKeys.parse(given.source(), report);
        TargetKeys targetKeys = given.to() instanceof FromTo.ToDatabase
                ? TargetKeys.parse(given.to().keys(), report)
                : TargetKeys.NONE;
        Parameter<String> namespace = given.type() == SourceType.POSTGRES ? SCHEMA : DATABASE;
        Optional<NamePatterns> namespaces = values.find(namespace).flatMap(NamePatterns::parse);
        if (namespaces.isEmpty() && values.has(namespace)) {
            report.refuse(values.invalid(namespace), "Give a name, a list of names or a pattern with *.");
        }
        checkPostgresDatabase(given.type(), values, report);
        if (!values.has(OFFSET)) {
            report.warn("offset is not given, so it is latest, and the rows that the tables hold now are not copied."
                    + " To copy them, give \"offset\" = \"initial\".");
        }
        SourceSettings source = SourceChecks.settings(values, Arguments.Use.JOB, report);
        String shardName = values.find(Parameters.SHARD_NAME).orElse(null);
        return new DatabaseArguments(
                source,
                values.get(Parameters.OFFSET_OR_LATEST),
                Arguments.snapshot(values),
                values.get(Parameters.ON_TRUNCATE_OR_APPLY),
                values.get(Parameters.SCHEMA_CHANGE_BEHAVIOR),
                new TableSelection(
                        namespaces.orElseThrow(),
                        values.find(Parameters.INCLUDE_TABLES).orElse(NamePatterns.NONE),
                        values.find(Parameters.EXCLUDE_TABLES).orElse(NamePatterns.NONE),
                        keys),
                values.get(Parameters.SHARD_COLUMNS) || shardName != null,
                shardName,
                given.to(),
                targetKeys);
    }

    private static void checkPostgresDatabase(SourceType type, GivenValues values, Report report) {
        if (type != SourceType.POSTGRES || !values.has(DATABASE)) {
            return;
        }
        String database = values.get(DATABASE);
        String inUrl = values.find(Parameters.JDBC_URL)
                .flatMap(text -> JdbcUrl.parse(text, new Report()))
                .map(JdbcUrl::database)
                .orElse("");
        if (database.contains("*")) {
            report.refuse(
                    values.invalid(DATABASE),
                    "A PostgreSQL job reads one database. Create one for each, with \"shard_columns\" = \"true\".");
        } else if (!inUrl.isEmpty() && !inUrl.equals(database)) {
            report.refuse(
                    "database is '%s', but jdbc_url names the database '%s'.".formatted(database, inUrl),
                    "Make them the same.");
        }
    }
}
