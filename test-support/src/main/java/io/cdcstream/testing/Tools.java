package io.cdcstream.testing;

import java.io.IOException;
import java.nio.file.Path;
import java.util.Arrays;
import java.util.stream.Stream;
import org.opentest4j.TestAbortedException;

/** Programs that a few tests use, and that not every machine has. */
public final class Tools {
    private Tools() {}

    /** The first of these that is on the PATH. Without any, the test is skipped, or fails under CDC_TEST_STRICT. */
    public static Path require(String... names) {
        return Arrays.stream(names)
                .flatMap(name -> Commands.find(name).stream())
                .findFirst()
                .orElseThrow(() -> {
                    String message = names[0] + " is not on the PATH";
                    if (Settings.strict()) {
                        return new IllegalStateException(message);
                    }
                    return new TestAbortedException(message);
                });
    }

    /** Gives what the tool printed, or throws with that if it fails. */
    public static String run(String name, String... arguments) throws IOException {
        return Commands.run(Stream.concat(Stream.of(require(name).toString()), Arrays.stream(arguments))
                .toList());
    }
}
