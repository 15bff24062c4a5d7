package io.cdcstream.source.mysql;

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
import io.cdcstream.source.Endpoint;
import io.cdcstream.source.Tls;
import java.io.IOException;
import java.io.InputStream;
import java.net.InetSocketAddress;
import java.net.Socket;
import java.net.SocketException;
import java.time.Duration;
import java.util.Arrays;
import javax.net.ssl.SSLException;
import javax.net.ssl.SSLSocket;

/** Logs in as a replica and asks for the binlog, through the binlog client library. */
final class ReplicaLogin {
    /** The first byte of a packet with an error. */
    static final int ERROR = 0xFF;

    private static final Duration CONNECT_TIMEOUT = Duration.ofSeconds(10);
    private static final Duration HEARTBEAT = Duration.ofSeconds(1);
    private static final Duration BACK_PRESSURE_LIMIT = Duration.ofHours(1);

    /** @param identity of the server that sends it */
    record Log(String identity, InputStream packets) {}

    private final Endpoint endpoint;

    ReplicaLogin(Endpoint endpoint) {
        this.endpoint = endpoint;
    }

    /** Connects the socket, and asks by file and offset if the point has them. */
    Log request(Socket socket, BinlogPoint from, long serverId) throws IOException {
        socket.connect(new InetSocketAddress(endpoint.host(), endpoint.port()), (int) CONNECT_TIMEOUT.toMillis());
        socket.setSoTimeout(JdbcLogin.silenceMillis(endpoint));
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
        return new Log(identity, channel.getInputStream());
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

    static ServerException serverError(byte[] body) throws IOException {
        ErrorPacket error = new ErrorPacket(body);
        return new ServerException(error.getErrorMessage(), error.getErrorCode(), error.getSqlState());
    }
}
