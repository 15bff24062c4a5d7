package io.cdcstream.server.cli;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.io.PrintWriter;
import java.io.StringWriter;
import java.time.OffsetDateTime;
import java.time.ZoneId;
import java.time.format.DateTimeFormatter;
import java.util.Locale;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;
import org.slf4j.Marker;
import org.slf4j.event.Level;
import org.slf4j.helpers.LegacyAbstractLogger;
import org.slf4j.helpers.MessageFormatter;

/** Writes each event as one line, stack trace included, so that no name or error text can pass for another event. */
final class LineLogger extends LegacyAbstractLogger {
    private static final long serialVersionUID = 1L;
    private static final DateTimeFormatter TIME =
            DateTimeFormatter.ofPattern("uuuu-MM-dd'T'HH:mm:ss.SSSXXX", Locale.ROOT);
    private static final Pattern LINE_END = Pattern.compile("\\R\\t*+");

    private final boolean isOurs;

    LineLogger(String name) {
        this.name = name;
        this.isOurs = name.startsWith("io.cdcstream.");
    }

    @Override
    protected void handleNormalizedLoggingCall(
            Level level,
            @Nullable Marker marker,
            String pattern,
            Object @Nullable [] arguments,
            @Nullable Throwable failure) {
        StringWriter text = new StringWriter().append(MessageFormatter.basicArrayFormat(pattern, arguments));
        if (failure != null) {
            failure.printStackTrace(new PrintWriter(text.append(": ")));
        }
        String line = String.format(
                Locale.ROOT,
                "%s %-5s %s: %s\n",
                TIME.format(OffsetDateTime.now(ZoneId.systemDefault())),
                level,
                isOurs ? name.substring(name.lastIndexOf('.') + 1) : name,
                Console.harmless(LINE_END.matcher(text.toString().strip()).replaceAll("\\\\n")));
        System.err.writeBytes(line.getBytes(UTF_8));
        System.err.flush();
    }

    @Override
    protected String getFullyQualifiedCallerName() {
        return LineLogger.class.getName();
    }

    @Override
    public boolean isTraceEnabled() {
        return Logging.shows(Level.TRACE, isOurs);
    }

    @Override
    public boolean isDebugEnabled() {
        return Logging.shows(Level.DEBUG, isOurs);
    }

    @Override
    public boolean isInfoEnabled() {
        return Logging.shows(Level.INFO, isOurs);
    }

    @Override
    public boolean isWarnEnabled() {
        return Logging.shows(Level.WARN, isOurs);
    }

    @Override
    public boolean isErrorEnabled() {
        return Logging.shows(Level.ERROR, isOurs);
    }
}
