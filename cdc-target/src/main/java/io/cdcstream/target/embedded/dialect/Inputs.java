package io.cdcstream.target.embedded.dialect;

import io.cdcstream.data.Column;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * The columns that a lone expression may name.
 *
 * @param table the qualifier that may be written before them
 * @param duckAlias the DuckDB name of the relation that has them
 */
public record Inputs(@Nullable String table, String duckAlias, List<Column> columns) {
    public static final Inputs NONE = new Inputs(null, "", List.of());
}
