package io.cdcstream.regression.faults;

import static java.util.Objects.requireNonNull;

import io.cdcstream.regression.faults.Jobs.Status;
import io.cdcstream.testing.FaultProxy.Harm;
import io.cdcstream.testing.doris.DorisStandIn;
import io.cdcstream.testing.doris.Fault;
import io.cdcstream.testing.doris.Hold;
import io.cdcstream.testing.doris.Step;
import java.time.Duration;
import java.util.List;
import java.util.Random;
import java.util.concurrent.locks.LockSupport;
import java.util.regex.Pattern;

/** Deals one fault, waits for evidence that it has bitten, and takes it away again. */
final class Striker {
    private static final int KILLED = 128 + 9;
    private static final Pattern NAMES_THE_DISK = Pattern.compile("(?i)disk .* is full");
    private static final List<Step> STEPS_OF_A_WRITE =
            List.of(Step.BEFORE_BEGIN, Step.BEFORE_COMMIT, Step.AFTER_COMMIT);

    private final Rig rig;
    private final Jobs jobs;
    private final Writer writer;
    private final Remodelling remodelling;
    private final Random random;

    Striker(Rig rig, Jobs jobs, Writer writer, Remodelling remodelling, long seed) {
        this.remodelling = remodelling;
        this.rig = rig;
        this.jobs = jobs;
        this.writer = writer;
        this.random = new Random(seed);
    }

    /** Gives the jobs work, so that the next fault meets a batch, a transaction or a schema change half applied. */
    void provoke() {
        remodel();
        if (random.nextInt(10) == 0) {
            long before = jobs.status().get(0).rows();
            if (writer.writeLarge()) {
                jobs.until("a large transaction arrives", now -> now.get(0).rows() > before + Writer.LARGE_ROWS / 2);
            }
        } else {
            writer.writeSmall();
            LockSupport.parkNanos(Duration.ofMillis(random.nextInt(30)).toNanos());
        }
    }

    /** @param before the jobs as they were a moment ago */
    void strike(Mishap fault, List<Status> before) {
        switch (fault) {
            case KILL -> kill();
            case CUT -> harmLink(Harm.CUT, before);
            case SILENCE -> harmLink(Harm.SILENCE, before);
            case SOURCE_RESTART -> restartSource(before);
            case PAUSE -> pause(before);
            case DISK_FULL -> fillDisk(requireNonNull(rig.disk));
            case LOST_REPLY -> loseReply(requireNonNull(rig.doris));
        }
    }

    /** Doris gets a load only once a second, so there the kill waits for one. */
    private void kill() {
        if (rig.doris == null) {
            killNow();
        } else {
            Hold write = rig.doris.holdAt(oneOf(STEPS_OF_A_WRITE), someTarget());
            jobs.until("a write arrives", now -> write.hasArrived());
            killNow();
            if (random.nextBoolean()) {
                write.release();
            } else {
                write.abort();
            }
        }
        remodel();
        rig.server.start();
    }

    /** Also while the jobs are paused or gone, so that they meet DDL that the source has long left behind. */
    private void remodel() {
        for (int left = 1 + random.nextInt(2); left > 0; left--) {
            remodelling.changeSomething();
        }
    }

    private void killNow() {
        Finding.unless(rig.server.isAlive(), "The server has ended by itself.");
        rig.server.kill();
        Finding.unless(rig.server.stop() == KILLED, "The server did not end by the kill.");
    }

    /** Harms all connections, or one in the middle of an answer. */
    private void harmLink(Harm harm, List<Status> before) {
        int harmedBefore = rig.link.harmed();
        double share = random.nextDouble();
        if (random.nextBoolean()) {
            rig.link.harmNextAnswer(harm, share);
        } else {
            rig.link.harmAll(harm);
        }
        jobs.until("a job reports the " + harm, now -> {
            if (rig.link.unnoticed() > 0) {
                return false;
            }
            if (rig.link.harmed() > harmedBefore && failures(now) > failures(before)) {
                return true;
            }
            // The pool replaces a connection that fails its check, and no job hears of that.
            rig.link.harmNextAnswer(harm, share);
            return false;
        });
        rig.link.disarm();
        jobs.until("every silent connection is given up", now -> rig.link.unnoticed() == 0);
        rig.link.heal();
    }

    private void restartSource(List<Status> before) {
        if (random.nextInt(3) == 0) {
            rig.source.server().restart();
        } else {
            rig.source.server().crashAndRestart();
        }
        // The database job may spend the whole outage between two readers, as while Doris alters a table.
        jobs.until(
                "the jobs on one table report the restart",
                now -> Jobs.allRose(Status::failures, ofOneTable(before), ofOneTable(now)));
    }

    private List<Status> ofOneTable(List<Status> all) {
        return all.stream().filter(job -> !job.name().equals(jobs.database())).toList();
    }

    private void pause(List<Status> before) {
        jobs.forEach("PAUSE JOB %s");
        String written = "SELECT count(*) FROM " + jobs.appending();
        Object atPause = jobs.query(written);
        writer.writeSmall();
        remodel();
        List<Status> paused = jobs.status();
        for (int job = 0; job < paused.size(); job++) {
            Finding.unless(
                    paused.get(job).health().equals("paused")
                            && paused.get(job).pauses() > before.get(job).pauses(),
                    "PAUSE JOB did not pause %s",
                    paused.get(job));
        }
        Finding.unless(jobs.query(written).equals(atPause), "%s wrote while it was paused.", jobs.appending());
        jobs.forEach("RESUME JOB %s");
    }

    /** Now and then the server is also killed, with whatever half-written files the full disk has left it. */
    private void fillDisk(Disk disk) {
        jobs.until("a job says that the disk is full", now -> {
            disk.fill(rig.server);
            return now.stream()
                    .anyMatch(job -> NAMES_THE_DISK.matcher(job.error()).find());
        });
        boolean killed = random.nextInt(6) == 0;
        if (killed) {
            killNow();
        }
        disk.free(rig.server);
        if (killed) {
            rig.server.start();
        }
    }

    private void loseReply(DorisStandIn doris) {
        doris.inject(
                oneOf(List.of(Fault.LOSE_REPLY_BEFORE_COMMIT, Fault.LOSE_REPLY_AFTER_COMMIT, Fault.FAIL_AFTER_COMMIT)),
                someTarget(),
                1);
        jobs.until("a write meets the fault", now -> doris.pendingFaults().isEmpty());
    }

    private String someTarget() {
        return Rig.DATABASE + "." + oneOf(jobs.busyTargets());
    }

    private <T> T oneOf(List<T> choices) {
        return choices.get(random.nextInt(choices.size()));
    }

    private static long failures(List<Status> jobs) {
        return jobs.stream().mapToLong(Status::failures).sum();
    }
}
