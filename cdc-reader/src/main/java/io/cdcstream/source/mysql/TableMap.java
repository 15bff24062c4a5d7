package io.cdcstream.source.mysql;

import com.mysql.cj.CharsetMapping;
import io.cdcstream.change.SourceColumn;
import io.cdcstream.change.TableId;
import io.cdcstream.change.TableSchema;
import io.cdcstream.error.CdcException;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;

/** The event that says how the rows events after it lay a table's columns out. */
final class TableMap {
    private static final int SIGNEDNESS_FIELD = 1;
    private static final int DEFAULT_CHARSET_FIELD = 2;
    private static final int COLUMN_CHARSETS_FIELD = 3;
    private static final int COLUMN_NAMES_FIELD = 4;
    private static final int ENUM_CODE = 247;
    private static final int SET_CODE = 248;
    private static final int COMPRESSED_BLOB_CODE = 140;
    private static final int COMPRESSED_VARCHAR_CODE = 141;

    /**
     * How a column's values are laid out.
     *
     * @param width the size of a value's length prefix, or of the value for ENUM and SET
     * @param compressed whether it is a COMPRESSED column of MariaDB
     */
    record Storage(int width, boolean compressed) {}

    private TableMap() {}

    /** The number by which a table map and its rows events refer to each other. */
    static long tableNumber(BinlogEvent event) {
        return event.body().littleEndian(6);
    }

    /** Reads the table's name, which leaves {@code body} at the columns. */
    static TableId readName(ByteReader body) {
        body.take(8);
        String database = body.text(body.u8());
        body.take(1);
        String table = body.text(body.u8());
        body.take(1);
        return new TableId(database, table);
    }

    /** Reads the columns and holds them against the schema, so that values never slide into another column. */
    static List<Storage> readStorage(ByteReader body, TableSchema schema) {
        int count = schema.columns().size();
        long logged = body.packed();
        if (logged != count) {
            throw mismatch(schema, "it has %d columns, not %d".formatted(logged, count));
        }
        ByteReader codes = body.slice(count);
        ByteReader metadata = body.slice(body.packed());
        body.take((count + 7) / 8);
        List<ColumnType> types = schema.columns().stream().map(ColumnType::of).toList();
        List<Storage> storage = new ArrayList<>();
        for (int i = 0; i < count; i++) {
            int code = codes.u8();
            int plainCode = uncompressed(code);
            int width = plainCode == types.get(i).kind().binlogCode ? width(types.get(i), metadata) : -1;
            if (width < 0) {
                throw wrongColumn(schema, i);
            }
            storage.add(new Storage(width, code != plainCode));
        }
        while (body.remaining() > 0) {
            int field = body.u8();
            ByteReader value = body.slice(body.packed());
            if (field == SIGNEDNESS_FIELD) {
                checkSigns(schema, types, value.bytes(value.remaining()));
            } else if (field == DEFAULT_CHARSET_FIELD || field == COLUMN_CHARSETS_FIELD) {
                checkCharsets(schema, types, collations(value, field == DEFAULT_CHARSET_FIELD, count));
            } else if (field == COLUMN_NAMES_FIELD) {
                for (int i = 0; i < count; i++) {
                    if (!value.text(value.packed())
                            .equalsIgnoreCase(schema.columns().get(i).name())) {
                        throw wrongColumn(schema, i);
                    }
                }
            }
        }
        return storage;
    }

    private static int uncompressed(int code) {
        return switch (code) {
            case COMPRESSED_BLOB_CODE -> ColumnType.Kind.BLOB.binlogCode;
            case COMPRESSED_VARCHAR_CODE -> ColumnType.Kind.VARCHAR.binlogCode;
            default -> code;
        };
    }

    /** -1 if the metadata contradicts the type. */
    private static int width(ColumnType type, ByteReader metadata) {
        return switch (type.kind()) {
            case TINYINT, SMALLINT, MEDIUMINT, INT, BIGINT, YEAR, DATE -> 0;
            case FLOAT, DOUBLE, TEXT, BLOB, JSON, SPATIAL, VECTOR -> metadata.u8();
            case DATETIME, TIMESTAMP, TIME -> metadata.u8() == type.length() ? 0 : -1;
            case DECIMAL -> metadata.u8() == type.length() && metadata.u8() == type.scale() ? 0 : -1;
            case BIT -> metadata.u8() + 8 * metadata.u8() == type.length() ? 0 : -1;
            case VARCHAR, VARBINARY -> metadata.littleEndian(2) > 255 ? 2 : 1;
            case ENUM -> metadata.u8() == ENUM_CODE ? metadata.u8() : -1;
            case SET -> metadata.u8() == SET_CODE ? metadata.u8() : -1;
            case CHAR, BINARY, INET4, INET6, UUID -> {
                // The two bits of the length that do not fit its byte are stored, inverted, in the type's code.
                int code = metadata.u8();
                metadata.take(1);
                yield (code | 0x30) != type.kind().binlogCode ? -1 : (code & 0x30) == 0x30 ? 1 : 2;
            }
        };
    }

    /** Servers differ on whether YEAR has a bit here, so the check ends at one. */
    private static void checkSigns(TableSchema schema, List<ColumnType> types, byte[] bitmap) {
        int bit = 0;
        for (int i = 0; i < types.size() && types.get(i).kind() != ColumnType.Kind.YEAR; i++) {
            if (types.get(i).kind().compareTo(ColumnType.Kind.DECIMAL) <= 0) {
                if (bit / 8 >= bitmap.length
                        || (bitmap[bit / 8] << bit % 8 & 0x80)
                                != 0
                                != types.get(i).unsigned()) {
                    throw wrongColumn(schema, i);
                }
                bit++;
            }
        }
    }

    /** For each column of text or bytes. With a default, pairs of such a column's number and its collation follow. */
    private static long[] collations(ByteReader in, boolean withDefault, int columns) {
        long[] collations = new long[columns];
        Arrays.fill(collations, withDefault ? in.packed() : 0);
        for (long next = 0; in.remaining() > 0; next++) {
            long index = withDefault ? in.packed() : next;
            if (index < 0 || index >= columns) {
                throw ByteReader.damaged();
            }
            collations[(int) index] = in.packed();
        }
        return collations;
    }

    /** Servers differ on whether their more exotic types have a collation here, so the check ends at one. */
    private static void checkCharsets(TableSchema schema, List<ColumnType> types, long[] collations) {
        int index = 0;
        for (int i = 0; i < types.size(); i++) {
            switch (types.get(i).kind()) {
                case SPATIAL, VECTOR, INET4, INET6, UUID -> {
                    return;
                }
                case CHAR, VARCHAR, TEXT, BINARY, VARBINARY, BLOB -> {
                    long collation = collations[index++];
                    // Above 255, MariaDB's numbers are not MySQL's.
                    String logged = collation > 255
                            ? null
                            : CharsetMapping.getStaticMysqlCharsetNameForCollationIndex((int) collation);
                    SourceColumn column = schema.columns().get(i);
                    String known = column.attributes().getOrDefault(MySqlCatalog.CHARSET, "binary");
                    if (logged != null && !logged.equals(known)) {
                        throw mismatch(schema, "column %s is in %s, not %s".formatted(column.name(), logged, known));
                    }
                }
                default -> {}
            }
        }
    }

    private static CdcException wrongColumn(TableSchema schema, int index) {
        SourceColumn column = schema.columns().get(index);
        return mismatch(schema, "column %d is not %s %s".formatted(index + 1, column.name(), column.sourceType()));
    }

    private static CdcException mismatch(TableSchema schema, String difference) {
        return Stops.cannotFollow(
                ("The binlog describes %s otherwise than the job knows it: %s. The table was changed without"
                                + " logging, or has columns that this account cannot see.")
                        .formatted(schema.id(), difference));
    }
}
