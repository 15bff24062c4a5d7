package io.cdcstream.udtf;

import static java.util.stream.Collectors.joining;

import com.fasterxml.jackson.core.type.TypeReference;
import com.fasterxml.jackson.databind.ObjectMapper;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.lang.reflect.InvocationTargetException;
import java.lang.reflect.Method;
import java.net.URL;
import java.net.URLClassLoader;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;

/** Loads the built jar as one query on a Doris backend does: parent first, under other versions of our libraries. */
final class Backend implements AutoCloseable {
    static final Path JAR = Path.of("target/cdc-stream-udtf.jar");
    static final ClassLoader LIBRARIES = libraries();
    static final ObjectMapper JSON = new ObjectMapper();

    final URLClassLoader loader = new URLClassLoader(new URL[] {url(JAR)}, LIBRARIES);

    List<Map<String, Object>> changes(Map<String, Object> properties, Integer maxRows) {
        return parse(evaluate("CdcChanges", json(properties), maxRows));
    }

    List<String> splits(Map<String, Object> properties) {
        return evaluate("CdcSplits", json(properties));
    }

    List<Map<String, Object>> snapshot(Map<String, Object> properties, String split) {
        return parse(evaluate("CdcSnapshot", json(properties), split));
    }

    @SuppressWarnings("unchecked")
    List<String> evaluate(String className, Object... arguments) {
        try {
            Class<?> function = loader.loadClass("io.cdcstream.udtf." + className);
            Method evaluate = Stream.of(function.getMethods())
                    .filter(method ->
                            method.getName().equals("evaluate") && method.getParameterCount() == arguments.length)
                    .findFirst()
                    .orElseThrow();
            return (ArrayList<String>) evaluate.invoke(function.getConstructor().newInstance(), arguments);
        } catch (InvocationTargetException e) {
            throw (RuntimeException) e.getCause();
        } catch (ReflectiveOperationException e) {
            throw new AssertionError(e);
        }
    }

    static String json(Map<String, Object> properties) {
        return JSON.valueToTree(properties).toString();
    }

    static List<Map<String, Object>> parse(List<String> rows) {
        try {
            return JSON.readValue(rows.stream().collect(joining(",", "[", "]")), new TypeReference<>() {});
        } catch (IOException e) {
            throw new AssertionError(e);
        }
    }

    /** Runs the work with a limit of the backend changed. */
    static void withLimit(String name, long value, Runnable work) {
        System.setProperty("cdcstream.udtf." + name, Long.toString(value));
        try {
            work.run();
        } finally {
            System.clearProperty("cdcstream.udtf." + name);
        }
    }

    @Override
    public void close() throws IOException {
        loader.close();
    }

    private static ClassLoader libraries() {
        try (Stream<Path> jars = Files.list(Path.of("target/backend-libraries"))) {
            return new URLClassLoader(jars.map(Backend::url).toArray(URL[]::new), ClassLoader.getPlatformClassLoader());
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }

    private static URL url(Path file) {
        try {
            return file.toUri().toURL();
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }
}
