package io.cdcstream.target.doris;

import static java.util.Objects.requireNonNull;
import static java.util.stream.Collectors.joining;

import io.cdcstream.change.Batch;
import io.cdcstream.error.CdcException;
import io.cdcstream.error.ErrorCode;
import io.cdcstream.job.target.Comparison;
import io.cdcstream.sql.TableName;
import io.cdcstream.target.BatchImages;
import io.cdcstream.target.ImageCursor;
import io.cdcstream.target.Marks;
import io.cdcstream.tvf.InsertPlan;
import java.util.BitSet;
import java.util.List;
import java.util.function.UnaryOperator;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/** Has Doris compare staged rows with the target. */
final class DorisComparison implements Comparison {
    private static final int VERDICTS_AT_ONCE = 20_000;

    private final long jobId;
    private final InsertPlan plan;
    private final Extent extent;
    private final Journal journal;
    private final StagingTable staging;
    private @Nullable ComparisonSql sql;

    DorisComparison(long jobId, InsertPlan plan, Extent extent, Journal journal) {
        this.jobId = jobId;
        this.plan = plan;
        this.extent = extent;
        this.journal = journal;
        this.staging = new StagingTable(scratch(Marks.stagingName(jobId, extent.run())));
    }

    @Override
    public void check() {
        ComparisonSql now = look();
        journal.scratch().createAnew(now.marks(), now.createMarks());
    }

    @Override
    public void begin() {
        check();
        ComparisonSql now = look();
        journal.scratch().load(now.marks(), journal.newLabel(), now.job().zone(), new int[1], (row, json) -> {
            json.name(StagingTable.BATCH).string(ComparisonSql.SEAL);
            json.name(StagingTable.NUMBER).number(row);
        });
    }

    @Override
    public boolean hasMarks() {
        try {
            return count(StagedSql.count(sealOf(look())), "staged") == 1;
        } catch (CdcException e) {
            if (e.code() == ErrorCode.UNKNOWN_TABLE && e.getMessage().contains(Marks.prefix(jobId))) {
                return false;
            }
            throw e;
        }
    }

    @Override
    public void mark(Batch batch) {
        BatchImages images = BatchImages.of(batch, plan);
        if (newImages(images).findAny().isPresent()) {
            ComparisonSql now = look();
            ComparedRows rows = new ComparedRows(now.job(), DorisColumn::key);
            mark(now, rows, stage(rows, images));
        }
    }

    @Override
    public Verdicts compare(Batch copied) {
        ComparisonSql now = look();
        ComparedRows rows = new ComparedRows(
                now.job(),
                column -> column.key() || (extent.columns().contains(column.name()) && isComparable(column)));
        Step.StagedRows staged = stage(rows, BatchImages.of(copied, plan));
        mark(now, rows, staged);
        Verdicts verdicts = new Verdicts(new BitSet(), new BitSet());
        List<SqlPort.Row> found;
        do {
            int first =
                    Math.max(verdicts.missing().length(), verdicts.different().length());
            found = scan(now.differing(rows, staged, first, VERDICTS_AT_ONCE));
            found.forEach(row -> (row.text("missing").equals("1") ? verdicts.missing() : verdicts.different())
                    .set(Integer.parseInt(row.text("n"))));
        } while (found.size() == VERDICTS_AT_ONCE);
        return verdicts;
    }

    @Override
    public List<String> incomparable() {
        return look().job().table().columns().stream()
                .filter(column -> extent.columns().contains(column.name()) && !isComparable(column))
                .map(DorisColumn::name)
                .toList();
    }

    @Override
    public Census census(int mostKeys) {
        ComparisonSql now = look();
        if (!hasMarks()) {
            throw Marks.lost(plan.target().name());
        }
        long unmarked = count(now.countUnmarked(), "found");
        List<String> names = now.keys().stream().map(DorisColumn::name).toList();
        List<SqlPort.Row> keys = unmarked == 0 ? List.of() : scan(now.firstUnmarked(mostKeys));
        return new Census(
                count(now.countAll(), "found") - unmarked,
                unmarked,
                keys.stream()
                        .map(key -> Marks.describe(
                                names, names.stream().map(key.values()::get).toList()))
                        .toList());
    }

    @Override
    public void removeUnmarked() {
        ComparisonSql now = look();
        insert(plan.target().name(), now::removeUnmarked, sealOf(now));
    }

    /** The statements for the target as it is now. */
    private ComparisonSql look() {
        DorisTable table = DorisTable.read(journal.sql(), plan.target().name());
        ComparisonSql known = sql;
        if (known != null && known.job().table().equals(table)) {
            return known;
        }
        String key = table.columns().stream()
                .filter(DorisColumn::key)
                .map(column -> column.name() + " " + ComparisonSql.typeOf(column))
                .collect(joining(" "));
        TableName marks = scratch(Marks.name(jobId, extent.run(), table.name() + " " + key));
        if (known != null && !known.marks().equals(marks)) {
            throw Marks.lost(table.name());
        }
        sql = new ComparisonSql(Mapping.of(plan, table, journal.sql()), marks, extent.rows());
        staging.outdate();
        return requireNonNull(sql);
    }

    private Step.StagedRows stage(ComparedRows layout, BatchImages images) {
        ImageCursor cursor = new ImageCursor(images);
        return staging.stage(journal, layout.mapping(), newImages(images).toArray(), (image, json) -> {
            json.name(StagingTable.KIND).number(StagedSql.NEW);
            layout.write(json, cursor.moveTo(image));
        });
    }

    private void mark(ComparisonSql now, ComparedRows rows, Step.StagedRows staged) {
        insert(now.marks(), label -> now.mark(rows, staged, label), staged);
    }

    private void insert(TableName table, UnaryOperator<String> statement, Step.StagedRows needed) {
        String label = journal.newLabel();
        journal.commit(new Step.Insert(table, label, statement.apply(label), needed));
    }

    private long count(String query, String column) {
        return Long.parseLong(scan(query).get(0).text(column));
    }

    private List<SqlPort.Row> scan(String query) {
        return journal.sql().scan("to compare " + plan.target().name(), query, false);
    }

    private TableName scratch(String name) {
        return new TableName(plan.target().name().database(), name);
    }

    /** A sketch has no text, and a VARIANT is stored in another shape than it is given. */
    private static boolean isComparable(DorisColumn column) {
        return !column.isSketch() && !column.declared().matches("(?is)variant.*");
    }

    private static Step.StagedRows sealOf(ComparisonSql sql) {
        return new Step.StagedRows(sql.marks(), ComparisonSql.SEAL, 1);
    }

    private static IntStream newImages(BatchImages images) {
        return IntStream.range(0, images.size()).filter(image -> !images.isOld(image));
    }
}
