package io.cdcstream.values;

import static io.cdcstream.source.StartOffset.Keyword.INITIAL;
import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.stream.Collectors.joining;
import static org.assertj.core.api.Assertions.assertThat;

import io.cdcstream.change.TableChanges;
import io.cdcstream.data.ColumnVector;
import io.cdcstream.data.Rows;
import io.cdcstream.reader.ReaderOptions;
import io.cdcstream.reader.TestReader;
import io.cdcstream.testing.Engine;
import java.nio.charset.Charset;
import java.nio.file.Path;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.sql.Statement;
import java.time.ZoneOffset;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.HashMap;
import java.util.HashSet;
import java.util.HexFormat;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.function.IntPredicate;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/**
 * Each character set that the server lists, with each byte sequence that it lets a column store, as a key and as a
 * value. The snapshot and the log must give what the server's own SELECT gives.
 */
class MySqlCharacterSetsTest {
    /** Codes that Unicode lacks, that share a code point with another code, or that are surrogates. */
    private static final List<String> AWKWARD = List.of(
            "815f",
            "81e0",
            "8790",
            "eee0",
            "fbfc",
            "a140",
            "a2a1",
            "c9a1",
            "8fa1a1",
            "8fa2b7",
            "8fb0a1",
            "81308130",
            "8431a439",
            "8431a530",
            "90308130",
            "e3329a35",
            "fe39fe39",
            "d800",
            "d83dde00",
            "3dd800de",
            "0000d800",
            "0010ffff",
            "eda080",
            "f48fbfbf",
            "feff",
            "0000feff");

    @TempDir
    Path folder;

    @Test
    void aSampleOfTheCodesArrives() throws SQLException {
        run(index -> index % 499 == 0, 100);
    }

    @Tag("long")
    @Test
    void everyCodeArrives() throws SQLException {
        run(index -> true, 2000);
    }

    private void run(IntPredicate taken, int splitRows) throws SQLException {
        Mismatches mismatches = new Mismatches();
        try (Workload workload = new Workload(Engine.MYSQL, ZoneOffset.UTC, 0)) {
            workload.execute("CREATE TABLE codes (id INT PRIMARY KEY AUTO_INCREMENT, b VARBINARY(4))");
            List<String> codes = Stream.of(AWKWARD.stream(), range(0, 0x100, 1, index -> true), longCodes(taken))
                    .flatMap(stream -> stream)
                    .toList();
            for (int from = 0; from < codes.size(); from += 20_000) {
                workload.execute(codes.stream()
                        .skip(from)
                        .limit(20_000)
                        .collect(joining("'),(x'", "INSERT INTO codes (b) VALUES (x'", "')")));
            }
            List<List<String>> sets = workload.query(
                    "SELECT CHARACTER_SET_NAME, MAXLEN FROM information_schema.CHARACTER_SETS WHERE CHARACTER_SET_NAME <> 'binary'");
            assertThat(sets).hasSizeGreaterThanOrEqualTo(39);
            List<String> names = sets.stream().map(set -> set.get(0)).toList();
            names.forEach(name -> workload.execute(
                    "CREATE TABLE %1$s (k VARCHAR(5) COLLATE %1$s_bin PRIMARY KEY, v VARCHAR(5) CHARSET %1$s, id INT)"
                            .formatted(name)));

            // The letter shows whether a decoder has found the character's end.
            sets.forEach(set -> workload.execute("""
                    INSERT IGNORE INTO %1$s SELECT c, c, id FROM (
                      SELECT CONCAT(CONVERT(b USING %1$s), 'z') c, b, id FROM codes WHERE LENGTH(b) <= %2$s) s
                    WHERE CHAR_LENGTH(c) = 2""".formatted(set.get(0), set.get(1))));

            Map<String, Map<Long, String>> expected = new HashMap<>();
            try (TestReader reader =
                    workload.read(INITIAL, new ReaderOptions(splitRows, 2, true, false, 8 << 20, folder), names)) {
                reader.catchUp();
                for (String name : names) {
                    expected.put(name, selected(workload, name));
                    workload.execute("DELETE FROM " + name);
                }
                reader.catchUp();
                for (String name : names) {
                    List<TableChanges> changes = Workload.changes(reader).stream()
                            .filter(entry -> entry.table().name().equals(name))
                            .toList();
                    compare(
                            name + " in the snapshot",
                            changes.stream().map(TableChanges::newRows).toList(),
                            expected.get(name),
                            mismatches);
                    compare(
                            name + " in the log",
                            changes.stream().map(TableChanges::oldRows).toList(),
                            expected.get(name),
                            mismatches);
                }
            }
        }
        mismatches.assertNone("the server's character sets");
    }

    private static void compare(String subject, List<Rows> all, Map<Long, String> expected, Mismatches mismatches) {
        List<Long> ids = new ArrayList<>();
        Set<String> unmarkedKeys = new HashSet<>();
        for (Rows rows : all) {
            for (int row = 0; row < rows.size(); row++) {
                long id = rows.vector(2).getLong(row);
                ids.add(id);
                ColumnVector key = rows.vector(0);
                for (ColumnVector vector : List.of(key, rows.vector(1))) {
                    if (!Texts.arrived(vector, row).equals(expected.get(id))) {
                        mismatches.add(
                                subject,
                                "code number %s is %s, not %s"
                                        .formatted(id, Texts.arrived(vector, row), expected.get(id)));
                    }
                }
                if (!key.isAmbiguous(row) && !unmarkedKeys.add(key.getText(row))) {
                    mismatches.add(subject, "two keys are %s, and neither is marked".formatted(key.getText(row)));
                }
            }
        }
        if (ids.size() != expected.size() || !expected.keySet().equals(new HashSet<>(ids))) {
            mismatches.add(subject, ids.size() + " rows came for " + expected.size());
        }
        if (unmarkedKeys.size() < 120) {
            mismatches.add(subject, "ordinary keys are missing, or marked as ambiguous");
        }
    }

    private static Map<Long, String> selected(Workload workload, String table) throws SQLException {
        Map<Long, String> texts = new HashMap<>();
        workload.execute("SET character_set_results = utf8mb4");
        try (Statement statement = workload.session.createStatement();
                ResultSet rows = statement.executeQuery("SELECT id, v FROM " + table)) {
            while (rows.next()) {
                byte[] sent = rows.getBytes(2);
                String text = new String(sent, UTF_8);
                texts.put(rows.getLong(1), Arrays.equals(sent, text.getBytes(UTF_8)) ? text : TypeCase.UNREPRESENTABLE);
            }
        }
        return texts;
    }

    /** All of two bytes; EUC's of three; and the BMP with a part of the other planes in UTF-8, -16, -32 and GB 18030. */
    private static Stream<String> longCodes(IntPredicate taken) {
        Stream<String> unicode = IntStream.concat(
                        IntStream.range(0x80, 0x10000), IntStream.range(0, 4000).map(i -> 0x10000 + 257 * i))
                .filter(taken)
                .mapToObj(Character::toString)
                .flatMap(text -> Stream.of("UTF-8", "UTF-16BE", "UTF-16LE", "UTF-32BE", "GB18030")
                        .map(name -> text.getBytes(Charset.forName(name))))
                .filter(bytes -> bytes.length > 2)
                .map(HexFormat.of()::formatHex);
        return Stream.of(range(0, 0x10000, 2, taken), range(0x8FA1A1, 0x8FFF00, 3, taken), unicode)
                .flatMap(stream -> stream);
    }

    private static Stream<String> range(int from, int to, int bytes, IntPredicate taken) {
        return IntStream.range(from, to)
                .filter(taken)
                .mapToObj(code -> HexFormat.of().toHexDigits(code, 2 * bytes));
    }
}
