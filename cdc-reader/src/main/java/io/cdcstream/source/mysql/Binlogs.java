package io.cdcstream.source.mysql;

import io.cdcstream.error.CdcException;
import io.cdcstream.error.ErrorCode;
import java.io.EOFException;
import java.io.IOException;
import java.nio.file.Path;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.function.BooleanSupplier;

/** Walks along a server's binlog, each time on a connection of its own. Closing ends every walk, from any thread. */
final class Binlogs implements AutoCloseable {
    /** For walks that belong to no job. */
    static final Path TEMPORARY_FOLDER = Path.of(System.getProperty("java.io.tmpdir"));

    private final MySqlServer server;
    private final Path spillFolder;
    private final Set<BinlogConnection> open = ConcurrentHashMap.newKeySet();
    private volatile boolean closed;

    /** @param spillFolder where a compressed transaction waits that is too large for the heap */
    Binlogs(MySqlServer server, Path spillFolder) {
        this.server = server;
        this.spillFolder = spillFolder;
    }

    /** Walks on as the replica {@code serverId}, and ends only by failing. */
    void follow(BinlogWalker walker, BinlogWalker.Listener listener, long serverId) throws InterruptedException {
        walk(walker, listener, serverId, () -> false);
    }

    /** Walks to the end of the log, or until {@code done}. */
    void scan(BinlogWalker walker, BinlogWalker.Listener listener, BooleanSupplier done) {
        try {
            walk(walker, listener, BinlogConnection.ONE_PASS, done);
        } catch (InterruptedException e) {
            throw CdcException.interrupted(e);
        }
    }

    /** When the file was begun, in seconds. That tells it from a later file of the same name. */
    long created(String file) {
        return enter(new BinlogPoint(file, BinlogPoint.FIRST_OFFSET, null))
                .origin()
                .fileCreated();
    }

    /** The point, with its file and that file's age. For a set of GTIDs, the start of the file where reading begins. */
    BinlogPoint enter(BinlogPoint point) {
        BinlogWalker walker = new BinlogWalker(point);
        scan(
                walker,
                BinlogWalker.Listener.DEAF,
                () -> walker.boundary().origin().fileCreated() != 0);
        return walker.boundary();
    }

    @Override
    public void close() {
        closed = true;
        open.forEach(BinlogConnection::close);
    }

    private void walk(BinlogWalker walker, BinlogWalker.Listener listener, long serverId, BooleanSupplier done)
            throws InterruptedException {
        BinlogPoint from = walker.boundary();
        // A request has 32 bits for the offset, so a later one is reached by reading the file from its start.
        BinlogWalker approach = new BinlogWalker(
                from.offset() > BinlogPoint.LARGEST_REQUESTABLE_OFFSET
                        ? new BinlogPoint(from.file(), BinlogPoint.FIRST_OFFSET, null)
                        : from);
        BinlogConnection connection = new BinlogConnection(server.endpoint(), spillFolder);
        open.add(connection);
        try (connection) {
            if (closed) {
                connection.close();
            }
            server.requireSame(connection.open(approach.boundary(), serverId));
            for (BinlogEvent event = connection.next(); event != null; event = connection.next()) {
                if (approach.boundary().offset() < from.offset()) {
                    approach.accept(event, BinlogWalker.Listener.DEAF);
                    continue;
                }
                walker.accept(event, listener);
                if (done.getAsBoolean()) {
                    return;
                }
            }
            if (serverId != BinlogConnection.ONE_PASS) {
                throw new EOFException("The server ended the binlog stream");
            }
        } catch (IOException e) {
            throw closed
                    ? new CdcException(ErrorCode.CANCELLED, "The connection to the source was closed.", "", e)
                    : MySqlErrors.ofBinlog(server.endpoint(), walker.boundary(), serverId, e);
        } finally {
            open.remove(connection);
        }
    }
}
