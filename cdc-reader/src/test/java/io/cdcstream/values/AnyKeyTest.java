package io.cdcstream.values;

import static io.cdcstream.source.StartOffset.Keyword.INITIAL;
import static org.assertj.core.api.Assertions.assertThat;

import io.cdcstream.change.TableChanges;
import io.cdcstream.reader.ReaderOptions;
import io.cdcstream.reader.TestReader;
import io.cdcstream.testing.Engine;
import java.nio.file.Path;
import java.sql.SQLException;
import java.time.ZoneId;
import java.util.ArrayList;
import java.util.List;
import java.util.Random;
import java.util.function.Predicate;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;

/** Every type as a key, copied in tiny splits while rows are inserted, updated, deleted and given other keys. */
class AnyKeyTest {
    /** It never sets its clocks back. */
    private static final ZoneId ZONE = ZoneId.of("Asia/Kathmandu");

    private static final String NO_KEY_IN_MYSQL =
            "json|vector.*|char\\(0\\)|.*compressed.*|geometry.*|(multi)?(point|linestring|polygon)";
    private static final String ARRAY_KEYS = "(int4|text|mood|float8|timestamptz\\(6\\)|numeric)\\[]";
    /** CREATE JOB warns that different keys of these types can arrive alike. */
    private static final String WARNED = "timetz|varbit|(enum|set)\\('',.*";

    private static final int SPLIT_ROWS = 3;
    private static final int TABLES_AT_ONCE = 12;

    @TempDir
    Path folder;

    @ParameterizedTest
    @EnumSource
    void aSampleOfTypesIsCopiedExactly(Engine engine) throws SQLException {
        Random sample = new Random(Workload.SEED);
        try (Workload workload = new Workload(engine, ZONE, Workload.SEED)) {
            run(
                    workload,
                    keyTypes(workload).stream()
                            .filter(type -> sample.nextInt(4) == 0)
                            .toList(),
                    type -> sample.nextBoolean(),
                    Workload.RANDOM_ROWS);
        }
    }

    @Tag("long")
    @ParameterizedTest
    @EnumSource
    void everyTypeIsCopiedExactlyAloneAndInACompositeKey(Engine engine) throws SQLException {
        for (boolean composite : new boolean[] {false, true}) {
            try (Workload workload = new Workload(engine, ZONE, Workload.SEED)) {
                run(workload, keyTypes(workload), type -> composite, 2 * Workload.RANDOM_ROWS);
            }
        }
    }

    @Tag("long")
    @Test
    void textOfEveryMySqlCollationIsCopiedExactly() throws SQLException {
        try (Workload workload = new Workload(Engine.MYSQL, ZONE, Workload.SEED)) {
            List<TypeCase> types = workload
                    .query(
                            "SELECT COLLATION_NAME FROM information_schema.COLLATIONS WHERE CHARACTER_SET_NAME <> 'binary' ORDER BY 1")
                    .stream()
                    .map(row -> new TypeCase(
                            "varchar(6) collate " + row.get(0),
                            MySqlTypes.TEXT,
                            random -> MySqlTypes.literal(
                                    random.nextBoolean() ? Randoms.word(random) : Randoms.text(random, 4)),
                            List.of("''", "'a'", "'a '", "'ch'")))
                    .toList();
            assertThat(types).hasSizeGreaterThan(200);
            run(workload, types, type -> true, Workload.RANDOM_ROWS);
        }
    }

    private static List<TypeCase> keyTypes(Workload workload) {
        return workload.defineTypes().stream()
                .filter(type -> workload.mysql
                        ? !type.type().matches(NO_KEY_IN_MYSQL)
                        : !type.type().matches(".*\\[]|pg_node_tree")
                                || type.type().matches(ARRAY_KEYS))
                .toList();
    }

    private void run(Workload workload, List<TypeCase> types, Predicate<TypeCase> composite, int randomRows)
            throws SQLException {
        List<KeyedTable> tables = new ArrayList<>();
        for (TypeCase type : types) {
            KeyedTable.create(
                            workload,
                            "t" + tables.size(),
                            type,
                            composite.test(type) || type.type().matches(WARNED))
                    .ifPresent(tables::add);
        }
        assertThat(tables).hasSizeGreaterThan(types.size() / 2);
        tables.forEach(table -> table.fill(randomRows));
        Mismatches mismatches = new Mismatches();
        try (OddSettings unused = new OddSettings(workload, "America/St_Johns")) {
            for (int from = 0; from < tables.size(); from += TABLES_AT_ONCE) {
                copy(workload, tables.subList(from, Math.min(tables.size(), from + TABLES_AT_ONCE)), mismatches);
            }
        }
        mismatches.assertNone("seed " + Workload.SEED);
    }

    private void copy(Workload workload, List<KeyedTable> tables, Mismatches mismatches) throws SQLException {
        List<String> names = tables.stream().map(KeyedTable::name).toList();
        ReaderOptions options = new ReaderOptions(
                SPLIT_ROWS, 2, true, false, 1 << 20, folder.resolve(workload.database.name() + names.get(0)));
        try (TestReader reader = workload.read(INITIAL, options, names)) {
            // These are logged before any split is read, and the later ones race with the splits.
            tables.forEach(table -> IntStream.range(0, 3).forEach(i -> table.changeAnyRow()));
            reader.readUntil(() -> {
                int current = (int) reader.checkpoint().tables().stream()
                        .takeWhile(table -> table.copy() == null)
                        .count();
                if (current < tables.size() && workload.random.nextBoolean()) {
                    tables.get(current).changeAnyRow();
                }
                return current == tables.size();
            });
            reader.catchUp();
            for (TableChanges changes : Workload.changes(reader)) {
                tables.get(names.indexOf(changes.table().name())).apply(changes, mismatches);
            }
        }
        tables.forEach(table -> table.compare(mismatches));
    }
}
