package io.cdcstream.target.doris;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNull;
import static java.util.stream.Collectors.joining;

import io.cdcstream.target.ImageCursor;
import io.cdcstream.target.doris.JsonLines.Name;
import io.cdcstream.tvf.ResultSchema;
import java.io.IOException;
import java.util.ArrayList;
import java.util.BitSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.function.IntConsumer;
import java.util.function.IntPredicate;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** Loads straight into the target: columns as they are, and per-row expressions by the {@code columns} header. */
final class LoadRoute implements Route {
    /** Older frontends take 10 KB of headers in all, and backends not much more. */
    private static final int LONGEST_HEADER = 7000;

    private final Mapping mapping;
    private final ColumnsHeader columns;
    private final Map<String, String> headers;
    private final List<Constant> constants = new ArrayList<>();
    private final LoadField[] fields;
    private final @Nullable Name sign;

    private record Constant(Name name, String value) {}

    LoadRoute(Mapping mapping) {
        this.mapping = mapping;
        this.columns = new ColumnsHeader(mapping);
        this.headers = headers(mapping, columns);
        this.sign = columns.sendsSign() ? new Name(columns.signKey()) : null;
        List<LoadField> sent = new ArrayList<>();
        for (Output output : mapping.outputs()) {
            String constant = output.constant();
            if (constant != null) {
                constants.add(new Constant(new Name(columns.keyOf(output)), constant));
            } else if (output.isDirect()) {
                sent.add(
                        new LoadField(mapping, columns.keyOf(output), requireNonNull(output.input()), output.column()));
            }
        }
        for (int i = 0; i < columns.inputs().size(); i++) {
            sent.add(new LoadField(
                    mapping, ColumnsHeader.field(i), columns.inputs().get(i), null));
        }
        this.fields = sent.toArray(LoadField[]::new);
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
        lines.add(Stream.of(
                        constants.stream().map(constant -> constant.name().text()),
                        Stream.of(fields).map(LoadField::name),
                        Stream.ofNullable(sign).map(Name::text))
                .flatMap(names -> names)
                .collect(joining(", ", "  body: a line of JSON for each row, with ", "")));
        return lines;
    }

    @Override
    public Optional<Step.Write> prepare(ImageCursor cursor, Sieve sieve, Journal journal, Outbox outbox) {
        IntConsumer check = image -> requireFit(cursor.moveTo(image));
        int[] written = mapping.keyed() ? sieve.pass(lastOfEachKey(cursor), check) : sieve.pass(check);
        if (written.length == 0) {
            return Optional.empty();
        }
        Map<String, String> lenient = LoadHeaders.tolerating(headers, sieve.leftToDoris(), written.length);
        return Optional.of(outbox.load(
                mapping.table().name(), lenient, written, (image, json) -> write(json, cursor.moveTo(image))));
    }

    private void write(JsonLines json, ImageCursor cursor) throws IOException {
        boolean deletes = deletes(cursor);
        for (Constant constant : constants) {
            json.name(constant.name()).string(constant.value());
        }
        for (LoadField field : fields) {
            if (deletes && !field.isKey()) {
                field.writePlaceholder(json);
            } else {
                field.write(json, cursor);
            }
        }
        if (sign != null) {
            json.name(sign).number(deletes ? 1 : 0);
        }
    }

    /** For each target key its last new image, or if it has none an old one, which deletes it. */
    private BitSet lastOfEachKey(ImageCursor cursor) {
        List<LoadField> key = Stream.of(fields).filter(LoadField::isKey).toList();
        IntPredicate isFirst = cursor.images().givesEachKeyOnce()
                ? image -> true
                : cursor.firstOfItsKey(key.stream().map(LoadField::input).toList());
        BitSet kept = new BitSet();
        BitSet old = new BitSet();
        for (int image = cursor.images().size() - 1; image >= 0; image--) {
            if (cursor.images().isOld(image)) {
                old.set(image);
            } else if (isFirst.test(image)) {
                kept.set(image);
            }
        }
        // A key that the target cannot hold is not in it.
        old.stream()
                .filter(image -> fitsAll(key, cursor.moveTo(image)) && isFirst.test(image))
                .forEach(kept::set);
        return kept;
    }

    private static boolean fitsAll(List<LoadField> parts, ImageCursor cursor) {
        for (LoadField part : parts) {
            if (!part.fits(cursor)) {
                return false;
            }
        }
        return true;
    }

    private boolean deletes(ImageCursor cursor) {
        return cursor.isOld() && mapping.keyed();
    }

    private void requireFit(ImageCursor cursor) {
        if (!deletes(cursor)) {
            for (LoadField field : fields) {
                field.judge(cursor);
            }
        }
    }
}
