package io.cdcstream.job;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.cdcstream.statement.PassOptions;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Optional;

/**
 * A RESYNC JOB of a whole job, from its statement until its extra rows are removed. A stored format.
 *
 * @param run names its marks
 * @param revision that of the {@link JobRecord.Start} that it gave the job; 0 until it has
 * @param copiedBefore the job's count of copied rows at that start
 * @param warnings the job's when the statement ran
 */
record Resync(PassOptions.Extra extra, long run, long revision, long copiedBefore, List<Warning> warnings) {
    static Optional<Resync> read(Path file) {
        return Files.exists(file)
                ? Optional.of(StoredJson.read(DataFolder.read(file), Resync.class, file.toString()))
                : Optional.empty();
    }

    void write(Path file) {
        DataFolder.writePrivate(file, StoredJson.write(this).getBytes(UTF_8));
    }

    PassOptions options() {
        return new PassOptions(PassOptions.Kind.RESYNC, List.of(), List.of(), extra, true);
    }

    Resync withoutWarnings(Warning.Kind kind) {
        List<Warning> others =
                warnings.stream().filter(warning -> warning.kind() != kind).toList();
        return new Resync(extra, run, revision, copiedBefore, others);
    }

    Resync at(long newRun, long newRevision, long copiedRows) {
        return new Resync(extra, newRun, newRevision, copiedRows, warnings);
    }
}
