package io.cdcstream.job;

import io.cdcstream.sql.KeyValues;
import io.cdcstream.sql.Report;
import io.cdcstream.tvf.OnTruncate;
import java.time.Duration;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * The PROPERTIES of a job.
 *
 * @param maxRowsPerSecond 0 for no limit
 * @param maxFilterRatio the share of rows that may be dropped because they do not fit
 */
record JobProperties(Duration maxInterval, Duration maxLag, int maxRowsPerSecond, double maxFilterRatio) {
    private static final String MAX_INTERVAL = "max_interval";
    private static final String MAX_LAG = "max_lag";
    private static final String MAX_ROWS_PER_SECOND = "max_rows_per_second";
    private static final String SESSION = "session.";

    /** Doris takes these, and they change nothing here. */
    private static final List<String> WITHOUT_EFFECT = List.of(
            "offset",
            "compute_group",
            "s3.max_batch_files",
            "s3.max_batch_bytes",
            "session.insert_timeout",
            "session.query_timeout",
            "session.exec_mem_limit",
            "session.insert_visible_timeout_ms",
            "session.parallel_pipeline_task_num",
            "session.workload_group",
            "session.enable_profile");

    /** Doris can be told to drop or change rows that do not fit. */
    private static final List<String> ABOUT_BAD_ROWS =
            List.of("session.insert_max_filter_ratio", "session.enable_insert_strict");

    /** From values that have passed {@link #check}. */
    static JobProperties of(Map<String, String> checked) {
        return new JobProperties(
                Duration.ofSeconds(Long.parseLong(checked.getOrDefault(MAX_INTERVAL, "10"))),
                Duration.ofSeconds(Long.parseLong(checked.getOrDefault(MAX_LAG, "60"))),
                Integer.parseInt(checked.getOrDefault(MAX_ROWS_PER_SECOND, "0")),
                0);
    }

    static Map<String, String> check(KeyValues given, Report report) {
        List<String> known = Stream.of(List.of(MAX_INTERVAL, MAX_LAG, MAX_ROWS_PER_SECOND), WITHOUT_EFFECT, ABOUT_BAD_ROWS)
                .flatMap(List::stream)
                .toList();
        Map<Boolean, List<Map.Entry<String, String>>> bySession = given.entries().stream()
                .collect(Collectors.partitioningBy(
                        entry -> KeyValues.normalize(entry.getKey()).startsWith(SESSION)));
        Map<String, String> values = new LinkedHashMap<>();
        bySession.forEach((session, entries) -> values.putAll(new KeyValues(entries)
                .check(known, session ? "Invalid session variable" : "Invalid properties: unknown key", report)));
        values.replaceAll((key, value) -> KeyValues.strip(value));
        values.forEach((key, value) -> {
            if (WITHOUT_EFFECT.contains(key)) {
                report.warn("The job property %s has no effect.".formatted(key));
            } else if (ABOUT_BAD_ROWS.contains(key)) {
                report.warn(
                        "The job property %s has no effect: a row that does not fit pauses the job.".formatted(key));
            } else if (key.equals(MAX_ROWS_PER_SECOND)) {
                if (!value.matches("0*[0-9]{1,9}")) {
                    report.refuse(
                            "Invalid value for key '%s': %s.".formatted(key, value),
                            "Give a whole number of rows, or 0 for no limit.");
                }
            } else if (!value.matches("0*[1-9][0-9]{0,8}")) {
                report.refuse(
                        "Invalid value for key '%s': %s.".formatted(key, value),
                        "Give a whole number of seconds, at least 1 and without a unit.");
            }
        });
        return values;
    }

    /** The PROPERTIES of RESUME JOB. */
    record Decisions(@Nullable OnTruncate onTruncate, Map<String, String> forTarget) {}

    static Decisions decisions(KeyValues given, Set<String> ofTarget) {
        Report report = new Report();
        List<String> known = Stream.concat(
                        Stream.of("on_truncate"), ofTarget.stream().sorted())
                .toList();
        Map<String, String> values = given.check(known, "Invalid properties: unknown key", report);
        String text = values.remove("on_truncate");
        values.replaceAll((key, value) -> KeyValues.normalize(value));
        Optional<OnTruncate> decision =
                Optional.ofNullable(text).map(KeyValues::strip).flatMap(OnTruncate::named);
        if (text != null && decision.orElse(OnTruncate.STOP) == OnTruncate.STOP) {
            report.refuse("Invalid value for key 'on_truncate': %s.".formatted(text), "Give apply or ignore.");
        }
        report.throwIfRefused();
        return new Decisions(decision.orElse(null), values);
    }
}
