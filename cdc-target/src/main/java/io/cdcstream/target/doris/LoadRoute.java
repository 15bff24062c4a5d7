package io.cdcstream.target.doris;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNull;
import static java.util.stream.Collectors.joining;

import com.fasterxml.jackson.core.JsonGenerator;
import com.fasterxml.jackson.core.io.SerializedString;
import io.cdcstream.change.RowKey;
import io.cdcstream.data.Column;
import io.cdcstream.data.ColumnVector;
import io.cdcstream.data.Rows;
import io.cdcstream.target.BatchImages;
import io.cdcstream.tvf.ResultSchema;
import java.io.IOException;
import java.util.ArrayList;
import java.util.BitSet;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** Loads straight into the target: columns as they are, and per-row expressions by the {@code columns} header. */
final class LoadRoute implements Route {
    /** Older frontends take 10 KB of headers in all, and backends not much more. */
    private static final int LONGEST_HEADER = 7000;

    private final Mapping mapping;
    private final ColumnsHeader columns;
    private final Map<String, String> headers;
    private final List<Field> fields = new ArrayList<>();
    private final Map<String, String> constants = new LinkedHashMap<>();

    /**
     * A key of the JSON lines.
     *
     * @param column null for a private field, which expressions read
     * @param mayBeMisread whether Doris could change the value without strict mode objecting
     */
    private record Field(
            SerializedString key,
            int input,
            @Nullable DorisColumn column,
            boolean needsJudging,
            boolean mayBeMisread) {}

    LoadRoute(Mapping mapping) {
        this.mapping = mapping;
        this.columns = new ColumnsHeader(mapping);
        this.headers = headers(mapping, columns);
        for (Output output : mapping.outputs()) {
            String constant = output.constant();
            if (constant != null) {
                constants.put(columns.keyOf(output), constant);
            } else if (output.isDirect()) {
                Column input = requireNonNull(output.input());
                fields.add(new Field(
                        new SerializedString(columns.keyOf(output)),
                        mapping.indexOf(input),
                        output.column(),
                        !Fit.holdsAll(input.type(), output.column().type()),
                        output.column().isNested()));
            }
        }
        for (int i = 0; i < columns.inputs().size(); i++) {
            fields.add(new Field(
                    new SerializedString(ColumnsHeader.field(i)),
                    mapping.indexOf(columns.inputs().get(i)),
                    null,
                    false,
                    true));
        }
    }

    /** Why the mapping needs a staging table, if it does. */
    static Optional<String> obstacle(Mapping mapping) {
        if (mapping.plan().joins() != null || mapping.plan().filter() != null) {
            return Optional.of(mapping.plan().joins() != null ? "the SELECT has a join" : "the SELECT has a WHERE");
        }
        if (mapping.sequence().isPresent()) {
            return Optional.of("changes are compared with the stored values of the sequence column");
        }
        // Doris promises no order within a load, so each key may come only once.
        if (mapping.keys().stream()
                .anyMatch(key -> !key.isDirect() || key.column().isForeign())) {
            return Optional.of("the target's key is computed");
        }
        ColumnsHeader columns = new ColumnsHeader(mapping);
        return columns.obstacle().or(() -> {
            String text = headers(mapping, columns).getOrDefault("columns", "");
            boolean fits = text.getBytes(UTF_8).length <= LONGEST_HEADER
                    && text.chars().noneMatch(Character::isISOControl);
            return fits ? Optional.empty() : Optional.of("the columns do not fit into a header");
        });
    }

    private static Map<String, String> headers(Mapping mapping, ColumnsHeader columns) {
        Map<String, String> headers = LoadHeaders.strictJson(mapping.zone());
        if (columns.computes()
                || mapping.outputs().size() < mapping.table().columns().size()) {
            headers.put("columns", columns.text());
        } else if (columns.sendsSign()) {
            headers.put("hidden_columns", ResultSchema.DELETE_SIGN);
        }
        return headers;
    }

    boolean computes() {
        return columns.computes();
    }

    @Override
    public Mapping mapping() {
        return mapping;
    }

    @Override
    public List<String> explain() {
        List<String> lines = new ArrayList<>();
        lines.add(computes() ? "route: columns, as Doris evaluates the expressions while it loads" : "route: direct");
        lines.addAll(LoadHeaders.explain(mapping.table().name(), headers));
        lines.add(Stream.concat(
                        Stream.concat(
                                constants.keySet().stream(),
                                fields.stream().map(field -> field.key().getValue())),
                        columns.sendsSign() ? Stream.of(columns.signKey()) : Stream.empty())
                .collect(joining(", ", "  body: a line of JSON for each row, with ", "")));
        return lines;
    }

    @Override
    public Optional<Step.Write> prepare(BatchImages images, Rows rows, Sieve sieve, Journal journal, Outbox outbox) {
        SerializedString signKey = new SerializedString(columns.signKey());
        int[] written = sieve.pass(
                mapping.keyed() ? lastOfEachKey(images, rows).stream() : IntStream.range(0, images.size()),
                row -> requireFit(images, rows, row));
        if (written.length == 0) {
            return Optional.empty();
        }
        Map<String, String> lenient = LoadHeaders.tolerating(headers, sieve.leftToDoris(), written.length);
        return Optional.of(outbox.load(mapping.table().name(), lenient, written, (row, json) -> {
            for (Map.Entry<String, String> constant : constants.entrySet()) {
                json.writeStringField(constant.getKey(), constant.getValue());
            }
            boolean deletes = mapping.keyed() && images.isOld(row);
            for (Field field : fields) {
                json.writeFieldName(field.key());
                DorisColumn column = field.column();
                if (deletes && (column == null || !column.key())) {
                    json.writeString(column == null ? null : column.placeholder());
                } else {
                    write(json, field, images, rows, row);
                }
            }
            if (columns.sendsSign()) {
                json.writeFieldName(signKey);
                json.writeNumber(deletes ? 1 : 0);
            }
        }));
    }

    /** For each target key its last new image, or if it has none an old one, which deletes it. */
    private BitSet lastOfEachKey(BatchImages images, Rows rows) {
        List<Field> keys = fields.stream()
                .filter(field -> field.column() != null && field.column().key())
                .toList();
        List<Integer> inputs = keys.stream().map(Field::input).toList();
        Set<RowKey> seen = new HashSet<>();
        BitSet kept = new BitSet();
        for (int row = images.size() - 1; row >= 0; row--) {
            kept.set(row, !images.isOld(row) && seen.add(RowKey.of(rows, row, inputs)));
        }
        for (int row = 0; row < images.size(); row++) {
            // A key that the target cannot hold is not in it.
            if (images.isOld(row) && fitsAll(keys, rows, row) && seen.add(RowKey.of(rows, row, inputs))) {
                kept.set(row);
            }
        }
        return kept;
    }

    private static boolean fitsAll(List<Field> keys, Rows rows, int row) {
        for (Field key : keys) {
            DorisColumn column = requireNonNull(key.column());
            ColumnVector vector = rows.vector(key.input());
            boolean fits = vector.hasValue(row)
                    ? !key.needsJudging() || convert(vector, row, column) != null
                    : column.nullable();
            if (!fits) {
                return false;
            }
        }
        return true;
    }

    private void requireFit(BatchImages images, Rows rows, int row) {
        if (!mapping.keyed() || !images.isOld(row)) {
            fields.forEach(field -> converted(field, images, rows, row));
        }
    }

    private void write(JsonGenerator json, Field field, BatchImages images, Rows rows, int row) throws IOException {
        String converted = converted(field, images, rows, row);
        if (converted == null) {
            Body.writeValue(json, rows.vector(field.input()), row);
        } else {
            json.writeString(converted);
        }
    }

    /** Null if the value goes as it is. Throws if it does not fit. */
    private @Nullable String converted(Field field, BatchImages images, Rows rows, int row) {
        ColumnVector vector = rows.vector(field.input());
        DorisColumn column = field.column();
        if (field.mayBeMisread()) {
            mapping.requireReadable(rows, row, field.input(), () -> images.describe(row));
        }
        if (column == null
                || (vector.hasValue(row)
                        ? !field.needsJudging() || isShortText(vector, row, column)
                        : column.nullable())) {
            return null;
        }
        String converted = convert(vector, row, column);
        if (converted == null) {
            throw Fit.misfit(
                    images.describe(row), vector.format(row), mapping.table().name(), column);
        }
        return converted;
    }

    private static boolean isShortText(ColumnVector vector, int row, DorisColumn column) {
        return vector.hasText(row)
                && Fit.isText(column.type())
                && vector.textLength(row) <= column.type().precision();
    }

    private static @Nullable String convert(ColumnVector vector, int row, DorisColumn column) {
        String text = vector.format(row);
        return text == null ? null : Fit.convert(text, vector.type(), column.type());
    }
}
