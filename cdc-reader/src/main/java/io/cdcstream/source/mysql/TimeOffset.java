package io.cdcstream.source.mysql;

import static java.util.Objects.requireNonNull;

import io.cdcstream.error.CdcException;
import io.cdcstream.error.ErrorCode;
import java.time.DateTimeException;
import java.time.Duration;
import java.time.Instant;
import java.time.LocalDate;
import java.time.LocalDateTime;
import java.time.OffsetDateTime;
import java.time.ZoneId;
import java.time.temporal.ChronoUnit;
import java.util.List;
import java.util.Map;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.concurrent.atomic.AtomicReference;

/** The offset {@code {"timestamp":...}}: just before the first transaction that committed at that time or later. */
final class TimeOffset {
    private static final String FIELD = "timestamp";
    /** As seconds this is the year 5138, and as milliseconds 1973. */
    private static final long FIRST_MILLIS = 100_000_000_000L;

    private static final Duration CLOCK_SKEW = Duration.ofSeconds(5);

    private final MySqlServer server;
    private final Binlogs binlogs;

    TimeOffset(MySqlServer server, Binlogs binlogs) {
        this.server = server;
        this.binlogs = binlogs;
    }

    static boolean isMeant(Map<String, String> fields) {
        return fields.containsKey(FIELD) && !fields.containsKey("file") && !fields.containsKey("gtids");
    }

    static Instant parse(Map<String, String> fields, ZoneId zone) {
        String given = fields.getOrDefault(FIELD, "").strip();
        if (given.matches("[0-9]{9,13}")) {
            long number = Long.parseLong(given);
            return number < FIRST_MILLIS ? Instant.ofEpochSecond(number) : Instant.ofEpochMilli(number);
        }
        String text = given.replaceFirst(" +", "T").replace(" ", "");
        try {
            if (!text.contains("T")) {
                return LocalDate.parse(text).atStartOfDay(zone).toInstant();
            }
            return text.matches(".*T.*[Z+-].*")
                    ? OffsetDateTime.parse(text).toInstant()
                    : LocalDateTime.parse(text).atZone(zone).toInstant();
        } catch (DateTimeException e) {
            throw new CdcException(
                    ErrorCode.INVALID_STATEMENT,
                    "Incorrect offset: \"timestamp\" is \"%s\", which is not a time.".formatted(given),
                    "Give milliseconds or seconds since 1970, or a time such as \"2025-03-01 08:00:00\" or \"2025-03-01T08:00:00Z\".",
                    e);
        }
    }

    BinlogPoint find(Map<String, String> fields) {
        Instant time = parse(fields, server.endpoint().zone());
        Instant now = Instant.ofEpochSecond(server.connections()
                .query("SELECT UNIX_TIMESTAMP()", row -> row.getLong(1))
                .get(0));
        if (time.isAfter(now.plus(CLOCK_SKEW))) {
            throw StartFinder.incorrect(
                    "%s is in the future, as the source's clock shows %s".formatted(time, now),
                    "Check the time zone, or use \"latest\".");
        }
        BinlogPoint start = new BinlogPoint(fileAt(time), BinlogPoint.FIRST_OFFSET, null);
        BinlogWalker walker = new BinlogWalker(start, server.usesGtids() ? server.gtids("gtid_purged") : null);
        AtomicReference<BinlogPoint> before = new AtomicReference<>(start);
        AtomicBoolean found = new AtomicBoolean();
        BinlogWalker.Listener listener = new BinlogWalker.Listener() {
            @Override
            public void boundary(BinlogPoint point) {
                Instant committed = walker.group().commitTime();
                // Servers other than MySQL 8 log whole seconds.
                found.set(!committed.isBefore(time) || committed.equals(time.truncatedTo(ChronoUnit.SECONDS)));
                if (!found.get()) {
                    before.set(point);
                }
            }
        };
        binlogs.scan(walker, listener, found::get);
        return requireNonNull(before.get());
    }

    /** The last file that was surely begun before the time, or else the oldest. */
    private String fileAt(Instant time) {
        List<MySqlServer.LogFile> files = server.logFiles();
        Instant oldest = Instant.ofEpochSecond(binlogs.created(files.get(0).name()));
        if (time.isBefore(oldest)) {
            throw StartFinder.incorrect(
                    "%s is before the start of the binlog, which is %s".formatted(time, oldest),
                    "Use \"initial\", or \"earliest\" for all that the binlog still holds.");
        }
        int low = 0;
        for (int high = files.size() - 1; low < high; ) {
            int middle = (low + high + 1) / 2;
            if (binlogs.created(files.get(middle).name()) < time.getEpochSecond()) {
                low = middle;
            } else {
                high = middle - 1;
            }
        }
        return files.get(low).name();
    }
}
