package io.cdcstream.job.write;

import io.cdcstream.change.Batch;
import io.cdcstream.change.Entry;
import io.cdcstream.change.TableChanges;
import io.cdcstream.job.live.Job;
import io.cdcstream.job.state.Failure;
import io.cdcstream.job.state.PauseException;
import io.cdcstream.job.state.Warning;
import java.util.ArrayList;
import java.util.List;

/** Looks at each batch before it is written, for the values and truncations that would make the target differ. */
final class BatchScreen {
    private final Job job;
    private final TablePlans plans;
    private final ProgressNews news;

    /**
     * A batch that may be applied, with the truncations that are to be ignored taken out.
     *
     * @param truncations counts those too
     */
    record Passed(Batch batch, int truncations) {
        long rows() {
            return batch.entries().stream()
                    .mapToLong(entry -> entry instanceof TableChanges changes ? changes.size() : 0)
                    .sum();
        }
    }

    BatchScreen(Job job, TablePlans plans, ProgressNews news) {
        this.job = job;
        this.plans = plans;
        this.news = news;
    }

    Passed pass(Batch batch, long earlierTruncations) {
        List<Entry> kept = new ArrayList<>();
        int truncations = 0;
        for (Entry entry : batch.entries()) {
            if (entry instanceof TableChanges changes) {
                ValueWarnings.of(changes, plans.of(changes.table())).forEach(news::warn);
            } else if (entry instanceof Entry.Truncate) {
                truncations++;
                boolean applied = applies(entry, earlierTruncations + truncations);
                news.note("A TRUNCATE of %s was %s.".formatted(entry.table(), applied ? "applied" : "ignored"));
                if (!applied) {
                    news.warn(Warning.raise(
                            Warning.Kind.IGNORED_TRUNCATE, entry.table().toString(), "", 1, List.of()));
                    continue;
                }
            }
            kept.add(entry);
        }
        return new Passed(new Batch(kept, batch.checkpoint(), batch.lastCommitTime()), truncations);
    }

    private boolean applies(Entry truncate, long number) {
        return switch (job.onTruncate(number)) {
            case APPLY -> true;
            case IGNORE -> false;
            case STOP ->
                throw new PauseException(Failure.ofTruncation(
                        job.definition().name(), truncate.table(), job.form().targetOf(truncate.table()), number));
        };
    }
}
