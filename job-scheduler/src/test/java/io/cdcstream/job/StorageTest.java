package io.cdcstream.job;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.cdcstream.change.Checkpoint;
import io.cdcstream.change.Position;
import io.cdcstream.change.TableId;
import io.cdcstream.change.TableSchema;
import io.cdcstream.job.folder.DataFolder;
import io.cdcstream.job.folder.IdSequence;
import io.cdcstream.job.folder.PrivateFiles;
import io.cdcstream.job.folder.StoredJson;
import io.cdcstream.job.state.CopyProgress;
import io.cdcstream.job.state.FilterWindow;
import io.cdcstream.job.state.Progress;
import io.cdcstream.job.state.ProgressStore;
import io.cdcstream.job.state.Recopies;
import io.cdcstream.job.state.TableState;
import io.cdcstream.job.state.Tally;
import io.cdcstream.job.state.Warning;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.attribute.PosixFilePermissions;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class StorageTest {
    private static final String INSERT =
            "INSERT INTO keyed SELECT * FROM cdc_stream('type'='mysql','jdbc_url'='jdbc:mysql://127.0.0.1:1',"
                    + "'driver_url'='a.jar','driver_class'='D','user'='u','password'='hunter2','database'='d','table'='t','offset'='latest')";

    /** A paused job as format 1 stores it. Later releases must open this text unchanged. */
    private static final String FORMAT_1 = """
            {"formatVersion":1,
             "definition":{"id":7,"name":"j","definer":"root","createdMillis":1,"comment":"why","properties":{"max_interval":"5"},
               "database":"db","targetDatabase":"db","sql":"%s","zone":"Asia/Tokyo","serverId":5400},
             "start":{"revision":1,"bridge":null,"pins":{"sourceColumns":["id"],"targetColumns":["id"]},
               "warnings":[{"kind":"STANDING","table":"","subject":"Careful.","count":0,"keys":[],"raisedMillis":0}],
               "checkpoint":%s},
             "control":{"pause":{"code":"CANNOT_RESUME_ERR","message":"Stopped.","millis":5,"truncation":2,
                 "schemaVersion":null,"offence":null,"autoResume":null},
               "truncations":{"1":"APPLY"},"failedTasks":3,"canceledTasks":4,"cleared":[]}}
            """.formatted(
            INSERT,
            StoredJson.plain(new Checkpoint("s", new Position(Map.of("pos", "4"), 0), List.of(), List.of()).toJson()));

    @TempDir
    Path root;

    private static String mode(Path path) throws IOException {
        return PosixFilePermissions.toString(Files.getPosixFilePermissions(path));
    }

    private void storeJob(String text) {
        DataFolder.open(root).close();
        PrivateFiles.write(root.resolve("jobs/7/job.json"), text.getBytes(UTF_8));
    }

    @Test
    void isPrivateAndOpenOnlyOnce() throws IOException {
        Path path = root.resolve("new/data");
        try (DataFolder folder = DataFolder.open(path)) {
            PrivateFiles.write(folder.passwordFile(), new byte[] {1});
            PrivateFiles.write(folder.passwordFile(), new byte[] {2});
            assertThat(folder.passwordFile()).hasBinaryContent(new byte[] {2});
            assertThat(mode(path) + mode(folder.passwordFile())).isEqualTo("rwx------rw-------");
            assertThatThrownBy(() -> DataFolder.open(path)).hasMessageContaining("in use");
        }
        DataFolder.open(path).close();
        assertThat(path.resolve("format")).hasContent("1");
    }

    @ParameterizedTest
    @CsvSource({"format,2,newer", "format,x,damaged", "thesis.txt,mine,not a data folder"})
    void refusesAFolderAndLeavesItAlone(String file, String content, String phrase) throws IOException {
        Files.writeString(root.resolve(file), content);
        assertThatThrownBy(() -> DataFolder.open(root)).hasMessageContaining(phrase);
        assertThat(PrivateFiles.list(root)).containsExactly(root.resolve(file));
    }

    @Test
    void opensAJobOfFormat1() {
        storeJob(FORMAT_1);
        try (Bench bench = new Bench(root)) {
            assertThat(bench.select("jobs('type'='insert')").get(0))
                    .containsAllEntriesOf(Map.of(
                            "Id",
                            "7",
                            "Status",
                            "PAUSED",
                            "Comment",
                            "why",
                            "FailedTaskCount",
                            "3",
                            "Warnings",
                            "Careful.",
                            "ErrorMsg",
                            "{\"code\":\"CANNOT_RESUME_ERR\",\"msg\":\"Stopped.\"}"));
        }
    }

    @Test
    void opensAStateOfFormat1() {
        String catalog = """
                {"formatVersion":1,
                 "captured":[{"schema":%1$s,"joinsAt":{"pos":"9"}}],
                 "known":[{"table":{"namespace":"s","name":"t"},"shape":null,"standing":"FOLLOWED","target":"d.t","written":["id"],"note":"x"}],
                 "recopies":%2$s}
                """.formatted(
                        "{\"id\":{\"namespace\":\"s\",\"name\":\"t\"},\"version\":2,\"columns\":[],\"key\":[],"
                                + "\"logsWholeOldRow\":true,\"attributes\":{}}",
                        StoredJson.plain(Recopies.NONE));
        PrivateFiles.write(root.resolve("abc.json"), catalog.getBytes(UTF_8));
        String state = """
                {"formatVersion":1,"revision":1,"checkpoint":%s,"catalog":"abc","unstarted":"01","copies":{},
                 "tally":{"tasks":1,"scannedRows":2,"filteredRows":3,"loadBytes":4,"copiedRows":5,
                 "copying":{"rows":18,"estimatedRows":6,"planner":"p"},"truncations":7,
                 "warnings":[{"kind":"UNREPRESENTABLE","table":"s.t","subject":"c","count":8,"keys":["k"],"raisedMillis":9}],
                 "notes":["n"],"lastEventMillis":10,"lastTaskMillis":11,"currentMillis":12,
                 "window":{"rows":13,"filtered":14,"earlierRows":15,"earlierFiltered":16,"sinceMillis":17}},"bridge":null}
                """.formatted(StoredJson.plain(new Checkpoint("s", null, List.of(), List.of()).toJson()));
        Progress progress = new ProgressStore(root).fromState(state);
        TableSchema schema = new TableSchema(new TableId("s", "t"), 2, List.of(), List.of(), true, Map.of());
        assertThat(progress.checkpoint().tables())
                .containsExactly(new Checkpoint.Table(schema, Checkpoint.Copy.NOT_STARTED, Map.of("pos", "9")));
        assertThat(progress.state(schema.id()))
                .isEqualTo(new TableState(schema, TableState.Standing.FOLLOWED, "d.t", List.of("id"), "x"));
        assertThat(progress.tally())
                .isEqualTo(new Tally(
                        1,
                        2,
                        3,
                        4,
                        5,
                        new CopyProgress(18, 6, "p"),
                        7,
                        List.of(new Warning(Warning.Kind.UNREPRESENTABLE, "s.t", "c", 8, List.of("k"), 9)),
                        List.of("n"),
                        10,
                        11,
                        12,
                        new FilterWindow(13, 14, 15, 16, 17)));
    }

    @Test
    void namesADamagedJobWithoutQuotingIt() {
        storeJob(FORMAT_1.replace("'hunter2'", "\"hunter2"));
        try (DataFolder folder = DataFolder.open(root)) {
            assertThatThrownBy(() -> Scheduler.start(folder, new MemoryTarget(), null, List.of()))
                    .hasMessageContaining("job.json is damaged")
                    .hasMessageNotContaining("hunter2")
                    .hasNoCause();
        }
    }

    @Test
    void idsGrowWhenTheClockIsBehind() {
        try (DataFolder folder = DataFolder.open(root)) {
            PrivateFiles.write(root.resolve("jobs/last-id"), "9000000000000000".getBytes(UTF_8));
            IdSequence ids = new IdSequence(folder);
            assertThat(ids.next()).isEqualTo(9000000000000001L);
            ids.persist();
            assertThat(new IdSequence(folder).next()).isEqualTo(9000000000000002L);
        }
    }
}
