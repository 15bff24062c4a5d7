package io.cdcstream.target.doris;

import io.cdcstream.error.CdcException;
import io.cdcstream.error.ErrorCode;
import io.cdcstream.sql.Quoting;
import io.cdcstream.target.doris.Intent.Part;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.ConcurrentHashMap;

/**
 * Makes the steps of one batch happen once each: writes down that they may reach Doris, sends them, and after any doubt
 * lets the label's state decide. A part that Doris refuses stands still while the others go on.
 */
final class Dispatch {
    private final Journal journal;
    private final Intent intent;
    private final Map<Part, Refusal> refusals = new LinkedHashMap<>();
    private final Map<Part, Integer> losses = new HashMap<>();

    /**
     * Why a part cannot go on as it is.
     *
     * @param rejectedRows how many rows Doris found fault with
     */
    record Refusal(Part part, CdcException reason, long rejectedRows) {}

    Dispatch(Journal journal, Intent intent) {
        this.journal = journal;
        this.intent = intent;
    }

    /** Makes all steps that can be made. If none is left, the batch's state counts as committed. */
    void run() {
        while (true) {
            intent.parts.removeIf(part -> part.steps.isEmpty());
            if (intent.parts.isEmpty()) {
                journal.ledger().state = intent.state;
                journal.forgetIntent();
                return;
            }
            List<Part> next = new ArrayList<>(intent.nextParts());
            next.removeIf(refusals::containsKey);
            if (next.isEmpty()) {
                journal.save();
                return;
            }
            List<Part> removals = next.stream()
                    .filter(part -> !(part.first() instanceof Step.Write))
                    .toList();
            if (removals.isEmpty()) {
                send(next.stream().filter(this::isToBeSent).toList());
            } else {
                removals.forEach(this::remove);
            }
        }
    }

    Optional<Refusal> firstRefusal() {
        return refusals.values().stream().findFirst();
    }

    Optional<Refusal> refusalOf(Part part) {
        return Optional.ofNullable(refusals.get(part));
    }

    /** Goes on with other steps for a refused part, of which none may have appended rows. */
    void replace(Part part, List<Step> steps, String state) {
        refusals.remove(part);
        part.steps.clear();
        part.steps.addAll(journal.readied(steps));
        intent.state = state;
        run();
    }

    /** After a refusal the user will change something, so the batch is better prepared anew, where that does no harm. */
    void giveUpIfRefused() {
        if (!refusals.isEmpty() && !intent.appended && !intent.hasDoubts()) {
            journal.forgetIntent();
        }
    }

    /** It can be repeated, as nothing follows it until that is written down. */
    private void remove(Part part) {
        Step.Truncate step = (Step.Truncate) part.first();
        journal.save();
        String table = Quoting.name(step.table());
        journal.sql()
                .execute(
                        "to truncate " + step.table(),
                        step.rows() == null
                                ? "TRUNCATE TABLE " + table
                                : "DELETE FROM %s WHERE %s".formatted(table, step.rows()));
        intent.advance(part);
    }

    private boolean isToBeSent(Part part) {
        Step.Write write = (Step.Write) part.first();
        if (part.inDoubt && wasCommitted(part, write)) {
            intent.advance(part);
            return false;
        }
        if (!hasItsRows(write)) {
            cannotBeSent(part, "The rows for %s, %s, are gone".formatted(write.table(), whereAreRowsOf(write)));
            return false;
        }
        return true;
    }

    private void send(List<Part> parts) {
        if (parts.isEmpty()) {
            return;
        }
        if (parts.get(0).appends) {
            journal.renewWitness(parts.get(0).first().table());
        }
        Map<Part, Boolean> unsent = new ConcurrentHashMap<>();
        for (Part part : parts) {
            unsent.put(part, part.inDoubt);
            part.inDoubt = true;
        }
        journal.save();
        Map<Part, Courier.Outcome> outcomes = new ConcurrentHashMap<>();
        journal.crew().each(parts, (courier, part) -> {
            unsent.remove(part);
            Courier.Outcome outcome = courier.send((Step.Write) part.first());
            outcomes.put(part, outcome);
            return !(outcome instanceof Courier.Refused refused
                    && refused.reason().code().isTransient());
        });
        unsent.forEach((part, doubted) -> part.inDoubt = doubted);
        Step.Write loaded = null;
        List<CdcException> failures = new ArrayList<>();
        for (Part part : parts) {
            Courier.Outcome outcome = outcomes.get(part);
            // An INSERT of no rows may not have used its label; the staging load before it is witness enough.
            if (outcome instanceof Courier.Visible && part.first() instanceof Step.Load load) {
                loaded = load;
            }
            if (outcome != null) {
                take(part, outcome).ifPresent(failures::add);
            }
        }
        // A load that is still in doubt may have ended before this one, and be forgotten sooner.
        if (loaded != null && !intent.hasDoubts()) {
            journal.witness(loaded);
        }
        if (!failures.isEmpty()) {
            journal.save();
            throw failures.get(0);
        }
    }

    /** Gives the failure, if it is one that ends this run. */
    private Optional<CdcException> take(Part part, Courier.Outcome outcome) {
        Step.Write write = (Step.Write) part.first();
        if (outcome instanceof Courier.Lost lost) {
            return Optional.of(lost.reason()).filter(any -> losses.merge(part, 1, Integer::sum) >= Journal.ATTEMPTS);
        }
        losses.remove(part);
        if (outcome instanceof Courier.Refused refused) {
            part.inDoubt = false;
            return refused(part, write, refused);
        }
        if (outcome instanceof Courier.LabelSpent) {
            cannotBeSent(part, "Doris no longer takes the label " + write.label());
        } else {
            intent.advance(part);
        }
        return Optional.empty();
    }

    private Optional<CdcException> refused(Part part, Step.Write write, Courier.Refused refused) {
        CdcException reason = refused.reason();
        if (write instanceof Step.Load load && DorisErrors.isTooLarge(reason.getMessage())) {
            try {
                List<Step.Load> halves = journal.smaller(load, reason);
                part.steps.remove(0);
                part.steps.addAll(0, halves);
                return Optional.empty();
            } catch (CdcException oneRow) {
                return Optional.of(oneRow);
            }
        }
        if (reason.code().isTransient()) {
            return Optional.of(reason);
        }
        refusals.put(part, new Refusal(part, reason, refused.rejectedRows()));
        return Optional.empty();
    }

    private void cannotBeSent(Part part, String cause) {
        part.inDoubt = false;
        CdcException reason = intent.appended
                ? new CdcException(
                        ErrorCode.INTERNAL,
                        cause + ", and a part of the batch is in the target.",
                        "Restore the data folder's file, or empty the target and create the job again.")
                : new CdcException(
                        ErrorCode.TARGET_UNAVAILABLE, cause + ".", "The batch is read from the source again.");
        refusals.put(part, new Refusal(part, reason, 0));
    }

    private boolean wasCommitted(Part part, Step.Write write) {
        Courier.LabelState state = journal.crew().first().stateOf(write.table().database(), write.label());
        if (state == Courier.LabelState.UNKNOWN && part.appends && !journal.isWitnessKnown()) {
            intent.parts.forEach(other -> other.asked = other.equals(part));
            throw journal.ask(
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
                    .formatted(load.length(), load.offset(), journal.folder().resolve(load.file()));
        }
        return Optional.ofNullable(((Step.Insert) write).staged())
                .map(staged -> "made from the %d rows of %s with batch = '%s'"
                        .formatted(staged.count(), staged.table(), staged.batch()))
                .orElse("made from the table itself");
    }

    private boolean hasItsRows(Step.Write write) {
        if (write instanceof Step.Load load) {
            return Body.isIntact(journal.folder(), load);
        }
        Step.StagedRows staged = ((Step.Insert) write).staged();
        try {
            return staged == null
                    || journal.sql()
                            .scan("to count the staged rows", StagedSql.count(staged), false)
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
}
