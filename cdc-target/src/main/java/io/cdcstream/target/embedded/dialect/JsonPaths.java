package io.cdcstream.target.embedded.dialect;

import static java.util.stream.Collectors.joining;

import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.concurrent.ConcurrentHashMap;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/** Follows paths such as {@code $.a."b.c"[0][last-1]} through stored JSON. */
final class JsonPaths {
    private static final Pattern STEP =
            Pattern.compile("\\.\"(?<quoted>[^\"\\\\]*+)\"|\\.(?<key>[^.\\[\\]\"*\\\\\\s]++)"
                    + "|\\.?\\[(?:(?<index>-?\\d{1,9})|(?i:last)\\s*(?:-\\s*(?<back>\\d{1,9}))?)]");
    private static final int MOST_REMEMBERED = 256;
    private static final int LONGEST_REMEMBERED = 256;

    /** A query asks for the same few paths in every row. */
    private static final Map<String, List<Step>> REMEMBERED = new ConcurrentHashMap<>();

    /** A member, or else an element; a negative index counts from the end. */
    private record Step(@Nullable String key, int index) {}

    private JsonPaths() {}

    /** Null if nothing is there. */
    static @Nullable String extract(String json, String path) {
        String found = json;
        for (Step step : steps(path)) {
            found = step.key() == null ? element(found, step.index()) : member(found, step.key());
            if (found == null) {
                break;
            }
        }
        return found;
    }

    static boolean isValid(String path) {
        return parse(path) != null;
    }

    static String problem(String path) {
        return "The JSON path " + Refusals.shown(path)
                + " is not supported. Write it as $.key, $.\"odd key\", $[0] or $[last], without wildcards.";
    }

    private static List<Step> steps(String path) {
        List<Step> known = REMEMBERED.get(path);
        List<Step> steps = known == null ? parse(path) : known;
        if (steps == null) {
            throw Refusals.badValue(problem(path));
        }
        if (known == null && path.length() <= LONGEST_REMEMBERED) {
            if (REMEMBERED.size() >= MOST_REMEMBERED) {
                REMEMBERED.clear();
            }
            REMEMBERED.put(path, steps);
        }
        return steps;
    }

    private static @Nullable List<Step> parse(String path) {
        List<Step> steps = new ArrayList<>();
        Matcher step = STEP.matcher(path);
        int at = 1;
        while (at < path.length() && step.region(at, path.length()).lookingAt()) {
            int index = step.group("index") != null
                    ? Integer.parseInt(step.group("index"))
                    : -1 - Integer.parseInt(Objects.requireNonNullElse(step.group("back"), "0"));
            steps.add(new Step(step.group("key") == null ? step.group("quoted") : step.group("key"), index));
            at = step.end();
        }
        return path.startsWith("$") && at == path.length() ? steps : null;
    }

    /** Of an array, Doris takes that member of every object in it. */
    private static @Nullable String member(String json, String key) {
        if (json.startsWith("[")) {
            String members = JsonText.children(json).stream()
                    .filter(child -> child.startsWith("{"))
                    .map(child -> JsonText.member(child, key))
                    .filter(Objects::nonNull)
                    .collect(joining(","));
            return members.isEmpty() ? null : "[" + members + "]";
        }
        return json.startsWith("{") ? JsonText.member(json, key) : null;
    }

    private static @Nullable String element(String json, int index) {
        if (!json.startsWith("[")) {
            return index == 0 ? json : null;
        }
        List<String> elements = JsonText.children(json);
        int at = index < 0 ? elements.size() + index : index;
        return at >= 0 && at < elements.size() ? elements.get(at) : null;
    }
}
