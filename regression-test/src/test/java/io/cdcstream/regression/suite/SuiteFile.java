package io.cdcstream.regression.suite;

import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.regex.Pattern;

/** A parsed {@code .test} file. The format is in docs/testing.md. */
record SuiteFile(String name, List<SourceChoice> sources, List<Step> steps) {
    /** A source to run the file against; with settings, it is a private server. */
    record SourceChoice(String type, List<String> settings) {}

    /** One record: the words of its first line, its SQL, and the lines after {@code ----}. */
    record Step(int line, Optional<String> onlyIf, List<String> words, String sql, List<String> expected) {
        String kind() {
            return words.get(0);
        }

        Step with(String variable, String value) {
            String mark = "${" + variable + "}";
            List<String> lines =
                    expected.stream().map(text -> text.replace(mark, value)).toList();
            return new Step(line, onlyIf, words, sql.replace(mark, value), lines);
        }
    }

    private static final Pattern HEADER = Pattern.compile(String.join(
            "|",
            "statement (ok|error|warning)( source)?",
            "query( source)?( eventually)?( contains)?",
            "let \\w+(,\\w+)*( source)?",
            "require \\w+",
            "restart( kill)?",
            "source (mysql|postgres|mongodb)( \\S+)*",
            "foreach \\w+( \\S+)+",
            "endloop"));

    static SuiteFile parse(String name, String text) {
        List<SourceChoice> sources = new ArrayList<>();
        List<Step> steps = new ArrayList<>();
        Step loop = null;
        List<Step> body = new ArrayList<>();
        for (Step step : records(name, text.lines().toList())) {
            List<String> words = step.words();
            if (step.kind().equals("source")) {
                sources.add(new SourceChoice(words.get(1), words.subList(2, words.size())));
            } else if (step.kind().equals("foreach")) {
                check(loop == null, name, step.line(), "loops do not nest");
                loop = step;
            } else if (step.kind().equals("endloop")) {
                check(loop != null, name, step.line(), "endloop without foreach");
                String variable = loop.words().get(1);
                for (String value : loop.words().subList(2, loop.words().size())) {
                    body.forEach(repeated -> steps.add(repeated.with(variable, value)));
                }
                body.clear();
                loop = null;
            } else {
                (loop == null ? steps : body).add(step);
            }
        }
        check(loop == null, name, loop == null ? 0 : loop.line(), "foreach without endloop");
        check(!steps.isEmpty(), name, 1, "the file has no records");
        return new SuiteFile(name, sources, steps);
    }

    private static List<Step> records(String name, List<String> lines) {
        List<Step> steps = new ArrayList<>();
        Optional<String> onlyIf = Optional.empty();
        int next = 0;
        while (next < lines.size()) {
            String header = lines.get(next++).strip();
            if (header.isEmpty() || header.startsWith("#")) {
                continue;
            }
            List<String> words = List.of(header.split(" "));
            if (header.matches("onlyif (mysql|postgres|mongodb)")) {
                onlyIf = Optional.of(words.get(1));
                continue;
            }
            int line = next;
            check(HEADER.matcher(header).matches(), name, line, "not a record: " + header);
            boolean hasSql = Set.of("statement", "query", "let").contains(words.get(0));
            while (hasSql && next < lines.size() && !lines.get(next).isBlank()) {
                next++;
            }
            List<String> block = lines.subList(line, next);
            int divider = block.indexOf("----");
            boolean expects = header.matches("(query|statement (error|warning)).*");
            check(expects == divider >= 0, name, line, expects ? "---- is missing" : "---- is out of place");
            String sql = String.join("\n", expects ? block.subList(0, divider) : block);
            List<String> expected = expects ? block.subList(divider + 1, block.size()) : List.of();
            boolean mayBeEmpty = !expects || (words.get(0).equals("query") && !words.contains("contains"));
            check(mayBeEmpty || !expected.isEmpty(), name, line, "nothing is expected");
            steps.add(new Step(line, onlyIf, words, sql, expected));
            onlyIf = Optional.empty();
        }
        return steps;
    }

    private static void check(boolean holds, String name, int line, String problem) {
        if (!holds) {
            throw new IllegalArgumentException(name + ":" + line + ": " + problem);
        }
    }
}
