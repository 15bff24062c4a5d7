package io.cdcstream.source.mysql;

import static java.util.Objects.requireNonNull;

import io.cdcstream.change.TableId;
import io.cdcstream.change.TableSchema;
import java.nio.ByteBuffer;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/** The captured tables as they are at the reader's place, and the decoders that the table maps lead to. */
final class CapturedTables {
    /** A table map repeats before every statement, so its decoder is kept while its bytes stay the same. */
    private record Layout(ByteBuffer bytes, RowDecoder decoder) {}

    private final Map<TableId, TableSchema> schemas = new LinkedHashMap<>();
    private final Map<TableId, Layout> layouts = new HashMap<>();
    /** For the table maps of this transaction; empty for a table that is not captured. */
    private final Map<Long, Optional<RowDecoder>> byNumber = new HashMap<>();

    private final Conventions conventions;

    CapturedTables(List<TableSchema> tables, Conventions conventions) {
        tables.forEach(table -> schemas.put(table.id(), table));
        this.conventions = conventions;
    }

    CapturedTables(List<TableSchema> tables, MySqlServer server) {
        this(tables, server.conventions());
    }

    TableSchema schema(TableId table) {
        return requireNonNull(schemas.get(table));
    }

    List<TableSchema> schemas() {
        return List.copyOf(schemas.values());
    }

    void replace(TableSchema table) {
        schemas.put(table.id(), table);
        layouts.remove(table.id());
    }

    /** The decoder for a table map or a rows event; null if its table is not captured. */
    @Nullable
    RowDecoder decoderFor(BinlogEvent event) {
        long number = TableMap.tableNumber(event);
        if (event.type() == BinlogEvent.TABLE_MAP) {
            byNumber.put(number, map(event.body()));
        }
        Optional<RowDecoder> decoder = byNumber.get(number);
        if (decoder == null) {
            throw ByteReader.damaged();
        }
        return decoder.orElse(null);
    }

    void forgetNumbers() {
        byNumber.clear();
    }

    private Optional<RowDecoder> map(ByteReader body) {
        TableId name = TableMap.readName(body);
        for (TableSchema table : schemas.values()) {
            if (MySqlCatalog.isTable(table, name)) {
                ByteBuffer bytes = ByteBuffer.wrap(body.from(0).bytes(body.remaining()));
                Layout layout = layouts.get(table.id());
                if (layout == null || !layout.bytes().equals(bytes)) {
                    layout = new Layout(bytes, new RowDecoder(table, body, conventions));
                    layouts.put(table.id(), layout);
                }
                return Optional.of(layout.decoder());
            }
        }
        return Optional.empty();
    }
}
