package io.cdcstream.source.mysql;

import static java.util.stream.Collectors.joining;

import io.cdcstream.change.LogPoint;
import io.cdcstream.error.CdcException;
import io.cdcstream.error.ErrorCode;
import java.util.LinkedHashMap;
import java.util.Map;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/**
 * A commit boundary in the binlog.
 *
 * @param file empty until a reader that started from a GTID set has learnt it
 * @param gtids all transactions up to here; null if unknown, in which case the reader resumes by file and offset
 * @param skipped set only in an offset taken over from Doris, Flink CDC or Debezium
 */
record BinlogPoint(String file, long offset, @Nullable GtidSet gtids, Skipped skipped) implements LogPoint {
    static final long FIRST_OFFSET = 4;

    private static final Pattern FILE = Pattern.compile(".+\\.[0-9]{1,18}");

    /** The fields "event" and "row" of an offset: what is already consumed of the next transaction, counted from its BEGIN. */
    record Skipped(long events, long rows) {
        static final Skipped NOTHING = new Skipped(0, 0);

        /** How many of the leading rows of the event with this number are consumed. */
        long rowsOf(long event) {
            return event < events ? Long.MAX_VALUE : event == events ? rows : 0;
        }
    }

    BinlogPoint(String file, long offset, @Nullable GtidSet gtids) {
        this(file, offset, gtids, Skipped.NOTHING);
    }

    static BinlogPoint parse(Map<String, String> fields) {
        String file = fields.getOrDefault("file", "");
        String gtids = fields.get("gtids");
        if (file.isEmpty() ? gtids == null || gtids.isBlank() : !fields.containsKey("pos")) {
            throw incorrect("it has neither \"file\" with \"pos\" nor \"gtids\"");
        }
        if (!file.isEmpty() && !FILE.matcher(file).matches()) {
            throw incorrect("\"%s\" is not the name of a binlog file".formatted(file));
        }
        try {
            return new BinlogPoint(
                    file,
                    file.isEmpty() ? 0 : Math.max(FIRST_OFFSET, count(fields, "pos")),
                    gtids == null ? null : GtidSet.parse(gtids),
                    new Skipped(count(fields, "event"), count(fields, "row")));
        } catch (IllegalArgumentException e) {
            throw incorrect("\"%s\" is not part of a GTID set".formatted(e.getMessage()));
        }
    }

    BinlogPoint withGtids(@Nullable GtidSet set) {
        return new BinlogPoint(file, offset, set, skipped);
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
        if (!skipped.equals(Skipped.NOTHING)) {
            fields.put("event", Long.toString(skipped.events()));
            fields.put("row", Long.toString(skipped.rows()));
        }
        return fields;
    }

    /** File and offset decide where they can: {@code gtid_executed} trails the commits that queries already see. */
    @Override
    public boolean reaches(LogPoint point) {
        BinlogPoint other = (BinlogPoint) point;
        if (other.file.isEmpty()) {
            return gtids != null && other.gtids != null && gtids.containsAll(other.gtids);
        }
        if (file.equals(other.file)) {
            return offset >= other.offset;
        }
        return !file.isEmpty() && fileNumber(file) > fileNumber(other.file);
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
                "For MySQL give {\"file\":\"binlog.000001\",\"pos\":\"154\"} or {\"gtids\":\"<uuid>:1-5\"}.");
    }
}
