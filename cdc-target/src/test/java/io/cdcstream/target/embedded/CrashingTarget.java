package io.cdcstream.target.embedded;

import io.cdcstream.change.Batch;
import io.cdcstream.error.CdcException;
import io.cdcstream.error.ErrorCode;
import io.cdcstream.job.target.Rejects;
import io.cdcstream.job.target.Sink;
import io.cdcstream.job.target.Target;
import java.lang.reflect.InvocationTargetException;
import java.lang.reflect.Method;
import java.lang.reflect.Proxy;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.function.Supplier;

/**
 * Stands for a process that dies right after each DDL statement on the target, and if asked, also right before and right
 * after each commit that records something about the job's tables. Until it is revived, nothing reaches the target.
 */
final class CrashingTarget {
    private final Target real;
    private final Set<Object> statements = ConcurrentHashMap.newKeySet();
    private final AtomicInteger attempts = new AtomicInteger();
    private volatile boolean armed;
    private volatile boolean atCommits;
    private volatile boolean dead;
    private volatile boolean diedBeforeCommit;
    private volatile String catalog = "";

    CrashingTarget(Target real) {
        this.real = real;
    }

    void arm(boolean alsoAtCommits) {
        armed = true;
        atCommits = alsoAtCommits;
    }

    /** Each connects to the log anew. */
    int attempts() {
        return attempts.get();
    }

    boolean isDead() {
        return dead;
    }

    void revive() {
        dead = false;
    }

    Target target() {
        return (Target) Proxy.newProxyInstance(
                getClass().getClassLoader(),
                new Class<?>[] {Target.class},
                (proxy, method, arguments) -> call(method, arguments));
    }

    private Object call(Method method, Object[] arguments) throws Throwable {
        dieIf(dead && !Set.of("warnings", "interrupt").contains(method.getName()));
        attempts.addAndGet(method.getName().equals("settle") ? 1 : 0);
        try {
            Object result = method.invoke(real, arguments);
            dieIf(armed
                    && Set.of("alterTable", "createTable").contains(method.getName())
                    && statements.add(arguments[arguments.length - 1]));
            return result instanceof Sink sink ? crashing(sink) : result;
        } catch (InvocationTargetException e) {
            throw e.getCause();
        }
    }

    private Sink crashing(Sink sink) {
        return new Sink() {
            private String next;

            @Override
            public void apply(Batch batch, Rejects rejects, Supplier<String> state) {
                dieIf(dead);
                sink.apply(batch, rejects, () -> {
                    String text = state.get();
                    next = text.replaceAll(".*\"catalog\":\"(\\w+)\".*", "$1");
                    if (atCommits && !next.equals(catalog)) {
                        diedBeforeCommit = !diedBeforeCommit;
                        dieIf(diedBeforeCommit);
                    }
                    return text;
                });
                boolean recorded = !next.equals(catalog);
                catalog = next;
                dieIf(atCommits && recorded);
            }

            @Override
            public void close() {
                sink.close();
            }
        };
    }

    private void dieIf(boolean due) {
        if (due) {
            dead = true;
            throw new CdcException(ErrorCode.TARGET_UNAVAILABLE, "The process has died.", "");
        }
    }
}
