package io.cdcstream.tvf;

import static io.cdcstream.tvf.Parameters.MAX_WAIT;
import static io.cdcstream.tvf.Parameters.OFFSET;
import static io.cdcstream.tvf.Parameters.ON_TRUNCATE;
import static io.cdcstream.tvf.Parameters.PARALLELISM;
import static io.cdcstream.tvf.Parameters.TABLE;

import io.cdcstream.change.SourceColumn;
import io.cdcstream.change.TableId;
import io.cdcstream.change.TableSchema;
import io.cdcstream.data.Column;
import io.cdcstream.source.ReadRequest;
import io.cdcstream.source.StartOffset;
import io.cdcstream.sql.KeyValues;
import io.cdcstream.sql.Report;
import java.time.Duration;
import java.time.ZoneOffset;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** The checked arguments of one {@code cdc_stream} call. Nothing that reads rows sees their text. */
public record Arguments(
        SourceSettings source,
        TableId table,
        StartOffset offset,
        Snapshot snapshot,
        boolean deleteSign,
        boolean metadata,
        Duration maxWait,
        OnTruncate onTruncate)
        implements JobArguments {

    /** Where the call stands. */
    public enum Use {
        JOB,
        QUERY
    }

    /** How the table is copied. */
    public record Snapshot(
            int splitRows,
            int parallelism,
            boolean backfill,
            @Nullable String splitKey) {}

    /** Checks all that can be checked without the source. Throws if the report then holds any problem. */
    public static Arguments parse(KeyValues given, Use use, Report report) {
        GivenValues values = GivenValues.ofCall(given, report);
        checkTable(values, report);
        SourceSettings source = SourceChecks.settings(values, use, report);
        boolean deleteSign = values.get(Parameters.DELETE_SIGN);
        return new Arguments(
                source,
                new TableId(values.find(Parameters.SCHEMA).orElse(source.database()), values.get(TABLE)),
                values.get(OFFSET),
                snapshot(values),
                deleteSign,
                values.get(Parameters.METADATA),
                Duration.ofSeconds(values.get(MAX_WAIT)),
                values.find(ON_TRUNCATE).orElse(deleteSign ? OnTruncate.STOP : OnTruncate.IGNORE));
    }

    static Snapshot snapshot(GivenValues values) {
        return new Snapshot(
                values.get(Parameters.SPLIT_SIZE),
                values.get(PARALLELISM),
                !values.get(Parameters.SKIP_BACKFILL),
                values.find(Parameters.SPLIT_KEY).orElse(null));
    }

    /** Checks what depends on the source's table. */
    public void checkAgainst(TableSchema schema, Report report) {
        List<String> key = schema.keyColumns().stream().map(SourceColumn::name).toList();
        String splitKey = snapshot.splitKey();
        if (splitKey != null && !key.isEmpty() && key.stream().noneMatch(splitKey::equalsIgnoreCase)) {
            report.refuse(
                    "Invalid value for key 'snapshot_split_key': %s. It is not in the key of %s (%s)."
                            .formatted(splitKey, table, String.join(", ", key)),
                    "Leave it out: splits always follow the whole key.");
        }
        for (Column added : new ResultSchema(List.of(), metadata, deleteSign, ZoneOffset.UTC).columns()) {
            if (schema.columns().stream().anyMatch(column -> column.name().equalsIgnoreCase(added.name()))) {
                report.refuse(
                        "%s has a column %s, which cdc_stream is asked to add too.".formatted(table, added.name()),
                        "Rename the column, or leave out include_metadata or include_delete_sign.");
            }
        }
    }

    public ReadRequest request(Use use) {
        return new ReadRequest(List.of(table), offset, use == Use.QUERY);
    }

    private static void checkTable(GivenValues values, Report report) {
        if (values.find(TABLE).filter(table -> table.contains(",")).isPresent()) {
            report.refuse("table only supports one table, but holds a comma.", "Create one job for each table.");
        }
    }
}
