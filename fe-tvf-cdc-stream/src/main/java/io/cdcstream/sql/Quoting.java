package io.cdcstream.sql;

/** Writes names and text so that Doris SQL reads them back unchanged. */
public final class Quoting {
    private Quoting() {}

    public static String name(String name) {
        return "`" + name.replace("`", "``") + "`";
    }

    public static String name(TableName table) {
        return name(table.database()) + "." + name(table.name());
    }

    public static String string(String text) {
        return "'" + text.replace("\\", "\\\\").replace("'", "''").replace("\0", "\\0") + "'";
    }
}
