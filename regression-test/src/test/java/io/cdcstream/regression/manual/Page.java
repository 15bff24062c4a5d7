package io.cdcstream.regression.manual;

import io.cdcstream.regression.Build;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.HashSet;
import java.util.List;
import java.util.Locale;
import java.util.Set;
import java.util.regex.Pattern;
import java.util.stream.Stream;

/** A Markdown file of the manual, named by its path in the checkout. */
record Page(String name, String text) {
    private static final Pattern BLOCK =
            Pattern.compile("(?ms)^(?: *<!-- not run: ([^\\n]+) -->\\n)?( *)```([^\\n]*)\\n(.*?)^ *```$");
    private static final Pattern HEADING = Pattern.compile("(?m)^#+ (.+)$");
    private static final Pattern CODE = Pattern.compile("`([^`]+)`");
    private static final Pattern LINK = Pattern.compile("]\\(([^)]+)\\)");

    /** A fenced block. {@code whyNotRun} is null unless a comment {@code <!-- not run: why -->} comes just before it. */
    record Block(String place, String language, String text, String whyNotRun) {}

    static Page of(String name) {
        try {
            return new Page(name, Files.readString(Build.CHECKOUT.resolve(name)).replace("\r\n", "\n"));
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }

    static List<Page> all() throws IOException {
        try (Stream<Path> top = Files.list(Build.CHECKOUT);
                Stream<Path> docs = Files.walk(Build.CHECKOUT.resolve("docs"))) {
            return Stream.concat(
                            top.filter(file -> file.getFileName().toString().startsWith("README")), docs)
                    .map(file -> Build.CHECKOUT.relativize(file).toString())
                    .filter(name -> name.endsWith(".md"))
                    .sorted()
                    .map(Page::of)
                    .toList();
        }
    }

    List<Block> blocks() {
        return BLOCK.matcher(text)
                .results()
                .map(found -> new Block(
                        name + ":" + (text.substring(0, found.start()).lines().count() + 1),
                        found.group(3),
                        found.group(4).indent(-found.group(2).length()),
                        found.group(1)))
                .toList();
    }

    List<Block> blocks(String language) {
        return blocks().stream()
                .filter(block -> block.language().equals(language))
                .toList();
    }

    List<String> inlineCode() {
        return firstGroups(CODE, prose());
    }

    List<String> links() {
        return firstGroups(LINK, CODE.matcher(prose()).replaceAll(""));
    }

    /** As GitHub makes them from the headings. */
    Set<String> anchors() {
        Set<String> anchors = new HashSet<>();
        for (String heading : firstGroups(HEADING, prose())) {
            String anchor = heading.toLowerCase(Locale.ROOT)
                    .replaceAll("[^\\p{L}\\p{N}_ -]", "")
                    .replace(' ', '-');
            String unique = anchor;
            for (int repeat = 1; !anchors.add(unique); repeat++) {
                unique = anchor + "-" + repeat;
            }
        }
        return anchors;
    }

    private String prose() {
        return BLOCK.matcher(text).replaceAll("");
    }

    private static List<String> firstGroups(Pattern pattern, String text) {
        return pattern.matcher(text).results().map(found -> found.group(1)).toList();
    }

    @Override
    public String toString() {
        return name;
    }
}
