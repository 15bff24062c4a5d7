package io.cdcstream.source.mysql;

import static java.util.Objects.requireNonNull;

import io.cdcstream.change.Checkpoint;
import io.cdcstream.change.TableSchema;
import io.cdcstream.error.CdcException;
import io.cdcstream.error.ErrorCode;
import io.cdcstream.error.Problem;
import io.cdcstream.source.LogReader;
import io.cdcstream.source.LogSink;
import java.io.EOFException;
import java.io.IOException;
import java.util.List;

/** Follows the binlog from a checkpoint. */
final class BinlogReader implements LogReader {
    private static final long LARGEST_REQUESTABLE_OFFSET = 0xFFFFFFFFL;

    private final MySqlServer server;
    private final MySqlCatalog catalog;
    private final long serverId;
    private final Checkpoint from;
    private final BinlogConnection connection;
    private final PreparedTransactions prepared;
    private volatile boolean closed;

    BinlogReader(MySqlServer server, MySqlCatalog catalog, long serverId, Checkpoint from, Options options) {
        this.server = server;
        this.catalog = catalog;
        this.serverId = serverId;
        this.from = from;
        this.connection = new BinlogConnection(server.endpoint());
        this.prepared = new PreparedTransactions(options.workFolder(), from.preparedTransactions());
    }

    @Override
    public void run(LogSink sink) throws InterruptedException {
        BinlogPoint start = pointOf(from);
        checkCanResume(start);
        List<TableSchema> schemas =
                from.tables().stream().map(Checkpoint.Table::schema).toList();
        CapturedTables tables = new CapturedTables(
                schemas, server.charsets(), server.endpoint().zone());
        BinlogWalker walker = new BinlogWalker(start);
        ChangeListener listener = new ChangeListener(walker, tables, catalog, prepared, sink);
        try (connection;
                prepared) {
            prepared.deleteLeftovers();
            connection.open(start, serverId);
            for (BinlogEvent event = connection.next(); event != null; event = connection.next()) {
                walker.accept(event, listener);
            }
            throw new EOFException("The server ended the binlog stream");
        } catch (IOException e) {
            if (!closed) {
                throw MySqlErrors.ofBinlog(server.endpoint(), walker.boundary(), serverId, e);
            }
        }
    }

    @Override
    public void keepAlive() {
        // A replica has nothing to send. The connection's long net_write_timeout does this job.
    }

    @Override
    public void confirm(Checkpoint committed) {
        prepared.confirm(pointOf(committed));
    }

    @Override
    public void close() {
        closed = true;
        connection.close();
    }

    private void checkCanResume(BinlogPoint start) {
        String identity = server.identity();
        if (!identity.equals(from.sourceIdentity())) {
            throw new CdcException(
                    ErrorCode.POSITION_LOST,
                    "%s is now the server %s, and the job's position is in the binlog of %s."
                            .formatted(server.endpoint().address(), identity, from.sourceIdentity()),
                    "Point the address at the first server and resume the job. Or: " + Stops.COPY_AGAIN);
        }
        List<Problem> problems = BinlogChecks.ofSettings(server.variables());
        if (!problems.isEmpty()) {
            throw CdcException.of(ErrorCode.SOURCE_MISCONFIGURED, problems);
        }
        if (start.gtids() == null && start.offset() > LARGEST_REQUESTABLE_OFFSET) {
            throw new CdcException(
                    ErrorCode.POSITION_LOST,
                    "The position %s lies past 4 GiB, where MySQL cannot resume without GTIDs.".formatted(start),
                    "Set gtid_mode=ON. " + Stops.COPY_AGAIN);
        }
    }

    private static BinlogPoint pointOf(Checkpoint checkpoint) {
        return BinlogPoint.parse(requireNonNull(checkpoint.position()).boundary());
    }
}
