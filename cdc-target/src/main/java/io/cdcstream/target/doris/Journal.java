package io.cdcstream.target.doris;

import static java.util.Objects.requireNonNull;

import io.cdcstream.error.CdcException;
import io.cdcstream.error.ErrorCode;
import io.cdcstream.job.DataFolder;
import io.cdcstream.sql.Quoting;
import io.cdcstream.sql.TableName;
import java.nio.file.Path;
import java.security.SecureRandom;
import java.time.Duration;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Deque;
import java.util.HexFormat;
import java.util.List;
import java.util.Optional;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * Makes each batch of one job happen once: writes down its steps, makes them, and after any doubt lets the label's state
 * decide. One thread at a time, but for {@link #interrupt}.
 */
final class Journal implements AutoCloseable {
    private static final Logger LOG = LoggerFactory.getLogger(Journal.class);
    private static final SecureRandom RANDOM = new SecureRandom();
    private static final int ATTEMPTS = 3;

    /** A witness that is much older than the load that it stands for could be forgotten much sooner. */
    private static final Duration WITNESS_AGE = Duration.ofMinutes(5);

    private final Cluster cluster;
    private final long jobId;
    private final Path folder;
    private final Ledger ledger;
    private final Interruption interruption = new Interruption();
    private final SqlPort sql;
    private final Courier courier;
    private long rejectedRows;

    Journal(Cluster cluster, long jobId, Path folder) {
        this.cluster = cluster;
        this.jobId = jobId;
        this.folder = folder;
        this.ledger = Ledger.read(folder);
        this.sql = new SqlPort(cluster, interruption);
        this.courier = new Courier(cluster, folder, sql, interruption);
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

    void interrupt() {
        interruption.fire();
    }

    /** Chance, unlike a counter, does not repeat itself in a data folder that was restored from a backup. */
    String newLabel() {
        return "cdc_%d_%s".formatted(jobId, HexFormat.of().toHexDigits(RANDOM.nextLong()));
    }

    /** The label for the write of the batch that is being prepared. */
    String batchLabel() {
        if (ledger.nextLabel == null) {
            ledger.nextLabel = newLabel();
            ledger.save(folder);
        }
        return requireNonNull(ledger.nextLabel);
    }

    /** Records that the job waits for an answer, and gives the failure that pauses it. */
    CdcException ask(Question question, String cause, String fix) {
        ledger.question = question;
        ledger.save(folder);
        return new CdcException(ErrorCode.DECISION_NEEDED, cause, fix);
    }

    /** Ends the batch that an earlier run left, one way or the other. */
    void settle() {
        conclude();
        dropStaging();
    }

    /** As {@link #settle}, but keeps the staging tables. */
    void conclude() {
        if (ledger.question != null) {
            ledger.question = null;
            ledger.save(folder);
        }
        try {
            finish();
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
        boolean used = courier.stateOf(table.database(), next) != Courier.LabelState.UNKNOWN;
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

    /** Makes the steps, and then counts the state as committed. After a failure, {@link #settle} comes next. */
    void commit(List<? extends Step> steps, boolean appends, String state) {
        rejectedRows = 0;
        List<Step> parts = new ArrayList<>();
        for (Step step : steps) {
            parts.addAll(step instanceof Step.Load load ? sized(load) : List.of(step));
            if (step instanceof Step.Write) {
                ledger.nextLabel = newLabel();
            } else {
                ledger.partitions.remove(step.table().toString());
            }
        }
        ledger.intent = new Ledger.Intent(state, parts, appends, false, false);
        finish();
    }

    /** How many rows Doris found fault with in the load that it refused during the last {@link #commit}. */
    long rejectedRows() {
        return rejectedRows;
    }

    /** Whether a batch is partly in the target, or may be. */
    boolean isUnsettled() {
        return ledger.intent != null;
    }

    /** The first part keeps the label, by which a restored folder is noticed. */
    private List<Step.Load> sized(Step.Load load) {
        List<Step.Load> parts = new ArrayList<>(Body.split(folder, load, cluster.loadLimit(), this::newLabel));
        parts.set(
                0,
                load.part(
                        load.label(),
                        load.offset(),
                        load.offset() + parts.get(0).length()));
        return parts;
    }

    /** The smaller loads to send instead, if it was refused for its size. */
    private Optional<List<Step.Load>> smaller(Step.Write write, CdcException reason) {
        if (!(write instanceof Step.Load load) || !DorisErrors.isTooLarge(reason.getMessage())) {
            return Optional.empty();
        }
        List<Step.Load> parts = Body.split(folder, load, load.length() / 2, this::newLabel);
        if (parts.size() == 1) {
            throw new CdcException(
                    ErrorCode.BAD_ROW,
                    "A single row is too large. " + reason.getMessage(),
                    "Raise streaming_load_max_mb on the backends, then resume the job.");
        }
        cluster.refusedLoadOf(load.length());
        return Optional.of(parts);
    }

    private void finish() {
        int attempts = 0;
        for (Ledger.Intent intent = ledger.intent; intent != null; intent = ledger.intent) {
            if (intent.steps().isEmpty()) {
                ledger.state = intent.state();
                forgetIntent();
            } else if (intent.steps().get(0) instanceof Step.Write write) {
                Optional<CdcException> lost = attempt(intent, write);
                attempts = lost.isPresent() ? attempts + 1 : 0;
                if (attempts == ATTEMPTS) {
                    throw lost.orElseThrow();
                }
            } else {
                truncate(intent, intent.steps().get(0).table());
            }
        }
    }

    /** It can be repeated, as nothing follows it until that is written down. */
    private void truncate(Ledger.Intent intent, TableName table) {
        ledger.save(folder);
        sql.execute("to truncate " + table, "TRUNCATE TABLE " + Quoting.name(table));
        ledger.intent = intent.afterFirst();
    }

    /** Gives the reason if the write was lost on its way, and is to be tried again. */
    private Optional<CdcException> attempt(Ledger.Intent intent, Step.Write write) {
        if (intent.inDoubt() && wasCommitted(intent, write)) {
            made(intent, write);
            return Optional.empty();
        }
        if (!hasItsRows(write)) {
            throw giveUp(intent, "The rows for %s, %s, are gone".formatted(write.table(), whereAreRowsOf(write)));
        }
        if (intent.appends()) {
            renewWitness(write.table());
        }
        ledger.intent = intent.doubted(true);
        ledger.save(folder);
        Courier.Outcome outcome = courier.send(write);
        if (outcome instanceof Courier.Lost lost) {
            return Optional.of(lost.reason());
        } else if (outcome instanceof Courier.Refused refused) {
            rejectedRows = refused.rejectedRows();
            refused(intent.doubted(false), write, refused.reason());
        } else if (outcome instanceof Courier.LabelSpent) {
            forgetIntent();
            throw readAgain("Doris no longer takes the label " + write.label());
        } else {
            made(intent, write);
        }
        return Optional.empty();
    }

    private boolean wasCommitted(Ledger.Intent intent, Step.Write write) {
        Courier.LabelState state = courier.stateOf(write.table().database(), write.label());
        if (state == Courier.LabelState.UNKNOWN && intent.appends() && !isWitnessKnown()) {
            throw ask(
                    Question.UNKNOWN_LOAD,
                    ("Doris has forgotten whether the load with the label %s reached %s, where sending it twice would"
                                    + " repeat its rows. They are %s.")
                            .formatted(write.label(), write.table(), whereAreRowsOf(write)),
                    "Look for them in the target. If they are there, run %s; if not, give \"resend\"."
                            .formatted(Question.UNKNOWN_LOAD.resumeWith("skip")));
        }
        return state == Courier.LabelState.VISIBLE;
    }

    private String whereAreRowsOf(Step.Write write) {
        if (write instanceof Step.Load load) {
            return "the %d bytes from byte %d of %s"
                    .formatted(load.length(), load.offset(), folder.resolve(load.file()));
        }
        Step.StagedRows staged = ((Step.Insert) write).staged();
        return "made from the %d rows of %s with batch = '%s'"
                .formatted(staged.count(), staged.table(), staged.batch());
    }

    private void made(Ledger.Intent intent, Step.Write write) {
        ledger.intent = intent.afterFirst();
        // An INSERT of no rows may not have used its label; the staging load before it is witness enough.
        if (write instanceof Step.Load) {
            witness(write);
        }
    }

    private void refused(Ledger.Intent intent, Step.Write write, CdcException reason) {
        ledger.intent = intent;
        ledger.save(folder);
        Optional<List<Step.Load>> parts = smaller(write, reason);
        if (parts.isPresent()) {
            ledger.intent = intent.withFirstAs(parts.get());
            return;
        }
        // The user will change something, so the batch is better prepared anew.
        if (!reason.code().isTransient() && mayGiveUp(intent)) {
            forgetIntent();
        }
        throw reason;
    }

    private static boolean mayGiveUp(Ledger.Intent intent) {
        return !intent.appends() || !intent.begun();
    }

    private CdcException giveUp(Ledger.Intent intent, String cause) {
        if (!mayGiveUp(intent)) {
            return new CdcException(
                    ErrorCode.INTERNAL,
                    cause + ", and a part of their batch is in the target.",
                    "Restore that file, or empty the target and create the job again.");
        }
        forgetIntent();
        return readAgain(cause);
    }

    private static CdcException readAgain(String cause) {
        return new CdcException(ErrorCode.TARGET_UNAVAILABLE, cause + ".", "The batch is read from the source again.");
    }

    private boolean hasItsRows(Step.Write write) {
        if (write instanceof Step.Load load) {
            return Body.isIntact(folder, load);
        }
        Step.StagedRows staged = ((Step.Insert) write).staged();
        try {
            return sql.scan("to count the staged rows", StagedSql.count(staged), false)
                    .get(0)
                    .text("staged")
                    .equals(Long.toString(staged.count()));
        } catch (CdcException e) {
            if (e.code() == ErrorCode.UNKNOWN_TABLE) {
                return false;
            }
            throw e;
        }
    }

    private void forgetIntent() {
        ledger.intent = null;
        ledger.save(folder);
        DataFolder.list(folder).stream()
                .filter(file -> file.toString().endsWith(Body.SUFFIX))
                .forEach(DataFolder::delete);
    }

    private boolean isWitnessKnown() {
        Ledger.Witness witness = ledger.witness;
        return witness != null && courier.stateOf(witness.database(), witness.label()) != Courier.LabelState.UNKNOWN;
    }

    private void witness(Step.Write write) {
        ledger.witness = new Ledger.Witness(write.table().database(), write.label(), System.currentTimeMillis());
    }

    /** Commits a load of no rows. If that fails, a later doubt merely pauses the job sooner than it might have. */
    private void renewWitness(TableName table) {
        Ledger.Witness witness = ledger.witness;
        if (witness == null || Math.abs(System.currentTimeMillis() - witness.millis()) > WITNESS_AGE.toMillis()) {
            Step.Load empty = new Step.Load(table, newLabel() + "_mark", LoadHeaders.EMPTY_LOAD, "", 0, 0);
            if (!(courier.send(empty) instanceof Courier.Lost)) {
                witness(empty);
            }
        }
    }

    /** Creates a staging table, which {@link #dropStaging} will remove. */
    void createStaging(TableName table, String statement) {
        if (!ledger.staging.contains(table)) {
            ledger.staging.add(table);
            ledger.save(folder);
        }
        sql.execute("to create the staging table " + table, statement);
    }

    /** Loads into a staging table. Nothing is written down, since rows that no INSERT names do no harm. */
    void stage(Step.Load load) {
        Deque<Step.Load> left = new ArrayDeque<>(sized(load));
        int attempts = 0;
        while (!left.isEmpty()) {
            Courier.Outcome outcome = courier.send(left.getFirst());
            if (outcome instanceof Courier.Refused refused) {
                left.addAll(smaller(left.removeFirst(), refused.reason()).orElseThrow(refused::reason));
            } else if (!(outcome instanceof Courier.Lost lost)) {
                witness(left.removeFirst());
            } else if (++attempts == ATTEMPTS) {
                throw lost.reason();
            }
        }
    }

    void dropStaging() {
        for (TableName table : List.copyOf(ledger.staging)) {
            try {
                sql.execute("to drop the staging table " + table, StagedSql.drop(table));
            } catch (CdcException e) {
                if (e.code() != ErrorCode.UNKNOWN_DATABASE) {
                    throw e;
                }
            }
            ledger.staging.remove(table);
            ledger.save(folder);
        }
    }

    @Override
    public void close() {
        sql.close();
    }
}
