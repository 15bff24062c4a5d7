package io.cdcstream.udtf.engine;

import com.mysql.cj.jdbc.AbandonedConnectionCleanupThread;
import io.cdcstream.error.CdcException;
import io.cdcstream.tvf.SourceType;
import java.lang.invoke.MethodHandle;
import java.lang.invoke.MethodHandles;
import java.lang.reflect.Field;
import java.lang.runtime.ObjectMethods;
import java.security.Provider;
import java.security.Security;
import java.sql.Driver;
import java.sql.SQLException;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.Set;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;
import org.postgresql.util.LazyCleanerImpl;

/**
 * The engine as the plugin's jar runs it. Nothing tells a plugin that it is unloaded, so the JDBC drivers may keep no
 * thread and no entry in a registry of the JVM. That changes their static state: never use this outside the jar.
 */
public final class IsolatedCalls implements Function<List<String>, ArrayList<String>> {
    private static final HeldResults HELD = new HeldResults();
    private static final Set<SourceType> TAMED = new HashSet<>();

    /** Takes the function's name, its properties and its other argument. */
    @Override
    @SuppressWarnings("NonApiType")
    public ArrayList<String> apply(List<String> request) {
        CallLimits limits = CallLimits.ofSystem();
        HELD.checkRoom(limits);
        try {
            Calls calls = new Calls(limits, IsolatedCalls::tamedDriver);
            return HELD.track(new ArrayList<>(calls.run(request.get(0), request.get(1), request.get(2))));
        } finally {
            tidy();
            forgetRecordTypes();
        }
    }

    private static synchronized Driver tamedDriver(SourceType type) {
        try {
            if (!TAMED.contains(type)) {
                switch (type) {
                    case MYSQL -> stopMySqlCleaner();
                    case POSTGRES -> stopPostgresCleaner();
                    case MONGODB -> throw new IllegalArgumentException("MongoDB has no JDBC driver");
                }
                TAMED.add(type);
            }
            return Calls.bundledDriver(type);
        } catch (ReflectiveOperationException | SQLException e) {
            throw CdcException.from(e);
        } catch (InterruptedException e) {
            throw CdcException.interrupted(e);
        }
    }

    /** Both drivers' cleaners only close connections that were forgotten, and a call closes all of its own. */
    private static void stopMySqlCleaner() throws ReflectiveOperationException, InterruptedException {
        Field field = AbandonedConnectionCleanupThread.class.getDeclaredField("threadRef");
        field.setAccessible(true);
        Thread cleaner = (Thread) field.get(null);
        AbandonedConnectionCleanupThread.uncheckedShutdown();
        if (cleaner != null) {
            cleaner.join();
        }
    }

    private static void stopPostgresCleaner() throws ReflectiveOperationException, SQLException {
        org.postgresql.Driver.deregister();
        // It then never starts its thread, which would stay for 30 seconds.
        setInPostgresCleaner("threadRunning", true);
    }

    private static synchronized void tidy() {
        for (Provider provider : Security.getProviders()) {
            if (IsolatedCalls.class.getClassLoader().equals(provider.getClass().getClassLoader())) {
                Security.removeProvider(provider.getName());
            }
        }
        try {
            if (TAMED.contains(SourceType.POSTGRES)) {
                // The list of connections to watch, which aborted ones never leave.
                setInPostgresCleaner("first", null);
            }
        } catch (ReflectiveOperationException e) {
            throw CdcException.from(e);
        }
    }

    /**
     * Java 17 remembers the last component type for which it linked a record's equals, hashCode and toString, and with
     * it that type's class loader (JDK-8078641). Linking them for String takes that place.
     */
    private static void forgetRecordTypes() {
        MethodHandle component = MethodHandles.identity(String.class);
        try {
            for (String method : List.of("equals", "hashCode", "toString")) {
                ObjectMethods.bootstrap(
                        MethodHandles.lookup(), method, MethodHandle.class, String.class, "text", component);
            }
        } catch (Throwable e) {
            throw CdcException.from(e);
        }
    }

    private static void setInPostgresCleaner(String name, @Nullable Object value) throws ReflectiveOperationException {
        Field field = LazyCleanerImpl.class.getDeclaredField(name);
        field.setAccessible(true);
        LazyCleanerImpl cleaner = LazyCleanerImpl.getInstance();
        synchronized (cleaner) {
            field.set(cleaner, value);
        }
    }
}
