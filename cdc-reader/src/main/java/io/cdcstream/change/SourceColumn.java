package io.cdcstream.change;

import io.cdcstream.data.Column;
import io.cdcstream.data.DataType;
import java.util.Collections;
import java.util.Map;
import java.util.TreeMap;

/**
 * A column of a source table.
 *
 * @param type the Doris type that its values arrive as
 * @param sourceType the type as the source spells it, such as {@code int unsigned} or {@code character varying(20)}
 * @param attributes what else its source needs to decode it after a restart, such as a character set or a type id
 */
public record SourceColumn(
        String name, DataType type, boolean nullable, String sourceType, Map<String, String> attributes) {
    /** The attribute that holds {@link #rewrites}. */
    public static final String REWRITES = "rewrites";

    /** The attribute in which a source may say, as a clause, what last changed the column's values. */
    public static final String REWRITE_CAUSE = "rewriteCause";

    /** The attribute with the comment that a column, or a {@link TableSchema}, had when it was described. */
    public static final String COMMENT = "comment";

    /** The attribute that holds {@link #id}. */
    public static final String ID = "id";
    /** The attribute that holds {@link #addedAsNull}. */
    public static final String ADDED_AS_NULL = "addedAsNull";

    public SourceColumn {
        attributes = Collections.unmodifiableMap(new TreeMap<>(attributes));
    }

    /** How often DDL that a reader followed may have changed the column's values without changing its type. */
    public int rewrites() {
        return Integer.parseInt(attributes.getOrDefault(REWRITES, "0"));
    }

    /**
     * Tells a renamed column from one that replaced it, between the two schemas of one {@link Entry.SchemaChange}. It
     * means nothing between schemas that were described apart.
     */
    public String id() {
        return attributes.getOrDefault(ID, name);
    }

    /** For a column that an {@link Entry.SchemaChange} adds: whether it is sure that the rows then all got NULL. */
    public boolean addedAsNull() {
        return attributes.containsKey(ADDED_AS_NULL);
    }

    /** Always nullable, since a NOT NULL column can still be absent from an old image or hold a zero date. */
    public Column toColumn() {
        return new Column(name, type, true);
    }
}
