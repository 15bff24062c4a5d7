package io.cdcstream.source.postgres;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.catchThrowable;

import com.sun.management.ThreadMXBean;
import io.cdcstream.change.Checkpoint;
import io.cdcstream.change.LogPoint;
import io.cdcstream.change.Operation;
import io.cdcstream.change.TableChanges;
import io.cdcstream.change.TableId;
import io.cdcstream.change.TableSchema;
import io.cdcstream.data.Rows;
import io.cdcstream.error.CdcException;
import io.cdcstream.error.ErrorCode;
import io.cdcstream.source.LogSink;
import io.cdcstream.source.jdbc.Connections;
import java.io.ByteArrayInputStream;
import java.io.ByteArrayOutputStream;
import java.io.InputStream;
import java.io.OutputStream;
import java.lang.management.ManagementFactory;
import java.net.Socket;
import java.nio.ByteBuffer;
import java.sql.Connection;
import java.sql.SQLException;
import java.time.Duration;
import java.time.Instant;
import java.time.ZoneOffset;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Random;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.postgresql.PGConnection;
import org.postgresql.copy.CopyOut;

/** What a real server sent, cut short and garbled, ends in rows or a clear error, and never takes much memory. */
class PostgresDamagedInputTest extends PostgresTestBase {
    private static final int ROUNDS = 3000;
    private static final long MOST_BYTES = 8 << 20;
    private static final int[] AWKWARD = {-1, -2, 0, 1, 0x7fff, 0x6000000, Integer.MAX_VALUE, Integer.MIN_VALUE};
    private static final String INSERT = """
            INSERT INTO t VALUES (%d, true, 1.5, -12.34, 1e30, '2024-02-29', '2024-01-01 01:02:03.4', now(), '1 day',
                '\\x00ff', '{"a": 1}', '{1,NULL}', '(1,2)', B'101', '01:02+03', 'ok', 'é')""";

    private interface Parser {
        /** Gives the number of rows. */
        int parse(Wire wire) throws Exception;
    }

    private record Message(char type, byte[] body) {}

    @BeforeEach
    void createTable() {
        db.execute("""
                CREATE TYPE mood AS ENUM ('ok');
                CREATE TABLE t (id int PRIMARY KEY, a bool, b float8, c numeric(9,2), d numeric(38,2), e date, f timestamp,
                    g timestamptz, h interval, i bytea, j jsonb, k int[], l point, m varbit, n timetz, o mood, p text)""");
    }

    @Test
    void log() throws Exception {
        Checkpoint from = job.paused();
        db.execute(
                INSERT.formatted(1) + "; UPDATE t SET id = 2; UPDATE t SET a = NULL; DELETE FROM t",
                "TRUNCATE t; " + INSERT.formatted(3));
        TableSchema schema = job.source().describe(Fixture.T);
        Lsn start = Lsn.of(from.position());
        try (Connections pool = new Connections(db::connect, PostgresDamagedInputTest::unavailable)) {
            List<Message> sent = new ArrayList<>(List.of(new Message('W', new byte[3])));
            pool.query(
                            "SELECT data FROM pg_logical_slot_peek_binary_changes(?, NULL, NULL, 'proto_version', '1', 'publication_names', ?)",
                            row -> row.getBytes(1),
                            job.slot.name(),
                            job.publication.name())
                    .forEach(data -> sent.add(new Message(
                            'd',
                            ByteBuffer.allocate(25 + data.length)
                                    .put((byte) 'w')
                                    .position(25)
                                    .put(data)
                                    .array())));
            sent.add(new Message('d', ByteBuffer.allocate(18).put((byte) 'k').array()));
            CommitVisibility visibility = new CommitVisibility(pool, Duration.ZERO, () -> {});

            assertSurvives(sent, 5, wire -> {
                CountingSink sink = new CountingSink();
                PgOutputDecoder decoder = new PgOutputDecoder(
                        sink,
                        start.toPosition(),
                        new Rejoin(start, new Rejoin.Landmark(start, 0), start),
                        new CapturedTables(List.of(new CapturedTable(
                                schema, pool, new CatalogFacts(pool, ""), ZoneOffset.UTC, column -> true))),
                        new Inspector(pool, new CatalogFacts(pool, ""), List.of(), job.workFolder),
                        visibility,
                        false);
                ReplicationStream stream = new ReplicationStream(wire, Fixture.DEADLINE, "", "", start);
                for (int i = 1; i < sent.size(); i++) {
                    stream.pump(decoder);
                }
                return sink.changes;
            });
        }
    }

    @Test
    void copy() throws Exception {
        db.execute(INSERT.formatted(1), "INSERT INTO t VALUES (2)");
        TableSchema schema = job.source().describe(Fixture.T);
        CopyRows rows = new CopyRows(schema, ZoneOffset.UTC);
        List<Message> sent = new ArrayList<>(List.of(new Message('H', new byte[3])));
        try (Connection connection = db.connect()) {
            CopyOut copy = connection
                    .unwrap(PGConnection.class)
                    .getCopyAPI()
                    .copyOut("COPY (SELECT %s FROM t) TO STDOUT (FORMAT binary)".formatted(rows.selectList()));
            for (byte[] row = copy.readFromCopy(); row != null; row = copy.readFromCopy()) {
                sent.add(new Message('d', row));
            }
        }
        sent.addAll(
                List.of(new Message('c', new byte[0]), new Message('C', new byte[1]), new Message('Z', new byte[1])));

        assertSurvives(sent, 2, wire -> {
            Rows into = schema.newRows();
            rows.receive(wire, into, MOST_BYTES);
            return into.size();
        });
    }

    private static void assertSurvives(List<Message> sent, int rows, Parser parser) throws Exception {
        byte[] sound = framed(sent);
        assertThat(parser.parse(wire(sound))).isEqualTo(rows);

        for (int length = 0; length < sound.length; length += 7) {
            assertThat(outcome(parser, Arrays.copyOf(sound, length), rows))
                    .as("the first %d bytes", length)
                    .isNotNull();
        }
        for (int victim = 0; victim < sent.size(); victim++) {
            byte[] body = sent.get(victim).body();
            for (int length = 0; sent.get(victim).type() == 'd' && length <= body.length + 1; length++) {
                List<Message> resized = new ArrayList<>(sent);
                resized.set(victim, new Message('d', Arrays.copyOf(body, length)));
                assertThat(outcome(parser, framed(resized), rows) == null)
                        .as("message %d with %d of its %d bytes passes", victim, length, body.length)
                        .isEqualTo(length == body.length);
            }
        }
        Random random = new Random(4);
        for (int round = 0; round < ROUNDS; round++) {
            byte[] garbled = sound.clone();
            int at = random.nextInt(garbled.length - Integer.BYTES);
            if (random.nextBoolean()) {
                garbled[at] = (byte) random.nextInt();
            } else {
                ByteBuffer.wrap(garbled).putInt(at, AWKWARD[random.nextInt(AWKWARD.length)]);
            }
            outcome(parser, garbled, rows);
        }
    }

    /** The failure, if any. A garbled value may read as another, but no row may go missing in silence. */
    private static Throwable outcome(Parser parser, byte[] bytes, int rows) {
        ThreadMXBean threads = (ThreadMXBean) ManagementFactory.getThreadMXBean();
        long before = threads.getCurrentThreadAllocatedBytes();
        Throwable failure =
                catchThrowable(() -> assertThat(parser.parse(wire(bytes))).isEqualTo(rows));
        assertThat(threads.getCurrentThreadAllocatedBytes() - before).isLessThan(MOST_BYTES);
        if (failure != null && !(failure instanceof SQLException)) {
            assertThat(failure).isInstanceOf(CdcException.class);
            assertThat(((CdcException) failure).code()).isNotEqualTo(ErrorCode.INTERNAL);
        }
        return failure;
    }

    private static byte[] framed(List<Message> messages) {
        ByteArrayOutputStream bytes = new ByteArrayOutputStream();
        messages.forEach(message -> bytes.writeBytes(ByteBuffer.allocate(5 + message.body().length)
                .put((byte) message.type())
                .putInt(4 + message.body().length)
                .put(message.body())
                .array()));
        return bytes.toByteArray();
    }

    private static Wire wire(byte[] bytes) {
        InputStream input = new ByteArrayInputStream(bytes);
        return new Wire(new Socket() {
            @Override
            public InputStream getInputStream() {
                return input;
            }

            @Override
            public OutputStream getOutputStream() {
                return OutputStream.nullOutputStream();
            }

            @Override
            public void setSoTimeout(int millis) {}
        });
    }

    private static CdcException unavailable(SQLException failure) {
        return new CdcException(ErrorCode.SOURCE_UNAVAILABLE, failure.getMessage(), "");
    }

    private static final class CountingSink implements LogSink {
        int changes;

        @Override
        public void begin(Instant commitTime) {}

        @Override
        public TableChanges changes(TableSchema table) {
            return new TableChanges(table);
        }

        @Override
        public void change(TableChanges into, Operation operation) {
            changes++;
        }

        @Override
        public void truncate(TableId table) {}

        @Override
        public void schemaChange(TableSchema to, String statement) {}

        @Override
        public void preparedTransactions(List<String> ids) {}

        @Override
        public void landmark(String landmark) {}

        @Override
        public void commit(LogPoint end) {}

        @Override
        public void advance(LogPoint point) {}
    }
}
