package io.cdcstream.benchmark.reader;

import io.cdcstream.peer.Checksum;
import io.cdcstream.peer.Task;
import io.cdcstream.peer.Trial;
import java.nio.ByteBuffer;
import java.sql.Connection;
import java.sql.DriverManager;
import java.sql.ResultSetMetaData;
import java.sql.SQLException;
import java.sql.Statement;
import java.sql.Types;
import org.postgresql.PGConnection;
import org.postgresql.copy.CopyOut;
import org.postgresql.replication.PGReplicationStream;

/** Binary COPY, and pgoutput in binary through pgjdbc's replication API. No value may be NULL. */
final class BarePostgres {
    private static final int COPY_HEADER_BYTES = 19;
    private static final long DAYS_TO_2000 = 10_957;

    private final int[] types;

    private BarePostgres(Task task) throws SQLException {
        try (Connection connection = connect(task, "");
                Statement statement = connection.createStatement()) {
            ResultSetMetaData columns = statement
                    .executeQuery("SELECT * FROM " + task.table() + " LIMIT 0")
                    .getMetaData();
            types = new int[columns.getColumnCount()];
            for (int column = 0; column < types.length; column++) {
                types[column] = columns.getColumnType(column + 1);
            }
        }
    }

    static void copy(Task task, Trial trial) throws SQLException {
        BarePostgres table = new BarePostgres(task);
        try (Connection connection = connect(task, "")) {
            CopyOut copy = connection
                    .unwrap(PGConnection.class)
                    .getCopyAPI()
                    .copyOut("COPY " + task.table() + " TO STDOUT (FORMAT binary)");
            for (int header = COPY_HEADER_BYTES; !trial.isDone(); header = 0) {
                ByteBuffer row = ByteBuffer.wrap(copy.readFromCopy()).position(header + Short.BYTES);
                long hash = 0;
                for (int type : table.types) {
                    hash = Checksum.next(hash, value(row, type));
                }
                trial.add(1, hash);
            }
        }
    }

    static void readLog(Task task, Trial trial) throws SQLException {
        BarePostgres table = new BarePostgres(task);
        try (Connection connection =
                connect(task, "&replication=database&preferQueryMode=simple&assumeMinServerVersion=14")) {
            PGReplicationStream stream = connection
                    .unwrap(PGConnection.class)
                    .getReplicationAPI()
                    .replicationStream()
                    .logical()
                    .withSlotName(Task.SLOT)
                    .withSlotOption("proto_version", 1)
                    .withSlotOption("binary", true)
                    .withSlotOption("publication_names", Task.PUBLICATION)
                    .start();
            while (!trial.isDone()) {
                ByteBuffer message = stream.read();
                byte kind = message.get();
                if (kind == 'I' || kind == 'U' || kind == 'D') {
                    message.getInt();
                    trial.add(1, table.images(message));
                }
            }
        }
    }

    /** The new image minus the old. */
    private long images(ByteBuffer message) {
        long[] values = new long[types.length];
        long sum = 0;
        while (message.hasRemaining()) {
            boolean isNew = message.get() == 'N';
            message.getShort();
            long hash = 0;
            for (int column = 0; column < types.length; column++) {
                // An unchanged large value is left out of the new image, and stays as in the old.
                if (message.get() != 'u') {
                    values[column] = value(message, types[column]);
                }
                hash = Checksum.next(hash, values[column]);
            }
            sum += isNew ? hash : -hash;
        }
        return sum;
    }

    private static long value(ByteBuffer in, int type) {
        int length = in.getInt();
        int at = in.position();
        in.position(at + length);
        return switch (type) {
            case Types.BIT -> in.get(at);
            case Types.SMALLINT -> in.getShort(at);
            case Types.INTEGER -> in.getInt(at);
            case Types.BIGINT, Types.DOUBLE -> in.getLong(at);
            case Types.DATE -> in.getInt(at) + DAYS_TO_2000;
            case Types.TIMESTAMP -> in.getLong(at) + DAYS_TO_2000 * 86_400_000_000L;
            case Types.NUMERIC -> unscaled(in, at);
            default -> Checksum.ofAscii(in.array(), in.arrayOffset() + at, length);
        };
    }

    /** Of a number that is not negative. Its digits are in base 10,000, and the weight is the first one's power. */
    private static long unscaled(ByteBuffer in, int at) {
        int digits = in.getShort(at);
        int shift = 4 * (in.getShort(at + 2) + 1 - digits) + in.getShort(at + 6);
        long value = 0;
        for (int digit = 0; digit < digits; digit++) {
            value = value * 10_000 + in.getShort(at + 8 + 2 * digit);
        }
        for (; shift > 0; shift--) {
            value *= 10;
        }
        for (; shift < 0; shift++) {
            value /= 10;
        }
        return value;
    }

    private static Connection connect(Task task, String options) throws SQLException {
        return DriverManager.getConnection(
                "jdbc:postgresql://%s:%d/%s?sslmode=disable%s"
                        .formatted(task.host(), task.port(), task.database(), options),
                task.user(),
                task.password());
    }
}
