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
import java.util.Set;
import org.jspecify.annotations.Nullable;

/**
 * One undecoded event, without its checksum. The bytes are valid until the next event is read.
 *
 * @param oversized whether the event passed {@link #MAX_BYTES}, so that only its start is here
 */
@SuppressWarnings("ArrayRecordComponent")
record BinlogEvent(byte[] bytes, int start, int end, boolean oversized) {
    static final int HEADER_BYTES = 19;
    static final int MAX_BYTES = (int) Math.min(1 << 30, Runtime.getRuntime().maxMemory() / 8);

    static final int QUERY = 2;
    static final int ROTATE = 4;
    static final int FORMAT_DESCRIPTION = 15;
    static final int XID = 16;
    static final int EXECUTE_LOAD_QUERY = 18;
    static final int TABLE_MAP = 19;
    static final int WRITE_ROWS_V1 = 23;
    static final int UPDATE_ROWS_V1 = 24;
    static final int DELETE_ROWS_V1 = 25;
    static final int INCIDENT = 26;
    static final int HEARTBEAT = 27;
    static final int WRITE_ROWS = 30;
    static final int UPDATE_ROWS = 31;
    static final int DELETE_ROWS = 32;
    static final int GTID = 33;
    static final int ANONYMOUS_GTID = 34;
    static final int XA_PREPARE = 38;
    static final int PARTIAL_UPDATE_ROWS = 39;
    static final int TRANSACTION_PAYLOAD = 40;
    static final int TAGGED_GTID = 42;
    static final int MARIADB_GTID = 162;

    /**
     * Events that change no rows themselves: stop, the context and file blocks of a statement that follows, comments,
     * group replication's bookkeeping, and lists of earlier GTIDs.
     */
    private static final Set<Integer> INERT =
            Set.of(3, 5, 9, 11, 13, 14, FORMAT_DESCRIPTION, 17, 28, 29, 35, 36, 37, 160, 161, 163, 164);

    private static final int TYPE_AT = 4;
    private static final int SIZE_AT = 9;
    private static final int NEXT_OFFSET_AT = 13;

    /** Where an event is put while it is read from a stream of events. */
    static final class Buffer {
        private static final int USUAL_BYTES = 64 << 10;
        private byte[] bytes = new byte[USUAL_BYTES];

        /** An array of at least this size. One huge event does not keep its array alive. */
        byte[] ofSize(int size) {
            if (size > bytes.length || (size <= USUAL_BYTES && bytes.length > 16 * USUAL_BYTES)) {
                bytes = new byte[Math.max(size, USUAL_BYTES)];
            }
            return bytes;
        }
    }

    /** Reads the next of events that lie back to back without checksums; null at the end. */
    static @Nullable BinlogEvent readFrom(InputStream in, Buffer buffer) throws IOException {
        byte[] header = in.readNBytes(HEADER_BYTES);
        if (header.length == 0) {
            return null;
        }
        long size = declaredSize(header);
        int kept = keptSize(size);
        byte[] bytes = buffer.ofSize(kept);
        System.arraycopy(header, 0, bytes, 0, HEADER_BYTES);
        if (in.readNBytes(bytes, HEADER_BYTES, kept - HEADER_BYTES) < kept - HEADER_BYTES) {
            throw new EOFException("The stream ended inside a binlog event");
        }
        in.skipNBytes(size - kept);
        return new BinlogEvent(bytes, 0, kept, kept < size);
    }

    void writeTo(OutputStream out) throws IOException {
        byte[] header = Arrays.copyOfRange(bytes, start, start + HEADER_BYTES);
        ByteBuffer.wrap(header).order(ByteOrder.LITTLE_ENDIAN).putInt(SIZE_AT, end - start);
        out.write(header);
        out.write(bytes, start + HEADER_BYTES, end - start - HEADER_BYTES);
    }

    int type() {
        return (int) header(TYPE_AT, 1);
    }

    boolean inert() {
        return INERT.contains(type());
    }

    Instant time() {
        return Instant.ofEpochSecond(header(0, 4));
    }

    /** The low 32 bits of the offset after this event, or 0 if the server made the event up for this connection. */
    long nextOffset() {
        return header(NEXT_OFFSET_AT, 4);
    }

    ByteReader body() {
        return new ByteReader(bytes, start + HEADER_BYTES, end);
    }

    void requireWhole(Object about) {
        if (oversized) {
            throw new CdcException(
                    ErrorCode.UNSUPPORTED_CHANGE,
                    "A binlog event for %s is larger than %d MB, an eighth of the Java heap."
                            .formatted(about, MAX_BYTES >> 20),
                    "Restart the server with a larger -Xmx, then resume the job.");
        }
    }

    private static long declaredSize(byte[] header) {
        long size = new BinlogEvent(header, 0, header.length, false).header(SIZE_AT, 4);
        if (size < HEADER_BYTES || header.length < HEADER_BYTES) {
            throw ByteReader.damaged();
        }
        return size;
    }

    private static int keptSize(long size) {
        return size > MAX_BYTES ? Buffer.USUAL_BYTES : (int) size;
    }

    private long header(int offset, int length) {
        return new ByteReader(bytes, start + offset, end).littleEndian(length);
    }
}
