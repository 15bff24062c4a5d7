package io.cdcstream.job.live;

import io.cdcstream.change.TableId;
import io.cdcstream.change.TableSchema;
import io.cdcstream.tvf.InsertPlan;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.ConcurrentHashMap;

/**
 * A job's plans, kept from one {@code PassRound} to the next. Binding asks the target, which for every table in every round
 * would cost the square of their number.
 */
public final class KeptPlans {
    private final Map<TableId, Kept> plans = new ConcurrentHashMap<>();

    private record Kept(TableSchema shape, InsertPlan plan) {}

    public void keep(TableSchema shape, InsertPlan plan) {
        plans.put(shape.id(), new Kept(shape, plan));
    }

    public Optional<InsertPlan> of(TableSchema shape) {
        return Optional.ofNullable(plans.get(shape.id()))
                .filter(kept -> kept.shape().equals(shape))
                .map(Kept::plan);
    }

    /** For when the statement or a target table may have changed, other than by {@code TablePlans}. */
    public void forget() {
        plans.clear();
    }
}
