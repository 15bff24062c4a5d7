package io.cdcstream.sql;

import java.util.Collection;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.regex.Pattern;

/** The list {@code ("key" = "value", ...)} of a call or statement. Keys ignore letter case and surrounding blanks. */
public record KeyValues(List<Map.Entry<String, String>> entries) {
    public static final KeyValues NONE = new KeyValues(List.of());

    private static final Pattern PLAIN_KEY = Pattern.compile("[\\p{L}\\p{N}_.*$ -]{0,160}");
    private static final Pattern OUTER_BLANKS = Pattern.compile("^[\\h\\v]++|(?<![\\h\\v])[\\h\\v]++$");

    public static KeyValues parse(TokenCursor cursor) {
        return new KeyValues(cursor.properties());
    }

    /** Also strips the non-breaking and full-width spaces that {@link String#strip} leaves. */
    public static String strip(String text) {
        return OUTER_BLANKS.matcher(text).replaceAll("");
    }

    /**
     * The values by lower-case key. Unknown and repeated keys are refused.
     *
     * @param unknown begins the complaint about an unknown key, as in "Unknown parameter"
     */
    public Map<String, String> check(Collection<String> known, String unknown, Report report) {
        Map<String, String> values = new LinkedHashMap<>();
        for (Map.Entry<String, String> entry : entries) {
            String key = normalize(entry.getKey());
            if (!known.contains(key)) {
                report.refuse("%s '%s'.".formatted(unknown, shown(key)), Spelling.suggest(key, known));
            } else if (values.putIfAbsent(key, entry.getValue()) != null) {
                refuseRepeated(key, report);
            }
        }
        return values;
    }

    /** As much of a key as is safe to show, since a misplaced quote can pull a value into it. */
    public static String shown(String key) {
        return PLAIN_KEY.matcher(key).matches() ? key : key.split("[^\\w.]", 2)[0] + "...";
    }

    public static void refuseRepeated(String key, Report report) {
        report.refuse("The key '%s' is repeated: it is given more than once.".formatted(key), "Keep one.");
    }

    public static String normalize(String key) {
        return strip(key).toLowerCase(Locale.ROOT);
    }

    /** Leaves out the values, since one may be a password. */
    @Override
    public String toString() {
        return entries.stream().map(Map.Entry::getKey).toList().toString();
    }
}
