package io.cdcstream.tvf;

import io.cdcstream.change.SourceColumn;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/** Tells the changes to a source column that leave its stored values as they were. */
public final class ColumnChanges {
    private static final Pattern VARCHAR = Pattern.compile("(?i)(?:varchar|character varying)(?:\\(([0-9]+)\\))?(.*)");
    private static final Pattern LABELS = Pattern.compile("(?is)((?:enum|set)\\(.*)\\)");

    private ColumnChanges() {}

    /** True for the same type, a longer VARCHAR, and an ENUM or SET with labels added at its end. */
    public static boolean keepsValues(SourceColumn from, SourceColumn to) {
        if (from.sourceType().equals(to.sourceType())) {
            return from.type().equals(to.type());
        }
        Matcher labels = LABELS.matcher(from.sourceType());
        if (labels.matches()) {
            return to.sourceType().startsWith(labels.group(1) + ",");
        }
        Matcher before = VARCHAR.matcher(from.sourceType());
        Matcher after = VARCHAR.matcher(to.sourceType());
        return before.matches()
                && after.matches()
                && before.group(2).equals(after.group(2))
                && length(after) >= length(before);
    }

    private static long length(Matcher varchar) {
        return varchar.group(1) == null ? Long.MAX_VALUE : Long.parseLong(varchar.group(1));
    }
}
