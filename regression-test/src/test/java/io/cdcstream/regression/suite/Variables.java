package io.cdcstream.regression.suite;

import io.cdcstream.regression.SourceParameters;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/** The values of {@code ${name}} in one run of a suite. */
final class Variables {
    private static final Pattern MARK = Pattern.compile("\\$\\{(\\w+)((?: -\\w+)*)}");

    private final Map<String, String> values = new HashMap<>();
    private final Map<String, String> sourceParameters = new LinkedHashMap<>();

    void put(String name, String value) {
        values.put(name, value);
    }

    void describe(SuiteSource source) {
        sourceParameters.putAll(source.parameters());
        values.putAll(sourceParameters);
        put("host", source.server().host());
        put("port", String.valueOf(source.server().port()));
    }

    String expand(String text) {
        return MARK.matcher(text).replaceAll(mark -> Matcher.quoteReplacement(valueOf(mark.group(1), mark.group(2))));
    }

    private String valueOf(String name, String omissions) {
        if (name.equals("source") && !sourceParameters.isEmpty()) {
            Map<String, String> kept = new LinkedHashMap<>(sourceParameters);
            kept.keySet().removeAll(List.of(omissions.split(" -")));
            return SourceParameters.asSql(kept);
        }
        if (!values.containsKey(name)) {
            throw new IllegalArgumentException("There is no variable " + name + " among " + values.keySet());
        }
        return values.get(name);
    }
}
