package io.cdcstream.udtf.engine;

import io.cdcstream.change.Checkpoint;
import io.cdcstream.change.KeyRange;
import io.cdcstream.change.Operation;
import io.cdcstream.change.Position;
import io.cdcstream.change.TableSchema;
import io.cdcstream.data.Rows;
import io.cdcstream.error.CdcException;
import io.cdcstream.error.ErrorCode;
import io.cdcstream.source.Source;
import io.cdcstream.source.TableScanner;
import io.cdcstream.tvf.ResultSchema;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.Stream;

/** {@code cdc_splits} and {@code cdc_snapshot}. */
final class TableCopy {
    private static final String SMALLER_SPLITS = "Make the splits again with a lower snapshot_split_size.";

    private TableCopy() {}

    /**
     * Walks the key, so that no split has more rows than were asked for. Flink CDC's splitters only aim at that size,
     * and nothing here can cut a split later.
     */
    static List<String> splits(SourceTable table) throws InterruptedException {
        table.check();
        Source source = table.source();
        Checkpoint start = source.start(table.request());
        TableSchema schema = start.tables().get(0).schema();
        ColumnsDigest shape = ColumnsDigest.of(schema);
        Position position = start.position();
        if (position != null) {
            // A commit before the offset is not in the log that will be followed, so every split must see it.
            source.awaitVisible(source.locate(position));
        }
        String offset = position == null ? null : shape.offsetAt(position);
        List<String> splits = new ArrayList<>();
        long bytes = 0;
        try (TableScanner scanner = source.scanner(schema)) {
            List<String> from = List.of();
            do {
                List<String> to = scanner.keyAfter(
                        new KeyRange(from, List.of()),
                        table.arguments().snapshot().splitRows());
                String split = new Split(
                                splits.size() + 1L, schema.id().toString(), shape, new KeyRange(from, to), offset)
                        .toJson();
                bytes += CallLimits.sizeOf(split);
                if (bytes > table.limits().bytes()) {
                    throw table.limits()
                            .tooLarge(
                                    "The splits of %s take".formatted(schema.id()),
                                    "Give a higher snapshot_split_size.");
                }
                splits.add(split);
                from = to;
            } while (!from.isEmpty());
        }
        return splits;
    }

    static List<String> rows(SourceTable table, Split split) {
        TableSchema schema = table.describe();
        checkFits(split, schema);
        Rows rows = schema.newRows();
        TableScanner.Outcome outcome;
        try (TableScanner scanner = table.source().scanner(schema)) {
            outcome = scanner.read(split.range(), rows, table.limits().bytes());
        }
        checkFits(split, table.describe());
        return switch (outcome) {
            case COMPLETE -> toJson(table, split, schema, rows);
            case TOO_LARGE -> throw tooLarge(table, split);
            case SCHEMA_CHANGED -> throw changed(schema);
        };
    }

    private static void checkFits(Split split, TableSchema schema) {
        if (!split.table().equals(schema.id().toString())) {
            throw new CdcException(
                    ErrorCode.INVALID_STATEMENT,
                    "The split is one of %s, but properties names %s.".formatted(split.table(), schema.id()),
                    "Give cdc_splits and cdc_snapshot the same properties.");
        }
        if (!split.shape().equals(ColumnsDigest.of(schema))) {
            throw changed(schema);
        }
        if (Stream.of(split.range().from(), split.range().to())
                .anyMatch(bound ->
                        !bound.isEmpty() && bound.size() != schema.key().size())) {
            throw Split.notASplit();
        }
    }

    private static List<String> toJson(SourceTable table, Split split, TableSchema schema, Rows rows) {
        List<String> keys = RowJson.keysOf(schema);
        List<String> result = new ArrayList<>(rows.size());
        long bytes = 0;
        for (int row = 0; row < rows.size(); row++) {
            String json = new RowJson()
                    .putAll(keys, rows, row)
                    .put(RowJson.OPERATION, Operation.READ.letter())
                    .put(ResultSchema.DELETE_SIGN, "0")
                    .finish();
            bytes += CallLimits.sizeOf(json);
            if (bytes > table.limits().bytes()) {
                throw tooLarge(table, split);
            }
            result.add(json);
        }
        return result;
    }

    private static CdcException tooLarge(SourceTable table, Split split) {
        return table.limits().tooLarge("Split %d of %s holds".formatted(split.number(), split.table()), SMALLER_SPLITS);
    }

    private static CdcException changed(TableSchema schema) {
        return new CdcException(
                ErrorCode.UNSUPPORTED_CHANGE,
                "The columns of %s changed, or the table was replaced, after its splits were made."
                        .formatted(schema.id()),
                ChangeRead.COPY_AGAIN);
    }
}
