package io.cdcstream.testing.doris.storage;

import static io.cdcstream.testing.doris.storage.DorisError.require;

import java.time.LocalDateTime;
import java.time.ZoneOffset;
import java.util.Locale;
import java.util.Objects;
import org.jspecify.annotations.Nullable;

/** The aggregation is empty outside an Aggregate table. */
public record Column(
        String name,
        ColumnType type,
        boolean nullable,
        @Nullable String defaultValue,
        String aggregation,
        String comment) {
    public static final Column DELETE_SIGN =
            new Column("__DORIS_DELETE_SIGN__", ColumnType.of(ColumnType.Kind.TINYINT), false, "0", "", "");
    public static final String SEQUENCE = "__DORIS_SEQUENCE_COL__";
    public static final String CURRENT_TIMESTAMP = "CURRENT_TIMESTAMP";

    /** Column names ignore case. */
    public static String id(String name) {
        return name.toLowerCase(Locale.ROOT);
    }

    public String id() {
        return id(name);
    }

    public Column named(String newName) {
        return new Column(newName, type, nullable, defaultValue, aggregation, comment);
    }

    /** What MODIFY COLUMN checks before it looks at any row. */
    public void requireChangeableTo(Column changed) {
        ColumnType to = changed.type();
        require(type.canBecome(to), "Can not change " + type.kind() + " to " + to.kind());
        require(!to.isText() || to.size() >= type.longestText(), "Cannot shorten string length");
        require(changed.nullable() || !nullable, "Can not change from nullable to non-nullable");
        require(Objects.equals(defaultValue, changed.defaultValue()), "Can not change default value");
    }

    public boolean mayBeLeftOut() {
        return nullable || defaultValue != null;
    }

    public @Nullable String valueWhenLeftOut() {
        boolean now = type.isTemporal() && CURRENT_TIMESTAMP.equals(defaultValue);
        return Values.convert(now ? LocalDateTime.now(ZoneOffset.UTC).toString() : defaultValue, type);
    }
}
