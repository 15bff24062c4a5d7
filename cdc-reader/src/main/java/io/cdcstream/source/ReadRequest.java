package io.cdcstream.source;

import io.cdcstream.change.TableId;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * What someone wants to read.
 *
 * @param adHoc true for a read that ends with its statement: what it needs on the source lasts until {@link
 *     Source#close}, and a user's slot is never advanced
 * @param again true if a job that exists is to start over. What it holds on the source, and may still be reading
 *     through, is then in nobody's way: it is released before {@link Source#start}.
 * @param splitKey the column by which to copy a table that has no key, for a reader that accepts repeated rows; null
 *     if such a table is to be refused
 */
public record ReadRequest(
        List<TableId> tables,
        StartOffset offset,
        boolean adHoc,
        boolean again,
        @Nullable String splitKey) {
    public ReadRequest(List<TableId> tables, StartOffset offset, boolean adHoc, boolean again) {
        this(tables, offset, adHoc, again, null);
    }

    public ReadRequest(List<TableId> tables, StartOffset offset, boolean adHoc) {
        this(tables, offset, adHoc, false);
    }
}
