package io.cdcstream.target.embedded.dialect;

import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Set;
import java.util.regex.Pattern;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;

/** Holds the manual and the tables of cases to the declared functions. */
class FunctionListTest {
    private static final Pattern CALL = Pattern.compile("\\b([a-z][a-z0-9_]*)\\(");

    @Test
    void theManualListsExactlyTheDeclaredFunctions() throws IOException {
        String page = Files.readString(Path.of("../docs/functions.md"));
        Stream<String> firstCells = page.substring(page.indexOf("\n## Functions"))
                .lines()
                .filter(line -> line.startsWith("| `"))
                .map(line -> line.substring(0, line.indexOf(" |")));

        assertThat(called(firstCells)).containsExactlyInAnyOrderElementsOf(Builtins.names());
    }

    @Test
    void everyFunctionHasACaseWithAnAnswer() {
        Stream<String> cases = Stream.of("functions.txt", "queries.txt")
                .flatMap(TestEngine::cases)
                .filter(line -> !line.get(1).startsWith("ERROR"))
                .map(line -> line.get(0));

        assertThat(called(cases)).containsAll(Builtins.names());
    }

    private static Set<String> called(Stream<String> texts) {
        return texts.flatMap(text -> CALL.matcher(text).results())
                .map(found -> found.group(1))
                .collect(Collectors.toSet());
    }
}
