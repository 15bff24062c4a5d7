package io.cdcstream.source.postgres;

import java.nio.ByteBuffer;
import java.sql.SQLException;
import java.time.Duration;
import java.time.Instant;
import java.time.temporal.ChronoUnit;

/** The streaming replication protocol: the log comes in, and our positions go out. */
final class ReplicationStream {
    private static final Duration TICK = Duration.ofSeconds(1);
    private static final int STATUS_BYTES = 2 + 4 * Long.BYTES;

    /** Where the data starts, where the log ends, and the server's clock. */
    private static final int DATA_HEADER_BYTES = 3 * Long.BYTES;

    private static final String SKIPPED_PUBLICATION = "55000";

    private final Wire wire;
    private final Duration silenceLimit;
    private volatile long received;
    private volatile long lastStatus = System.nanoTime();
    private long confirmed;

    ReplicationStream(Wire wire, Duration silenceLimit, String slot, String publication, Lsn start)
            throws SQLException {
        this.wire = wire;
        this.silenceLimit = silenceLimit;
        wire.query("START_REPLICATION SLOT %s LOGICAL %s (proto_version '1', publication_names %s)"
                .formatted(Sql.name(slot), start.serverForm(), Sql.literal(Sql.name(publication))));
        int type;
        do {
            type = wire.nextInTime();
        } while (type != Wire.COPY_BOTH);
        wire.setTimeout(TICK);
        wire.gatherSmallMessages();
    }

    /** Passes the next message on, or returns after a second without one. */
    void pump(PgOutputDecoder decoder) throws SQLException, InterruptedException {
        try {
            dispatch(wire.next(), decoder);
        } catch (RuntimeException e) {
            throw Damage.of("a log message", e);
        }
    }

    private void dispatch(int type, PgOutputDecoder decoder) throws SQLException, InterruptedException {
        switch (type) {
            case Wire.COPY_DATA -> receive(wire.body(), decoder);
            case Wire.TIMED_OUT -> {
                if (wire.silence().compareTo(silenceLimit) >= 0) {
                    throw wire.silent();
                }
                // A server that is busy with other tables' log says how far it has come only when asked.
                sendStatus(true);
            }
            case Wire.COPY_DONE, Wire.COMMAND_COMPLETE -> throw new SQLException("it ended the log stream", "57P01");
            case Wire.NOTICE -> {
                // Version 18 only warns when it skips changes made while the publication did not exist.
                SQLException notice = wire.report();
                if (Connector.hasState(notice, SKIPPED_PUBLICATION)) {
                    throw new SQLException(notice.getMessage(), Connector.UNDEFINED_OBJECT, notice);
                }
            }
            default -> Damage.unless(Wire.isIncidental(type), "its type is unknown");
        }
    }

    /** Tells the server that we are alive, unless it heard so within the last second. */
    void keepAlive() throws SQLException {
        if (System.nanoTime() - lastStatus >= TICK.toNanos()) {
            sendStatus(false);
        }
    }

    /** Has the server answer at once, which ends a {@link #pump} that is waiting. */
    void wake() throws SQLException {
        sendStatus(true);
    }

    /** Lets the server drop the log before the point. Nothing else does. */
    synchronized void confirm(Lsn point) throws SQLException {
        if (point.value() > confirmed) {
            confirmed = point.value();
            sendStatus(false);
        }
    }

    private void receive(ByteBuffer message, PgOutputDecoder decoder) throws SQLException, InterruptedException {
        byte type = message.get();
        if (type == 'w') {
            decoder.decode(message.position(message.position() + DATA_HEADER_BYTES));
        } else if (type == 'k') {
            Lsn sent = new Lsn(message.getLong());
            Damage.unless(message.remaining() == Long.BYTES + 1, "it is not as long as a keepalive");
            boolean replyWanted = message.get(message.position() + Long.BYTES) != 0;
            decoder.keepalive(sent);
            received = Math.max(received, sent.value());
            if (replyWanted) {
                sendStatus(false);
            }
        } else {
            throw new IllegalArgumentException("its kind '" + (char) type + "' is unknown");
        }
    }

    private synchronized void sendStatus(boolean replyWanted) throws SQLException {
        lastStatus = System.nanoTime();
        ByteBuffer status = ByteBuffer.allocate(STATUS_BYTES)
                .put((byte) 'r')
                .putLong(Math.max(received, confirmed))
                .putLong(confirmed)
                .putLong(confirmed)
                .putLong(ChronoUnit.MICROS.between(Timestamps.instant(0), Instant.now()))
                .put((byte) (replyWanted ? 1 : 0));
        wire.send(Wire.COPY_DATA, status.array());
    }
}
