package io.cdcstream.regression.manual;

import static java.util.stream.Collectors.toSet;
import static org.assertj.core.api.Assertions.assertThat;

import io.cdcstream.regression.Build;
import io.cdcstream.regression.manual.Page.Block;
import io.cdcstream.server.cli.Main;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.regex.MatchResult;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.MethodSource;
import picocli.CommandLine;

/** What can be checked of the manual without a server. */
class ManualTextTest {
    private static final Map<String, CommandLine> COMMANDS = new CommandLine(Main.class).getSubcommands();
    private static final Pattern FLAG = Pattern.compile("(?<![\\w-])--[a-z]+(-[a-z]+)*(?![\\w-])");
    private static final Pattern CALL = Pattern.compile("bin/cdc-stream ([a-z][a-z-]*)([^#\\n]*)");

    /** These describe the scripts for developers, which have flags of their own. */
    private static final Set<String> ABOUT_SCRIPTS = Set.of("docs/testing.md", "docs/performance.md");

    private static final Set<String> FLAGS_OF_OTHER_PROGRAMS = Set.of("--force", "--alter-foreign-keys-method");

    static List<Page> pages() throws IOException {
        return Page.all();
    }

    @ParameterizedTest
    @MethodSource("pages")
    void linksLeadToAFileAndAHeading(Page page) {
        assertThat(page.links())
                .filteredOn(link -> !link.startsWith("https://") && !resolves(page, link))
                .isEmpty();
    }

    @Test
    void bothReadmesLinkToEveryOtherPage() throws IOException {
        for (String readme : List.of("README.md", "README.zh-CN.md")) {
            assertThat(Page.of(readme).links())
                    .as(readme)
                    .containsAll(pages().stream()
                            .map(Page::name)
                            .filter(name -> !name.equals(readme))
                            .toList());
        }
    }

    @Test
    void bothReadmesHaveTheSameSql() {
        assertThat(Page.of("README.zh-CN.md").blocks("sql").stream().map(Block::text))
                .containsExactlyElementsOf(Page.of("README.md").blocks("sql").stream()
                        .map(Block::text)
                        .toList());
    }

    /** Under any other name, or none, SQL would escape {@link ManualSqlTest}. */
    @ParameterizedTest
    @MethodSource("pages")
    void blocksNameAKnownLanguage(Page page) {
        assertThat(page.blocks())
                .allSatisfy(block -> assertThat(block.language()).isIn("sql", "sh", "text", "json", "js", "yaml"));
    }

    @ParameterizedTest
    @MethodSource("pages")
    void commandLinesUseTheFlagsOfTheirCommand(Page page) {
        CALL.matcher(page.text().replace("\\\n", " ").replace('`', '\n'))
                .results()
                .forEach(call -> {
                    assertThat(COMMANDS).containsKey(call.group(1));
                    assertThat(flagsIn(call.group(2))).as(call.group()).isSubsetOf(flagsOf(call.group(1)));
                });
    }

    @Test
    void theProseNamesEveryFlagAndNoOther() throws IOException {
        Set<String> named = pages().stream()
                .filter(page -> !ABOUT_SCRIPTS.contains(page.name()))
                .flatMap(page -> page.inlineCode().stream())
                .flatMap(ManualTextTest::flagsIn)
                .filter(flag -> !FLAGS_OF_OTHER_PROGRAMS.contains(flag))
                .collect(toSet());
        assertThat(named)
                .hasSameElementsAs(COMMANDS.keySet().stream()
                        .flatMap(command -> flagsOf(command).stream())
                        .toList());
    }

    private static boolean resolves(Page from, String link) {
        String[] parts = link.split("#", 2);
        Path source = Build.CHECKOUT.resolve(from.name());
        Path file = parts[0].isEmpty() ? source : source.resolveSibling(parts[0]);
        return Files.exists(file)
                && (parts.length == 1 || Page.of(file.toString()).anchors().contains(parts[1]));
    }

    private static Stream<String> flagsIn(String text) {
        return FLAG.matcher(text).results().map(MatchResult::group);
    }

    private static List<String> flagsOf(String command) {
        return COMMANDS.get(command).getCommandSpec().options().stream()
                .map(option -> option.longestName())
                .toList();
    }
}
