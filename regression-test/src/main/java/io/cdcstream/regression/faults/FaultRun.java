package io.cdcstream.regression.faults;

import io.cdcstream.regression.faults.Jobs.Status;
import io.cdcstream.testing.Engine;
import java.io.IOException;
import java.io.PrintStream;
import java.nio.file.Files;
import java.nio.file.Path;
import java.sql.SQLException;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Random;

/** Plays rounds, each with new tables and new jobs, and deals half of a round's faults during the copy. */
public final class FaultRun {
    private static final int FAULTS_IN_A_ROUND = 16;
    private static final int FAULTS_WORTH_A_WARM_UP = 100;
    /** Before each split's read, so that a copy lasts through its faults. */
    private static final Duration SPLIT_DELAY = Duration.ofMillis(400);

    private static final int SUMS_AFTER_A_FAULT = 5;
    private static final String WAIT = "WAIT JOB %s TIMEOUT 300";

    private final Options options;
    private final Rig rig;
    private final PrintStream out;
    private final Random random;
    private final Deck copyFaults;
    private final Deck logFaults;
    private final Score score = new Score();
    private final List<Mishap> dealt = new ArrayList<>();
    private List<String> remodelled = List.of();

    private FaultRun(Options options, Rig rig, PrintStream out) {
        this.options = options;
        this.rig = rig;
        this.out = out;
        this.random = new Random(options.seed());
        this.copyFaults = new Deck(rig.possibleFaults(), new Random(random.nextLong()));
        this.logFaults = new Deck(rig.possibleFaults(), new Random(random.nextLong()));
    }

    /** Takes the checkout's folder, then the options. */
    public static void main(String[] arguments) throws IOException, SQLException {
        if (List.of(arguments).contains("--help") || List.of(arguments).contains("-h")) {
            System.out.println(Options.USAGE);
            return;
        }
        Options options;
        try {
            options = Options.parse(List.of(arguments).subList(1, arguments.length));
        } catch (IllegalArgumentException e) {
            System.err.println(e.getMessage() + "\n" + Options.USAGE);
            System.exit(2);
            return;
        }
        try {
            run(Path.of(arguments[0]), options, System.out);
        } catch (Finding e) {
            System.out.println("FAILED: " + e.getMessage());
            System.exit(1);
        }
        System.out.println("PASSED");
        System.exit(0);
    }

    /** Throws a {@link Finding} at the first thing that is wrong. */
    static Score run(Path checkout, Options options, PrintStream out) throws IOException, SQLException {
        try (Rig rig = new Rig(checkout, options)) {
            out.printf(
                    "Fault run %s%nSource version %s; disk filled by way of %s.%n",
                    options, rig.source.server().version(), rig.disk == null ? "nothing: it takes Linux" : rig.disk);
            return new FaultRun(options, rig, out).play(checkout);
        }
    }

    private Score play(Path checkout) throws IOException, SQLException {
        long began = System.nanoTime();
        try {
            boolean manyStarts = options.faults() >= FAULTS_WORTH_A_WARM_UP;
            rig.start(manyStarts);
            if (manyStarts) {
                playRound(0, 0);
                rig.restartWithSharedClasses();
            }
            // At least two rounds, for both kinds of key.
            int roundSize = Math.min(FAULTS_IN_A_ROUND, (options.faults() + 1) / 2);
            for (int round = 1; score.faults() < options.faults(); round++) {
                playRound(round, Math.min(roundSize, options.faults() - score.faults()));
                checkLog();
            }
            checkNothingIsLeft();
        } catch (RuntimeException e) {
            Path log = Files.createTempFile(checkout.resolve("regression-test/target"), "fault-run", ".log");
            Files.writeString(log, rig.server.log());
            out.printf(
                    "The round's faults so far: %s%nIts DDL:%n  %s%nThe server's log is in %s%n",
                    dealt, String.join("\n  ", remodelled), log);
            throw e;
        }
        score.print(rig.possibleFaults(), out);
        out.printf(
                "It took %d s.%n", Duration.ofNanos(System.nanoTime() - began).toSeconds());
        return score;
    }

    private void playRound(int round, int faults) throws SQLException {
        Accounts table = new Accounts(rig.source, "accounts" + round, round % 2 == 0);
        table.create(new Random(random.nextLong()));
        dealt.clear();
        try (Books books = new Books(rig.source, "books%d_".formatted(round), random.nextLong());
                Jobs jobs = new Jobs(rig, table, books, random)) {
            if (options.ddl()) {
                books.create();
            }
            Audit audit = new Audit(table, books, jobs);
            Remodelling remodelling = new Remodelling(books, random.nextLong());
            remodelled = remodelling.done();
            rig.link.delayRequests(Accounts.LAST_COLUMN, SPLIT_DELAY);
            jobs.create();
            try (Workload workload = new Workload(table, books, random)) {
                Striker striker = new Striker(rig, jobs, workload.writer(), remodelling, random.nextLong());
                jobs.awaitProgress();
                int inCopy = (faults + round % 2) / 2;
                for (int i = 0; i < inCopy; i++) {
                    deal(copyFaults.next(), jobs, striker);
                }
                rig.link.delayRequests(Accounts.LAST_COLUMN, Duration.ZERO);
                jobs.forEach(WAIT);
                for (int i = inCopy; i < faults; i++) {
                    deal(logFaults.next(), jobs, striker);
                    if (rig.doris == null) {
                        checkWholeTransactions(audit, jobs, remodelling, workload);
                    }
                }
                if (options.ddl()) {
                    jobs.forEach(WAIT);
                    audit.checkVerdict();
                }
            }
            jobs.forEach(WAIT);
            audit.checkBooks();
            int changes = audit.checkTargets();
            score.addChanges(changes);
            score.addSchemaChanges(remodelled.size());
            out.printf(
                    "Round %d (%s): exact after %d faults, %d DDL statements and %d changes.%n",
                    round, jobs, faults, remodelled.size(), changes);
            jobs.drop();
            remodelling.dropTables();
        }
        table.drop();
    }

    private void deal(Mishap kind, Jobs jobs, Striker striker) {
        dealt.add(kind);
        List<Status> before = jobs.status();
        striker.provoke();
        long began = System.nanoTime();
        striker.strike(kind, before);
        // The job of the books copies in either phase.
        boolean copying = jobs.status().stream()
                .anyMatch(job -> job.copying() && !job.name().equals(jobs.database()));
        jobs.awaitProgress();
        score.add(new Score.Bite(kind, copying, Duration.ofNanos(System.nanoTime() - began)));
    }

    /** Looks while a transaction is on its way. */
    private void checkWholeTransactions(Audit audit, Jobs jobs, Remodelling remodelling, Workload workload) {
        if (remodelling.takeUnsettled()) {
            rig.target().execute(WAIT.formatted(jobs.database()));
        }
        workload.writeBoth();
        for (int i = 0; i < SUMS_AFTER_A_FAULT; i++) {
            audit.checkSums();
            score.addSum();
        }
    }

    private void checkLog() {
        String log = rig.server.log();
        Finding.unless(!log.contains(rig.source.server().password()), "The server's log shows the password.");
        List<String> defects =
                log.lines().filter(line -> line.contains("Unexpected failure")).toList();
        Finding.unless(defects.isEmpty(), "The server's log reports defects: %s", defects);
    }

    private void checkNothingIsLeft() {
        if (rig.disk != null) {
            Finding.unless(rig.temporaryFiles().isEmpty(), "Left by the kills: %s", rig.temporaryFiles());
        }
        if (options.source() == Engine.POSTGRES) {
            List<?> left = rig.source.query(
                    "SELECT slot_name FROM pg_replication_slots UNION ALL SELECT pubname FROM pg_publication");
            Finding.unless(left.isEmpty(), "Left on the source: %s", left);
        }
        if (rig.doris != null) {
            List<?> left = rig.doris.query("SHOW TABLES FROM " + Rig.DATABASE);
            Finding.unless(left.isEmpty(), "Left in Doris: %s", left);
            Finding.unless(rig.doris.unknownCalls().isEmpty(), "Unknown to the stand-in: %s", rig.doris.unknownCalls());
        }
    }
}
