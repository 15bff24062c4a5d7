package io.cdcstream.job.verify;

import io.cdcstream.change.Checkpoint;
import io.cdcstream.change.TableId;
import io.cdcstream.data.Column;
import io.cdcstream.data.DataType;
import io.cdcstream.job.status.PassActivity;
import io.cdcstream.sql.Result;
import io.cdcstream.statement.PassOptions;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Comparator;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.function.ToLongFunction;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** What a VERIFY or RESYNC statement has to show: how far it is, and in the end a row for each table. */
public final class PassReport {
    private static final Column TABLE = new Column("Table", DataType.STRING, false);
    private static final List<Column> VERIFY_COLUMNS = List.of(
            TABLE,
            count("RowsChecked"),
            count("Missing"),
            count("Extra"),
            count("Different"),
            new Column("SampleKeys", DataType.STRING, false));
    private static final List<Column> RESYNC_COLUMNS = List.of(TABLE, count("RowsWritten"), count("RowsRemoved"));

    private final PassOptions options;
    private final PassActivity activity;
    private final Map<TableId, Read> reads = new HashMap<>();
    private final Map<TableId, PassFindings.Outcome> outcomes = new HashMap<>();
    private final List<String> remarks = new ArrayList<>();
    private Read total = Read.NOTHING;
    private int tables;

    private record Read(long rows, long estimate) {
        static final Read NOTHING = new Read(0, 0);
    }

    PassReport(PassOptions options, PassActivity activity) {
        this.options = options;
        this.activity = activity;
    }

    public static List<Column> columns(PassOptions options) {
        if (options.kind() != PassOptions.Kind.RESYNC) {
            return VERIFY_COLUMNS;
        }
        return options.waits() ? RESYNC_COLUMNS : List.of();
    }

    /** Says how many tables have yet to be finished. */
    void expect(int tablesLeft) {
        tables = outcomes.size() + tablesLeft;
    }

    /** The tables of later rounds are taken to be of the average size. {@code estimate} is 0 if it is unknown. */
    void read(TableId table, long rows, long estimate) {
        Read before = reads.getOrDefault(table, Read.NOTHING);
        reads.put(table, new Read(rows, estimate));
        total = new Read(total.rows() + rows - before.rows(), total.estimate() + estimate - before.estimate());
        activity.report(total.rows(), total.estimate() * Math.max(tables, reads.size()) / reads.size());
    }

    void add(PassFindings.Outcome outcome) {
        outcomes.put(outcome.table(), outcome);
    }

    void remark(String remark) {
        remarks.add(remark);
    }

    boolean isEmpty() {
        return outcomes.isEmpty();
    }

    boolean has(TableId table) {
        return outcomes.containsKey(table);
    }

    /** Whether each of these tables was found or made equal, in all its rows and columns. */
    boolean provesEqual(Checkpoint checkpoint) {
        return checkpoint.tables().stream()
                .map(table -> outcomes.get(table.id()))
                .allMatch(outcome -> outcome != null && outcome.equal());
    }

    Result result() {
        List<PassFindings.Outcome> sorted = outcomes.values().stream()
                .sorted(Comparator.comparing(outcome -> outcome.rules().label()))
                .toList();
        List<Column> columns = options.kind() == PassOptions.Kind.RESYNC ? RESYNC_COLUMNS : VERIFY_COLUMNS;
        List<String> allRemarks = Stream.concat(
                        sorted.stream().flatMap(outcome -> outcome.remarks().stream()), remarks.stream())
                .distinct()
                .toList();
        return new Result.Table(
                columns,
                Result.Table.of(columns, sorted.stream().map(this::row).toList())
                        .cursor(),
                allRemarks);
    }

    private List<@Nullable String> row(PassFindings.Outcome found) {
        PassRules rules = found.rules();
        if (options.kind() == PassOptions.Kind.RESYNC) {
            long copied = reads.getOrDefault(found.table(), Read.NOTHING).rows();
            return Arrays.<@Nullable String>asList(
                    rules.label(),
                    Long.toString(rules.copiesAgain() ? copied : found.missing() + found.different()),
                    Long.toString(rules.removes() ? found.extra() : 0));
        }
        return Arrays.<@Nullable String>asList(
                rules.label(),
                Long.toString(found.checked()),
                Long.toString(found.missing()),
                rules.sharers().isEmpty() ? Long.toString(found.extra()) : null,
                Long.toString(found.different()),
                found.samples());
    }

    @Override
    public String toString() {
        long extra = sum(found -> found.rules().sharers().isEmpty() ? found.extra() : 0);
        return options.copiesAgain()
                ? "%d copied, %d extra".formatted(total.rows(), extra)
                : "%d missing, %d different, %d extra"
                        .formatted(sum(PassFindings.Outcome::missing), sum(PassFindings.Outcome::different), extra);
    }

    private long sum(ToLongFunction<PassFindings.Outcome> count) {
        return outcomes.values().stream().mapToLong(count).sum();
    }

    private static Column count(String name) {
        return new Column(name, DataType.BIGINT, true);
    }
}
