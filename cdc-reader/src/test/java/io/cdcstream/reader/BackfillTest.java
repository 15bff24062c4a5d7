package io.cdcstream.reader;

import static io.cdcstream.reader.Interloper.until;
import static java.util.stream.Collectors.toMap;
import static org.assertj.core.api.Assertions.assertThat;

import io.cdcstream.change.Batch;
import io.cdcstream.change.Checkpoint;
import io.cdcstream.change.Entry;
import io.cdcstream.change.LogPoint;
import io.cdcstream.change.TableChanges;
import io.cdcstream.reader.Interloper.Point;
import io.cdcstream.reader.RacedTable.Change;
import io.cdcstream.source.ReadRequest;
import io.cdcstream.source.Source;
import io.cdcstream.source.StartOffset;
import io.cdcstream.testing.Engine;
import io.cdcstream.testing.TestDatabase;
import io.cdcstream.testing.TestDatabases;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.Callable;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.concurrent.CountDownLatch;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.MethodSource;

/** Inserts, updates, deletes and key changes at each point around a split's read, as both kinds of target see them. */
class BackfillTest {
    private static final int RACED_SPLIT = 3;

    enum Moment {
        BEFORE_PLANNING(Point.BEFORE_PLANNING),
        BEFORE_READ(Point.BEFORE_READ),
        /** The transaction is open while the query runs, and commits before the read returns. */
        DURING_READ(Point.AFTER_READ),
        BEFORE_H(Point.AFTER_READ),
        BEFORE_EMIT(Point.AFTER_H),
        AFTER_EMIT(null),
        /** The split has been read, and the reader is closed before it can be emitted. */
        BEFORE_RESTART(Point.AFTER_READ),
        WHILE_STOPPED(null);

        private final Point commitsAt;

        Moment(Point commitsAt) {
            this.commitsAt = commitsAt;
        }
    }

    /** @param logFirst whether the changes reach the target before the worker goes on, or only after it has */
    record Race(Engine engine, int parallelism, boolean backfill, Moment moment, boolean logFirst) {}

    /** A row as the target gets it. A null version removes the key. */
    private record Delivery(String key, Integer version, int time) {}

    @TempDir
    Path folder;

    private final List<Delivery> deliveries = new ArrayList<>();
    private final List<Change> logged = new CopyOnWriteArrayList<>();
    private Race race;
    private RacedTable table;
    private Interloper interloper;
    private ChangeReader reader;
    private Checkpoint checkpoint;
    private volatile boolean raced;
    private volatile boolean stuck;

    static List<Race> all() {
        List<Race> races = new ArrayList<>();
        for (Moment moment : Moment.values()) {
            for (int bits = 0; bits < 16; bits++) {
                Race race = new Race(
                        Engine.values()[bits & 1], (bits & 2) == 0 ? 1 : 4, (bits & 4) == 0, moment, (bits & 8) == 0);
                if (moment.commitsAt != null || race.logFirst()) {
                    races.add(race);
                }
            }
        }
        return races;
    }

    /** The step is odd, so that it comes across both values of each setting. */
    static List<Race> some() {
        List<Race> all = all();
        return IntStream.range(0, all.size())
                .filter(i -> i % 5 == 0)
                .mapToObj(all::get)
                .toList();
    }

    @Tag("long")
    @ParameterizedTest
    @MethodSource("all")
    void everyRaceLeavesBothTargetsExact(Race each) throws Exception {
        aRaceLeavesBothTargetsExact(each);
    }

    @ParameterizedTest
    @MethodSource("some")
    void aRaceLeavesBothTargetsExact(Race each) throws Exception {
        race = each;
        interloper = new Interloper(RACED_SPLIT, this::interfere);
        try (TestDatabase database = TestDatabases.shared(race.engine()).newDatabase();
                RacedTable raced = new RacedTable(database);
                Source source = Sources.open(SourceConfigs.of(database))) {
            table = raced;
            checkpoint = source.start(
                    new ReadRequest(List.of(SourceConfigs.table(database, "t")), StartOffset.Keyword.INITIAL, false));
            try {
                play(source);
            } finally {
                reader.close();
                source.release();
            }

            assertThat(logged).as("each change once").isNotEmpty().isEqualTo(table.changes());
            assertKeyedTargetEquals(database.query("SELECT id, version FROM t"));
            if (race.backfill()) {
                assertNoKeyGoesBackInTimeOrRepeatsAState();
            }
        }
    }

    /** On the worker's thread. */
    private void interfere(Point point) throws Exception {
        if (race.moment() == Moment.DURING_READ && point == Point.BEFORE_READ) {
            table.write();
        }
        if (point == race.moment().commitsAt) {
            interloper.holdLog(!race.logFirst());
            if (race.moment() != Moment.DURING_READ) {
                table.write();
            }
            table.commit();
            if (race.logFirst()) {
                until(() -> logged.size() == table.changes().size());
            }
            raced = true;
        }
        if (point == Point.AFTER_READ && race.moment().compareTo(Moment.AFTER_EMIT) >= 0) {
            // Keeps the copy unfinished until the test has had its turn.
            stuck = true;
            if (race.moment() == Moment.AFTER_EMIT) {
                until(() -> raced);
            } else {
                new CountDownLatch(1).await();
            }
        }
    }

    private void play(Source source) throws Exception {
        open(interloper.wrap(source));
        switch (race.moment()) {
            case AFTER_EMIT, WHILE_STOPPED -> {
                readUntil(() -> stuck && !deliveries.isEmpty());
                if (race.moment() == Moment.WHILE_STOPPED) {
                    reader.close();
                }
                table.write();
                table.commit();
                raced = true;
            }
            case BEFORE_RESTART -> {
                readUntil(() -> stuck);
                reader.close();
            }
            default -> {
                readUntil(() -> !checkpoint.copying() || (raced && interloper.splitIsHandedIn()));
                assertThat(raced).as("the race has been run").isTrue();
                // A split that did not wait for the log arrives now.
                poll();
                interloper.holdLog(false);
            }
        }
        if (race.moment().compareTo(Moment.BEFORE_RESTART) >= 0) {
            assertThat(checkpoint.copying()).isTrue();
            open(source);
        }
        LogPoint end = source.logEnd();
        readUntil(() ->
                !checkpoint.copying() && source.locate(checkpoint.position()).reaches(end));
    }

    private void open(Source source) {
        reader = ChangeReader.open(
                source,
                checkpoint,
                new ReaderOptions(RacedTable.BLOCK_ROWS, race.parallelism(), race.backfill(), true, 1 << 20, folder));
    }

    private void readUntil(Callable<Boolean> done) {
        until(() -> {
            poll();
            return done.call();
        });
    }

    private void poll() throws InterruptedException {
        Batch batch = reader.poll(Duration.ofMillis(5));
        if (batch != null) {
            for (Entry entry : batch.entries()) {
                TableChanges changes = (TableChanges) entry;
                IntStream.range(0, changes.size()).forEach(change -> receive(changes, change));
            }
            checkpoint = Checkpoint.fromJson(batch.checkpoint().toJson());
            reader.confirm(checkpoint);
        }
    }

    private void receive(TableChanges changes, int change) {
        String oldKey = null;
        String newKey = null;
        // A delete has no version to tell its time by, but the changes must come in their order.
        int time = logged.size() + 1;
        if (changes.operation(change).hasOldImage()) {
            oldKey = changes.oldRows().vector(0).format(changes.oldRow(change));
        }
        if (changes.operation(change).hasNewImage()) {
            newKey = changes.newRows().vector(0).format(changes.newRow(change));
            time = Integer.parseInt(changes.newRows().vector(1).format(changes.newRow(change)));
            deliveries.add(new Delivery(newKey, time, time));
        }
        if (oldKey != null && !oldKey.equals(newKey)) {
            deliveries.add(new Delivery(oldKey, null, time));
        }
        if (!changes.isSnapshot()) {
            logged.add(new Change(oldKey, newKey, time));
        }
    }

    private void assertKeyedTargetEquals(List<List<String>> source) {
        Map<String, Integer> target = new HashMap<>();
        deliveries.forEach(row -> target.compute(row.key(), (key, old) -> row.version()));
        assertThat(target)
                .isEqualTo(source.stream().collect(toMap(row -> row.get(0), row -> Integer.valueOf(row.get(1)))));
    }

    private void assertNoKeyGoesBackInTimeOrRepeatsAState() {
        Map<String, Integer> clocks = new HashMap<>();
        for (Delivery row : deliveries) {
            assertThat(row.time()).as("the time of %s", row).isGreaterThan(clocks.getOrDefault(row.key(), -1));
            clocks.put(row.key(), row.time());
        }
    }
}
