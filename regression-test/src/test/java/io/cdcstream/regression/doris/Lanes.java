package io.cdcstream.regression.doris;

import static java.util.stream.Collectors.joining;
import static org.assertj.core.api.Assertions.assertThat;

import io.cdcstream.testing.Engine;
import io.cdcstream.testing.TestDatabase;
import io.cdcstream.testing.TestDatabases;
import io.cdcstream.testing.doris.Hold;
import io.cdcstream.testing.doris.Step;
import java.util.ArrayList;
import java.util.List;
import java.util.NavigableMap;
import java.util.TreeMap;
import java.util.stream.Stream;

/** Jobs that copy one source table, and the rows that each of their targets must hold. */
final class Lanes implements AutoCloseable {
    private final Rig rig;
    private final List<Lane> lanes;
    private final TestDatabase source;
    private final NavigableMap<Integer, String> rows = new TreeMap<>();
    private final List<List<String>> appended = new ArrayList<>();
    private int serial;

    /** Makes the tables, with ten rows in the source. */
    Lanes(Rig rig, Engine engine, List<Lane> lanes) {
        this.rig = rig;
        this.lanes = lanes;
        this.source = TestDatabases.shared(engine).newDatabase();
        source.execute("CREATE TABLE t (id INT PRIMARY KEY, v VARCHAR(100))");
        if (engine == Engine.POSTGRES) {
            source.execute("ALTER TABLE t REPLICA IDENTITY FULL");
        }
        insert(10);
        rig.doris().execute(lanes.stream().map(Lane::createTable).toArray(String[]::new));
    }

    Lanes startJobs() {
        rig.execute(lanes.stream().map(lane -> lane.createJob(source)).toArray(String[]::new));
        return this;
    }

    List<Lane> all() {
        return lanes;
    }

    void insert(int count) {
        source.execute(Stream.generate(this::newRow).limit(count).collect(joining(", ", "INSERT INTO t VALUES ", "")));
    }

    private String newRow() {
        int id = ++serial;
        put(id, "inserted " + id);
        return "(%d, '%s')".formatted(id, rows.get(id));
    }

    /** One transaction with a delete, an update, a change of key and an insert. */
    void change() {
        int deleted = remove(rows.firstKey());
        int updated = rows.firstKey();
        put(updated, "updated " + ++serial);
        int moved = remove(rows.lastKey());
        put(++serial, "moved");
        source.execute(
                "BEGIN",
                "DELETE FROM t WHERE id = " + deleted,
                "UPDATE t SET v = '%s' WHERE id = %d".formatted(rows.get(updated), updated),
                "UPDATE t SET id = %d, v = 'moved' WHERE id = %d".formatted(serial, moved),
                "INSERT INTO t VALUES " + newRow(),
                "COMMIT");
    }

    void truncate() {
        rows.clear();
        appended.clear();
        source.execute("TRUNCATE TABLE t");
    }

    private void put(int id, String value) {
        rows.put(id, value);
        appended.add(List.of("" + id, value));
    }

    private int remove(int id) {
        appended.add(List.of("" + id, rows.remove(id)));
        return id;
    }

    List<Hold> holdAll(Step step) {
        return lanes.stream()
                .map(lane -> rig.doris().holdAt(step, lane.table()))
                .toList();
    }

    /** Keyed targets equal the source, appending ones hold each change once, and no staging table is left. */
    void awaitExact() {
        lanes.forEach(this::awaitExact);
        Rig.until("no staging table is left", () -> rig.stagingTables().isEmpty());
    }

    void awaitExact(Lane lane) {
        rig.execute("WAIT JOB %s TIMEOUT 90".formatted(lane));
        assertThat(rig.doris().query("SELECT id, v FROM " + lane.table()))
                .as("the rows of %s", lane)
                .containsExactlyInAnyOrderElementsOf(lane.keyed() ? source.query("SELECT id, v FROM t") : appended);
    }

    @Override
    public void close() {
        rig.doris().heal();
        for (Lane lane : lanes) {
            rig.execute("DROP JOB IF EXISTS " + lane, "DROP TABLE " + lane);
        }
        source.close();
    }
}
