package io.cdcstream.target;

import io.cdcstream.change.Batch;
import io.cdcstream.change.Entry;
import io.cdcstream.change.TableChanges;
import io.cdcstream.change.TableId;
import io.cdcstream.sql.TableName;
import io.cdcstream.tvf.InsertPlan;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;

/** The plans of one sink, by their source and by their target. */
public final class Plans {
    private final Map<TableId, InsertPlan> bySource = new HashMap<>();
    private final Map<TableName, List<InsertPlan>> byTarget = new LinkedHashMap<>();

    public Plans(List<InsertPlan> plans) {
        for (InsertPlan plan : plans) {
            bySource.put(plan.source(), plan);
            byTarget.computeIfAbsent(plan.target().name(), any -> new ArrayList<>())
                    .add(plan);
        }
    }

    public Set<TableName> targets() {
        return byTarget.keySet();
    }

    public List<InsertPlan> writing(TableName target) {
        return byTarget.getOrDefault(target, List.of());
    }

    /** For each target table that the batch changes, what each of its source tables gives it. */
    public Map<TableName, List<BatchImages>> imagesOf(Batch batch) {
        Map<TableId, List<Entry>> entries = new LinkedHashMap<>();
        for (Entry entry : batch.entries()) {
            if (entry instanceof TableChanges || entry instanceof Entry.Truncate) {
                entries.computeIfAbsent(entry.table(), any -> new ArrayList<>()).add(entry);
            }
        }
        Map<TableName, List<BatchImages>> result = new LinkedHashMap<>();
        entries.forEach((source, its) -> {
            InsertPlan plan = bySource.get(source);
            if (plan == null) {
                throw new IllegalStateException("The batch changes %s, for which there is no plan.".formatted(source));
            }
            BatchImages images = new BatchImages(its, plan);
            if (images.size() > 0 || images.truncates()) {
                result.computeIfAbsent(plan.target().name(), any -> new ArrayList<>())
                        .add(images);
            }
        });
        return result;
    }
}
