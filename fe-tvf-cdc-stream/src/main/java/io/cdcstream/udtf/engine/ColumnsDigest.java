package io.cdcstream.udtf.engine;

import io.cdcstream.change.Position;
import io.cdcstream.change.TableSchema;
import io.cdcstream.tvf.Offsets;
import java.util.LinkedHashMap;
import java.util.Map;
import java.util.StringJoiner;

/**
 * A digest of a table's columns, which offsets and splits carry. A call remembers nothing, and a change of columns may
 * leave no trace in the stretch of log that it reads.
 */
record ColumnsDigest(String digest) {
    static final String FIELD = "columns";

    /** Users store offsets, so what goes into the digest is a stored format. */
    static ColumnsDigest of(TableSchema schema) {
        StringJoiner text = new StringJoiner("\0");
        schema.columns().forEach(column -> text.add(column.name()).add(column.sourceType()));
        text.add(schema.key().toString());
        // PostgreSQL logs nothing when a table is dropped and created again.
        text.add(schema.attributes().getOrDefault("tableId", ""));
        return new ColumnsDigest(RowJson.digest(text.toString()));
    }

    /** The offset that resumes at the position, provided that the table still has this shape. */
    String offsetAt(Position position) {
        Map<String, String> fields = new LinkedHashMap<>(position.boundary());
        fields.put(FIELD, digest);
        return Offsets.format(new Position(fields, position.consumed()));
    }
}
