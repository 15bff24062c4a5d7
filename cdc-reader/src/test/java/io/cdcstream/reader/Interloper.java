package io.cdcstream.reader;

import static org.awaitility.Awaitility.await;

import io.cdcstream.source.LogReader;
import io.cdcstream.source.LogSink;
import io.cdcstream.source.Source;
import io.cdcstream.source.Splitter;
import io.cdcstream.source.TableScanner;
import java.lang.reflect.InvocationTargetException;
import java.lang.reflect.Proxy;
import java.time.Duration;
import java.util.Optional;
import java.util.concurrent.Callable;
import java.util.concurrent.atomic.AtomicInteger;

/** Wraps a source, to act on a snapshot worker's own thread at the points around one split, and to hold the log back. */
final class Interloper {
    enum Point {
        BEFORE_PLANNING,
        BEFORE_READ,
        AFTER_READ,
        /** H, the log's end, has been noted. */
        AFTER_H
    }

    interface Action {
        void at(Point point) throws Exception;
    }

    private interface Call {
        Object proceed() throws Throwable;
    }

    private interface Advice {
        Object around(String method, Object[] arguments, Call call) throws Throwable;
    }

    private final int split;
    private final Action action;
    private final AtomicInteger planned = new AtomicInteger();
    private volatile Thread worker;
    private volatile boolean noted;
    private volatile boolean movedOn;
    private volatile boolean holdingLog;

    /** @param split counted from 1, in the order of planning */
    Interloper(int split, Action action) {
        this.split = split;
        this.action = action;
    }

    void holdLog(boolean held) {
        holdingLog = held;
    }

    /** Whether the worker has handed the split in: it has begun another, or waits for one. */
    boolean splitIsHandedIn() {
        return movedOn || (noted && (worker.getState() == Thread.State.WAITING || !worker.isAlive()));
    }

    Source wrap(Source source) {
        return advise(Source.class, source, (method, arguments, call) -> {
            Object result = call.proceed();
            return switch (method) {
                case "scanner" -> advise(TableScanner.class, (TableScanner) result, this::aroundSplit);
                case "splitter" ->
                    ((Optional<?>) result).map(it -> advise(Splitter.class, (Splitter) it, this::aroundSplit));
                case "logReader" -> advise(LogReader.class, (LogReader) result, this::aroundLog);
                case "logEnd" -> {
                    if (isAtSplit()) {
                        action.at(Point.AFTER_H);
                        noted = true;
                    }
                    yield result;
                }
                default -> result;
            };
        });
    }

    private boolean isAtSplit() {
        return Thread.currentThread() == worker && !noted;
    }

    private Object aroundSplit(String method, Object[] arguments, Call call) throws Throwable {
        movedOn |= Thread.currentThread() == worker && noted;
        if ((method.equals("keyAfter") || method.equals("nextBound")) && planned.incrementAndGet() == split) {
            worker = Thread.currentThread();
            action.at(Point.BEFORE_PLANNING);
        }
        if (!method.equals("read") || !isAtSplit()) {
            return call.proceed();
        }
        action.at(Point.BEFORE_READ);
        Object outcome = call.proceed();
        action.at(Point.AFTER_READ);
        return outcome;
    }

    private Object aroundLog(String method, Object[] arguments, Call call) throws Throwable {
        if (method.equals("run")) {
            arguments[0] = advise(LogSink.class, (LogSink) arguments[0], (name, unused, onSink) -> {
                if (name.equals("begin") && holdingLog) {
                    until(() -> !holdingLog);
                }
                return onSink.proceed();
            });
        }
        return call.proceed();
    }

    static void until(Callable<Boolean> state) {
        await().pollInSameThread()
                .dontCatchUncaughtExceptions()
                .pollDelay(Duration.ZERO)
                .pollInterval(Duration.ofMillis(1))
                .atMost(Duration.ofSeconds(90))
                .until(state);
    }

    private static <T> T advise(Class<T> type, T real, Advice advice) {
        return type.cast(Proxy.newProxyInstance(
                type.getClassLoader(),
                new Class<?>[] {type},
                (proxy, method, arguments) -> advice.around(method.getName(), arguments, () -> {
                    try {
                        return method.invoke(real, arguments);
                    } catch (InvocationTargetException e) {
                        throw e.getCause();
                    }
                })));
    }
}
