package io.cdcstream.server.cli;

import java.util.Map;
import java.util.logging.LogManager;

/** Sets up the log on standard error. System properties given to the JVM take precedence. */
final class Logging {
    private static final String PREFIX = "org.slf4j.simpleLogger.";

    private Logging() {}

    /** Must come before the first logger is made. */
    static void start(String ownLevel) {
        // Libraries log connection settings and failures that we report ourselves, so they stay silent.
        LogManager.getLogManager().reset();
        Map.of(
                        "defaultLogLevel", "off",
                        "log.io.cdcstream", ownLevel,
                        "showDateTime", "true",
                        "dateTimeFormat", "yyyy-MM-dd HH:mm:ss",
                        "showThreadName", "false",
                        "showShortLogName", "true")
                .forEach((key, value) -> System.getProperties().putIfAbsent(PREFIX + key, value));
    }
}
