package io.cdcstream.job.state;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.cdcstream.change.TableId;
import io.cdcstream.job.folder.PrivateFiles;
import io.cdcstream.job.folder.StoredJson;
import io.cdcstream.statement.PassOptions.Extra;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Optional;
import java.util.stream.Stream;

/**
 * A RESYNC JOB without a range, from its statement until the last extra row is removed. A stored format.
 *
 * @param id tells whether the job's {@link Recopies} have its tables yet
 * @param wholeJob whether the job gives up its place in the log, and copies every table
 * @param revision that of the {@link JobRecord.Start} that it then gave the job; 0 until it has
 * @param tables the others that it copies
 * @param skipsLog whether those leave the job and join it again, at the end of the log
 * @param warnings the job's when the statement ran
 */
public record ResyncOrder(
        long id,
        boolean wholeJob,
        long revision,
        List<TableId> tables,
        boolean skipsLog,
        Extra extra,
        List<Warning> warnings) {
    public static Optional<ResyncOrder> read(Path file) {
        return Files.exists(file)
                ? Optional.of(StoredJson.read(PrivateFiles.read(file), ResyncOrder.class, file.toString()))
                : Optional.empty();
    }

    public void write(Path file) {
        PrivateFiles.write(file, StoredJson.write(this).getBytes(UTF_8));
    }

    public boolean covers(TableId table) {
        return wholeJob || tables.contains(table);
    }

    public boolean isTakenUpBy(Progress progress) {
        return progress.recopies().resync() == id;
    }

    /** This one together with what is left of an earlier one. Where they disagree, extra rows are kept. */
    public ResyncOrder after(ResyncOrder earlier, Progress progress) {
        if (wholeJob) {
            return this;
        }
        if (earlier.isTakenUpBy(progress)) {
            return new ResyncOrder(id, earlier.wholeJob, earlier.revision, tables, skipsLog, extra, earlier.warnings);
        }
        return new ResyncOrder(
                id,
                earlier.wholeJob,
                earlier.revision,
                Stream.concat(earlier.tables.stream(), tables.stream())
                        .distinct()
                        .toList(),
                skipsLog || earlier.skipsLog,
                extra == earlier.extra ? extra : Extra.KEEP,
                warnings);
    }

    public ResyncOrder withWarnings(List<Warning> others) {
        return new ResyncOrder(id, wholeJob, revision, tables, skipsLog, extra, others);
    }

    /** Every table has then joined anew. */
    public ResyncOrder startedOver(long newRevision) {
        return new ResyncOrder(Recopies.newRun(), true, newRevision, List.of(), true, extra, warnings);
    }
}
