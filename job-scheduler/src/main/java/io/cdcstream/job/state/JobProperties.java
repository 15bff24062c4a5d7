package io.cdcstream.job.state;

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
public record JobProperties(Duration maxInterval, Duration maxLag, int maxRowsPerSecond, double maxFilterRatio) {
    public static final String OFFSET = "offset";

    private static final String MAX_INTERVAL = "max_interval";
    private static final String MAX_LAG = "max_lag";
    private static final String MAX_ROWS_PER_SECOND = "max_rows_per_second";
    private static final String INSERT_RATIO = "session.insert_max_filter_ratio";
    private static final String INSERT_STRICT = "session.enable_insert_strict";
    private static final String LOAD_RATIO = "load.max_filter_ratio";
    private static final String LOAD_STRICT = "load.strict_mode";

    /** What a value must look like, and how to say so. */
    private enum Form {
        SECONDS("0*[1-9][0-9]{0,8}", "a whole number of seconds, at least 1 and without a unit"),
        ROWS("0*[0-9]{1,9}", "a whole number of rows, or 0 for no limit"),
        RATIO("0|1(\\.0*)?|0?\\.[0-9]{1,15}", "a number from 0 to 1, such as 0.01"),
        FLAG("(?i)true|false", "true or false");

        private final String pattern;
        private final String description;

        Form(String pattern, String description) {
            this.pattern = pattern;
            this.description = description;
        }
    }

    private static final Map<String, Form> FORMS = Map.of(
            MAX_INTERVAL, Form.SECONDS,
            MAX_LAG, Form.SECONDS,
            MAX_ROWS_PER_SECOND, Form.ROWS,
            INSERT_RATIO, Form.RATIO,
            INSERT_STRICT, Form.FLAG,
            LOAD_RATIO, Form.RATIO,
            LOAD_STRICT, Form.FLAG);

    /** Doris takes these, and they change nothing here. */
    private static final List<String> WITHOUT_EFFECT = List.of(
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

    /** From values that have passed {@link #check}. */
    public static JobProperties of(Map<String, String> checked) {
        return new JobProperties(
                Duration.ofSeconds(Long.parseLong(checked.getOrDefault(MAX_INTERVAL, "10"))),
                Duration.ofSeconds(Long.parseLong(checked.getOrDefault(MAX_LAG, "60"))),
                Integer.parseInt(checked.getOrDefault(MAX_ROWS_PER_SECOND, "0")),
                filterRatio(checked));
    }

    /** As in Doris, a strict INSERT drops nothing, and one that is not drops all that it must unless a ratio is given. */
    private static double filterRatio(Map<String, String> checked) {
        String strict = checked.getOrDefault(INSERT_STRICT, "");
        String ratio = checked.getOrDefault(INSERT_RATIO, checked.get(LOAD_RATIO));
        if (Boolean.parseBoolean(strict)) {
            return 0;
        }
        return ratio != null ? Double.parseDouble(ratio) : strict.isEmpty() ? 0 : 1;
    }

    /** The properties of a new job. */
    public static Map<String, String> check(KeyValues given, Report report) {
        Map<String, String> values = check(Map.of(), given, report);
        if (values.containsKey(OFFSET)) {
            report.warn("The job property offset has no effect in CREATE JOB: the parameter of cdc_stream counts.");
        }
        return values;
    }

    /** The earlier properties with the given ones over them. An empty value restores the default. */
    public static Map<String, String> check(Map<String, String> earlier, KeyValues given, Report report) {
        Map<String, String> values = valuesOf(given, report);
        Map<String, String> merged = new LinkedHashMap<>(earlier);
        merged.remove(OFFSET);
        // The two ratios are one setting.
        if (values.containsKey(INSERT_RATIO) || values.containsKey(LOAD_RATIO)) {
            merged.keySet().removeAll(Set.of(INSERT_RATIO, LOAD_RATIO));
        }
        if (values.containsKey(INSERT_RATIO) && values.containsKey(LOAD_RATIO)) {
            report.refuse("%s and %s are both given.".formatted(INSERT_RATIO, LOAD_RATIO), "Keep one.");
        }
        values.forEach((key, value) -> {
            if (value.isEmpty() && earlier.containsKey(key)) {
                merged.remove(key);
            } else {
                checkValue(key, value, report);
                merged.put(key, value);
            }
        });
        if (Boolean.parseBoolean(merged.get(INSERT_STRICT))
                && (merged.containsKey(INSERT_RATIO) || merged.containsKey(LOAD_RATIO))) {
            report.warn("The filter ratio has no effect while %s is true.".formatted(INSERT_STRICT));
        }
        return merged;
    }

    private static Map<String, String> valuesOf(KeyValues given, Report report) {
        List<String> known = Stream.of(FORMS.keySet(), List.of(OFFSET), WITHOUT_EFFECT)
                .flatMap(keys -> keys.stream().sorted())
                .toList();
        Map<Boolean, List<Map.Entry<String, String>>> bySession = given.entries().stream()
                .collect(Collectors.partitioningBy(
                        entry -> KeyValues.normalize(entry.getKey()).startsWith("session.")));
        Map<String, String> values = new LinkedHashMap<>();
        bySession.forEach((session, entries) -> values.putAll(new KeyValues(entries)
                .check(known, session ? "Invalid session variable" : "Invalid properties: unknown key", report)));
        values.replaceAll((key, value) -> KeyValues.strip(value));
        return values;
    }

    private static void checkValue(String key, String value, Report report) {
        Form form = FORMS.get(key);
        if (WITHOUT_EFFECT.contains(key)) {
            report.warn("The job property %s has no effect.".formatted(key));
        } else if (form != null && !value.matches(form.pattern)) {
            report.refuse("Invalid value for key '%s': %s.".formatted(key, value), "Give " + form.description + ".");
        } else if (key.equals(LOAD_STRICT) && !Boolean.parseBoolean(value)) {
            report.warn("%s has no effect: a value that does not fit is never cut or made NULL.".formatted(key));
        }
    }

    /** The PROPERTIES of RESUME JOB. */
    public record Decisions(@Nullable OnTruncate onTruncate, Map<String, String> forTarget) {}

    public static Decisions decisions(KeyValues given, Set<String> ofTarget) {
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
