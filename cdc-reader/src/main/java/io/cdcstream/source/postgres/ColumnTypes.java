package io.cdcstream.source.postgres;

import static java.util.Objects.requireNonNull;

import com.fasterxml.jackson.annotation.JsonFormat;
import io.cdcstream.change.SourceColumn;
import io.cdcstream.data.DataType;
import io.cdcstream.source.jdbc.Connections;
import java.sql.Connection;
import java.sql.SQLException;
import java.time.ZoneId;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/** Maps PostgreSQL's types to Doris's, and keeps in each column what decoding it takes. */
final class ColumnTypes {
    private static final String TYPE_ID = "typeId";
    private static final String MODIFIER = "typeModifier";
    private static final String FORMAT = "format";
    private static final int MODIFIER_OFFSET = 4;
    private static final int LONGEST_CHAR = 255;

    private static final String TYPE = """
            SELECT format_type(t.oid, modifier), t.typtype, t.typbasetype::int8, t.typtypmod, t.typndims,
                (SELECT e.oid::int8 FROM pg_type e WHERE e.oid = t.typelem AND e.typarray = t.oid),
                CASE WHEN t.typnamespace = 'pg_catalog'::regnamespace THEN t.typname::text
                     WHEN t.typtype = 'b' AND t.typname = 'hstore' THEN 'hstore' ELSE '' END,
                t.oid::int8, modifier
            FROM unnest(?::oid[], ?::int[]) asked (id, modifier) JOIN pg_type t ON t.oid = id""";

    /** A type as a column uses it. */
    @JsonFormat(shape = JsonFormat.Shape.ARRAY)
    record Use(long id, int modifier) {}

    /** @param builtIn the name of a type that we may know, else empty */
    private record Type(
            String spelling,
            boolean domain,
            long base,
            int baseModifier,
            int baseDimensions,
            long element,
            String builtIn) {}

    /** For an array, the format is that of its elements. */
    private record Mapping(DataType type, ValueFormat format) {
        static Mapping string(ValueFormat format) {
            return new Mapping(DataType.STRING, format);
        }
    }

    private final Connection connection;
    private final Map<Use, Type> known = new HashMap<>();

    /** Reads these types at once, and others as they are needed. */
    ColumnTypes(Connection connection, List<Use> expected) throws SQLException {
        this.connection = connection;
        load(expected.stream().distinct().toList());
    }

    /** @param dimensions as declared; PostgreSQL does not hold values to it */
    SourceColumn column(String name, Use use, int dimensions, boolean nullable, Map<String, String> attributes)
            throws SQLException {
        Type type = type(use.id(), use.modifier());
        Mapping mapping = map(type, use.modifier(), dimensions);
        Map<String, String> all = new HashMap<>(attributes);
        all.put(TYPE_ID, Long.toString(use.id()));
        all.put(MODIFIER, Integer.toString(use.modifier()));
        all.put(FORMAT, mapping.format().name());
        return new SourceColumn(name, mapping.type(), nullable, type.spelling(), all);
    }

    static long typeId(SourceColumn column) {
        return Long.parseLong(requireNonNull(column.attributes().get(TYPE_ID)));
    }

    static Use use(SourceColumn column) {
        return new Use(
                typeId(column),
                Integer.parseInt(requireNonNull(column.attributes().get(MODIFIER))));
    }

    static ValueFormat format(SourceColumn column) {
        return ValueFormat.valueOf(requireNonNull(column.attributes().get(FORMAT)));
    }

    static ColumnDecoder textDecoder(SourceColumn column, ZoneId zone) {
        ValueDecoder scalars = format(column).textDecoder(zone);
        DataType element = column.type().element();
        return new ColumnDecoder(column, element == null ? scalars : new ArrayDecoder(element, scalars));
    }

    static @Nullable ColumnDecoder binaryDecoder(SourceColumn column, ZoneId zone) {
        ValueDecoder decoder = column.type().element() == null ? format(column).binaryDecoder(zone) : null;
        return decoder == null ? null : new ColumnDecoder(column, decoder);
    }

    private void load(List<Use> uses) throws SQLException {
        Connections.query(
                        connection,
                        TYPE,
                        row -> Map.entry(
                                new Use(row.getLong(8), row.getInt(9)),
                                new Type(
                                        row.getString(1),
                                        row.getString(2).equals("d"),
                                        row.getLong(3),
                                        row.getInt(4),
                                        row.getInt(5),
                                        row.getLong(6),
                                        row.getString(7))),
                        Sql.array(uses.stream().map(Use::id).toList()),
                        Sql.array(uses.stream().map(Use::modifier).toList()))
                .forEach(found -> known.put(found.getKey(), found.getValue()));
    }

    private Type type(long typeId, int modifier) throws SQLException {
        Use use = new Use(typeId, modifier);
        if (!known.containsKey(use)) {
            load(List.of(use));
        }
        Type type = known.get(use);
        if (type == null) {
            throw new Unreadable(
                    "The log holds a column whose type (OID %d) has since been dropped.".formatted(typeId));
        }
        return type;
    }

    private Mapping map(Type type, int modifier, int dimensions) throws SQLException {
        if (type.domain()) {
            Type base = type(type.base(), type.baseModifier());
            return map(base, type.baseModifier(), Math.max(dimensions, type.baseDimensions()));
        }
        if (type.element() == 0) {
            return scalar(type.builtIn(), modifier);
        }
        Mapping element = map(type(type.element(), modifier), modifier, 0);
        return dimensions <= 1
                        && element.format().fitsArrays()
                        && element.type().element() == null
                ? new Mapping(DataType.array(element.type()), element.format())
                : Mapping.string(ValueFormat.OTHER);
    }

    private static Mapping scalar(String builtIn, int modifier) {
        DataType datetime = DataType.datetime(modifier < 0 ? 6 : modifier);
        int length = modifier - MODIFIER_OFFSET;
        return switch (builtIn) {
            case "bool" -> new Mapping(DataType.BOOLEAN, ValueFormat.BOOLEAN);
            case "int2" -> new Mapping(DataType.SMALLINT, ValueFormat.INTEGER);
            case "int4" -> new Mapping(DataType.INT, ValueFormat.INTEGER);
            case "int8" -> new Mapping(DataType.BIGINT, ValueFormat.INTEGER);
            case "float4" -> new Mapping(DataType.FLOAT, ValueFormat.FLOAT4);
            case "float8" -> new Mapping(DataType.DOUBLE, ValueFormat.FLOAT8);
            case "numeric" -> numeric(length);
            case "date" -> new Mapping(DataType.DATE, ValueFormat.DATE);
            case "timestamp" -> new Mapping(datetime, ValueFormat.TIMESTAMP);
            case "timestamptz" -> new Mapping(datetime, ValueFormat.TIMESTAMPTZ);
            case "bpchar" ->
                new Mapping(
                        length > 0 && length <= LONGEST_CHAR ? DataType.fixedChar(length) : DataType.STRING,
                        ValueFormat.CHARACTERS);
            case "text", "varchar", "name", "json" -> Mapping.string(ValueFormat.CHARACTERS);
            case "bit" ->
                modifier == 1 ? new Mapping(DataType.BOOLEAN, ValueFormat.BIT) : Mapping.string(ValueFormat.BITS);
            case "varbit" -> Mapping.string(ValueFormat.BITS);
            case "jsonb" -> Mapping.string(ValueFormat.JSONB);
            case "uuid" -> Mapping.string(ValueFormat.PRINTED);
            case "bytea" -> Mapping.string(ValueFormat.BYTEA);
            case "time" -> Mapping.string(ValueFormat.TIME);
            case "timetz" -> Mapping.string(ValueFormat.TIMETZ);
            case "interval" -> Mapping.string(ValueFormat.INTERVAL);
            case "hstore" -> Mapping.string(ValueFormat.HSTORE);
            case "point" -> Mapping.string(ValueFormat.POINT);
            default -> Mapping.string(ValueFormat.OTHER);
        };
    }

    /** The precision is in the high half. The scale has 11 bits; from version 15 it may be negative or the larger. */
    private static Mapping numeric(int packed) {
        int scale = packed << 21 >> 21;
        int precision = scale < 0 ? (packed >> 16) - scale : Math.max(packed >> 16, scale);
        if (packed < 0 || precision > DataType.MAX_DECIMAL_DIGITS) {
            return Mapping.string(ValueFormat.PRINTED);
        }
        DataType type = DataType.decimal(precision, Math.max(scale, 0));
        return new Mapping(
                type, type.storage() == DataType.Storage.LONG ? ValueFormat.DECIMAL : ValueFormat.WIDE_DECIMAL);
    }
}
