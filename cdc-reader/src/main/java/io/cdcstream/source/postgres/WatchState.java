package io.cdcstream.source.postgres;

import static java.util.stream.Collectors.toSet;

import com.fasterxml.jackson.core.JsonProcessingException;
import com.fasterxml.jackson.databind.ObjectMapper;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * All that a {@link TableWatch} knows of a table. A stored format.
 *
 * @param facts of the last look that has been judged
 * @param filled the partitions of which the target may hold rows
 * @param truncator the transaction that made the files of the last logged TRUNCATE, or 0
 * @param addedAsNull the numbers of the columns that surely came as NULL
 * @param rewrites by column number, the last time that its values changed without a row change
 * @param warnings by subject
 * @param stop why the table cannot be read on, which holds even if that is undone
 */
record WatchState(
        TableFacts facts,
        Set<Long> filled,
        long truncator,
        Set<Integer> addedAsNull,
        Map<Integer, Rewrite> rewrites,
        Map<String, String> warnings,
        @Nullable Stop stop) {
    private static final ObjectMapper JSON = new ObjectMapper();

    /** @param by a point of the log that lies after it */
    record Rewrite(String cause, long by) {}

    /** @param everyTable whether the cause lies in the publication, so that no copy of one table would help */
    record Stop(String cause, boolean everyTable) {}

    static WatchState first(TableFacts facts, List<Long> filled) {
        return new WatchState(facts, Set.copyOf(filled), 0, Set.of(), Map.of(), Map.of(), null);
    }

    static WatchState fromJson(String json) throws JsonProcessingException {
        return JSON.readValue(json, WatchState.class);
    }

    String toJson() {
        return JSON.valueToTree(this).toString();
    }

    WatchState withFacts(TableFacts next) {
        Set<Integer> added = Stream.concat(addedAsNull.stream(), next.addedAsNullSince(facts))
                .collect(toSet());
        return new WatchState(next, filled, truncator, added, rewrites, warnings, stop);
    }

    WatchState withHorizon(long horizon) {
        return withFacts(facts.withHorizon(horizon));
    }

    WatchState withFilled(long partition) {
        Set<Long> more = new HashSet<>(filled);
        more.add(partition);
        return new WatchState(facts, more, truncator, addedAsNull, rewrites, warnings, stop);
    }

    WatchState withTruncator(long transaction) {
        return new WatchState(facts, filled, transaction, addedAsNull, rewrites, warnings, stop);
    }

    WatchState withRewrite(int column, Rewrite rewrite) {
        Map<Integer, Rewrite> more = new HashMap<>(rewrites);
        more.put(column, rewrite);
        return new WatchState(facts, filled, truncator, addedAsNull, more, warnings, stop);
    }

    WatchState withWarning(String subject, String warning) {
        Map<String, String> more = new HashMap<>(warnings);
        more.putIfAbsent(subject, warning);
        return new WatchState(facts, filled, truncator, addedAsNull, rewrites, more, stop);
    }

    WatchState withStop(Stop cause) {
        return new WatchState(facts, filled, truncator, addedAsNull, rewrites, warnings, stop == null ? cause : stop);
    }
}
