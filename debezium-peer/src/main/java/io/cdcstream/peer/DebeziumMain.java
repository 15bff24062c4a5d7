package io.cdcstream.peer;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.debezium.engine.ChangeEvent;
import io.debezium.engine.DebeziumEngine;
import io.debezium.engine.format.Json;
import java.io.BufferedOutputStream;
import java.io.FileDescriptor;
import java.io.FileOutputStream;
import java.io.IOException;
import java.io.PrintStream;
import java.util.Properties;

/** The child JVM of a {@link DebeziumProcess}. It prints each change event as a line of JSON. */
final class DebeziumMain {
    private DebeziumMain() {}

    public static void main(String[] arguments) throws IOException {
        Properties properties = Parent.listen();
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
                .using(DebeziumMain::haltOnFailure)
                .build();
        engine.run();
        Runtime.getRuntime().halt(0);
    }

    static void haltOnFailure(boolean success, String message, Throwable failure) {
        System.err.println(message);
        if (!success) {
            Runtime.getRuntime().halt(1);
        }
    }
}
