package io.cdcstream.source.mysql;

import static java.util.Objects.requireNonNull;

import io.cdcstream.change.Checkpoint;
import io.cdcstream.change.Entry;
import io.cdcstream.change.LogPoint;
import io.cdcstream.change.TableId;
import io.cdcstream.error.CdcException;
import io.cdcstream.error.ErrorCode;
import io.cdcstream.source.LogReader;
import io.cdcstream.source.LogSink;
import java.util.List;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/** Follows the binlog from a checkpoint. */
final class BinlogReader implements LogReader {
    private final MySqlServer server;
    private final long serverId;
    private final Checkpoint from;
    private final boolean exactImages;
    private final Binlogs binlogs;
    private final PreparedTransactions prepared;
    private final ServerWatch watch;
    private volatile Checkpoint committed;
    private volatile @Nullable BinlogPoint failedGroup;
    private volatile boolean closed;

    BinlogReader(MySqlServer server, long serverId, Checkpoint from, Options options) {
        this.server = server;
        this.serverId = serverId;
        this.from = from;
        this.committed = from;
        this.exactImages = options.exactImages();
        this.binlogs = new Binlogs(server, options.workFolder());
        this.prepared = new PreparedTransactions(options.workFolder(), from.preparedTransactions());
        this.watch = new ServerWatch(server);
    }

    @Override
    public void run(LogSink sink) throws InterruptedException {
        try (prepared) {
            follow(sink);
        } catch (CdcException e) {
            if (!closed) {
                throw e;
            }
        }
    }

    @Override
    public void keepAlive() {
        // A replica has nothing to send. The connection's long net_write_timeout does this job.
    }

    @Override
    public void confirm(Checkpoint checkpoint) {
        committed = checkpoint;
        prepared.confirm(pointOf(checkpoint));
    }

    @Override
    public Optional<LogPoint> endOfFailure() {
        BinlogPoint start = failedGroup;
        if (start == null) {
            return Optional.empty();
        }
        BinlogWalker walker = new BinlogWalker(start);
        try {
            binlogs.scan(walker, BinlogWalker.Listener.DEAF, () -> !start.reaches(walker.boundary()));
        } catch (CdcException e) {
            // The walk itself cannot pass an unknown or damaged event.
            return Optional.empty();
        }
        return Optional.<LogPoint>of(walker.boundary()).filter(end -> !start.reaches(end));
    }

    @Override
    public void close() {
        closed = true;
        binlogs.close();
        watch.close();
    }

    private void follow(LogSink sink) throws InterruptedException {
        CapturedTables tables = new CapturedTables(
                from.tables().stream().map(Checkpoint.Table::schema).toList(), server.conventions(), sink::isJoining);
        BinlogChecks.requireLogged(
                server, from.tables().stream().map(Checkpoint.Table::id).toList());
        BinlogPoint start = new Resumption(server, binlogs).resume(pointOf(from), tables);
        BinlogWalker walker = new BinlogWalker(
                start, start.gtids() == null && server.usesGtids() ? server.gtids("gtid_purged") : null);
        Delivery delivery = new Delivery(sink, walker, tables, start.begun());
        ChangeListener listener = new ChangeListener(
                delivery,
                new StatementFollower(server, delivery, this::isCopying),
                new RowCompleter(server, delivery, exactImages),
                prepared,
                new EarlierPrepares(server, binlogs),
                watch);
        prepared.deleteLeftovers();
        prepareJoins(delivery, start);
        try {
            binlogs.follow(walker, listener, serverId);
        } catch (CdcException e) {
            failedGroup = e.code() == ErrorCode.UNSUPPORTED_CHANGE && walker.inGroup() ? walker.boundary() : null;
            throw e;
        }
    }

    private void prepareJoins(Delivery delivery, BinlogPoint start) throws InterruptedException {
        List<Checkpoint.Table> joining =
                from.tables().stream().filter(table -> table.joinsAt() != null).toList();
        if (joining.isEmpty()) {
            return;
        }
        if (!from.preparedTransactions().isEmpty()) {
            // What was kept of them may lack the rows of these tables.
            prepared.disownAll();
            delivery.preparedTransactions(prepared.entries());
        }
        for (Checkpoint.Table table : joining) {
            String joinedOn =
                    BinlogPoint.parse(requireNonNull(table.joinsAt())).origin().server();
            if (!joinedOn.equals(server.identity())) {
                delivery.lose(
                        table.id(),
                        Entry.TableLost.How.CHANGED,
                        Stops.cannotFollow("%s was added to the job on the server %s, and %s has taken its place since."
                                .formatted(table.id(), joinedOn, server.identity())));
            }
        }
        delivery.boundary(start);
    }

    private boolean isCopying(TableId table) {
        return committed.table(table).map(Checkpoint.Table::copy).isPresent();
    }

    /** A point without GTIDs cannot leave the server on which the job began. */
    private static BinlogPoint pointOf(Checkpoint checkpoint) {
        BinlogPoint point =
                BinlogPoint.parse(requireNonNull(checkpoint.position()).boundary());
        return point.origin().server().isEmpty() ? point.on(checkpoint.sourceIdentity()) : point;
    }
}
