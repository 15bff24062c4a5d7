package io.cdcstream.source.postgres;

import static java.util.Objects.requireNonNull;
import static java.util.stream.Collectors.toSet;

import com.fasterxml.jackson.annotation.JsonFormat;
import io.cdcstream.change.TableId;
import io.cdcstream.change.TableSchema;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * What one look at the catalog shows of a table. A stored format.
 *
 * <p>A version is the transaction that last wrote a catalog row, so it also shows a change that has been undone.
 *
 * @param horizon every transaction with a lower id had ended before the look
 * @param keys the unique indexes that can identify rows in the log, the primary key's first
 * @param heir a table that inherits from this one
 * @param highest the number of its last column, even if that was dropped
 * @param columns by number
 * @param leaves by OID, the tables that hold the rows: the table itself, or its partitions
 */
record TableFacts(
        TableId id,
        long horizon,
        List<Key> keys,
        boolean unlogged,
        boolean partition,
        @Nullable String heir,
        @Nullable Publishing publishing,
        int highest,
        Map<Integer, Column> columns,
        Map<Long, Leaf> leaves) {
    /**
     * A unique index.
     *
     * @param columns their numbers
     * @param oid that of its constraint if it has one, which outlasts REINDEX CONCURRENTLY
     */
    @JsonFormat(shape = JsonFormat.Shape.ARRAY)
    record Key(String columns, boolean primary, long oid, long file) {}

    /**
     * How a publication holds the table.
     *
     * @param whole whether it publishes every kind of change
     * @param ownName whether the changes to the table's rows come under the table's own name
     * @param options a digest of all that its catalog row says
     * @param listed whether it names the table itself, which then cannot be made UNLOGGED
     * @param routes the catalog rows that put the table in it
     * @param comment where {@link WriteGuard} says why it gave way; null while it cannot have
     */
    record Publishing(
            long oid,
            boolean whole,
            boolean ownName,
            String options,
            String version,
            boolean listed,
            Set<String> routes,
            @Nullable String comment) {}

    /**
     * A column.
     *
     * @param logged false for a generated column that the publication does not carry
     * @param filledIn whether rows from before it was added read as its default of that time
     * @param version also changes when the column is retyped to the type that it had
     * @param spelling the enum labels and composite types inside its type, which decide how a stored value reads
     */
    @JsonFormat(shape = JsonFormat.Shape.ARRAY)
    record Column(
            String name,
            ColumnTypes.Use type,
            boolean nullable,
            boolean logged,
            boolean filledIn,
            String version,
            Map<String, String> spelling) {}

    /**
     * Where rows are stored. A table may have thousands, hence the short form.
     *
     * @param links the versions of the rows that attach it, from the table down
     * @param keyFile that of its first index, or 0. It stays when the file is only moved to another tablespace.
     * @param overflow the OID of its table of out-of-line values, or 0. ALTER TABLE replaces that table when it
     *     rewrites, whereas VACUUM FULL, CLUSTER and TRUNCATE keep it.
     */
    @JsonFormat(shape = JsonFormat.Shape.ARRAY)
    record Leaf(String links, long file, long keyFile, long overflow) {}

    TableFacts withHorizon(long other) {
        return new TableFacts(id, other, keys, unlogged, partition, heir, publishing, highest, columns, leaves);
    }

    Optional<Key> keyOf(TableSchema table) {
        String numbers = ColumnNumbers.ofKey(table);
        return keys.stream().filter(key -> key.columns().equals(numbers)).findFirst();
    }

    Column column(int number) {
        return requireNonNull(columns.get(number));
    }

    /** Their numbers, in order. */
    List<Integer> loggedColumns() {
        return columns.keySet().stream()
                .filter(number -> column(number).logged())
                .sorted()
                .toList();
    }

    Set<String> unloggedColumns() {
        return columns.values().stream()
                .filter(column -> !column.logged())
                .map(Column::name)
                .collect(toSet());
    }

    /**
     * The columns that were added since the earlier look, and surely as NULL. Any other value is either kept in the
     * catalog or written into a new file, which also ends the catalog's note.
     */
    Stream<Integer> addedAsNullSince(TableFacts earlier) {
        // A table's first file has its OID.
        boolean sameFiles = leaves.entrySet().stream().allMatch(leaf -> {
            Leaf was = earlier.leaves().get(leaf.getKey());
            return leaf.getValue().file() == (was == null ? leaf.getKey() : was.file());
        });
        return columns.keySet().stream()
                .filter(number -> sameFiles
                        && number > earlier.highest()
                        && !column(number).filledIn());
    }
}
