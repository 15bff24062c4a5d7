package io.cdcstream.tvf;

import io.cdcstream.change.SourceColumn;
import io.cdcstream.data.DataType;
import java.util.List;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/** Tells the changes to a source column that leave its stored values as they were. */
public final class ColumnChanges {
    private static final Pattern VARCHAR = Pattern.compile("(?i)(?:varchar|character varying)(?:\\(([0-9]+)\\))?(.*)");
    private static final Pattern LABELS = Pattern.compile("(?is)((?:enum|set)\\(.*)\\)");

    private static final Pattern MYSQL_TYPE = Pattern.compile("(?s)(?<name>[a-z]+)(?<rest>.*)");
    private static final List<String> MYSQL_INTEGERS = List.of("tinyint", "smallint", "mediumint", "int", "bigint");
    private static final List<String> MYSQL_TEXTS = List.of("tinytext", "text", "mediumtext", "longtext");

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

    /** Whether the rows hold what they held before a logged change. PostgreSQL's change of type may compute any value. */
    public static boolean leavesValues(SourceColumn from, SourceColumn to, SourceType source) {
        return from.rewrites() == to.rewrites()
                && (keepsValues(from, to) || (source == SourceType.MYSQL && widensInMySql(from, to)));
    }

    /** Whether MySQL's ALTER TABLE gives every value the wider type without changing how it arrives. */
    private static boolean widensInMySql(SourceColumn from, SourceColumn to) {
        Matcher before = MYSQL_TYPE.matcher(from.sourceType());
        Matcher after = MYSQL_TYPE.matcher(to.sourceType());
        if (!before.matches() || !after.matches()) {
            return false;
        }
        String was = before.group("name");
        String is = after.group("name");
        boolean wasUnsigned = before.group("rest").contains("unsigned");
        boolean isUnsigned = after.group("rest").contains("unsigned");
        DataType old = from.type();
        DataType now = to.type();
        if (MYSQL_INTEGERS.contains(was) && MYSQL_INTEGERS.contains(is)) {
            int steps = MYSQL_INTEGERS.indexOf(is) - MYSQL_INTEGERS.indexOf(was);
            return wasUnsigned == isUnsigned ? steps >= 0 : wasUnsigned && steps > 0;
        }
        if (MYSQL_TEXTS.contains(is)) {
            return MYSQL_TEXTS.contains(was)
                    ? MYSQL_TEXTS.indexOf(is) >= MYSQL_TEXTS.indexOf(was)
                    : was.equals("varchar") && !is.equals("tinytext");
        }
        return was.equals(is)
                && wasUnsigned == isUnsigned
                && (old.kind() == DataType.Kind.DECIMAL || old.kind() == DataType.Kind.DATETIME)
                && now.kind() == old.kind()
                && now.scale() >= old.scale()
                && (old.kind() == DataType.Kind.DATETIME
                        || now.precision() - now.scale() >= old.precision() - old.scale());
    }

    private static long length(Matcher varchar) {
        return varchar.group(1) == null ? Long.MAX_VALUE : Long.parseLong(varchar.group(1));
    }
}
