package io.cdcstream.source.mysql;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import com.sun.management.ThreadMXBean;
import io.cdcstream.change.Operation;
import io.cdcstream.change.TableSchema;
import io.cdcstream.error.CdcException;
import io.cdcstream.reader.SourceConfigs;
import io.cdcstream.testing.Feature;
import java.io.ByteArrayInputStream;
import java.io.ByteArrayOutputStream;
import java.io.EOFException;
import java.io.IOException;
import java.lang.management.ManagementFactory;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.HashSet;
import java.util.HexFormat;
import java.util.List;
import java.util.Random;
import java.util.Set;
import java.util.function.Supplier;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;

/** Real events and statements, cut short and damaged at random: each is read, or refused with a message of ours. */
class DamagedInputTest extends MySqlTestBase {
    private static final int ROUNDS = 6_000;
    private static final long MOST_ALLOCATED = 16 << 20;
    private static final List<String> STATEMENTS = List.of(
            "ALTER TABLE t ADD c DECIMAL(10,2) UNSIGNED NOT NULL DEFAULT '1' AFTER id, DROP s, ADD (x ENUM('a','b''c'), y BIT(3))",
            "ALTER TABLE `t` CHANGE e e2 SET('p', \"q\") CHARSET latin1 FIRST, RENAME COLUMN d TO d2, CHARSET = gbk",
            "/* a */ ALTER TABLE t /*!80000 MODIFY s NATIONAL CHAR VARYING(9) */, MODIFY f FLOAT(7,3), ADD at2 TIME(6) -- b",
            "ALTER TABLE t ADD CONSTRAINT k FOREIGN KEY (id) REFERENCES u (id) ON DELETE SET NULL, DROP id",
            "ALTER TABLE t REORGANIZE PARTITION a INTO (PARTITION b VALUES IN (1))",
            "UPDATE u JOIN (SELECT 1 FROM t) s SET v = f(1) WHERE s = 'it\\'s'",
            "SET STATEMENT a = 1 FOR DELETE a FROM u, (v a) WHERE 1",
            "RENAME TABLE u TO v, db.w TO t");
    private static final List<String> FRAGMENTS = List.of(
            "(",
            ")",
            ",",
            "'",
            "`",
            "\"",
            "\\",
            "/*",
            "/*!",
            "*/",
            ".",
            " ",
            "\0",
            "-1",
            "0",
            "99999999999",
            "2000000000",
            "70",
            " FIRST ",
            " AFTER ",
            " ADD ",
            " DROP ",
            " CHARSET ",
            " ENUM",
            " BINARY",
            "()",
            "😀");

    private TableSchema schema;
    private MySqlServer source;

    @BeforeEach
    void createTable() {
        database.execute("""
                CREATE TABLE t (id INT PRIMARY KEY, s VARCHAR(300), l CHAR(3) CHARSET latin1, e ENUM('a', 'b'), m SET('x', 'y'),
                  d DECIMAL(30, 4), n DECIMAL(9, 2), f FLOAT, u BIGINT UNSIGNED, b BIT(9), day DATE, at DATETIME(3),
                  ts TIMESTAMP(6) NULL, tm TIME(2), y YEAR, bin BINARY(3), body BLOB, j JSON, g GEOMETRY)
                """);
        source = new MySqlServer(SourceConfigs.mysql(server).endpoint());
        schema = new MySqlCatalog(source).describe(table());
    }

    @AfterEach
    void closeSource() {
        source.close();
    }

    @Test
    void events() throws IOException {
        List<List<byte[]>> groups = record();
        Charsets charsets = new Charsets(source.connections());
        assertThat(groups.stream().mapToInt(group -> read(group, charsets)).sum())
                .isEqualTo(6);

        Random random = new Random(1);
        Set<String> refusals = new HashSet<>();
        for (int round = 0; round < ROUNDS; round++) {
            List<byte[]> group = new ArrayList<>(groups.get(random.nextInt(groups.size())));
            int victim = random.nextInt(group.size());
            group.set(victim, damage(group.get(victim), random));
            attempt(() -> read(group, charsets), () -> HexFormat.of().formatHex(group.get(victim)), refusals);
        }
        assertThat(refusals.toString())
                .contains("is damaged", "describes", "which this release cannot read", "inside a transaction");
    }

    @Test
    void aTableNumberHoldsOnlyInItsGroupAndForItsLatestMap() throws IOException {
        List<BinlogEvent> events = record().stream()
                .flatMap(List::stream)
                .map(bytes -> new BinlogEvent(bytes, 0, bytes.length))
                .toList();
        BinlogEvent map = events.stream()
                .filter(event -> event.type() == BinlogEvent.TABLE_MAP)
                .findFirst()
                .orElseThrow();
        BinlogEvent rows = events.stream().filter(RowsEvent::isRows).findFirst().orElseThrow();
        byte[] renamed = map.bytes().clone();
        renamed[BinlogEvent.HEADER_BYTES + 9]++;
        CapturedTables tables = new CapturedTables(List.of(schema), source.conventions());

        assertThat(tables.decoderFor(map)).isNotNull().isSameAs(tables.decoderFor(rows));
        tables.forgetNumbers();
        assertThatThrownBy(() -> tables.decoderFor(rows)).hasMessageContaining("damaged");
        assertThat(tables.decoderFor(new BinlogEvent(renamed, 0, renamed.length)))
                .isNull();
        assertThat(tables.decoderFor(rows)).isNull();
        assertThat(tables.decoderFor(map)).isNotNull();
        tables.remove(schema.id());
        assertThat(tables.decoderFor(map)).isNull();
    }

    @Test
    void statements() {
        MySqlCatalog catalog = new MySqlCatalog(source);
        Random random = new Random(2);
        Set<String> refusals = new HashSet<>();
        for (int round = 0; round < ROUNDS; round++) {
            StringBuilder sql = new StringBuilder(STATEMENTS.get(random.nextInt(STATEMENTS.size())));
            for (int edits = random.nextInt(4); edits >= 0 && !sql.isEmpty(); edits--) {
                int at = random.nextInt(sql.length());
                sql.replace(
                        at,
                        random.nextInt(8) == 0 ? sql.length() : at + random.nextInt(3),
                        FRAGMENTS.get(random.nextInt(FRAGMENTS.size())));
            }
            LoggedStatement statement = new LoggedStatement(database.name(), sql.toString(), random.nextLong(), false);
            attempt(() -> follow(statement, catalog), sql::toString, refusals);
        }
        assertThat(refusals.toString()).contains("cannot be known", "Unsupported column type");
    }

    @Test
    void deepBracketsNeedNoStack() {
        String sql = "UPDATE " + "(".repeat(200_000) + "t" + ")".repeat(200_000) + " SET v = 1";
        assertThat(StatementEffect.of(new LoggedStatement(database.name(), sql, 0, false), schema))
                .isEqualTo(StatementEffect.STATEMENT_FORMAT);
    }

    private void follow(LoggedStatement statement, MySqlCatalog catalog) {
        Writes.ofView(statement);
        if (StatementEffect.of(statement, schema) == StatementEffect.ALTER_COLUMNS) {
            AlterFollower.apply(catalog, schema, statement);
        }
    }

    private static void attempt(Runnable parser, Supplier<String> input, Set<String> refusals) {
        ThreadMXBean threads = (ThreadMXBean) ManagementFactory.getThreadMXBean();
        long before = threads.getCurrentThreadAllocatedBytes();
        try {
            parser.run();
        } catch (CdcException e) {
            refusals.add(e.getMessage().replaceAll("\".*\"|[0-9]+", ""));
        } catch (RuntimeException e) {
            throw new AssertionError("No clear error for " + input.get(), e);
        }
        assertThat(threads.getCurrentThreadAllocatedBytes() - before).as(input).isLessThan(MOST_ALLOCATED);
    }

    private static byte[] damage(byte[] event, Random random) {
        if (random.nextInt(4) == 0) {
            byte[] cut = Arrays.copyOf(event, random.nextInt(event.length));
            if (cut.length >= BinlogEvent.HEADER_BYTES && random.nextInt(4) > 0) {
                ByteBuffer.wrap(cut).order(ByteOrder.LITTLE_ENDIAN).putInt(9, cut.length);
            }
            return cut;
        }
        byte[] damaged = event.clone();
        int[] extremes = {0, 1, 0x7F, 0x80, 0xFC, 0xFD, 0xFE, 0xFF};
        for (int edits = random.nextInt(3); edits >= 0; edits--) {
            damaged[random.nextInt(damaged.length)] =
                    (byte) (random.nextBoolean() ? random.nextInt() : extremes[random.nextInt(extremes.length)]);
        }
        return damaged;
    }

    /** Gives the number of changes. */
    private int read(List<byte[]> group, Charsets charsets) {
        CapturedTables tables =
                new CapturedTables(List.of(schema), new Conventions(charsets, SourceConfigs.ZONE, () -> true));
        BinlogWalker walker = new BinlogWalker(new BinlogPoint("binlog.000001", 4, null), GtidSet.parse(""));
        List<Operation> changes = new ArrayList<>();
        BinlogWalker.Listener listener = new BinlogWalker.Listener() {
            @Override
            public void rowEvent(BinlogEvent event, long consumedRows) throws InterruptedException {
                RowDecoder decoder = tables.decoderFor(event);
                if (decoder != null && event.type() != BinlogEvent.TABLE_MAP) {
                    decoder.decodeEach(decoder.open(event), 0, (change, operation) -> changes.add(operation));
                }
            }

            @Override
            public void statement(LoggedStatement statement) {
                StatementEffect.of(statement, schema);
            }
        };
        BinlogEvent.Buffer buffer = new BinlogEvent.Buffer();
        try {
            for (byte[] event : group) {
                BinlogEvent.readAll(new ByteArrayInputStream(event), buffer, each -> walker.accept(each, listener));
            }
        } catch (EOFException e) {
            // To a reader this is a connection that broke.
            return 0;
        } catch (IOException | InterruptedException e) {
            throw new AssertionError(e);
        }
        return changes.size();
    }

    /** The events of a new binlog file, from one transaction boundary to the next. */
    private List<List<byte[]>> record() throws IOException {
        server.execute("FLUSH BINARY LOGS");
        BinlogPoint start = new BinlogPoint(source.logEnd().file(), 4, null);
        String tagged = server.supports(Feature.TAGGED_GTID) ? "SET gtid_next = 'AUTOMATIC:damaged'" : "DO 0";
        String insert = """
                INSERT INTO t VALUES (1, 'héllo', 'é', 'b', 'x,y', -12345678901234567890.5, 1.5, 1.5, 18446744073709551615, 257,
                  '2020-02-29', '2020-01-01 10:00:00.5', '2020-01-01 10:00:00.5', '-30:00:00.5', 2020, 'a', 'blob',
                  JSON_OBJECT('a', JSON_ARRAY(1, 'two'), 'b c', REPEAT('p', 99)), ST_GeomFromText('LINESTRING(0 0, 1 1)'))
                """;
        database.execute(
                tagged,
                insert,
                "/*!80020 SET binlog_row_value_options = PARTIAL_JSON */",
                "UPDATE t SET j = JSON_REMOVE(JSON_SET(j, '$.a[5]', 3, '$.c', 'x', '$.a[0]', 2), '$.a[1]')",
                "ALTER TABLE t COMMENT 'a statement'",
                "XA START 'x'",
                "UPDATE t SET s = NULL",
                "XA END 'x'",
                "XA COMMIT 'x' ONE PHASE",
                "FLUSH BINARY LOGS",
                "SET binlog_row_image = MINIMAL",
                "UPDATE t SET id = 2",
                "DELETE FROM t",
                "/*!80020 SET binlog_transaction_compression = ON */",
                insert);
        List<List<byte[]>> groups = new ArrayList<>();
        BinlogWalker walker = new BinlogWalker(start);
        try (BinlogConnection connection = new BinlogConnection(source.endpoint(), folder)) {
            connection.open(start, BinlogConnection.ONE_PASS);
            for (BinlogEvent event = connection.next(); event != null; event = connection.next()) {
                if (!walker.inGroup()) {
                    groups.add(new ArrayList<>());
                }
                ByteArrayOutputStream bytes = new ByteArrayOutputStream();
                event.writeTo(bytes);
                groups.get(groups.size() - 1).add(bytes.toByteArray());
                walker.accept(event, BinlogWalker.Listener.DEAF);
            }
        } catch (InterruptedException e) {
            throw new AssertionError(e);
        }
        return groups;
    }
}
