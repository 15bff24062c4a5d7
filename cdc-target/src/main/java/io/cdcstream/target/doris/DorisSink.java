package io.cdcstream.target.doris;

import static java.util.Objects.requireNonNull;

import io.cdcstream.change.Batch;
import io.cdcstream.change.TableId;
import io.cdcstream.error.CdcException;
import io.cdcstream.job.target.Rejects;
import io.cdcstream.job.target.Shard;
import io.cdcstream.job.target.Sink;
import io.cdcstream.sql.TableName;
import io.cdcstream.target.BatchImages;
import io.cdcstream.target.Plans;
import io.cdcstream.target.doris.Intent.Part;
import io.cdcstream.tvf.InsertPlan;
import java.time.Duration;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.function.Supplier;

/** Writes one job's batches to its tables in Doris. */
final class DorisSink implements Sink {
    private final long jobId;
    private final List<InsertPlan> all;
    private final Plans plans;
    private final Cluster cluster;
    private final Journal journal;
    private final Lookout lookout;

    /** Only of the source tables that have had rows. */
    private final Map<TableId, Route> routes = new HashMap<>();

    /** When each table may have its next small load, by {@link System#nanoTime}. */
    private final Map<TableName, Long> turns = new HashMap<>();

    private boolean knownCurrent;

    DorisSink(long jobId, List<InsertPlan> plans, Cluster cluster, Journal journal) {
        this.jobId = jobId;
        this.all = plans;
        this.plans = new Plans(plans);
        this.cluster = cluster;
        this.journal = journal;
        this.lookout = new Lookout(journal, this.plans);
    }

    @Override
    public void apply(Batch batch, Rejects rejects, Supplier<String> state) {
        if (journal.isUnsettled()) {
            throw new IllegalStateException("The last batch has not been settled.");
        }
        long began = System.nanoTime();
        Map<TableName, List<BatchImages>> images = plans.imagesOf(batch);
        lookout.lookBeyond(images.keySet(), batch.entries().isEmpty());
        images.forEach((name, sources) -> {
            DorisTable table = lookout.lookAt(name);
            sources.forEach(source -> findRoute(source.plan(), table));
        });
        requireCurrent();
        List<InsertPlan> emptying = images.values().stream()
                .flatMap(List::stream)
                .filter(source -> source.truncates() && Shard.of(source.plan()).isWhole())
                .map(BatchImages::plan)
                .toList();
        try {
            Map<Part, Delivery> parts = prepare(images, rejects);
            emptying.forEach(plan -> journal.ledger().footprintOf(plan).partitions = Map.of());
            send(parts, state);
        } catch (CdcException e) {
            throw StagedRoute.excuse(e);
        }
        emptying.forEach(lookout::adopt);
        if (images.isEmpty() || batch.checkpoint().finished()) {
            journal.scratch().dropAll();
        }
        bookTurns(images.keySet(), began);
    }

    @Override
    public Duration rest() {
        long now = System.nanoTime();
        turns.values().removeIf(turn -> turn - now <= 0);
        return Duration.ofNanos(
                turns.values().stream().mapToLong(turn -> turn - now).max().orElse(0));
    }

    @Override
    public void close() {
        journal.close();
    }

    private void findRoute(InsertPlan plan, DorisTable table) {
        Route known = routes.get(plan.source());
        if (known == null || !known.mapping().table().equals(table)) {
            routes.put(plan.source(), Route.choose(Mapping.of(plan, table, journal.sql()), stagingOf(plan)));
        }
    }

    /** How the name of the plan's staging table ends. */
    private String stagingOf(InsertPlan plan) {
        return all.size() == 1 ? Long.toString(jobId) : jobId + "_" + (all.indexOf(plan) + 1);
    }

    private void requireCurrent() {
        if (!knownCurrent && !all.isEmpty()) {
            InsertPlan plan =
                    all.stream().filter(DorisSink::appends).findFirst().orElse(all.get(0));
            journal.requireCurrent(plan.target().name(), appends(plan));
            knownCurrent = true;
        }
    }

    /** The shards of a table go in one load where they can. Its part then has the first one's delivery. */
    private Map<Part, Delivery> prepare(Map<TableName, List<BatchImages>> images, Rejects rejects) {
        Outbox outbox = new Outbox(journal);
        Map<Part, Delivery> parts = new LinkedHashMap<>();
        for (List<BatchImages> sources : images.values()) {
            Part open = null;
            List<Shard> inOpen = new ArrayList<>();
            for (BatchImages source : sources) {
                InsertPlan plan = source.plan();
                Delivery delivery =
                        new Delivery(source, requireNonNull(routes.get(plan.source())), rejects, journal, outbox);
                List<Step> steps = delivery.prepare();
                Shard shard = Shard.of(plan);
                boolean mayJoin = delivery.hasOneTry() && inOpen.stream().allMatch(shard::isApartFrom);
                if (open == null || !mayJoin || !join(open.steps, steps)) {
                    Part part = new Part(appends(plan), steps);
                    parts.put(part, delivery);
                    open = delivery.hasOneTry() ? part : null;
                    inOpen.clear();
                }
                inOpen.add(shard);
            }
        }
        return parts;
    }

    /** Makes one load of the last of the earlier steps and the only later one, if they differ in nothing but rows. */
    private static boolean join(List<Step> earlier, List<Step> later) {
        int last = earlier.size() - 1;
        if (last >= 0
                && later.size() == 1
                && earlier.get(last) instanceof Step.Load first
                && later.get(0) instanceof Step.Load next
                && first.headers().equals(next.headers())) {
            earlier.set(last, first.part(first.label(), first.offset(), next.offset() + next.length()));
            return true;
        }
        return false;
    }

    private void send(Map<Part, Delivery> parts, Supplier<String> state) {
        Dispatch dispatch = journal.begin(List.copyOf(parts.keySet()), state.get());
        try {
            dispatch.run();
            for (var refusal = dispatch.firstRefusal(); refusal.isPresent(); refusal = dispatch.firstRefusal()) {
                Part part = refusal.get().part();
                Delivery delivery = requireNonNull(parts.get(part));
                InsertPlan plan = delivery.route().mapping().plan();
                delivery.recover(refusal.get(), stagingOf(plan), steps -> {
                    dispatch.replace(part, steps, state.get());
                    return dispatch.refusalOf(part);
                });
                routes.put(plan.source(), delivery.route());
            }
        } catch (CdcException e) {
            dispatch.giveUpIfRefused();
            throw e;
        }
    }

    private void bookTurns(Set<TableName> written, long began) {
        for (TableName table : written) {
            Pace pace = cluster.paceOf(table);
            Optional.ofNullable(turns.get(table)).ifPresent(pace::giveBack);
            turns.put(table, pace.nextTurn(began));
        }
    }

    private static boolean appends(InsertPlan plan) {
        return !plan.target().model().keyed();
    }
}
