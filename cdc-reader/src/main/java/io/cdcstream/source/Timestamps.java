package io.cdcstream.source;

import io.cdcstream.error.CdcException;
import io.cdcstream.error.ErrorCode;
import java.time.DateTimeException;
import java.time.Duration;
import java.time.Instant;
import java.time.LocalDate;
import java.time.LocalDateTime;
import java.time.OffsetDateTime;
import java.time.ZoneId;
import java.util.Map;

/** The time in the offset {@code {"timestamp":...}}. */
public final class Timestamps {
    public static final String FIELD = "timestamp";
    /** How far a time may lie ahead of the source's clock. */
    public static final Duration CLOCK_SKEW = Duration.ofSeconds(5);

    /** As seconds this is the year 5138, and as milliseconds 1973. */
    private static final long FIRST_MILLIS = 100_000_000_000L;

    private Timestamps() {}

    /** The zone is for a time that names none. */
    public static Instant parse(Map<String, String> fields, ZoneId zone) {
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
}
