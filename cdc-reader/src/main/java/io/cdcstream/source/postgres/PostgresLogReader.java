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
import java.time.Duration;
import java.util.List;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** Follows a replication slot, once it is sure that the slot still holds everything after the checkpoint. */
final class PostgresLogReader implements LogReader {
    private static final Logger LOG = LoggerFactory.getLogger(PostgresLogReader.class);
    private static final Duration PREDECESSOR_LIMIT = Duration.ofSeconds(3);

    private final SourceConfig.Postgres config;
    private final Connector connector;
    private final Connections pool;
    private final Provisioner.@Nullable TemporarySlot temporary;
    private final Checkpoint from;
    private final Options options;
    private final String slot;
    private final Lsn start;
    private final Inspector.Request request = new Inspector.Request();

    private volatile boolean closed;
    private volatile @Nullable Connection connection;
    private volatile @Nullable ReplicationStream stream;
    private volatile @Nullable Lsn confirmed;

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
        this.slot = temporary == null ? config.slot().name() : temporary.name();
        this.start = Lsn.of(requireNonNull(from.position()));
    }

    @Override
    public void run(LogSink sink) throws InterruptedException {
        if (closed) {
            return;
        }
        Connection replication = temporary == null ? connector.openReplication() : temporary.replication();
        connection = replication;
        try {
            if (!closed) {
                follow(open(replication), sink);
            }
        } catch (SQLException e) {
            if (!closed) {
                throw explain(e);
            }
        } finally {
            Connections.abort(replication);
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
    public void close() {
        closed = true;
        Connection open = connection;
        if (open != null) {
            Connections.abort(open);
        }
    }

    private ReplicationStream open(Connection replication) throws SQLException, InterruptedException {
        String identity = Catalog.identity(replication);
        if (!identity.equals(from.sourceIdentity())) {
            throw lost("%s now leads to another server or database (%s) than the one that the position is from (%s)."
                    .formatted(config.endpoint().address(), identity, from.sourceIdentity()));
        }
        if (!pool.call(Wal::insertPosition).reaches(start)) {
            throw lost("The server's log ends before our position, %s, as after a restore.".formatted(start));
        }
        if (temporary == null
                && !Polling.until(
                        PREDECESSOR_LIMIT, () -> closed || checkedSlot().holder() == 0)) {
            throw new CdcException(
                    ErrorCode.SOURCE_UNAVAILABLE,
                    "Replication slot %s is in use by process %d."
                            .formatted(slot, checkedSlot().holder()),
                    "If that is an earlier connection of this job, the server ends it within a minute. Otherwise stop it.");
        }
        ReplicationStream opened = new ReplicationStream(
                replication,
                connector.silenceLimit(),
                slot,
                config.publication().name(),
                start);
        // The server silently starts at the slot's position if that is later. Now nobody else can move it.
        checkedSlot();
        stream = opened;
        sendConfirmation();
        return opened;
    }

    private void follow(ReplicationStream open, LogSink sink) throws SQLException, InterruptedException {
        List<CapturedTable> tables = from.tables().stream()
                .map(table -> new CapturedTable(
                        table.schema(), pool, config.endpoint().zone()))
                .toList();
        Inspector inspector = new Inspector(pool, config.publication().name(), tables, options.workFolder());
        CommitVisibility visibility = new CommitVisibility(pool, connector.silenceLimit(), this::keepAlive);
        PgOutputDecoder decoder = new PgOutputDecoder(
                sink, requireNonNull(from.position()), tables, inspector, visibility, options.exactImages());
        while (!closed) {
            if (!decoder.inTransaction()) {
                inspector.inspectIfDue(decoder, request);
            }
            open.keepAlive();
            open.pump(decoder);
        }
    }

    private void sendConfirmation() {
        ReplicationStream open = stream;
        Lsn point = confirmed;
        try {
            if (open != null && point != null) {
                open.confirm(point);
            }
        } catch (SQLException e) {
            LOG.debug("Could not confirm a position; the next connection will", e);
        }
    }

    private Catalog.Slot checkedSlot() {
        Catalog.Slot found = pool.call(jdbc -> Catalog.slot(jdbc, slot)).orElse(null);
        if (found == null) {
            throw invalidated("no longer exists: it was dropped, or the server is a promoted standby");
        }
        if (found.invalidated()) {
            throw invalidated("fell too far behind, and the server removed its log (see max_slot_wal_keep_size)");
        }
        if (!start.reaches(found.confirmed())) {
            throw invalidated(
                    "is at %s, past our position %s: it was advanced or created again, and the changes between are gone"
                            .formatted(found.confirmed(), start));
        }
        return found;
    }

    private CdcException explain(SQLException failure) {
        CdcException plain = connector.explain(failure);
        if (plain.code().isTransient()) {
            return plain;
        }
        if (temporary == null && stream == null) {
            checkedSlot();
        }
        return Connector.hasState(failure, Connector.UNDEFINED_OBJECT)
                ? lost("Publication %s was dropped, or did not exist yet when a change after our position was made."
                        .formatted(config.publication().name()))
                : plain;
    }

    private CdcException invalidated(String what) {
        return lost("Replication slot invalidated: %s %s.".formatted(slot, what));
    }

    private static CdcException lost(String cause) {
        return new CdcException(ErrorCode.POSITION_LOST, cause, Advice.COPY_AGAIN);
    }
}
