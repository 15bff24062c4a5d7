package io.cdcstream.source.postgres;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.catchThrowableOfType;
import static org.awaitility.Awaitility.await;

import io.cdcstream.change.Checkpoint;
import io.cdcstream.change.TableId;
import io.cdcstream.error.CdcException;
import io.cdcstream.reader.ReaderOptions;
import io.cdcstream.reader.Throttle;
import io.cdcstream.source.Endpoint;
import io.cdcstream.source.Findings;
import io.cdcstream.source.ReadRequest;
import io.cdcstream.source.Secret;
import io.cdcstream.source.Source;
import io.cdcstream.source.SourceConfig;
import io.cdcstream.source.SourceConfig.SourceObject;
import io.cdcstream.source.StartOffset;
import io.cdcstream.source.Tls;
import io.cdcstream.testing.SourceServer;
import io.cdcstream.testing.TestDatabase;
import java.nio.file.Path;
import java.time.Duration;
import java.time.ZoneId;
import java.time.ZoneOffset;
import java.util.ArrayList;
import java.util.Collections;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;
import org.awaitility.core.ThrowingRunnable;

/** A database, and the settings and readers of one job on it. */
final class Fixture implements AutoCloseable {
    static final TableId T = new TableId("public", "t");
    static final TableId U = new TableId("public", "u");
    static final Duration DEADLINE = Duration.ofSeconds(90);

    final TestDatabase db;
    final Path workFolder;
    final Map<String, String> urlOptions = new HashMap<>();
    SourceObject slot;
    SourceObject publication = new SourceObject("doris_pub_1", true);
    String user;
    String password;
    int port;
    Tls tls = Tls.DISABLED;
    ZoneId zone = ZoneOffset.UTC;
    int splitRows = 8096;
    boolean backfill = true;
    boolean exactImages;
    boolean outlivesTables;
    long batchBytes = ReaderOptions.DEFAULT_BATCH_BYTES;

    private final List<AutoCloseable> opened = new ArrayList<>();

    Fixture(SourceServer server, Path workFolder) {
        this.db = server.newDatabase();
        this.workFolder = workFolder;
        this.slot = new SourceObject("doris_cdc_" + db.name(), true);
        this.user = server.user();
        this.password = server.password();
        this.port = server.port();
    }

    Source source() {
        Endpoint endpoint = new Endpoint(
                db.server().host(),
                port,
                urlOptions,
                new org.postgresql.Driver(),
                user,
                new Secret(password),
                tls,
                zone);
        Source source = new PostgresSource(new SourceConfig.Postgres(endpoint, db.name(), slot, publication));
        opened.add(source);
        return source;
    }

    /** Logs in as a new role that has nothing but these attributes. */
    String useRole(String attributes) {
        user = db.name() + "_reader";
        password = "reader's password";
        db.execute("CREATE ROLE %s LOGIN %s PASSWORD %s".formatted(user, attributes, Sql.literal(password)));
        return user;
    }

    void useOwnPublication(String definition) {
        publication = new SourceObject("mine", false);
        db.execute("CREATE PUBLICATION mine " + definition);
    }

    void useOwnSlot() {
        slot = new SourceObject("mine_" + db.name(), false);
        db.execute("SELECT pg_create_logical_replication_slot('%s', 'pgoutput')".formatted(slot.name()));
    }

    Findings check(StartOffset offset, TableId... tables) {
        try (Source source = source()) {
            return source.check(request(offset, false, tables));
        }
    }

    Reading start(StartOffset offset, TableId... tables) {
        return start(request(offset, false, tables));
    }

    Reading select(StartOffset offset) {
        return start(request(offset, true));
    }

    Reading resume(Checkpoint from) {
        return read(source(), from);
    }

    /** Confirms and closes the reading, and goes on from where it was. */
    Reading restart(Reading reading) {
        reading.confirm();
        reading.close();
        return resume(reading.checkpoint);
    }

    /** The checkpoint with these tables added, or taken anew. */
    Checkpoint join(Checkpoint to, TableId... tables) {
        try (Source source = source()) {
            assertThat(source.checkJoining(List.of(tables)).problems()).isEmpty();
            return to.withTables(Stream.concat(
                            to.tables().stream()
                                    .filter(table -> !List.of(tables).contains(table.id())),
                            source.join(List.of(tables)).stream())
                    .toList());
        }
    }

    /** What a job that is resumed fails with before a WAIT JOB would return, or null. */
    CdcException failureFrom(Checkpoint from) {
        try (Reading reading = resume(from)) {
            return catchThrowableOfType(CdcException.class, reading::catchUpChecked);
        }
    }

    /** The checkpoint of a job that was started and is now paused. */
    Checkpoint paused(TableId... tables) {
        try (Source source = source()) {
            return source.start(request(StartOffset.Keyword.LATEST, false, tables));
        }
    }

    long slotPosition() {
        return Long.parseLong(
                db.queryValue("SELECT confirmed_flush_lsn - '0/0' FROM pg_replication_slots WHERE slot_name = '%s'"
                        .formatted(slot.name())));
    }

    List<String> slotsAndPublications() {
        return db
                .query("SELECT slot_name FROM pg_replication_slots WHERE database = current_database()"
                        + " UNION ALL SELECT pubname FROM pg_publication")
                .stream()
                .map(row -> row.get(0))
                .toList();
    }

    static ReadRequest request(StartOffset offset, boolean adHoc, TableId... tables) {
        return new ReadRequest(tables.length == 0 ? List.of(T) : List.of(tables), offset, adHoc);
    }

    static StartOffset at(long lsn) {
        return new StartOffset.At(new Lsn(lsn).toPosition());
    }

    static void eventually(ThrowingRunnable assertion) {
        await().pollInSameThread()
                .pollDelay(Duration.ZERO)
                .pollInterval(Duration.ofMillis(20))
                .atMost(DEADLINE)
                .untilAsserted(assertion);
    }

    @Override
    public void close() throws Exception {
        Collections.reverse(opened);
        for (AutoCloseable closeable : opened) {
            closeable.close();
        }
        db.close();
    }

    private Reading start(ReadRequest request) {
        Source source = source();
        assertThat(source.check(request).problems()).isEmpty();
        return read(source, source.start(request));
    }

    private Reading read(Source source, Checkpoint from) {
        Reading reading = new Reading(
                source,
                Checkpoint.fromJson(from.toJson()),
                new ReaderOptions(
                        splitRows,
                        2,
                        backfill,
                        exactImages,
                        batchBytes,
                        workFolder,
                        Throttle.NONE,
                        ReaderOptions.ANY_NUMBER,
                        (table, column) -> true,
                        outlivesTables));
        opened.add(reading);
        return reading;
    }
}
