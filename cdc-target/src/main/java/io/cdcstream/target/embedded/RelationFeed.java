package io.cdcstream.target.embedded;

import io.cdcstream.data.Column;
import io.cdcstream.data.Rows;
import io.cdcstream.error.CdcException;
import io.cdcstream.error.ErrorCode;
import io.cdcstream.sql.Relation;
import java.util.List;
import java.util.Optional;
import java.util.concurrent.atomic.AtomicBoolean;
import org.duckdb.DuckDBDataChunkWriter;
import org.jspecify.annotations.Nullable;

/** One reading of a relation, on DuckDB's threads. It keeps a failure, of which DuckDB would keep only the text. */
final class RelationFeed {
    private final Relation relation;
    private final AtomicBoolean started = new AtomicBoolean();
    private volatile boolean ended;
    private volatile @Nullable CdcException failure;
    private @Nullable Rows pending;
    private int position;

    RelationFeed(Relation relation) {
        this.relation = relation;
    }

    List<Column> columns() {
        return relation.columns();
    }

    Optional<CdcException> failure() {
        return Optional.ofNullable(failure);
    }

    void start() {
        if (started.getAndSet(true)) {
            throw fail(new CdcException(
                    ErrorCode.INVALID_STATEMENT,
                    "The statement reads the rows of one table function call twice.",
                    "Insert them into a table first, and query that."));
        }
    }

    /** Gives the number of rows written, which is 0 only at the end. Never waits while it has rows to give. */
    int fill(DuckDBDataChunkWriter chunk) {
        try {
            if (pending == null || position == pending.size()) {
                pending = relation.next();
                position = 0;
            }
            if (ended) {
                // A closed relation looks like one that has given all its rows.
                throw EngineErrors.cancelled();
            }
            if (pending == null) {
                return 0;
            }
            int count = (int) Math.min(chunk.capacity(), pending.size() - position);
            for (int column = 0; column < pending.columns().size(); column++) {
                Transfer.copy(
                        pending.columns().get(column).name(),
                        pending.vector(column),
                        position,
                        count,
                        chunk.vector(column));
            }
            position += count;
            return count;
        } catch (RuntimeException | OutOfMemoryError e) {
            throw fail(CdcException.from(e));
        }
    }

    /** Ends a {@link #fill} that is waiting. */
    void end() {
        ended = true;
        relation.close();
    }

    private CdcException fail(CdcException cause) {
        failure = cause;
        return cause;
    }
}
