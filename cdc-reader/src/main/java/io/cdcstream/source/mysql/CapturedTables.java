package io.cdcstream.source.mysql;

import io.cdcstream.change.TableId;
import io.cdcstream.change.TableSchema;
import java.nio.ByteBuffer;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.function.Predicate;
import org.jspecify.annotations.Nullable;

/** The captured tables as they are at the reader's place, and the decoders that the table maps lead to. */
final class CapturedTables {
    /** A table map repeats before every statement, so its decoder is kept while its bytes stay the same. */
    private record Layout(ByteBuffer bytes, RowDecoder decoder) {}

    private final TableIndex index;
    private final Map<TableId, Layout> layouts = new HashMap<>();
    /** For the table maps of this transaction; empty for a table that is not captured. */
    private final Map<Long, Optional<RowDecoder>> byNumber = new HashMap<>();

    private final Map<Long, TableId> joiningByNumber = new HashMap<>();
    private final Conventions conventions;
    private final Predicate<TableId> joining;

    CapturedTables(List<TableSchema> tables, Conventions conventions) {
        this(tables, conventions, table -> false);
    }

    /** @param joining whether a table's schema is from a later place than the reader's */
    CapturedTables(List<TableSchema> tables, Conventions conventions, Predicate<TableId> joining) {
        this.index = new TableIndex(tables);
        this.conventions = conventions;
        this.joining = joining;
    }

    TableIndex index() {
        return index;
    }

    TableSchema schema(TableId table) {
        return index.schema(table);
    }

    void replace(TableSchema table) {
        index.replace(table);
        layouts.remove(table.id());
    }

    void remove(TableId table) {
        index.remove(table);
        layouts.remove(table);
    }

    /** The decoder for a table map or a rows event; null if its table is not captured, or has yet to join. */
    @Nullable
    RowDecoder decoderFor(BinlogEvent event) {
        long number = TableMap.tableNumber(event);
        if (event.type() == BinlogEvent.TABLE_MAP) {
            byNumber.put(number, map(number, event.body()));
        }
        Optional<RowDecoder> decoder = byNumber.get(number);
        if (decoder == null) {
            throw ByteReader.damaged();
        }
        return decoder.orElse(null);
    }

    /** For an event that has no decoder: its table, if that has yet to join. */
    @Nullable
    TableId joiningTableOf(BinlogEvent event) {
        return joiningByNumber.get(TableMap.tableNumber(event));
    }

    boolean isJoining(TableId table) {
        return joining.test(table);
    }

    void forgetNumbers() {
        byNumber.clear();
        joiningByNumber.clear();
    }

    private Optional<RowDecoder> map(long number, ByteReader body) {
        TableSchema table = index.find(TableMap.readName(body)).orElse(null);
        if (table == null) {
            return Optional.empty();
        }
        if (isJoining(table.id())) {
            joiningByNumber.put(number, table.id());
            return Optional.empty();
        }
        ByteBuffer bytes = ByteBuffer.wrap(body.from(0).bytes(body.remaining()));
        Layout layout = layouts.get(table.id());
        if (layout == null || !layout.bytes().equals(bytes)) {
            layout = new Layout(bytes, new RowDecoder(table, body, conventions));
            layouts.put(table.id(), layout);
        }
        return Optional.of(layout.decoder());
    }
}
