package io.cdcstream.source.mysql;

import static java.util.stream.Collectors.joining;

import io.cdcstream.change.LogPoint;
import io.cdcstream.change.Position;
import io.cdcstream.error.CdcException;
import io.cdcstream.error.ErrorCode;
import java.util.LinkedHashMap;
import java.util.Map;
import java.util.Objects;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/**
 * A commit boundary in the binlog.
 *
 * @param file empty until a reader that started from a GTID set has learnt it
 * @param gtids all transactions up to here; null if unknown, in which case the reader resumes by file and offset
 * @param skipped set only in an offset taken over from Doris, Flink CDC or Debezium
 * @param begun the transaction after this point of which a position has consumed a part
 */
record BinlogPoint(
        String file,
        long offset,
        @Nullable GtidSet gtids,
        Skipped skipped,
        Origin origin,
        @Nullable Gtid begun) implements LogPoint {
    static final long FIRST_OFFSET = 4;
    static final long LARGEST_REQUESTABLE_OFFSET = 0xFFFFFFFFL;

    private static final Pattern FILE = Pattern.compile(".+\\.[0-9]{1,18}");

    /** The fields "event" and "row" of an offset: what is already consumed of the next transaction, counted from its BEGIN. */
    record Skipped(long events, long rows) {
        static final Skipped NOTHING = new Skipped(0, 0);

        /** How many of the leading rows of the event with this number are consumed. */
        long rowsOf(long event) {
            return event < events ? Long.MAX_VALUE : event == events ? rows : 0;
        }
    }

    /**
     * Whose file it is. Other servers, and this one after a reset, have files of the same name.
     *
     * @param server empty if unknown
     * @param fileCreated in seconds; 0 if unknown
     */
    record Origin(String server, long fileCreated) {}

    BinlogPoint(String file, long offset, @Nullable GtidSet gtids) {
        this(file, offset, gtids, Skipped.NOTHING, new Origin("", 0), null);
    }

    static boolean isFileName(String name) {
        return FILE.matcher(name).matches();
    }

    static BinlogPoint parse(Map<String, String> fields) {
        String file = fields.getOrDefault("file", "");
        String gtids = fields.get("gtids");
        if (file.isEmpty() ? gtids == null || gtids.isBlank() : !fields.containsKey("pos")) {
            throw incorrect("it has neither \"file\" with \"pos\" nor \"gtids\"");
        }
        if (!file.isEmpty() && !isFileName(file)) {
            throw incorrect("\"%s\" is not the name of a binlog file".formatted(file));
        }
        String begun = fields.get(Position.TRANSACTION_FIELD);
        try {
            return new BinlogPoint(
                    file,
                    file.isEmpty() ? 0 : Math.max(FIRST_OFFSET, count(fields, "pos")),
                    gtids == null ? null : GtidSet.parse(gtids),
                    new Skipped(count(fields, "event"), count(fields, "row")),
                    new Origin(fields.getOrDefault("server_uuid", ""), count(fields, "file_created")),
                    begun == null ? null : Gtid.parse(begun));
        } catch (IllegalArgumentException e) {
            throw incorrect("\"%s\" is not part of a GTID set".formatted(e.getMessage()));
        }
    }

    BinlogPoint withGtids(@Nullable GtidSet set) {
        return new BinlogPoint(file, offset, set, skipped, origin, begun);
    }

    BinlogPoint withoutFile() {
        return new BinlogPoint("", 0, gtids, skipped, new Origin(origin.server(), 0), begun);
    }

    BinlogPoint on(String server) {
        return new BinlogPoint(file, offset, gtids, skipped, new Origin(server, origin.fileCreated()), begun);
    }

    BinlogPoint inside(Gtid transaction) {
        return new BinlogPoint(file, offset, gtids, skipped, origin, transaction);
    }

    @Override
    public Map<String, String> fields() {
        Map<String, String> fields = new LinkedHashMap<>();
        if (!file.isEmpty()) {
            fields.put("file", file);
            fields.put("pos", Long.toString(offset));
        }
        if (gtids != null) {
            fields.put("gtids", gtids.toString());
        }
        if (gtids != null && !origin.server().isEmpty()) {
            fields.put("server_uuid", origin.server());
        }
        if (origin.fileCreated() != 0) {
            fields.put("file_created", Long.toString(origin.fileCreated()));
        }
        if (begun != null) {
            fields.put(Position.TRANSACTION_FIELD, begun.toString());
        }
        if (!skipped.equals(Skipped.NOTHING)) {
            fields.put("event", Long.toString(skipped.events()));
            fields.put("row", Long.toString(skipped.rows()));
        }
        return fields;
    }

    /** For a point that must not be taken for one of another server, even without GTIDs. */
    Map<String, String> fieldsWithServer() {
        Map<String, String> fields = fields();
        fields.put("server_uuid", origin.server());
        return fields;
    }

    /** File and offset decide where they can: {@code gtid_executed} trails the commits that queries already see. */
    @Override
    public boolean reaches(LogPoint point) {
        BinlogPoint other = (BinlogPoint) point;
        if (!sharesLogWith(other)) {
            return gtids != null && other.gtids != null && gtids.containsAll(other.gtids);
        }
        return file.equals(other.file) ? offset >= other.offset : fileNumber(file) > fileNumber(other.file);
    }

    /** Whether files and offsets of the two can be compared. */
    boolean sharesLogWith(BinlogPoint other) {
        String server = other.origin.server();
        return !file.isEmpty()
                && (file.equals(other.file) || file.regionMatches(0, other.file, 0, file.lastIndexOf('.') + 1))
                && (server.isEmpty() || origin.server().isEmpty() || server.equals(origin.server()));
    }

    /** The offset first, since it tells most points apart. */
    @Override
    public boolean equals(@Nullable Object point) {
        return point instanceof BinlogPoint other
                && offset == other.offset
                && Objects.equals(begun, other.begun)
                && file.equals(other.file)
                && Objects.equals(gtids, other.gtids)
                && skipped.equals(other.skipped)
                && origin.equals(other.origin);
    }

    @Override
    public int hashCode() {
        return Objects.hash(file, offset, gtids);
    }

    @Override
    public long byteSize() {
        return LogPoint.super.byteSize() + (gtids == null ? 0 : gtids.byteSize());
    }

    static long fileNumber(String file) {
        return Long.parseLong(file.substring(file.lastIndexOf('.') + 1));
    }

    /** The point as a user would give it for {@code offset}. */
    @Override
    public String toString() {
        return fields().entrySet().stream()
                .map(field -> "\"%s\":\"%s\"".formatted(field.getKey(), field.getValue()))
                .collect(joining(",", "{", "}"));
    }

    private static long count(Map<String, String> fields, String key) {
        String value = fields.getOrDefault(key, "0").strip();
        if (!value.matches("[0-9]{1,18}")) {
            throw incorrect("\"%s\" is \"%s\", which is not a whole number".formatted(key, value));
        }
        return Long.parseLong(value);
    }

    private static CdcException incorrect(String reason) {
        return new CdcException(
                ErrorCode.INVALID_STATEMENT,
                "Incorrect offset: " + reason + ".",
                "For MySQL give {\"file\":\"binlog.000001\",\"pos\":\"154\"}, {\"gtids\":\"<uuid>:1-5\"} or {\"timestamp\":\"2025-03-01 08:00:00\"}.");
    }
}
