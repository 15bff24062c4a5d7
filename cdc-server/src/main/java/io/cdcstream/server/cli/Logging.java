package io.cdcstream.server.cli;

import java.util.logging.LogManager;
import org.slf4j.ILoggerFactory;
import org.slf4j.IMarkerFactory;
import org.slf4j.event.Level;
import org.slf4j.helpers.BasicMarkerFactory;
import org.slf4j.helpers.NOPMDCAdapter;
import org.slf4j.spi.MDCAdapter;
import org.slf4j.spi.SLF4JServiceProvider;

/** Sets up the log on standard error. Public only for SLF4J. */
public final class Logging implements SLF4JServiceProvider {
    private static volatile Detail detail = Detail.INFO;

    /** The values of {@code --log-level}. */
    enum Detail {
        ERROR(Level.ERROR),
        WARN(Level.WARN),
        INFO(Level.INFO),
        DEBUG(Level.DEBUG),
        ALL(Level.DEBUG);

        private final Level least;

        Detail(Level least) {
            this.least = least;
        }
    }

    /** Must come before the first logger is made. */
    static void start(Detail initial) {
        show(initial);
        LogManager.getLogManager().reset();
        System.getProperties().putIfAbsent("slf4j.provider", Logging.class.getName());
        System.getProperties().putIfAbsent("slf4j.internal.verbosity", "WARN");
    }

    static void show(Detail wanted) {
        detail = wanted;
    }

    /** Libraries log connection settings and failures that we report ourselves, so they are silent unless asked. */
    static boolean shows(Level level, boolean isOurs) {
        Detail now = detail;
        return isOurs ? level.toInt() >= now.least.toInt() : now == Detail.ALL && level.toInt() >= Level.INFO.toInt();
    }

    @Override
    public ILoggerFactory getLoggerFactory() {
        return LineLogger::new;
    }

    @Override
    public IMarkerFactory getMarkerFactory() {
        return new BasicMarkerFactory();
    }

    @Override
    public MDCAdapter getMDCAdapter() {
        return new NOPMDCAdapter();
    }

    @Override
    public String getRequestedApiVersion() {
        return "2.0.99";
    }

    @Override
    public void initialize() {}
}
