package io.cdcstream.peer;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.debezium.engine.ChangeEvent;
import io.debezium.engine.DebeziumEngine;
import io.debezium.engine.format.Json;
import java.io.BufferedOutputStream;
import java.io.BufferedReader;
import java.io.FileDescriptor;
import java.io.FileOutputStream;
import java.io.IOException;
import java.io.InputStreamReader;
import java.io.PrintStream;
import java.io.StringReader;
import java.io.Writer;
import java.util.Properties;
import java.util.stream.Collectors;

/**
 * The child JVM. It reads Debezium's properties from standard input up to an empty line, prints each change event as a
 * line of JSON, and ends when its input does, so it cannot outlive its parent.
 */
final class DebeziumMain {
    private DebeziumMain() {}

    public static void main(String[] arguments) throws IOException {
        BufferedReader input = new BufferedReader(new InputStreamReader(System.in, UTF_8));
        Properties properties = new Properties();
        properties.load(new StringReader(
                input.lines().takeWhile(line -> !line.isEmpty()).collect(Collectors.joining("\n"))));
        PrintStream events = new PrintStream(
                new BufferedOutputStream(new FileOutputStream(FileDescriptor.out), 1 << 16), false, UTF_8);
        System.setOut(System.err);

        DebeziumEngine<ChangeEvent<String, String>> engine = DebeziumEngine.create(Json.class)
                .using(properties)
                .notifying((batch, committer) -> {
                    for (ChangeEvent<String, String> event : batch) {
                        if (event.value() != null) {
                            events.println(event.value());
                        }
                        committer.markProcessed(event);
                    }
                    events.flush();
                    committer.markBatchFinished();
                })
                .using((success, message, failure) -> {
                    System.err.println(message);
                    Runtime.getRuntime().halt(success ? 0 : 1);
                })
                .build();
        new Thread(engine, "debezium").start();
        input.transferTo(Writer.nullWriter());
        Runtime.getRuntime().halt(0);
    }
}
