package io.cdcstream.target.doris;

import io.cdcstream.change.Batch;
import io.cdcstream.change.Checkpoint;
import io.cdcstream.change.Entry;
import io.cdcstream.change.LogPoint;
import io.cdcstream.change.Operation;
import io.cdcstream.change.SourceColumn;
import io.cdcstream.change.TableChanges;
import io.cdcstream.change.TableId;
import io.cdcstream.change.TableSchema;
import io.cdcstream.change.Transaction;
import io.cdcstream.data.DataType;
import io.cdcstream.data.Rows;
import io.cdcstream.job.target.Sink;
import io.cdcstream.sql.Quoting;
import io.cdcstream.sql.Report;
import io.cdcstream.sql.TableName;
import io.cdcstream.sql.TokenCursor;
import io.cdcstream.tvf.Arguments;
import io.cdcstream.tvf.BoundInsert;
import io.cdcstream.tvf.InsertPlan;
import io.cdcstream.tvf.InsertStatement;
import io.cdcstream.tvf.ResultSchema;
import java.nio.file.Path;
import java.time.Instant;
import java.time.ZoneOffset;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/** A job without a source, for {@link ClusterCheck}: made-up changes go through the real binder and sink. */
final class TrialJob {
    private static final TableSchema SOURCE = new TableSchema(
            new TableId("check", "source"),
            1,
            List.of(
                    new SourceColumn("id", DataType.INT, false, "int", Map.of()),
                    new SourceColumn("name", DataType.STRING, true, "text", Map.of()),
                    new SourceColumn("amount", DataType.INT, true, "int", Map.of())),
            List.of(0),
            false,
            Map.of());

    private static final String CALL = """
            cdc_stream("type" = "mysql", "jdbc_url" = "jdbc:mysql://source", "driver_url" = "mysql.jar",
              "driver_class" = "com.mysql.cj.jdbc.Driver", "user" = "check", "password" = "", "database" = "check",
              "table" = "source", "offset" = "latest", "include_delete_sign" = "true")""";

    private static final LogPoint NOWHERE = new LogPoint() {
        @Override
        public Map<String, String> fields() {
            return Map.of();
        }

        @Override
        public boolean reaches(LogPoint other) {
            return true;
        }
    };

    private final DorisTarget target;
    private final long id;
    private final InsertPlan plan;
    private TableChanges changes = new TableChanges(SOURCE);

    /** The source has the columns id, name and amount, and the alias {@code s}; {@code tail} follows the alias. */
    TrialJob(DorisTarget target, long id, TableName table, String selectList, String tail) {
        this.target = target;
        this.id = id;
        InsertStatement insert = InsertStatement.parse(
                TokenCursor.of("INSERT INTO %s (id, name, amount, %s) SELECT %s, %2$s FROM %s s %s"
                        .formatted(Quoting.name(table), ResultSchema.DELETE_SIGN, selectList, CALL, tail)));
        Arguments arguments = Arguments.parse(insert.arguments(), Arguments.Use.JOB, new Report());
        this.plan = BoundInsert.bind(
                        insert, arguments, ZoneOffset.UTC, SOURCE, target.describe(table), null, new Report())
                .plan();
    }

    TrialJob insert(int key, @Nullable String name, int amount) {
        Rows rows = changes.newRows();
        rows.vector(0).appendLong(key);
        if (name == null) {
            rows.vector(1).appendNull();
        } else {
            rows.vector(1).appendText(name);
        }
        rows.vector(2).appendLong(amount);
        return add(Operation.INSERT);
    }

    /** With the key alone, as PostgreSQL logs it. */
    TrialJob delete(int key) {
        Rows rows = changes.oldRows();
        rows.vector(0).appendLong(key);
        rows.vector(1).appendAbsent();
        rows.vector(2).appendAbsent();
        return add(Operation.DELETE);
    }

    /** Writes the changes so far as one batch. */
    TrialJob apply() {
        TableChanges gathered = changes;
        changes = new TableChanges(SOURCE);
        return write(gathered);
    }

    TrialJob truncate() {
        return write(new Entry.Truncate(SOURCE.id(), new Transaction(NOWHERE, Instant.EPOCH).positionAfter(0)));
    }

    private TrialJob write(Entry entry) {
        Batch batch = new Batch(List.of(entry), Checkpoint.first("check", null, List.of(SOURCE), true), null);
        target.settle(id);
        try (Sink sink = target.open(id, List.of(plan))) {
            sink.apply(batch, "");
        }
        return this;
    }

    /** Whether the columns header has had to give way to a staging table. */
    boolean hasStaged(Path folder) {
        return !Ledger.read(folder.resolve(Long.toString(id))).staging.isEmpty();
    }

    private TrialJob add(Operation operation) {
        changes.add(operation, new Transaction(NOWHERE, Instant.EPOCH), changes.size() + 1L, changes.size());
        return this;
    }
}
