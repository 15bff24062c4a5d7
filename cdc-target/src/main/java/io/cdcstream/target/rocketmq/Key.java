package io.cdcstream.target.rocketmq;

import io.cdcstream.sql.KeyValues;
import io.cdcstream.sql.Masking;
import io.cdcstream.sql.Report;
import java.util.Locale;
import java.util.Map;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/** Every key of {@code TO ROCKETMQ (...)}. Validation and the test of the manual's page both walk these. */
enum Key {
    NAME_SERVER(
            null,
            "HOST(?:\\s*[;,]\\s*HOST)*+\\s*[;,]?"
                    .replace("HOST", "(?:[\\w.-]++|\\[[0-9a-f:.]++])(?::PORT\\b)?")
                    .replace("PORT", "(?:[1-9]\\d{0,3}|[1-5]\\d{4}|6[0-4]\\d{3}|65[0-4]\\d{2}|655[0-2]\\d|6553[0-5])"),
            "host:port, or several with ; between them, as in mq1:9876;mq2:9876"),
    TOPIC(
            null,
            "(?!%RETRY%|%DLQ%|rmq_sys_)[\\w%|-]{1,127}",
            "up to 127 letters, digits and % | _ -, other than a name of RocketMQ's own"),
    FORMAT("debezium-json", "(debezium|canal)(-json)?", "debezium-json or canal-json"),
    ORDER("key", "key|table", "key or table"),
    TEMPORAL_FORMAT("sql", "sql|epoch", "sql or epoch"),
    INCLUDE_SCHEMA_CHANGES("false", "true|false", "true or false"),
    QUEUES("8", "[1-9]\\d{0,2}", "a number from 1 to 999"),
    CLUSTER("", ".+", "the name of a cluster of brokers"),
    MAX_MESSAGE_BYTES("", "[1-9]\\d{3,8}", "the brokers' maxMessageSize, from 1000 to 999999999"),
    ACCESS_KEY("", ".+", "the name of an account of the brokers"),
    SECRET_KEY("", "(?s).+", "the account's secret key"),
    SECRET_KEY_ENV("", "(?-i)CDC_SECRET_\\w+", "the name of an environment variable that begins with CDC_SECRET_");

    private static final int LONGEST_VALUE_SHOWN = 200;

    private final @Nullable String fallback;
    private final Pattern valid;
    private final String wanted;

    /**
     * @param fallback null if the key is required, and empty if it has no default
     * @param wanted completes the sentence "Give ..."
     */
    Key(@Nullable String fallback, String valid, String wanted) {
        this.fallback = fallback;
        this.valid = Pattern.compile(valid, Pattern.CASE_INSENSITIVE);
        this.wanted = wanted;
    }

    /** The given value or the default. What is wrong goes into the report. */
    String valueIn(Map<String, String> given, Report report) {
        String text = given.getOrDefault(toString(), "");
        text = this == SECRET_KEY ? text : KeyValues.strip(text);
        if (text.isEmpty() && fallback != null) {
            return fallback;
        }
        if (text.isEmpty()) {
            report.refuse(this + " is required.", "Give " + wanted + ".");
        } else if (!valid.matcher(text).matches()) {
            report.refuse("Invalid value for key '%s': %s.".formatted(this, shown(text)), "Give " + wanted + ".");
        }
        return text;
    }

    private String shown(String text) {
        if (this == ACCESS_KEY || this == SECRET_KEY_ENV || text.contains("@")) {
            return Masking.MASK;
        }
        return text.length() > LONGEST_VALUE_SHOWN ? text.substring(0, LONGEST_VALUE_SHOWN) + "..." : text;
    }

    @Override
    public String toString() {
        return name().toLowerCase(Locale.ROOT);
    }
}
