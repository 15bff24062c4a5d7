package io.cdcstream.source.postgres;

import com.fasterxml.jackson.core.JsonProcessingException;
import com.fasterxml.jackson.databind.ObjectMapper;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/**
 * All that a {@link TableWatch} knows of a table. A stored format.
 *
 * @param facts of the last look that has been judged
 * @param filled the partitions of which the target may hold rows
 * @param truncator the transaction that made the files of the last logged TRUNCATE, or 0
 * @param rewrites by column, how often its values changed without a row change, and why last
 * @param warnings by subject
 * @param stop why the job cannot go on, which holds even if that is undone
 */
record WatchState(
        TableFacts facts,
        Set<Long> filled,
        long truncator,
        Map<String, Rewrite> rewrites,
        Map<String, String> warnings,
        @Nullable String stop) {
    private static final ObjectMapper JSON = new ObjectMapper();

    record Rewrite(int count, String cause) {}

    static WatchState first(TableFacts facts, List<Long> filled) {
        return new WatchState(facts, Set.copyOf(filled), 0, Map.of(), Map.of(), null);
    }

    static WatchState fromJson(String json) throws JsonProcessingException {
        return JSON.readValue(json, WatchState.class);
    }

    String toJson() {
        return JSON.valueToTree(this).toString();
    }

    WatchState withFacts(TableFacts next) {
        return new WatchState(next, filled, truncator, rewrites, warnings, stop);
    }

    WatchState withFilled(long partition) {
        Set<Long> more = new HashSet<>(filled);
        more.add(partition);
        return new WatchState(facts, more, truncator, rewrites, warnings, stop);
    }

    WatchState withTruncator(long transaction) {
        return new WatchState(facts, filled, transaction, rewrites, warnings, stop);
    }

    WatchState withRewrite(String column, String cause) {
        Map<String, Rewrite> more = new HashMap<>(rewrites);
        more.merge(column, new Rewrite(1, cause), (earlier, latest) -> new Rewrite(earlier.count() + 1, cause));
        return new WatchState(facts, filled, truncator, more, warnings, stop);
    }

    WatchState withWarning(String subject, String warning) {
        Map<String, String> more = new HashMap<>(warnings);
        more.putIfAbsent(subject, warning);
        return new WatchState(facts, filled, truncator, rewrites, more, stop);
    }

    WatchState withStop(String cause) {
        return new WatchState(facts, filled, truncator, rewrites, warnings, stop == null ? cause : stop);
    }
}
