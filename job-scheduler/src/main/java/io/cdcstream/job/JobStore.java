package io.cdcstream.job;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;

/** The jobs' folders. */
final class JobStore {
    private static final String RECORD_FILE = "job.json";

    private final Path root;

    JobStore(DataFolder folder) {
        this.root = folder.jobs();
    }

    /** Oldest first. */
    List<JobRecord> load() {
        List<JobRecord> records = new ArrayList<>();
        for (Path folder : DataFolder.list(root)) {
            Path file = folder.resolve(RECORD_FILE);
            if (Files.exists(file)) {
                records.add(StoredJson.read(DataFolder.read(file), JobRecord.class, file.toString()));
            }
        }
        return records;
    }

    void save(JobRecord record) {
        DataFolder.writePrivate(
                folderOf(record.definition().id()).resolve(RECORD_FILE),
                StoredJson.write(record).getBytes(UTF_8));
    }

    Path feedFolder(long id) {
        return folderOf(id).resolve("feed");
    }

    Path workFolder(long id) {
        return folderOf(id).resolve("work");
    }

    ProgressStore progressOf(long id) {
        return new ProgressStore(folderOf(id).resolve("tables"));
    }

    /** The record goes last, so that a crash in between leaves word of what is still to remove. */
    void delete(long id) {
        DataFolder.list(folderOf(id)).stream()
                .filter(path -> !path.endsWith(RECORD_FILE))
                .forEach(DataFolder::delete);
        DataFolder.delete(folderOf(id));
    }

    private Path folderOf(long id) {
        return root.resolve(Long.toString(id));
    }
}
