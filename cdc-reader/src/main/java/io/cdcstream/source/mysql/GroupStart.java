package io.cdcstream.source.mysql;

import java.time.Instant;
import java.util.UUID;
import org.jspecify.annotations.Nullable;

/**
 * The event that announces a group of events: a transaction, or one statement.
 *
 * @param gtid null on MariaDB, and without {@code gtid_mode=ON}
 */
record GroupStart(Instant commitTime, @Nullable Gtid gtid, Kind kind) {
    private static final int MARIADB_STANDALONE = 1;
    private static final int MARIADB_HAS_COMMIT_ID = 2;
    private static final int MARIADB_PREPARES_XA = 64;
    private static final int MARIADB_ENDS_XA = 128;
    private static final int MARIADB_STARTS_OR_UNDOES_ALTER = 2 | 8;

    enum Kind {
        /** One statement, unless that is BEGIN or XA START. */
        STATEMENT,
        TRANSACTION,
        XA_TRANSACTION,
        /** With {@code binlog_alter_two_phase}, MariaDB also logs an ALTER when it begins and when it fails. */
        WITHOUT_EFFECT
    }

    static GroupStart of(BinlogEvent event) {
        return switch (event.type()) {
            case BinlogEvent.TAGGED_GTID -> tagged(event.body());
            case BinlogEvent.MARIADB_GTID -> new GroupStart(event.time(), null, mariaDbKind(event.body()));
            default -> plain(event);
        };
    }

    private static GroupStart plain(BinlogEvent event) {
        ByteReader body = event.body().from(1);
        UUID server = new UUID(body.bigEndian(8), body.bigEndian(8));
        long number = body.littleEndian(8);
        // MySQL 8 adds the commit time, in 55 bits after the 17 bytes of the logical clock.
        Instant time =
                body.remaining() < 24 ? event.time() : ofMicros(body.from(17).littleEndian(7) & ~(1L << 55));
        Gtid gtid = event.type() == BinlogEvent.ANONYMOUS_GTID ? null : new Gtid(server.toString(), number);
        return new GroupStart(time, gtid, Kind.STATEMENT);
    }

    /** After a version, a size and a count come numbered fields: flags, UUID, number, tag, two of the clock, the time. */
    private static GroupStart tagged(ByteReader body) {
        for (int header = 0; header < 3; header++) {
            body.varying();
        }
        field(body, 0).varying();
        field(body, 1);
        long[] halves = new long[2];
        for (int i = 0; i < 16; i++) {
            halves[i / 8] = halves[i / 8] << 8 | body.varying();
        }
        // The lowest bit is the sign.
        long number = field(body, 2).varying() >>> 1;
        String tag = body.text(field(body, 3).varying());
        field(body, 4).varying();
        field(body, 5).varying();
        Gtid gtid = new Gtid(GtidSet.origin(new UUID(halves[0], halves[1]), tag), number);
        return new GroupStart(ofMicros(field(body, 6).varying()), gtid, Kind.STATEMENT);
    }

    private static ByteReader field(ByteReader body, int number) {
        if (body.varying() != number) {
            throw ByteReader.damaged();
        }
        return body;
    }

    private static Kind mariaDbKind(ByteReader body) {
        body.take(12);
        int flags = body.u8();
        if ((flags & MARIADB_PREPARES_XA) != 0) {
            return Kind.XA_TRANSACTION;
        } else if ((flags & MARIADB_STANDALONE) == 0) {
            return Kind.TRANSACTION;
        }
        body.take((flags & MARIADB_HAS_COMMIT_ID) == 0 ? 0 : 8);
        boolean hasMoreFlags = (flags & MARIADB_ENDS_XA) == 0 && body.remaining() > 0;
        return hasMoreFlags && (body.u8() & MARIADB_STARTS_OR_UNDOES_ALTER) != 0 ? Kind.WITHOUT_EFFECT : Kind.STATEMENT;
    }

    private static Instant ofMicros(long micros) {
        return Instant.ofEpochSecond(micros / 1_000_000, micros % 1_000_000 * 1000);
    }
}
