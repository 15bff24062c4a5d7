package io.cdcstream.testing;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.io.File;
import java.io.IOException;
import java.net.URISyntaxException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;

/** Command lines for running one of the project's modules in a JVM of its own, with this JVM's JDK. */
public final class ChildJvm {
    private static final int LOG_CHARACTERS_SHOWN = 4000;

    private ChildJvm() {}

    /** A program of the JDK, such as {@code java} or {@code keytool}. */
    public static String program(String name) {
        return Path.of(System.getProperty("java.home"), "bin", name).toString();
    }

    public static List<String> command(List<String> options, String classPath, String mainClass, String... arguments) {
        List<String> command = new ArrayList<>(List.of(program("java")));
        command.addAll(options);
        command.addAll(List.of("-cp", classPath, mainClass));
        command.addAll(List.of(arguments));
        return List.copyOf(command);
    }

    /** A module's classes or jar, and the libraries that its build listed beside them. */
    public static String classPath(Path built) throws IOException {
        return built + File.pathSeparator + Files.readString(built.resolveSibling("classpath.txt"));
    }

    /** That of the module which holds the class. */
    public static String classPathOf(Class<?> member) throws IOException {
        try {
            return classPath(Path.of(
                    member.getProtectionDomain().getCodeSource().getLocation().toURI()));
        } catch (URISyntaxException e) {
            throw new IOException(e);
        }
    }

    /** The last of what a child wrote, without stack frames. */
    public static String endOfLog(Path log) throws IOException {
        String logged = new String(Files.readAllBytes(log), UTF_8).replaceAll("(?m)^\\s+(at |\\.\\.\\. ).*\\R", "");
        return logged.substring(Math.max(0, logged.length() - LOG_CHARACTERS_SHOWN));
    }
}
