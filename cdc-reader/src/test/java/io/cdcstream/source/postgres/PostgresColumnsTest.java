package io.cdcstream.source.postgres;

import static io.cdcstream.source.StartOffset.Keyword.INITIAL;
import static io.cdcstream.source.StartOffset.Keyword.LATEST;
import static java.util.stream.Collectors.joining;
import static org.assertj.core.api.Assertions.assertThat;

import io.cdcstream.change.Checkpoint;
import io.cdcstream.change.Entry;
import io.cdcstream.change.SourceColumn;
import io.cdcstream.change.TableId;
import io.cdcstream.change.TableSchema;
import io.cdcstream.source.StartOffset;
import io.cdcstream.testing.Feature;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/**
 * Which column is which across DDL. A change is written as its columns: {@code a>b} was renamed, {@code +a} added,
 * {@code +a=NULL} surely added as NULL, {@code a!} rewritten, and {@code a?} may now hold NULL.
 */
class PostgresColumnsTest extends PostgresTestBase {
    private static final String FILLED =
            "CREATE TABLE t (id int PRIMARY KEY, a int, b int); INSERT INTO t VALUES (1, 2, 3)";
    private static final String ROW = "UPDATE t SET id = id";

    /** Each case has a table of its own, and all are read by one job that was paused meanwhile. */
    @Test
    void aJobThatIsFarBehindTellsColumnsApartOrHasThemCopied() {
        Map<String, String> cases = new LinkedHashMap<>();
        cases.put("RENAME a TO x", "id a>x b");
        cases.put("RENAME a TO x; row; RENAME x TO y; row", "id a>x b / id x>y b");
        cases.put("RENAME id TO k", "id>k a b");
        cases.put("RENAME a TO x; RENAME b TO a; RENAME x TO b; row", "id a>b b>a");
        cases.put("DROP a; row; ADD c int; row", "id b / id b +c=NULL");
        cases.put("ADD c int; row; RENAME c TO d; ADD e int", "id a b +c=NULL / id a b c>d +e=NULL");
        cases.put("ADD c int; row; DROP c", "id a b +c / id a b");
        cases.put("DROP b; ADD c int", "id a +c");
        // The log cannot tell this from a renamed b that was dropped later.
        cases.put("DROP b; ADD c int; row", "id a +c / id a c!");
        cases.put("RENAME b TO c; row; DROP c; ADD c int", "id a +c / id a c!");
        cases.put("DROP b; ADD b int; row", "id a +b");
        cases.put("DROP a; RENAME b TO a; ADD b int; row; DROP b", "id b>a!");
        cases.put("DROP a; RENAME b TO a", "id b>a");
        cases.put("ADD c int; ALTER c SET DEFAULT 5", "id a b +c=NULL");
        cases.put("ADD c int DEFAULT 5; ALTER c DROP DEFAULT", "id a b +c");
        cases.put("ADD c float8 DEFAULT random(); ALTER c DROP DEFAULT", "id a b +c");
        cases.put("ADD c eleven", "id a b +c");
        cases.put("ADD c int GENERATED ALWAYS AS IDENTITY", "id a b +c");
        cases.put("ADD c int DEFAULT 5; ALTER c DROP DEFAULT; VACUUM FULL %s", "id a b +c");
        cases.put("ADD c int; row; ALTER c TYPE int USING 7", "id a b +c / id a b c!");
        cases.put("ALTER a TYPE bigint", "id a! b");
        cases.put("ALTER a TYPE int USING 7; RENAME a TO x", "id a>x! b");

        List<String> ddl = List.copyOf(cases.keySet());
        TableId[] tables = IntStream.range(0, ddl.size())
                .mapToObj(i -> new TableId("public", "t" + i))
                .toArray(TableId[]::new);
        db.execute("CREATE DOMAIN eleven AS int DEFAULT 11");
        Stream.of(tables).forEach(table -> db.execute(FILLED.replace(" t ", " " + table + " ")));
        Checkpoint checkpoint = job.paused(tables);
        for (int i = 0; i < tables.length; i++) {
            for (String step : ddl.get(i).split("; ")) {
                String sql = step.equals("row")
                        ? "UPDATE %s SET id = id"
                        : step.contains("%s") ? step : "ALTER TABLE %s " + step;
                db.execute(sql.formatted(tables[i]));
            }
        }

        // The second reader finds what the first has noted, as after a crash.
        for (int attempt = 0; attempt < 2; attempt++) {
            try (Reading reading = job.resume(checkpoint)) {
                reading.catchUpChecked();
                Map<String, String> found = new LinkedHashMap<>();
                IntStream.range(0, tables.length).forEach(i -> found.put(ddl.get(i), changes(reading, tables[i])));
                assertThat(found).containsAllEntriesOf(cases);
            }
        }
    }

    @Test
    void aRewriteThatWasNotedBeforeACrashStillComesAfterTheRowsThatPrecedeIt() {
        db.execute(FILLED);
        Checkpoint checkpoint = job.paused();
        db.execute(ROW, "ALTER TABLE t ALTER a TYPE int USING 7");
        for (int attempt = 0; attempt < 2; attempt++) {
            try (Reading reading = job.resume(checkpoint)) {
                assertThat(reading.catchUpChecked()).containsExactly("u 1|?|? > 1|2|3", "v2 id INT, a INT, b INT");
            }
        }
    }

    @Test
    void aRestartBetweenTwoChangesKeepsTheColumnsApart() {
        db.execute(FILLED, "ALTER TABLE t ADD gone int", "ALTER TABLE t DROP gone");
        Reading first = job.start(LATEST);
        db.execute("ALTER TABLE t DROP b");
        first.catchUpChecked();
        first.close();
        db.execute("BEGIN; ALTER TABLE t ADD b text; " + ROW + "; ALTER TABLE t RENAME a TO x; " + ROW + "; COMMIT");

        Reading second = job.resume(first.checkpoint);
        second.catchUpChecked();

        assertThat(changes(second, Fixture.T)).isEqualTo("id a +b=NULL / id a>x b");
    }

    @Test
    void aColumnThatWasGoneBeforeTheJobIsNotTakenForOneOfItsOwn() {
        db.execute(FILLED);
        job.useOwnPublication("FOR TABLE t");
        job.useOwnSlot();
        StartOffset past = Fixture.at(job.slotPosition());
        db.execute(ROW, "ALTER TABLE t DROP b, ADD c int");

        Reading reading = job.start(past);
        reading.catchUpChecked();

        assertThat(changes(reading, Fixture.T)).isEqualTo("id a +b / id a +c");
    }

    @Test
    void aNullComesAfterItsColumnHasBecomeNullable() {
        db.execute("CREATE TABLE t (id int PRIMARY KEY, a int NOT NULL, b int NOT NULL)");
        Checkpoint checkpoint = job.paused();
        db.execute(
                "ALTER TABLE t ALTER a DROP NOT NULL; INSERT INTO t VALUES (1, NULL, 1); DELETE FROM t",
                "ALTER TABLE t ALTER a SET NOT NULL, ALTER b DROP NOT NULL");

        Reading reading = job.resume(checkpoint);

        assertThat(reading.catchUpChecked().get(1)).isEqualTo("c 1|NULL|1");
        assertThat(changes(reading, Fixture.T)).isEqualTo("id a? b / id a b?");
    }

    @Test
    void aLargeValueIsReadFromItsOwnColumnWhateverItIsCalledByNow() {
        db.execute(
                "CREATE TABLE t (id int PRIMARY KEY, v text); ALTER TABLE t ALTER v SET STORAGE EXTERNAL",
                "INSERT INTO t VALUES (1, repeat('x', 5000))");
        Checkpoint checkpoint = job.paused();
        db.execute(ROW, "ALTER TABLE t RENAME v TO old", "ALTER TABLE t ADD v text", "ALTER TABLE t RENAME id TO k");

        assertThat(job.resume(checkpoint).catchUp()).startsWith("u 1|? > 1|" + "x".repeat(5000));
    }

    @ParameterizedTest
    @CsvSource(delimiter = ';', textBlock = """
            ALTER TABLE t RENAME a TO x/ALTER TABLE t RENAME b TO a/ALTER TABLE t RENAME x TO b; id a>b b>a; r 1|2|3
            ALTER TABLE t DROP a/ALTER TABLE t RENAME id TO k; id>k b; r 1|3
            """)
    void aCopyWaitsForDdlThatNoRowChangeAnnounces(String ddl, String change, String row) {
        db.execute(FILLED);
        Checkpoint checkpoint = job.source().start(Fixture.request(INITIAL, false));
        db.execute(ddl.split("/"));

        Reading reading = job.resume(checkpoint);

        assertThat(reading.catchUpChecked()).hasSize(2).endsWith(row);
        assertThat(changes(reading, Fixture.T)).isEqualTo(change);
    }

    @Test
    void aNewGeneratedColumnArrivesOrIsSaidToBeLeftOut() {
        db.execute(FILLED);
        Reading reading = job.start(LATEST);
        db.execute("ALTER TABLE t ADD g int GENERATED ALWAYS AS (a + 1) STORED");
        reading.catchUpChecked();
        db.execute("ALTER TABLE t ADD c int", ROW);
        reading.catchUpChecked();

        boolean logged = db.server().supports(Feature.POSTGRES_18);
        assertThat(changes(reading, Fixture.T))
                .isEqualTo(logged ? "id a b +g / id a b g +c=NULL" : "id a b / id a b +c=NULL");
        assertThat(reading.schema().leftOut().containsKey("g")).isEqualTo(!logged);
    }

    @Test
    void commentsAreDescribed() {
        db.execute(FILLED, "COMMENT ON TABLE t IS 'It''s a table'; COMMENT ON COLUMN t.b IS 'b'");

        TableSchema table = job.source().describe(Fixture.T);

        assertThat(table.attributes()).containsEntry(SourceColumn.COMMENT, "It's a table");
        assertThat(table.columns())
                .map(column -> column.attributes().get(SourceColumn.COMMENT))
                .containsExactly(null, null, "b");
    }

    private static String changes(Reading reading, TableId table) {
        return reading.entries.stream()
                .filter(entry ->
                        entry instanceof Entry.SchemaChange && entry.table().equals(table))
                .map(Entry.SchemaChange.class::cast)
                .map(change -> change.to().columns().stream()
                        .map(column -> describe(change.from(), column))
                        .collect(joining(" ")))
                .collect(joining(" / "));
    }

    private static String describe(TableSchema from, SourceColumn is) {
        return from.columns().stream()
                .filter(was -> was.id().equals(is.id()))
                .findFirst()
                .map(was -> (was.name().equals(is.name()) ? "" : was.name() + ">")
                        + is.name()
                        + (was.rewrites() == is.rewrites() ? "" : "!")
                        + (was.nullable() == is.nullable() ? "" : "?"))
                .orElse("+" + is.name() + (is.addedAsNull() ? "=NULL" : ""));
    }
}
