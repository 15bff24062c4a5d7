package io.cdcstream.source.postgres;

import static java.util.Objects.requireNonNull;

import io.cdcstream.change.Checkpoint;
import io.cdcstream.change.LogPoint;
import io.cdcstream.change.Position;
import io.cdcstream.error.CdcException;
import io.cdcstream.error.ErrorCode;
import io.cdcstream.source.LogReader;
import io.cdcstream.source.LogSink;
import io.cdcstream.source.SourceConfig;
import io.cdcstream.source.jdbc.Connections;
import java.sql.Connection;
import java.sql.SQLException;
import java.util.List;
import java.util.Optional;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** Follows a replication slot, once it is sure that the slot still holds everything after the checkpoint. */
final class PostgresLogReader implements LogReader {
    private static final Logger LOG = LoggerFactory.getLogger(PostgresLogReader.class);

    private final SourceConfig.Postgres config;
    private final Connector connector;
    private final Connections pool;
    private final Provisioner.@Nullable TemporarySlot temporary;
    private final Checkpoint from;
    private final Options options;
    private final SlotAccess slot;
    private final Inspector.Request request = new Inspector.Request();

    private volatile boolean closed;
    private volatile @Nullable Connection connection;
    private volatile @Nullable ReplicationStream stream;
    private volatile @Nullable PgOutputDecoder latestDecoder;
    private volatile @Nullable Lsn confirmed;

    /** Whether the stream may pass confirmations on. */
    private volatile boolean confirming;

    /** Where a connection begins. */
    private record Place(Position position, Rejoin.Landmark landmark) {}

    PostgresLogReader(
            SourceConfig.Postgres config,
            Connector connector,
            Connections pool,
            Provisioner.@Nullable TemporarySlot temporary,
            Checkpoint from,
            Options options) {
        this.config = config;
        this.connector = connector;
        this.pool = pool;
        this.temporary = temporary;
        this.from = from;
        this.options = options;
        this.slot = new SlotAccess(pool, temporary == null ? config.slot().name() : temporary.name());
    }

    @Override
    public void run(LogSink sink) throws InterruptedException {
        Position first = requireNonNull(from.position());
        String known = from.landmark();
        Place place =
                new Place(first, known == null ? new Rejoin.Landmark(Lsn.of(first), 0) : Rejoin.Landmark.parse(known));
        sink.landmark(place.landmark().text());
        CatalogFacts catalog = new CatalogFacts(pool, config.publication().name());
        List<CapturedTable> tables = from.tables().stream()
                .map(table -> new CapturedTable(
                        table.schema(),
                        pool,
                        catalog,
                        config.endpoint().zone(),
                        column -> options.usedColumns().test(table.id(), column)))
                .toList();
        Inspector inspector = new Inspector(pool, catalog, tables, options.workFolder());
        CapturedTables captured = new CapturedTables(tables);
        while (!closed) {
            Connection replication = temporary == null ? connector.openReplication() : temporary.replication();
            connection = replication;
            try {
                Rejoin rejoin = rejoin(replication, place);
                PgOutputDecoder decoder = new PgOutputDecoder(
                        sink,
                        place.position(),
                        rejoin,
                        captured,
                        inspector,
                        new CommitVisibility(pool, connector.silenceLimit(), this::keepAlive),
                        options.exactImages());
                latestDecoder = decoder;
                follow(open(replication, place, rejoin), decoder, inspector, rejoin);
                place = new Place(decoder.position().toPosition(), decoder.landmark());
            } catch (SQLException e) {
                if (!closed) {
                    throw explain(e, Lsn.of(place.position()));
                }
            } finally {
                confirming = false;
                stream = null;
                Connections.abort(replication);
            }
            advanceFreeSlot(Lsn.of(place.position()));
        }
    }

    @Override
    public void keepAlive() {
        ReplicationStream open = stream;
        try {
            if (open != null) {
                open.keepAlive();
            }
        } catch (SQLException e) {
            LOG.debug("Could not keep the log connection alive; its next read will say why", e);
        }
    }

    @Override
    public void confirm(Checkpoint committed) {
        Position position = committed.position();
        if (position != null && temporary == null) {
            confirmed = Lsn.of(position);
            sendConfirmation();
        }
    }

    @Override
    public boolean hasChecked(LogPoint point) {
        if (request.isMet((Lsn) point)) {
            return true;
        }
        ReplicationStream open = stream;
        try {
            if (request.make((Lsn) point) && open != null) {
                open.wake();
            }
        } catch (SQLException e) {
            LOG.debug("Could not wake the log connection; its next read will say why", e);
        }
        return false;
    }

    @Override
    public Optional<LogPoint> endOfFailure() {
        PgOutputDecoder last = latestDecoder;
        return last == null ? Optional.empty() : last.afterOpenTransaction();
    }

    @Override
    public void close() {
        closed = true;
        Connection open = connection;
        if (open != null) {
            Connections.abort(open);
        }
    }

    private Rejoin rejoin(Connection replication, Place place) throws SQLException, InterruptedException {
        Lsn position = Lsn.of(place.position());
        String identity = Catalog.identity(replication);
        if (!identity.equals(from.sourceIdentity())) {
            throw lost("%s now leads to another server or database (%s) than the one that the position is from (%s)."
                    .formatted(config.endpoint().address(), identity, from.sourceIdentity()));
        }
        Lsn end = pool.call(Wal::insertPosition);
        if (!end.reaches(position) || !end.reaches(place.landmark().commit())) {
            throw lost(
                    "The server's log ends before our position, %s, as after a restore, or on a standby that was behind the job when it was promoted."
                            .formatted(position));
        }
        if (temporary == null) {
            slot.awaitFree(position, () -> closed);
        }
        return new Rejoin(position, place.landmark(), slot.covering(position).confirmed());
    }

    private ReplicationStream open(Connection replication, Place place, Rejoin rejoin) throws SQLException {
        ReplicationStream opened = new ReplicationStream(
                Wire.of(replication),
                connector.silenceLimit(),
                slot.name(),
                config.publication().name(),
                rejoin.start());
        // The server silently starts at the slot's position if that is later. Now nobody else can move it.
        slot.covering(Lsn.of(place.position()));
        stream = opened;
        return opened;
    }

    /**
     * Reads until the reader is closed or needs a new connection. Where a confirmation would make us a synchronous
     * standby, for which the application's commits would wait, the stream carries none: it ends now and then instead, so
     * that the slot can be moved.
     */
    private void follow(ReplicationStream open, PgOutputDecoder decoder, Inspector inspector, Rejoin rejoin)
            throws SQLException, InterruptedException {
        boolean mute = temporary == null && slot.wouldBeSynchronous();
        long muteNanos = connector.silenceLimit().toNanos();
        Lsn first = decoder.position();
        long movingSince = System.nanoTime();
        while (!closed) {
            if (!mute && !confirming && rejoin.isProven()) {
                confirming = true;
                sendConfirmation();
            }
            if (decoder.position().equals(first)) {
                movingSince = System.nanoTime();
            }
            boolean inspected = !decoder.inTransaction() && inspector.inspectIfDue(decoder, request);
            boolean mayEnd = inspected && temporary == null && rejoin.isProven() && decoder.isPastResumption();
            if (mayEnd && (mute ? System.nanoTime() - movingSince >= muteNanos : slot.wouldBeSynchronous())) {
                return;
            }
            open.keepAlive();
            open.pump(decoder);
        }
    }

    private void advanceFreeSlot(Lsn position) throws InterruptedException {
        Lsn point = confirmed;
        if (!closed && point != null) {
            slot.awaitFree(position, () -> closed);
            slot.advance(point);
        }
    }

    private void sendConfirmation() {
        ReplicationStream open = stream;
        Lsn point = confirmed;
        try {
            if (open != null && point != null && confirming) {
                open.confirm(point);
            }
        } catch (SQLException e) {
            LOG.debug("Could not confirm a position; the next connection will", e);
        }
    }

    private CdcException explain(SQLException failure, Lsn position) {
        CdcException plain = connector.explain(failure);
        if (plain.code().isTransient()) {
            return plain;
        }
        if (temporary == null) {
            slot.covering(position);
        }
        return Connector.hasState(failure, Connector.UNDEFINED_OBJECT)
                ? lost("Publication %s was dropped, or did not exist yet when a change after our position was made."
                        .formatted(config.publication().name()))
                : plain;
    }

    private static CdcException lost(String cause) {
        return new CdcException(ErrorCode.POSITION_LOST, cause, Advice.COPY_AGAIN);
    }
}
