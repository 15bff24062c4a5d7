package io.cdcstream.source.mysql;

import io.cdcstream.error.CdcException;
import io.cdcstream.error.ErrorCode;
import java.io.EOFException;
import java.io.IOException;
import java.io.InputStream;
import java.io.OutputStream;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.time.Instant;
import java.util.Arrays;
import org.jspecify.annotations.Nullable;

/**
 * One undecoded event, without its checksum. The bytes are valid until the next event is read.
 *
 * @param missing how much is not here of an event that passed {@link #MAX_BYTES}
 * @param rest that part, for a compressed transaction
 */
@SuppressWarnings("ArrayRecordComponent")
record BinlogEvent(
        byte[] bytes,
        int start,
        int end,
        long missing,
        @Nullable InputStream rest) {
    static final int HEADER_BYTES = 19;
    static final int MAX_BYTES = (int) Math.min(1 << 30, Runtime.getRuntime().maxMemory() / 8);

    static final int QUERY = 2;
    static final int ROTATE = 4;
    static final int FORMAT_DESCRIPTION = 15;
    static final int XID = 16;
    static final int EXECUTE_LOAD_QUERY = 18;
    static final int TABLE_MAP = 19;
    static final int INCIDENT = 26;
    static final int HEARTBEAT = 27;
    static final int GTID = 33;
    static final int ANONYMOUS_GTID = 34;
    static final int PREVIOUS_GTIDS = 35;
    static final int XA_PREPARE = 38;
    static final int TRANSACTION_PAYLOAD = 40;
    static final int TAGGED_GTID = 42;
    static final int MARIADB_GTID = 162;
    static final int COMPRESSED_QUERY = 165;

    private static final int TYPE_AT = 4;
    private static final int SIZE_AT = 9;
    private static final int NEXT_OFFSET_AT = 13;

    /** Takes events one at a time. */
    interface Handler {
        void accept(BinlogEvent event) throws InterruptedException;
    }

    /** Where an event is put while it is read from a stream of events. */
    static final class Buffer {
        private static final int USUAL_BYTES = 64 << 10;
        private byte[] bytes = new byte[USUAL_BYTES];

        /** The array grows only as bytes arrive, since a damaged header can claim any size. */
        private byte[] fill(byte[] header, InputStream in, int size) throws IOException {
            if (size <= USUAL_BYTES && bytes.length > 16 * USUAL_BYTES) {
                // One huge event does not keep its array alive.
                bytes = new byte[USUAL_BYTES];
            }
            System.arraycopy(header, 0, bytes, 0, HEADER_BYTES);
            for (int filled = HEADER_BYTES; filled < size; ) {
                if (filled == bytes.length) {
                    bytes = Arrays.copyOf(bytes, (int) Math.min(size, 4L * filled));
                }
                int count = in.read(bytes, filled, Math.min(size, bytes.length) - filled);
                if (count < 0) {
                    throw new EOFException("The stream ended inside a binlog event");
                }
                filled += count;
            }
            return bytes;
        }
    }

    BinlogEvent {
        if (end - start < HEADER_BYTES) {
            throw ByteReader.damaged();
        }
    }

    BinlogEvent(byte[] bytes, int start, int end) {
        this(bytes, start, end, 0, null);
    }

    /** The event that is the rest of a packet. */
    static BinlogEvent of(ByteReader packet) {
        BinlogEvent event = new BinlogEvent(packet.array(), packet.position(), packet.position() + packet.remaining());
        if (event.header(SIZE_AT) != packet.remaining()) {
            throw ByteReader.damaged();
        }
        return event;
    }

    /** Reads events that lie back to back without checksums. */
    static void readAll(InputStream in, Buffer buffer, Handler handler) throws IOException, InterruptedException {
        for (BinlogEvent event = readStart(in, buffer); event != null; event = readStart(in, buffer)) {
            in.skipNBytes(event.missing);
            handler.accept(event);
        }
    }

    /** Reads the next event, and leaves what is {@link #missing} of it in the stream. Null at the end. */
    static @Nullable BinlogEvent readStart(InputStream in, Buffer buffer) throws IOException {
        byte[] header = in.readNBytes(HEADER_BYTES);
        if (header.length == 0) {
            return null;
        }
        long size = declaredSize(header);
        int kept = size > MAX_BYTES ? Buffer.USUAL_BYTES : (int) size;
        return new BinlogEvent(buffer.fill(header, in, kept), 0, kept, size - kept, null);
    }

    boolean oversized() {
        return missing > 0;
    }

    void writeTo(OutputStream out) throws IOException {
        byte[] header = Arrays.copyOfRange(bytes, start, start + HEADER_BYTES);
        ByteBuffer.wrap(header).order(ByteOrder.LITTLE_ENDIAN).putInt(SIZE_AT, end - start);
        out.write(header);
        out.write(bytes, start + HEADER_BYTES, end - start - HEADER_BYTES);
    }

    int type() {
        return bytes[start + TYPE_AT] & 0xFF;
    }

    /**
     * Whether it changes no rows itself: stop, the context and file blocks of a statement that follows, comments, group
     * replication's bookkeeping, and MariaDB's.
     */
    boolean inert() {
        return switch (type()) {
            case 3, 5, 9, 11, 13, 14, 17, 28, 29, 36, 37, 160, 161, 163, 164 -> true;
            default -> false;
        };
    }

    /** Whether it is a part of a transaction or a statement that this release can read. */
    boolean isContent() {
        return switch (type()) {
            case QUERY, COMPRESSED_QUERY, EXECUTE_LOAD_QUERY, TABLE_MAP, XID, XA_PREPARE, TRANSACTION_PAYLOAD -> true;
            default -> RowsEvent.isRows(this);
        };
    }

    Instant time() {
        return Instant.ofEpochSecond(header(0));
    }

    /** The low 32 bits of the offset after this event, or 0 if the server made the event up for this connection. */
    long nextOffset() {
        return header(NEXT_OFFSET_AT);
    }

    ByteReader body() {
        return new ByteReader(bytes, start + HEADER_BYTES, end);
    }

    void requireWhole(Object about) {
        if (oversized()) {
            throw new CdcException(
                    ErrorCode.UNSUPPORTED_CHANGE,
                    "A binlog event for %s is larger than %d MB, an eighth of the Java heap."
                            .formatted(about, MAX_BYTES >> 20),
                    "Restart the server with a larger -Xmx, then resume the job.");
        }
    }

    private static long declaredSize(byte[] header) {
        long size = new BinlogEvent(header, 0, header.length).header(SIZE_AT);
        if (size < HEADER_BYTES) {
            throw ByteReader.damaged();
        }
        return size;
    }

    private long header(int offset) {
        return ByteReader.littleEndian(bytes, start + offset, 4);
    }
}
