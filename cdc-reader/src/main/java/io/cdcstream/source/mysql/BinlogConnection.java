package io.cdcstream.source.mysql;

import static java.util.Objects.requireNonNull;

import io.cdcstream.source.Endpoint;
import java.io.EOFException;
import java.io.IOException;
import java.io.InputStream;
import java.net.Socket;
import java.nio.ByteBuffer;
import java.nio.file.Path;
import java.util.zip.CRC32;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * A replica's connection, from which events are pulled undecoded.
 *
 * <p>The binlog client library's own loop is not used, because that logs a listener's failure and goes on to the next
 * event.
 */
final class BinlogConnection implements AutoCloseable {
    /** With this id the server ends the stream at the end of the log, and displaces no other replica. */
    static final long ONE_PASS = 0;

    private static final Logger LOG = LoggerFactory.getLogger(BinlogConnection.class);
    private static final int END = 0xFE;
    private static final int CHECKSUM_BYTES = 4;

    private final ReplicaLogin login;
    private final SpillFile spill;
    private final Socket socket = new Socket();
    private final CRC32 crc = new CRC32();
    private @Nullable PacketPayload packets;
    private boolean checksummed;

    /** @param spillFolder where a compressed transaction waits that is too large for the heap */
    BinlogConnection(Endpoint endpoint, Path spillFolder) {
        this.login = new ReplicaLogin(endpoint);
        this.spill = new SpillFile(spillFolder);
    }

    /** Asks for the log from the point on, and gives the server's identity. */
    String open(BinlogPoint from, long serverId) throws IOException {
        ReplicaLogin.Log log = login.request(socket, from, serverId);
        packets = new PacketPayload(log.packets());
        return log.identity();
    }

    /** The next event, or null if the server has ended the stream. */
    @Nullable
    BinlogEvent next() throws IOException {
        PacketPayload payload = requireNonNull(packets);
        spill.drop();
        payload.nextPacket();
        int marker = payload.read();
        if (marker == ReplicaLogin.ERROR) {
            throw ReplicaLogin.serverError(payload.readAllBytes());
        }
        if (marker == END) {
            return null;
        }
        ByteReader packet = payload.inPlace();
        return packet != null ? withoutChecksum(BinlogEvent.of(packet)) : large(payload);
    }

    @Override
    public void close() {
        try {
            socket.close();
            spill.drop();
        } catch (IOException e) {
            LOG.debug("Could not close the binlog connection", e);
        }
    }

    private BinlogEvent large(InputStream payload) throws IOException {
        BinlogEvent event = requireNonNull(BinlogEvent.readStart(payload, new BinlogEvent.Buffer()));
        return event.oversized() ? withRest(event, payload) : withoutChecksum(event);
    }

    private BinlogEvent withoutChecksum(BinlogEvent event) {
        boolean description = event.type() == BinlogEvent.FORMAT_DESCRIPTION;
        if (description) {
            checksummed = event.bytes()[event.end() - CHECKSUM_BYTES - 1] == 1;
        }
        if (!checksummed) {
            return event;
        }
        int end = event.end() - CHECKSUM_BYTES;
        crc.reset();
        crc.update(event.bytes(), event.start(), end - event.start());
        // Some servers patch the format description on its way out, and leave its checksum as it was.
        if (!description && crc.getValue() != ByteReader.littleEndian(event.bytes(), end, CHECKSUM_BYTES)) {
            throw ByteReader.damaged();
        }
        return new BinlogEvent(event.bytes(), event.start(), end);
    }

    /** Checks all of an oversized event before any of it is used. Only a compressed transaction's rest is kept. */
    private BinlogEvent withRest(BinlogEvent event, InputStream in) throws IOException {
        boolean kept = event.type() == BinlogEvent.TRANSACTION_PAYLOAD;
        crc.reset();
        crc.update(event.bytes(), event.start(), event.end() - event.start());
        byte[] chunk = new byte[1 << 16];
        for (long left = event.missing() - (checksummed ? CHECKSUM_BYTES : 0); left > 0; ) {
            int count = in.read(chunk, 0, (int) Math.min(chunk.length, left));
            if (count < 0) {
                throw new EOFException("The stream ended inside a binlog event");
            }
            crc.update(chunk, 0, count);
            if (kept) {
                spill.append(ByteBuffer.wrap(chunk, 0, count));
            }
            left -= count;
        }
        byte[] checksum = in.readNBytes(checksummed ? CHECKSUM_BYTES : 0);
        if (checksummed && crc.getValue() != new ByteReader(checksum).littleEndian(CHECKSUM_BYTES)) {
            throw ByteReader.damaged();
        }
        return new BinlogEvent(event.bytes(), event.start(), event.end(), event.missing(), spill.content());
    }
}
