package io.cdcstream.target.doris;

import static java.util.Objects.requireNonNull;

import io.cdcstream.error.CdcException;
import io.cdcstream.error.ErrorCode;
import io.cdcstream.job.folder.PrivateFiles;
import io.cdcstream.sql.TableName;
import java.nio.file.Path;
import java.security.SecureRandom;
import java.time.Duration;
import java.util.ArrayList;
import java.util.HexFormat;
import java.util.List;
import java.util.stream.Stream;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * One job's {@link Ledger} and its connections: keeps its labels and the batch that is under way. One
 * thread at a time, but for {@link #interrupt}.
 */
final class Journal implements AutoCloseable {
    /** How often a write is sent while no answer comes. */
    static final int ATTEMPTS = 3;

    private static final Logger LOG = LoggerFactory.getLogger(Journal.class);
    private static final SecureRandom RANDOM = new SecureRandom();

    /** A witness that is much older than the load that it stands for could be forgotten much sooner. */
    private static final Duration WITNESS_AGE = Duration.ofMinutes(5);

    private final Cluster cluster;
    private final long jobId;
    private final Path folder;
    private final Ledger ledger;
    private final Interruption interruption = new Interruption();
    private final SqlPort sql;
    private final Crew crew;
    private volatile boolean closed;

    Journal(Cluster cluster, long jobId, Path folder) {
        this.cluster = cluster;
        this.jobId = jobId;
        this.folder = folder;
        this.ledger = Ledger.read(folder);
        this.sql = new SqlPort(cluster, interruption);
        this.crew = new Crew(cluster, folder, sql, interruption);
    }

    SqlPort sql() {
        return sql;
    }

    Ledger ledger() {
        return ledger;
    }

    Path folder() {
        return folder;
    }

    Crew crew() {
        return crew;
    }

    Scratch scratch() {
        return new Scratch(this);
    }

    void save() {
        ledger.save(folder);
    }

    void pause(Duration time) {
        interruption.pause(time);
    }

    void interrupt() {
        interruption.fire();
    }

    /** Chance, unlike a counter, does not repeat itself in a data folder that was restored from a backup. */
    String newLabel() {
        return "cdc_%d_%s".formatted(jobId, HexFormat.of().toHexDigits(RANDOM.nextLong()));
    }

    /** The label for the first write of the batch that is being prepared. */
    String batchLabel() {
        if (ledger.nextLabel == null) {
            ledger.nextLabel = newLabel();
            save();
        }
        return requireNonNull(ledger.nextLabel);
    }

    /** Records that the job waits for an answer, and gives the failure that pauses it. */
    CdcException ask(Question question, String cause, String fix) {
        ledger.question = question;
        save();
        return new CdcException(ErrorCode.DECISION_NEEDED, cause, fix);
    }

    /** Ends the batch that an earlier run left, one way or the other. */
    void settle() {
        conclude();
        scratch().dropAll();
        TableStatements.settle(this);
    }

    /** As {@link #settle}, but keeps the staging tables. */
    void conclude() {
        if (ledger.question != null) {
            ledger.question = null;
            save();
        }
        if (ledger.intent == null) {
            deleteBodies();
            return;
        }
        try {
            finish(new Dispatch(this, ledger.intent));
        } catch (CdcException e) {
            // If the batch was given up, it is read again and meets the same failure, where more can be said of it.
            if (ledger.intent != null || e.code().isTransient()) {
                throw e;
            }
        }
    }

    /** Makes sure that the next label is unused, which it is not if the folder is older than what Doris holds. */
    void requireCurrent(TableName table, boolean appends) {
        String next = ledger.nextLabel;
        if (next == null) {
            return;
        }
        boolean used = crew.first().stateOf(table.database(), next) != Courier.LabelState.UNKNOWN;
        if (used && appends) {
            throw ask(
                    Question.RESTORED_FOLDER,
                    ("Doris holds loads of this job that its data folder does not know of, as after a restore from a"
                                    + " backup. Going on would append rows to %s a second time.")
                            .formatted(table),
                    "Use the current data folder, or empty the target and create the job again. To accept the repeats, run %s."
                            .formatted(Question.RESTORED_FOLDER.resumeWith("resend")));
        }
        if (used) {
            LOG.warn("The data folder is older than {}, so job {} applies some changes again", table, jobId);
        }
        if (used || !isWitnessKnown()) {
            ledger.nextLabel = null;
        }
    }

    /** Takes up a batch, for the caller to run. After a failure, {@link #settle} comes next. */
    Dispatch begin(List<Intent.Part> parts, String state) {
        List<Step> steps = parts.stream().flatMap(part -> part.steps.stream()).toList();
        if (steps.stream().anyMatch(Step.Write.class::isInstance)) {
            ledger.nextLabel = newLabel();
        }
        sync(steps);
        Intent intent = new Intent();
        intent.state = state;
        for (Intent.Part part : parts) {
            List<Step> sized = sizeAll(part.steps);
            part.steps.clear();
            part.steps.addAll(sized);
            intent.parts.add(part);
        }
        ledger.intent = intent;
        return new Dispatch(this, intent);
    }

    /** Makes a write that may be repeated, or throws. After a failure, {@link #settle} comes next. */
    void commit(Step.Write write) {
        finish(begin(List.of(new Intent.Part(false, List.of(write))), ""));
    }

    private void finish(Dispatch dispatch) {
        dispatch.run();
        dispatch.giveUpIfRefused();
        dispatch.firstRefusal().ifPresent(refusal -> {
            throw refusal.reason();
        });
    }

    /** Whether a batch is partly in the target, or may be. */
    boolean isUnsettled() {
        return ledger.intent != null;
    }

    /** Steps that join a batch which has begun. */
    List<Step> readied(List<Step> steps) {
        sync(steps);
        return sizeAll(steps);
    }

    private void sync(List<Step> steps) {
        steps.stream()
                .filter(Step.Load.class::isInstance)
                .map(load -> folder.resolve(((Step.Load) load).file()))
                .distinct()
                .forEach(Body::sync);
    }

    private List<Step> sizeAll(List<Step> steps) {
        return steps.stream()
                .<Step>flatMap(step -> step instanceof Step.Load load ? sized(load).stream() : Stream.of(step))
                .toList();
    }

    /** In parts that the cluster takes. The first keeps the label, by which a restored folder is noticed. */
    List<Step.Load> sized(Step.Load load) {
        List<Step.Load> parts = new ArrayList<>(Body.split(folder, load, cluster.loadLimit(), this::newLabel));
        parts.set(
                0,
                load.part(
                        load.label(),
                        load.offset(),
                        load.offset() + parts.get(0).length()));
        return parts;
    }

    /** The loads to send in place of one that was refused for its size. */
    List<Step.Load> smaller(Step.Load load, CdcException reason) {
        List<Step.Load> parts = Body.split(folder, load, load.length() / 2, this::newLabel);
        if (parts.size() == 1) {
            throw new CdcException(
                    ErrorCode.BAD_ROW,
                    "A single row is too large. " + reason.getMessage(),
                    "Raise streaming_load_max_mb on the backends, then resume the job.");
        }
        cluster.refusedLoadOf(load.length());
        return parts;
    }

    void forgetIntent() {
        ledger.intent = null;
        save();
        deleteBodies();
    }

    private void deleteBodies() {
        PrivateFiles.list(folder).stream()
                .filter(file -> file.toString().endsWith(Body.SUFFIX))
                .forEach(PrivateFiles::delete);
    }

    boolean isWitnessKnown() {
        Ledger.Witness witness = ledger.witness;
        return witness != null
                && crew.first().stateOf(witness.database(), witness.label()) != Courier.LabelState.UNKNOWN;
    }

    void witness(Step.Write write) {
        ledger.witness = new Ledger.Witness(write.table().database(), write.label(), System.currentTimeMillis());
    }

    /** Commits a load of no rows. If that fails, a later doubt merely pauses the job sooner than it might have. */
    void renewWitness(TableName table) {
        Ledger.Witness witness = ledger.witness;
        if (witness == null || Math.abs(System.currentTimeMillis() - witness.millis()) > WITNESS_AGE.toMillis()) {
            Step.Load empty = new Step.Load(table, newLabel() + "_mark", LoadHeaders.EMPTY_LOAD, "", 0, 0);
            if (!(crew.first().send(empty) instanceof Courier.Lost)) {
                witness(empty);
            }
        }
    }

    boolean isOpen() {
        return !closed;
    }

    @Override
    public void close() {
        closed = true;
        crew.close();
        sql.close();
    }
}
