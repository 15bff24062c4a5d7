package io.cdcstream.job.state;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNull;
import static java.util.stream.Collectors.toMap;

import io.cdcstream.change.Checkpoint;
import io.cdcstream.change.Checkpoint.Copy;
import io.cdcstream.change.TableId;
import io.cdcstream.change.TableSchema;
import io.cdcstream.error.CdcException;
import io.cdcstream.error.ErrorCode;
import io.cdcstream.job.folder.Digests;
import io.cdcstream.job.folder.PrivateFiles;
import io.cdcstream.job.folder.StoredJson;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.BitSet;
import java.util.Collections;
import java.util.HexFormat;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import org.jspecify.annotations.Nullable;

/**
 * Turns a job's progress into the state that its target commits with each batch, and back. What seldom changes and grows
 * with the number of tables goes into a file of the job's folder instead, which the state names by its digest.
 */
public final class ProgressStore {
    private final Path folder;
    private @Nullable Catalog catalog;
    private String digest = "";
    private String prunedFor = "";

    /**
     * A stored format.
     *
     * @param checkpoint without its tables
     * @param unstarted in hex, a bit for each of the catalog's captured tables whose copy has not begun
     * @param copies the other unfinished ones, by their index there
     */
    record State(
            long revision,
            String checkpoint,
            String catalog,
            String unstarted,
            Map<Integer, Copy> copies,
            Tally tally,
            @Nullable SchemaBridge bridge) {}

    /** A stored format. */
    record CatalogFile(List<Captured> captured, List<Known> known, Recopies recopies) {}

    /** A table of the checkpoint. */
    record Captured(TableSchema schema, @Nullable Map<String, String> joinsAt) {}

    /** A {@link TableState}, whose shape is left out where it is the captured one. */
    record Known(
            TableId table,
            @Nullable TableSchema shape,
            TableState.Standing standing,
            String target,
            List<String> written,
            String note) {}

    private record Catalog(List<Captured> captured, Map<TableId, TableState> states, Recopies recopies) {
        static Catalog of(CatalogFile file) {
            Map<TableId, TableSchema> schemas = schemas(file.captured());
            Map<TableId, TableState> states = new LinkedHashMap<>();
            for (Known known : file.known()) {
                TableSchema shape = known.shape() != null ? known.shape() : requireNonNull(schemas.get(known.table()));
                states.put(
                        known.table(),
                        new TableState(shape, known.standing(), known.target(), known.written(), known.note()));
            }
            return new Catalog(file.captured(), Collections.unmodifiableMap(states), file.recopies());
        }

        CatalogFile toFile() {
            Map<TableId, TableSchema> schemas = schemas(captured);
            List<Known> known = states.values().stream()
                    .map(state -> new Known(
                            state.id(),
                            state.shape().equals(schemas.get(state.id())) ? null : state.shape(),
                            state.standing(),
                            state.target(),
                            state.written(),
                            state.note()))
                    .toList();
            return new CatalogFile(captured, known, recopies);
        }

        private static Map<TableId, TableSchema> schemas(List<Captured> captured) {
            return captured.stream().map(Captured::schema).collect(toMap(TableSchema::id, schema -> schema));
        }
    }

    public ProgressStore(Path folder) {
        this.folder = folder;
    }

    /** The file that the state names is on disk when this returns. */
    public synchronized String toState(Progress progress) {
        List<Checkpoint.Table> tables = progress.checkpoint().tables();
        List<Captured> captured = new ArrayList<>();
        BitSet unstarted = new BitSet();
        Map<Integer, Copy> copies = new TreeMap<>();
        for (Checkpoint.Table table : tables) {
            Copy copy = table.copy();
            if (Copy.NOT_STARTED.equals(copy)) {
                unstarted.set(captured.size());
            } else if (copy != null) {
                copies.put(captured.size(), copy);
            }
            captured.add(new Captured(table.schema(), table.joinsAt()));
        }
        keep(new Catalog(captured, progress.tables(), progress.recopies()));
        return StoredJson.write(new State(
                progress.revision(),
                progress.checkpoint().withTables(List.of()).toJson(),
                digest,
                HexFormat.of().formatHex(unstarted.toByteArray()),
                copies,
                progress.tally(),
                progress.bridge()));
    }

    private void keep(Catalog next) {
        if (!next.equals(catalog)) {
            byte[] content = StoredJson.write(next.toFile()).getBytes(UTF_8);
            String name = Digests.hex("SHA-256", content);
            PrivateFiles.write(file(name), content);
            digest = name;
        }
        // Also if they are equal, since the same objects are compared much faster.
        catalog = next;
    }

    public synchronized Progress fromState(String text) {
        State state = StoredJson.read(text, State.class, "The job's state in the target");
        Catalog named = load(state.catalog());
        BitSet unstarted = BitSet.valueOf(HexFormat.of().parseHex(state.unstarted()));
        List<Checkpoint.Table> tables = new ArrayList<>();
        for (Captured table : named.captured()) {
            int index = tables.size();
            Copy copy = unstarted.get(index) ? Copy.NOT_STARTED : state.copies().get(index);
            tables.add(new Checkpoint.Table(table.schema(), copy, table.joinsAt()));
        }
        return new Progress(
                state.revision(),
                Checkpoint.fromJson(state.checkpoint()).withTables(List.copyOf(tables)),
                named.states(),
                named.recopies(),
                state.tally(),
                state.bridge());
    }

    private Catalog load(String name) {
        if (catalog == null || !name.equals(digest)) {
            Path file = file(name);
            if (!Files.exists(file)) {
                throw new CdcException(
                        ErrorCode.INTERNAL,
                        "The job's state in the target refers to %s, which is gone.".formatted(file),
                        "Restore the whole data folder from one backup, or create the job again.");
            }
            catalog = Catalog.of(StoredJson.read(PrivateFiles.read(file), CatalogFile.class, file.toString()));
            digest = name;
        }
        return catalog;
    }

    /** Says that the last state given out is committed, so that no other file is needed. */
    public synchronized void committed() {
        if (!prunedFor.equals(digest)) {
            PrivateFiles.list(folder).stream()
                    .filter(file -> !file.equals(file(digest)))
                    .forEach(PrivateFiles::delete);
            prunedFor = digest;
        }
    }

    private Path file(String name) {
        return folder.resolve(name + ".json");
    }
}
