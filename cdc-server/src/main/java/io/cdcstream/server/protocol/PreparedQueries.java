package io.cdcstream.server.protocol;

import io.cdcstream.server.session.SqlError;
import io.cdcstream.server.session.SqlFailure;
import java.util.HashMap;
import java.util.Map;

/** One connection's prepared statements, bounded in number and in bytes. */
final class PreparedQueries {
    private static final int MAX_STATEMENTS = 1024;

    private final int maxBytes;
    private final Map<Integer, PreparedQuery> byId = new HashMap<>();
    private int lastId;

    PreparedQueries(int maxBytes) {
        this.maxBytes = maxBytes;
    }

    int add(PreparedQuery query) {
        if (byId.size() == MAX_STATEMENTS || !hasRoomFor(query.byteSize())) {
            throw full();
        }
        byId.put(++lastId, query);
        return lastId;
    }

    PreparedQuery get(int id) {
        PreparedQuery query = byId.get(id);
        if (query == null) {
            throw new SqlFailure(
                    SqlError.UNKNOWN_STATEMENT, "Unknown prepared statement %d. Prepare it again.".formatted(id));
        }
        return query;
    }

    void appendLongData(int id, int parameter, byte[] chunk) {
        PreparedQuery query = get(id);
        if (hasRoomFor(chunk.length)) {
            query.appendLongData(parameter, chunk);
        } else {
            query.failLongData(full());
        }
    }

    void remove(int id) {
        get(id).reset();
        byId.remove(id);
    }

    void clear() {
        byId.values().forEach(PreparedQuery::reset);
        byId.clear();
    }

    private boolean hasRoomFor(long bytes) {
        return byId.values().stream().mapToLong(PreparedQuery::byteSize).sum() + bytes <= maxBytes;
    }

    private SqlFailure full() {
        return new SqlFailure(
                SqlError.TOO_MANY_STATEMENTS,
                ("A connection may keep %d prepared statements, of %d bytes in all with their streamed parameters."
                                + " Close some, or send less.")
                        .formatted(MAX_STATEMENTS, maxBytes));
    }
}
