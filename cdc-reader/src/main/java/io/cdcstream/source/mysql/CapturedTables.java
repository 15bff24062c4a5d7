package io.cdcstream.source.mysql;

import io.cdcstream.change.TableId;
import io.cdcstream.change.TableSchema;
import java.nio.ByteBuffer;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.function.Predicate;
import org.jspecify.annotations.Nullable;

/** The captured tables as they are at the reader's place, and the decoders that the table maps lead to. */
final class CapturedTables {
    /** The server gives a table a new number whenever it opens it afresh. */
    private static final int REMEMBERED_NUMBERS = 1024;

    /** A decoder is kept while the columns of its table map stay the same. */
    private record Layout(ByteBuffer columns, RowDecoder decoder) {}

    /** What a table map said. It repeats before every statement, and is read again only if its bytes differ. */
    private static final class Mapping {
        final byte[] bytes;

        @Nullable
        RowDecoder decoder;

        @Nullable
        TableId joining;

        long group;
        long generation;

        Mapping(byte[] bytes) {
            this.bytes = bytes;
        }
    }

    private final TableIndex index;
    private final Map<TableId, Layout> layouts = new HashMap<>();
    private final Map<Long, Mapping> byNumber = new HashMap<>();
    private final Conventions conventions;
    private final Predicate<TableId> joining;
    /** Counts the groups of events. A number holds only in the group that mapped it. */
    private long group;
    /** Counts the changes of the captured tables. */
    private long generation;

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
        generation++;
    }

    void remove(TableId table) {
        index.remove(table);
        layouts.remove(table);
        generation++;
    }

    /** The decoder for a table map or a rows event; null if its table is not captured, or has yet to join. */
    @Nullable
    RowDecoder decoderFor(BinlogEvent event) {
        long number = TableMap.tableNumber(event);
        return (event.type() == BinlogEvent.TABLE_MAP ? map(number, event.body()) : mapped(number)).decoder;
    }

    /** For an event that has no decoder: its table, if that has yet to join. */
    @Nullable
    TableId joiningTableOf(BinlogEvent event) {
        return mapped(TableMap.tableNumber(event)).joining;
    }

    boolean isJoining(TableId table) {
        return joining.test(table);
    }

    void forgetNumbers() {
        group++;
        if (byNumber.size() > REMEMBERED_NUMBERS) {
            byNumber.clear();
        }
    }

    private Mapping mapped(long number) {
        Mapping mapping = byNumber.get(number);
        if (mapping == null || mapping.group != group) {
            throw ByteReader.damaged();
        }
        return mapping;
    }

    private Mapping map(long number, ByteReader body) {
        Mapping mapping = byNumber.get(number);
        if (mapping == null
                || mapping.generation != generation
                || mapping.joining != null
                || !body.holds(mapping.bytes)) {
            mapping = read(body);
            byNumber.put(number, mapping);
        }
        mapping.group = group;
        return mapping;
    }

    private Mapping read(ByteReader body) {
        Mapping mapping = new Mapping(body.from(0).bytes(body.remaining()));
        mapping.generation = generation;
        TableSchema table = index.find(TableMap.readName(body)).orElse(null);
        if (table != null && isJoining(table.id())) {
            mapping.joining = table.id();
        } else if (table != null) {
            mapping.decoder = decoder(table, body);
        }
        return mapping;
    }

    private RowDecoder decoder(TableSchema table, ByteReader columns) {
        ByteBuffer bytes = ByteBuffer.wrap(columns.from(0).bytes(columns.remaining()));
        Layout layout = layouts.get(table.id());
        if (layout == null || !layout.columns().equals(bytes)) {
            layout = new Layout(bytes, new RowDecoder(table, columns, conventions));
            layouts.put(table.id(), layout);
        }
        return layout.decoder();
    }
}
