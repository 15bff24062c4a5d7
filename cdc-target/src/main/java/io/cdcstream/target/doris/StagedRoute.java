package io.cdcstream.target.doris;

import io.cdcstream.error.CdcException;
import io.cdcstream.error.ErrorCode;
import io.cdcstream.sql.TableName;
import io.cdcstream.target.BatchImages;
import io.cdcstream.target.ImageCursor;
import java.io.IOException;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.stream.IntStream;

/** Loads a batch into a staging table, has Doris check it there, and inserts from it. Any SELECT can go this way. */
final class StagedRoute implements Route {
    private static final int MOST_MISFITS = 20_000;
    private static final String PREFIX = "cdc_stage_";

    private final Mapping mapping;
    private final StagingTable table;
    private final Misreadings misreadings;
    private final String reason;
    private final List<JsonLines.Name> inputs;

    StagedRoute(Mapping mapping, String suffix, String reason) {
        this.mapping = mapping;
        this.table = new StagingTable(new TableName(mapping.table().name().database(), PREFIX + suffix));
        this.misreadings = new Misreadings(mapping);
        this.reason = reason;
        this.inputs = IntStream.range(0, mapping.plan().input().columns().size())
                .mapToObj(input -> new JsonLines.Name(StagedSql.field(input)))
                .toList();
    }

    /** Makes the loss of the staging table a failure that passes, since the next run stages the batch anew. */
    static CdcException excuse(CdcException failure) {
        return failure.code() == ErrorCode.UNKNOWN_TABLE && failure.getMessage().contains(PREFIX)
                ? new CdcException(
                        ErrorCode.TARGET_UNAVAILABLE, failure.getMessage(), "The staging table is made anew.")
                : failure;
    }

    @Override
    public Mapping mapping() {
        return mapping;
    }

    @Override
    public List<String> explain() {
        TableName staging = table.name();
        StagedSql sql = new StagedSql(mapping, staging, "<batch>");
        List<String> lines =
                new ArrayList<>(List.of("route: staged, as " + reason, StagedSql.create(mapping, staging)));
        lines.addAll(LoadHeaders.explain(staging, LoadHeaders.strictJson(mapping.zone())));
        lines.set(2, lines.get(2).replace(HttpPort.escape("<job id>"), "<job id>"));
        sql.misfits(1).ifPresent(lines::add);
        sql.firstLoser().ifPresent(lines::add);
        lines.add(StagedSql.count(new Step.StagedRows(staging, "<batch>", 0)));
        lines.add(sql.insert(ANY_LABEL));
        lines.add("and when the job is idle: " + StagedSql.drop(staging));
        return lines;
    }

    @Override
    public Optional<Step.Write> prepare(ImageCursor cursor, Sieve sieve, Journal journal, Outbox outbox) {
        BatchImages images = cursor.images();
        int[] staged = sieve.pass(image -> requireReadable(cursor.moveTo(image)));
        if (staged.length == 0) {
            return Optional.empty();
        }
        Step.StagedRows rows =
                table.stage(journal, mapping, staged, (image, json) -> write(json, cursor.moveTo(image)));
        StagedSql sql = new StagedSql(mapping, rows.table(), rows.batch());
        if (dropMisfits(sql, images, sieve, journal)) {
            return prepare(cursor, sieve, journal, outbox);
        }
        if (!journal.ledger().waived.contains(Question.LOWER_SEQUENCE)) {
            sql.firstLoser().ifPresent(query -> requireNoLoser(query, images, journal));
        }
        String label = outbox.label();
        return Optional.of(new Step.Insert(mapping.table().name(), label, sql.insert(label), rows));
    }

    private void write(JsonLines json, ImageCursor cursor) throws IOException {
        requireReadable(cursor);
        json.name(StagingTable.KIND).number(kindOf(cursor));
        for (int input = 0; input < inputs.size(); input++) {
            json.name(inputs.get(input)).value(cursor.vector(input), cursor.row());
        }
    }

    private int kindOf(ImageCursor cursor) {
        if (!mapping.keyed() || !cursor.isOld()) {
            return StagedSql.NEW;
        }
        return cursor.isWhole() ? StagedSql.OLD : StagedSql.OLD_KEY;
    }

    private void requireReadable(ImageCursor cursor) {
        if (kindOf(cursor) == StagedSql.NEW) {
            for (int input = 0; input < inputs.size(); input++) {
                misreadings.reject(cursor, input);
            }
        }
    }

    /** Says whether there were any, so that the rest must be staged anew. Throws at the first that may not be dropped. */
    private boolean dropMisfits(StagedSql sql, BatchImages images, Sieve sieve, Journal journal) {
        List<SqlPort.Row> found = sql.misfits(Math.min(sieve.room() + 1, MOST_MISFITS))
                .map(query -> journal.sql().scan("the job's SELECT", query, false))
                .orElse(List.of());
        int previous = -1;
        for (SqlPort.Row row : found) {
            int image = Integer.parseInt(row.text("n"));
            // A join can make several rows of one image.
            if (image != previous) {
                sieve.drop(
                        image,
                        () -> Fit.misfit(
                                images.describe(image),
                                row.isNull("content") ? null : row.text("content"),
                                mapping.table().name(),
                                mapping.outputs()
                                        .get(Integer.parseInt(row.text("output")))
                                        .column()));
            }
            previous = image;
        }
        return !found.isEmpty();
    }

    /** A deleted row keeps its sequence value, and beats a lower one, until compaction removes it. */
    private void requireNoLoser(String query, BatchImages images, Journal journal) {
        List<SqlPort.Row> found = journal.sql().scan("the check of the sequence column", query, true);
        if (!found.isEmpty()) {
            SqlPort.Row row = found.get(0);
            throw journal.ask(
                    Question.LOWER_SEQUENCE,
                    "Doris would ignore the change to %s: its value %s of the sequence column '%s' is lower than the %s that %s holds, or held when the row was deleted."
                            .formatted(
                                    images.describe(Integer.parseInt(row.text("n"))),
                                    row.isNull("ours") ? "NULL" : row.text("ours"),
                                    mapping.table().sequence(),
                                    row.text("theirs"),
                                    mapping.table().name()),
                    "Use a target without a sequence column, since a job keeps the order of changes itself. To let such changes lose, run %s."
                            .formatted(Question.LOWER_SEQUENCE.resumeWith("ignore")));
        }
    }
}
