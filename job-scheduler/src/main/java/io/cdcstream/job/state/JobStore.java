package io.cdcstream.job.state;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.cdcstream.job.folder.DataFolder;
import io.cdcstream.job.folder.PrivateFiles;
import io.cdcstream.job.folder.StoredJson;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;

/** The jobs' folders. */
public final class JobStore {
    private static final String RECORD_FILE = "job.json";

    private final Path root;

    public JobStore(DataFolder folder) {
        this.root = folder.jobs();
    }

    /** Oldest first. */
    public List<JobRecord> load() {
        List<JobRecord> records = new ArrayList<>();
        for (Path folder : PrivateFiles.list(root)) {
            Path file = folder.resolve(RECORD_FILE);
            if (Files.exists(file)) {
                records.add(StoredJson.read(PrivateFiles.read(file), JobRecord.class, file.toString()));
            }
        }
        return records;
    }

    public void save(JobRecord record) {
        PrivateFiles.write(
                folderOf(record.definition().id()).resolve(RECORD_FILE),
                StoredJson.write(record).getBytes(UTF_8));
    }

    public Path feedFolder(long id) {
        return folderOf(id).resolve("feed");
    }

    public Path workFolder(long id) {
        return folderOf(id).resolve("work");
    }

    public ProgressStore progressOf(long id) {
        return new ProgressStore(folderOf(id).resolve("tables"));
    }

    /** The record goes last, so that a crash in between leaves word of what is still to remove. */
    public void delete(long id) {
        PrivateFiles.list(folderOf(id)).stream()
                .filter(path -> !path.endsWith(RECORD_FILE))
                .forEach(PrivateFiles::delete);
        PrivateFiles.delete(folderOf(id));
    }

    private Path folderOf(long id) {
        return root.resolve(Long.toString(id));
    }
}
