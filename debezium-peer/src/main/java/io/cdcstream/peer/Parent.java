package io.cdcstream.peer;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.io.BufferedReader;
import java.io.IOException;
import java.io.InputStreamReader;
import java.io.StringReader;
import java.io.StringWriter;
import java.io.Writer;
import java.util.Properties;
import java.util.stream.Collectors;

/** Hands settings to a child JVM on its standard input, which keeps passwords off its command line. */
public final class Parent {
    private Parent() {}

    public static void tell(Process child, Properties settings) throws IOException {
        StringWriter text = new StringWriter();
        settings.store(text, null);
        Writer input = child.outputWriter(UTF_8);
        input.write(text + "\n");
        input.flush();
    }

    /** In the child, which from then on ends when its input does, and so cannot outlive its parent. */
    static Properties listen() throws IOException {
        BufferedReader input = new BufferedReader(new InputStreamReader(System.in, UTF_8));
        Properties settings = new Properties();
        settings.load(new StringReader(
                input.lines().takeWhile(line -> !line.isEmpty()).collect(Collectors.joining("\n"))));
        new Thread(() -> haltAtEndOf(input), "parent").start();
        return settings;
    }

    private static void haltAtEndOf(BufferedReader input) {
        try {
            input.transferTo(Writer.nullWriter());
        } catch (IOException e) {
            System.err.println(e);
        }
        Runtime.getRuntime().halt(0);
    }
}
