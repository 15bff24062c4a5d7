package io.cdcstream.udtf;

import java.io.IOException;
import java.util.ArrayList;
import java.util.List;
import java.util.Objects;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.FutureTask;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/** Passes a call to the engine, which has a class loader of its own. Only types of the JDK cross over. */
final class EngineBridge {
    private static final String ENGINE = "io.cdcstream.udtf.engine.IsolatedCalls";
    /** Lives as long as the backend's loader, so that the calls of one query load and compile the engine once. */
    private static final EngineLoader LOADER = new EngineLoader();

    private EngineBridge() {}

    /** On a new thread, since what libraries leave in thread-local variables would pin the loader to the backend's. */
    @SuppressWarnings("NonApiType")
    static ArrayList<String> call(String function, @Nullable String properties, @Nullable String argument) {
        List<String> request = List.of(function, Objects.toString(properties, ""), Objects.toString(argument, ""));
        FutureTask<ArrayList<String>> task = new FutureTask<>(() -> callEngine(request));
        Thread thread = new Thread(null, task, "cdc-stream-udtf", 0, false);
        thread.setDaemon(true);
        thread.setContextClassLoader(LOADER);
        thread.start();
        boolean interrupted = false;
        try {
            while (true) {
                try {
                    thread.join();
                    return task.get();
                } catch (InterruptedException e) {
                    interrupted = true;
                    thread.interrupt();
                } catch (ExecutionException e) {
                    throw forBackend(Objects.requireNonNullElse(e.getCause(), e));
                }
            }
        } finally {
            if (interrupted) {
                Thread.currentThread().interrupt();
            }
        }
    }

    @SuppressWarnings({"unchecked", "NonApiType"})
    private static ArrayList<String> callEngine(List<String> request) throws IOException, ReflectiveOperationException {
        LOADER.open();
        try {
            Object engine = LOADER.loadClass(ENGINE).getConstructor().newInstance();
            return ((Function<List<String>, ArrayList<String>>) engine).apply(request);
        } finally {
            LOADER.close();
        }
    }

    /** A copy that refers to no class of the engine, for the backend may keep it. */
    private static RuntimeException forBackend(Throwable failure) {
        boolean explained = failure.getClass().getSimpleName().equals("CdcException");
        StringBuilder message =
                new StringBuilder(explained ? String.valueOf(failure.getMessage()) : failure.toString());
        for (Throwable cause = failure.getCause(); !explained && cause != null; cause = cause.getCause()) {
            message.append(", caused by ").append(cause);
        }
        RuntimeException copy = new IllegalStateException(message.toString());
        copy.setStackTrace(failure.getStackTrace());
        return copy;
    }
}
