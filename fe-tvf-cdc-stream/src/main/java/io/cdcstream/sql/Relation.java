package io.cdcstream.sql;

import io.cdcstream.data.Column;
import io.cdcstream.data.Rows;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * The rows of a table function call, which a query reads once, as if they were a table.
 *
 * <p>Nothing is read before the first {@link #next}, so a statement can be described without running it. Whoever made
 * the relation closes it, from any thread, which also ends a {@code next} that is waiting.
 */
public interface Relation extends AutoCloseable {
    List<Column> columns();

    /** Some more rows, at least one, or null at the end. May wait for them. */
    @Nullable
    Rows next();

    @Override
    void close();
}
