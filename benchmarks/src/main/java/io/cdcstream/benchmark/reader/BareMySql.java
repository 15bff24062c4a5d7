package io.cdcstream.benchmark.reader;

import com.github.shyiko.mysql.binlog.BinaryLogClient;
import com.github.shyiko.mysql.binlog.event.DeleteRowsEventData;
import com.github.shyiko.mysql.binlog.event.Event;
import com.github.shyiko.mysql.binlog.event.EventData;
import com.github.shyiko.mysql.binlog.event.TableMapEventData;
import com.github.shyiko.mysql.binlog.event.UpdateRowsEventData;
import com.github.shyiko.mysql.binlog.event.WriteRowsEventData;
import com.github.shyiko.mysql.binlog.event.deserialization.ColumnType;
import com.github.shyiko.mysql.binlog.event.deserialization.EventDeserializer;
import io.cdcstream.peer.Checksum;
import io.cdcstream.peer.Task;
import io.cdcstream.peer.Trial;
import java.io.IOException;
import java.io.Serializable;
import java.sql.Connection;
import java.sql.DriverManager;
import java.sql.PreparedStatement;
import java.sql.ResultSet;
import java.sql.SQLException;

/** One streamed server-prepared SELECT, and the binlog client with its stock decoder. */
final class BareMySql {
    private static final long MICROS_A_DAY = 86_400_000_000L;

    private final Task task;
    private final Trial trial;
    private boolean captured;
    private byte[] types = new byte[0];

    private BareMySql(Task task, Trial trial) {
        this.task = task;
        this.trial = trial;
    }

    static void copy(Task task, Trial trial) throws SQLException {
        String url = "jdbc:mysql://%s:%d/%s?useServerPrepStmts=true&sslMode=DISABLED&allowPublicKeyRetrieval=true"
                .formatted(task.host(), task.port(), task.database());
        try (Connection connection = DriverManager.getConnection(url, task.user(), task.password());
                PreparedStatement select = connection.prepareStatement("SELECT * FROM " + task.table())) {
            select.setFetchSize(Integer.MIN_VALUE);
            ResultSet result = select.executeQuery();
            JdbcRows rows = new JdbcRows(result);
            while (result.next()) {
                trial.add(1, rows.hash());
            }
        }
    }

    static void readLog(Task task, Trial trial) throws IOException {
        EventDeserializer decoder = new EventDeserializer();
        decoder.setCompatibilityMode(
                EventDeserializer.CompatibilityMode.DATE_AND_TIME_AS_LONG_MICRO,
                EventDeserializer.CompatibilityMode.CHAR_AND_BINARY_AS_BYTE_ARRAY);
        BinaryLogClient client = new BinaryLogClient(task.host(), task.port(), task.user(), task.password());
        client.setServerId(Task.SERVER_ID);
        client.setBinlogFilename(task.logStart().get("file"));
        client.setEventDeserializer(decoder);
        client.registerEventListener(new BareMySql(task, trial)::take);
        client.connect();
    }

    private void take(Event event) {
        EventData data = event.getData();
        if (data instanceof TableMapEventData map) {
            captured = map.getTable().equals(task.table());
            types = map.getColumnTypes();
        } else if (captured && data instanceof WriteRowsEventData inserts) {
            inserts.getRows().forEach(row -> trial.add(1, hash(row)));
        } else if (captured && data instanceof UpdateRowsEventData updates) {
            updates.getRows().forEach(row -> trial.add(1, hash(row.getValue()) - hash(row.getKey())));
        } else if (captured && data instanceof DeleteRowsEventData deletes) {
            deletes.getRows().forEach(row -> trial.add(1, -hash(row)));
        }
    }

    private long hash(Serializable[] row) {
        long hash = 0;
        for (int column = 0; column < row.length; column++) {
            long value = Checksum.of(row[column]);
            hash = Checksum.next(hash, types[column] == ColumnType.DATE.getCode() ? value / MICROS_A_DAY : value);
        }
        return hash;
    }
}
