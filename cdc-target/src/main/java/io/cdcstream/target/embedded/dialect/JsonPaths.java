package io.cdcstream.target.embedded.dialect;

import static java.util.stream.Collectors.joining;

import java.util.List;
import java.util.Objects;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/** Follows paths such as {@code $.a."b.c"[0][last-1]} through stored JSON. */
final class JsonPaths {
    private static final Pattern STEP =
            Pattern.compile("\\.\"(?<quoted>[^\"\\\\]*+)\"|\\.(?<key>[^.\\[\\]\"*\\\\\\s]++)"
                    + "|\\.?\\[(?:(?<index>\\d{1,9})|(?<last>(?i:last)|(?=-[1-9]))\\s*(?:-\\s*(?<back>\\d{1,9}))?)]");

    private JsonPaths() {}

    /** Null if nothing is there. */
    static @Nullable String extract(String json, String path) {
        if (!isValid(path)) {
            throw Refusals.badValue(problem(path));
        }
        String found = json;
        Matcher step = STEP.matcher(path);
        while (found != null && step.find()) {
            String key = step.group("key") == null ? step.group("quoted") : step.group("key");
            found = key == null ? element(found, step) : member(found, key);
        }
        return found;
    }

    static boolean isValid(String path) {
        Matcher step = STEP.matcher(path);
        int at = 1;
        while (at < path.length() && step.region(at, path.length()).lookingAt()) {
            at = step.end();
        }
        return path.startsWith("$") && at == path.length();
    }

    static String problem(String path) {
        return "The JSON path " + Refusals.shown(path)
                + " is not supported. Write it as $.key, $.\"odd key\", $[0] or $[last], without wildcards.";
    }

    /** Of an array, Doris takes that member of every object in it. */
    private static @Nullable String member(String json, String key) {
        if (json.startsWith("[")) {
            String members = JsonText.children(json).stream()
                    .filter(child -> child.json().startsWith("{"))
                    .map(child -> member(child.json(), key))
                    .filter(Objects::nonNull)
                    .collect(joining(","));
            return members.isEmpty() ? null : "[" + members + "]";
        }
        if (json.startsWith("{")) {
            for (JsonText.Child child : JsonText.children(json)) {
                if (key.equals(child.key())) {
                    return child.json();
                }
            }
        }
        return null;
    }

    private static @Nullable String element(String json, Matcher step) {
        if (!json.startsWith("[")) {
            return "0".equals(step.group("index")) ? json : null;
        }
        List<JsonText.Child> elements = JsonText.children(json);
        int index;
        if (step.group("index") != null) {
            index = Integer.parseInt(step.group("index"));
        } else {
            int origin = step.group("last").isEmpty() ? elements.size() : elements.size() - 1;
            index = origin - Integer.parseInt(Objects.requireNonNullElse(step.group("back"), "0"));
        }
        return index >= 0 && index < elements.size() ? elements.get(index).json() : null;
    }
}
