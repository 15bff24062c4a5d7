package io.cdcstream.source.mysql;

import static java.util.Objects.requireNonNull;

import com.github.shyiko.mysql.binlog.network.Authenticator;
import com.github.shyiko.mysql.binlog.network.ClientCapabilities;
import com.github.shyiko.mysql.binlog.network.ServerException;
import com.github.shyiko.mysql.binlog.network.protocol.ErrorPacket;
import com.github.shyiko.mysql.binlog.network.protocol.GreetingPacket;
import com.github.shyiko.mysql.binlog.network.protocol.PacketChannel;
import com.github.shyiko.mysql.binlog.network.protocol.ResultSetRowPacket;
import com.github.shyiko.mysql.binlog.network.protocol.command.DumpBinaryLogCommand;
import com.github.shyiko.mysql.binlog.network.protocol.command.DumpBinaryLogGtidCommand;
import com.github.shyiko.mysql.binlog.network.protocol.command.QueryCommand;
import com.github.shyiko.mysql.binlog.network.protocol.command.SSLRequestCommand;
import io.cdcstream.source.DurableFiles;
import io.cdcstream.source.Endpoint;
import io.cdcstream.source.Tls;
import java.io.EOFException;
import java.io.IOException;
import java.io.InputStream;
import java.net.InetSocketAddress;
import java.net.Socket;
import java.net.SocketException;
import java.nio.ByteBuffer;
import java.nio.channels.Channels;
import java.nio.channels.FileChannel;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardOpenOption;
import java.time.Duration;
import java.util.Arrays;
import java.util.UUID;
import java.util.zip.CRC32;
import javax.net.ssl.SSLException;
import javax.net.ssl.SSLSocket;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * A replica's connection, from which events are pulled undecoded.
 *
 * <p>The binlog client library logs in and asks for the log. Its own loop is not used, because that logs a listener's
 * failure and goes on to the next event.
 */
final class BinlogConnection implements AutoCloseable {
    /** With this id the server ends the stream at the end of the log, and displaces no other replica. */
    static final long ONE_PASS = 0;

    private static final Logger LOG = LoggerFactory.getLogger(BinlogConnection.class);
    private static final Duration CONNECT_TIMEOUT = Duration.ofSeconds(10);
    private static final Duration HEARTBEAT = Duration.ofSeconds(1);
    private static final Duration BACK_PRESSURE_LIMIT = Duration.ofHours(1);
    private static final int ERROR = 0xFF;
    private static final int END = 0xFE;
    private static final int CHECKSUM_BYTES = 4;

    private final Endpoint endpoint;
    private final Path spillFolder;
    private final Socket socket = new Socket();
    private final CRC32 crc = new CRC32();
    private @Nullable PacketPayload packets;
    private volatile @Nullable FileChannel spill;
    private boolean checksummed;

    /** @param spillFolder where a compressed transaction waits that is too large for the heap */
    BinlogConnection(Endpoint endpoint, Path spillFolder) {
        this.endpoint = endpoint;
        this.spillFolder = spillFolder;
    }

    /** Asks for the log by file and offset if the point has them, and gives the server's identity. */
    String open(BinlogPoint from, long serverId) throws IOException {
        socket.connect(new InetSocketAddress(endpoint.host(), endpoint.port()), (int) CONNECT_TIMEOUT.toMillis());
        socket.setSoTimeout(MySqlServer.silenceMillis(endpoint));
        PacketChannel channel = new PacketChannel(socket);
        logIn(channel);
        // 'NONE' says that we understand checksums, and keeps one off the event that precedes the format description.
        channel.write(new QueryCommand(("SET @master_binlog_checksum = 'NONE', @source_binlog_checksum = 'NONE',"
                        + " @master_heartbeat_period = %1$s, @source_heartbeat_period = %1$s,"
                        + " @mariadb_slave_capability = 4, net_write_timeout = %2$s")
                .formatted(HEARTBEAT.toNanos(), BACK_PRESSURE_LIMIT.toSeconds())));
        reply(channel);
        String identity = identity(channel);
        GtidSet gtids = from.gtids();
        channel.write(
                gtids == null || gtids.isEmpty() || !from.file().isEmpty()
                        ? new DumpBinaryLogCommand(
                                serverId, from.file(), Math.max(BinlogPoint.FIRST_OFFSET, from.offset()))
                        : new DumpBinaryLogGtidCommand(
                                serverId,
                                "",
                                BinlogPoint.FIRST_OFFSET,
                                com.github.shyiko.mysql.binlog.GtidSet.parse(gtids.toString())));
        packets = new PacketPayload(channel.getInputStream());
        return identity;
    }

    /** The next event, or null if the server has ended the stream. */
    @Nullable
    BinlogEvent next() throws IOException {
        PacketPayload payload = requireNonNull(packets);
        dropSpill();
        payload.nextPacket();
        int marker = payload.read();
        if (marker == ERROR) {
            throw serverError(payload.readAllBytes());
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
            dropSpill();
        } catch (IOException e) {
            LOG.debug("Could not close the binlog connection", e);
        }
    }

    private void logIn(PacketChannel channel) throws IOException {
        GreetingPacket greeting = new GreetingPacket(reply(channel));
        if (endpoint.tls().mode() != Tls.Mode.DISABLE) {
            if ((greeting.getServerCapabilities() & ClientCapabilities.SSL) == 0) {
                throw new SSLException("the server does not offer TLS");
            }
            SSLRequestCommand request = new SSLRequestCommand();
            request.setCollation(greeting.getServerCollation());
            channel.write(request);
            channel.upgradeToSSL(this::secure, null);
        }
        new Authenticator(
                        greeting,
                        channel,
                        null,
                        endpoint.user(),
                        endpoint.password().reveal())
                .authenticate();
        channel.authenticationComplete();
    }

    private SSLSocket secure(Socket plain) throws SocketException {
        try {
            return (SSLSocket) endpoint.tls()
                    .context()
                    .getSocketFactory()
                    .createSocket(plain, endpoint.host(), endpoint.port(), true);
        } catch (IOException e) {
            throw new SocketException(e.toString());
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
                spill(ByteBuffer.wrap(chunk, 0, count));
            }
            left -= count;
        }
        byte[] checksum = in.readNBytes(checksummed ? CHECKSUM_BYTES : 0);
        if (checksummed && crc.getValue() != new ByteReader(checksum).littleEndian(CHECKSUM_BYTES)) {
            throw ByteReader.damaged();
        }
        FileChannel file = spill;
        return file == null
                ? event
                : new BinlogEvent(
                        event.bytes(),
                        event.start(),
                        event.end(),
                        event.missing(),
                        Channels.newInputStream(file.position(0)));
    }

    private void spill(ByteBuffer bytes) {
        try {
            FileChannel file = spill;
            if (file == null) {
                file = FileChannel.open(
                        Files.createDirectories(spillFolder).resolve("cdc-payload-" + UUID.randomUUID()),
                        StandardOpenOption.CREATE_NEW,
                        StandardOpenOption.READ,
                        StandardOpenOption.WRITE,
                        StandardOpenOption.DELETE_ON_CLOSE);
                spill = file;
            }
            while (bytes.hasRemaining()) {
                file.write(bytes);
            }
        } catch (IOException e) {
            throw DurableFiles.failure(spillFolder, e);
        }
    }

    private void dropSpill() throws IOException {
        FileChannel file = spill;
        if (file != null) {
            spill = null;
            file.close();
        }
    }

    private static String identity(PacketChannel channel) throws IOException {
        channel.write(new QueryCommand(MySqlServer.IDENTITY));
        // The count of columns, the column, and the end of the columns.
        for (int packet = 0; packet < 3; packet++) {
            reply(channel);
        }
        String identity = new ResultSetRowPacket(reply(channel)).getValue(0);
        reply(channel);
        return identity;
    }

    private static byte[] reply(PacketChannel channel) throws IOException {
        byte[] packet = channel.read();
        if (packet.length > 0 && (packet[0] & 0xFF) == ERROR) {
            throw serverError(Arrays.copyOfRange(packet, 1, packet.length));
        }
        return packet;
    }

    private static ServerException serverError(byte[] body) throws IOException {
        ErrorPacket error = new ErrorPacket(body);
        return new ServerException(error.getErrorMessage(), error.getErrorCode(), error.getSqlState());
    }
}
