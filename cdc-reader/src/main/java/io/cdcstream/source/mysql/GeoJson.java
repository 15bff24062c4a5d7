package io.cdcstream.source.mysql;

import io.cdcstream.data.ColumnVector;
import io.cdcstream.data.ValueText;
import java.util.List;

/** Prints a spatial value, stored as its SRID and then well-known binary, as GeoJSON with an added "srid". */
final class GeoJson {
    private static final List<String> TYPES = List.of(
            "Point", "LineString", "Polygon", "MultiPoint", "MultiLineString", "MultiPolygon", "GeometryCollection");
    private static final int POLYGON = 2;
    private static final int MULTI = 3;
    private static final int COLLECTION = 6;
    private static final int MAX_DEPTH = 200;

    private final ByteReader in;
    private final StringBuilder text = new StringBuilder();

    /** Each geometry names its own byte order, and nothing of its parent's follows it. */
    private boolean littleEndian;

    private GeoJson(ByteReader in) {
        this.in = in;
    }

    static void append(ColumnVector out, ByteReader stored) {
        if (stored.remaining() == 0) {
            // What a NOT NULL column holds after it was added to a filled table.
            out.appendUnrepresentable("");
            return;
        }
        long srid = stored.littleEndian(4);
        GeoJson printer = new GeoJson(stored);
        printer.members(0);
        if (stored.remaining() > 0) {
            throw ByteReader.damaged();
        }
        out.appendText("{" + printer.text + ",\"srid\":" + srid + "}");
    }

    private void members(int depth) {
        int type = readType();
        if (depth > MAX_DEPTH) {
            throw ByteReader.damaged();
        } else if (type == COLLECTION) {
            text.append("\"geometries\":");
            list(() -> {
                text.append('{');
                members(depth + 1);
                text.append('}');
            });
        } else {
            text.append("\"coordinates\":");
            if (type <= POLYGON) {
                coordinates(type);
            } else {
                list(() -> {
                    if (readType() != type - MULTI) {
                        throw ByteReader.damaged();
                    }
                    coordinates(type - MULTI);
                });
            }
        }
        text.append(",\"type\":\"").append(TYPES.get(type)).append('"');
    }

    /** A point, a list of points, or a list of rings: the index of a simple type is its nesting. */
    private void coordinates(int nesting) {
        if (nesting > 0) {
            list(() -> coordinates(nesting - 1));
        } else {
            text.append('[')
                    .append(readNumber())
                    .append(',')
                    .append(readNumber())
                    .append(']');
        }
    }

    private void list(Runnable element) {
        text.append('[');
        for (long i = 0, count = read(4); i < count; i++) {
            text.append(i == 0 ? "" : ",");
            element.run();
        }
        text.append(']');
    }

    private int readType() {
        int order = in.u8();
        littleEndian = order == 1;
        long code = read(4);
        if (order > 1 || code < 1 || code > TYPES.size()) {
            throw ByteReader.damaged();
        }
        return (int) code - 1;
    }

    private String readNumber() {
        return ValueText.ofDouble(Double.longBitsToDouble(read(8)));
    }

    private long read(int length) {
        return littleEndian ? in.littleEndian(length) : in.bigEndian(length);
    }
}
