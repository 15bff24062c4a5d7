package io.cdcstream.target.rocketmq;

import com.fasterxml.jackson.core.io.SerializedString;
import io.cdcstream.change.SourceColumn;
import io.cdcstream.change.TableSchema;
import io.cdcstream.data.DataType;
import io.cdcstream.tvf.SourceType;
import java.sql.Types;
import java.util.regex.Pattern;

/**
 * A column that messages carry.
 *
 * @param index among the columns of the table's schema
 */
record Field(int index, SerializedString name, SourceColumn column, Meaning meaning) {
    private static final Pattern BINARY = Pattern.compile("(var)?binary\\b.*|(tiny|medium|long)?blob\\b.*|bytea");
    private static final Pattern TIME = Pattern.compile("time(\\(\\d\\))?( without time zone)?");
    private static final Pattern BITS = Pattern.compile("(var)?bit\\b[^\\[]*");

    /** What the formats treat in their own way, and the column's Doris type does not tell. */
    enum Meaning {
        PLAIN,
        /** A DATETIME that is the wall clock of an instant. */
        INSTANT,
        TIME,
        BINARY,
        BITS
    }

    static Field of(TableSchema schema, int index, SourceType source) {
        SourceColumn column = schema.columns().get(index);
        return new Field(index, new SerializedString(column.name()), column, meaningOf(column, source));
    }

    private static Meaning meaningOf(SourceColumn column, SourceType source) {
        String type = column.sourceType();
        if (column.type().kind() == DataType.Kind.DATETIME) {
            boolean instant =
                    source == SourceType.MYSQL ? type.startsWith("timestamp") : type.endsWith("with time zone");
            return instant ? Meaning.INSTANT : Meaning.PLAIN;
        } else if (column.type().kind() != DataType.Kind.STRING) {
            return Meaning.PLAIN;
        } else if (BINARY.matcher(type).matches()) {
            return Meaning.BINARY;
        } else if (TIME.matcher(type).matches()) {
            return Meaning.TIME;
        }
        return BITS.matcher(type).matches() ? Meaning.BITS : Meaning.PLAIN;
    }

    /** A TIME value with its seconds, which its text leaves out when they are zero. */
    static String withSeconds(String time) {
        return time.indexOf(':') == time.lastIndexOf(':') ? time + ":00" : time;
    }

    /** The number of {@link Types} that is nearest to the source's type. */
    int jdbcType() {
        String type = column.sourceType();
        return switch (column.type().kind()) {
            case BOOLEAN -> type.startsWith("bit") ? Types.BIT : Types.BOOLEAN;
            case TINYINT -> Types.TINYINT;
            case SMALLINT -> Types.SMALLINT;
            case INT -> Types.INTEGER;
            case BIGINT -> Types.BIGINT;
            case LARGEINT, DECIMAL -> Types.DECIMAL;
            case FLOAT -> Types.REAL;
            case DOUBLE -> Types.DOUBLE;
            case DATE -> Types.DATE;
            case DATETIME -> Types.TIMESTAMP;
            case CHAR -> Types.CHAR;
            case VARCHAR, JSON, ARRAY -> Types.VARCHAR;
            case STRING ->
                switch (meaning) {
                    case BINARY -> Types.BLOB;
                    case TIME -> Types.TIME;
                    case BITS -> Types.BIT;
                    case PLAIN, INSTANT ->
                        type.startsWith("decimal") || type.matches("numeric[^\\[]*") ? Types.DECIMAL : Types.VARCHAR;
                };
        };
    }
}
