package io.cdcstream.source.postgres;

import static java.util.Objects.requireNonNull;
import static java.util.stream.Collectors.groupingBy;

import com.fasterxml.jackson.core.type.TypeReference;
import com.fasterxml.jackson.databind.ObjectMapper;
import io.cdcstream.change.TableSchema;
import io.cdcstream.source.DurableFiles;
import io.cdcstream.source.jdbc.Connections;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardCopyOption;
import java.nio.file.StandardOpenOption;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.TreeMap;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;

/**
 * Keeps the {@link WatchState} of each of a job's tables. That of a table's start is in its schema, and any later one in
 * this one file of the work folder. A stored format.
 */
final class WatchFile {
    private static final ObjectMapper JSON = new ObjectMapper();
    private static final String BASELINE = "facts";

    /** An older horizon is safe, and only makes fewer rows count as old. */
    private static final long HORIZON_SAVE_NANOS = Duration.ofSeconds(10).toNanos();

    private static final String FILLED = """
            SELECT t.oid::int8, part::int8 FROM pg_class t, LATERAL (WITH RECURSIVE %s SELECT oid FROM tree) parts (part)
            WHERE t.oid = ANY (?::oid[]) AND CASE WHEN part <> t.oid THEN pg_relation_size(part) > 0 END""".formatted(Catalog.TREE_OF_T);

    /** @param state null while only the horizon has moved since the table's start */
    record Stored(long horizon, @Nullable WatchState state) {}

    private final Path file;
    private final Map<String, Stored> found;
    private final List<Slot> slots = new ArrayList<>();
    private boolean changed;
    private boolean horizonMoved;
    private long savedAt = System.nanoTime() - HORIZON_SAVE_NANOS;

    /** The state of one table. */
    final class Slot {
        private final String name;
        private final WatchState baseline;
        private WatchState state;

        private Slot(String name, WatchState baseline) {
            Stored stored = found.getOrDefault(name, new Stored(baseline.facts().horizon(), null));
            this.name = name;
            this.baseline = baseline;
            this.state = Objects.requireNonNullElse(stored.state(), baseline).withHorizon(stored.horizon());
        }

        WatchState get() {
            return state;
        }

        /** Lasts once the file is saved. */
        void set(WatchState next) {
            changed |= !isAlike(next, state);
            horizonMoved |= next.facts().horizon() != state.facts().horizon();
            state = next;
        }
    }

    WatchFile(Path workFolder) {
        this.file = workFolder.resolve("facts.json");
        try {
            this.found = Files.exists(file) ? JSON.readValue(file.toFile(), new TypeReference<>() {}) : Map.of();
        } catch (IOException e) {
            throw DurableFiles.failure(file, e);
        }
    }

    /** Call once the log's start is fixed, with facts from before that, so that nothing falls between the two. */
    static List<TableSchema> withBaselines(Connections pool, List<TableSchema> tables, Map<Long, TableFacts> facts) {
        Map<Long, List<Long>> filled =
                pool.query(FILLED, row -> Map.entry(row.getLong(1), row.getLong(2)), Catalog.oids(tables)).stream()
                        .collect(groupingBy(
                                Map.Entry::getKey, Collectors.mapping(Map.Entry::getValue, Collectors.toList())));
        return tables.stream()
                .map(table -> {
                    long oid = Catalog.oid(table);
                    WatchState first =
                            WatchState.first(requireNonNull(facts.get(oid)), filled.getOrDefault(oid, List.of()));
                    return table.withAttribute(BASELINE, first.toJson());
                })
                .toList();
    }

    /** Empty for an ad-hoc read, which promises nothing about a target. The file forgets the tables that are not opened. */
    Optional<Slot> open(CapturedTable table) {
        String baseline = table.schema().attributes().get(BASELINE);
        if (baseline == null) {
            return Optional.empty();
        }
        try {
            String name = "%s-%x-%x"
                    .formatted(Catalog.oid(table.schema()), table.joinedAt().value(), baseline.hashCode());
            Slot slot = new Slot(name, WatchState.fromJson(baseline));
            slots.add(slot);
            return Optional.of(slot);
        } catch (IOException e) {
            throw DurableFiles.failure(file, e);
        }
    }

    void saveIfChanged() {
        if (!changed && !(horizonMoved && System.nanoTime() - savedAt >= HORIZON_SAVE_NANOS)) {
            return;
        }
        Map<String, Stored> all = new TreeMap<>();
        slots.forEach(slot -> all.put(
                slot.name,
                new Stored(slot.state.facts().horizon(), isAlike(slot.state, slot.baseline) ? null : slot.state)));
        try {
            Files.createDirectories(requireNonNull(file.getParent()));
            Path draft = Path.of(file + ".new");
            Files.write(
                    draft,
                    JSON.writeValueAsBytes(all),
                    StandardOpenOption.CREATE,
                    StandardOpenOption.TRUNCATE_EXISTING,
                    StandardOpenOption.SYNC);
            Files.move(draft, file, StandardCopyOption.ATOMIC_MOVE);
            // Makes the new name durable too.
            DurableFiles.open(file).close();
        } catch (IOException e) {
            throw DurableFiles.failure(file, e);
        }
        changed = false;
        horizonMoved = false;
        savedAt = System.nanoTime();
    }

    private static boolean isAlike(WatchState one, WatchState other) {
        return one.withHorizon(other.facts().horizon()).equals(other);
    }
}
