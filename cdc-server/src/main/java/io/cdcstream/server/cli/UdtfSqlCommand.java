package io.cdcstream.server.cli;

import static java.util.Objects.requireNonNull;

import io.cdcstream.udtf.engine.UdtfSql;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.Callable;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Command;
import picocli.CommandLine.ExitCode;
import picocli.CommandLine.Model.CommandSpec;
import picocli.CommandLine.Option;
import picocli.CommandLine.ParameterException;
import picocli.CommandLine.Parameters;
import picocli.CommandLine.Spec;

@Command(
        name = "udtf-sql",
        description =
                "Prints the Doris statements that declare the plugin's functions and read a source table with them.")
final class UdtfSqlCommand implements Callable<Integer> {
    private static final List<String> PARTS = List.of("functions", "query", "copy", "follow");

    @Spec
    @Nullable
    CommandSpec spec;

    @Parameters(
            arity = "0..1",
            paramLabel = "PROPERTIES.json",
            description = "The parameters of cdc_stream as a JSON object. Without it, only the functions are printed.")
    @Nullable
    Path properties;

    @Option(
            names = "--jar",
            paramLabel = "URL",
            description = "Where every Doris node finds the jar. Default: ${DEFAULT-VALUE}")
    String jar = "file:///opt/cdc-stream/cdc-stream-udtf.jar";

    @Option(names = "--into", paramLabel = "TABLE", description = "The Doris table, if not named like the source's.")
    @Nullable
    String target;

    @Option(
            names = "--root-certificate",
            paramLabel = "FILE.pem",
            description = "The authority to trust, for verify-ca.")
    @Nullable
    Path rootCertificate;

    @Option(
            names = "--only",
            paramLabel = "PART",
            split = ",",
            description = "Some of: functions, query, copy, follow.")
    List<String> only = new ArrayList<>();

    @Override
    public Integer call() {
        checkUsage();
        Console console = Console.system();
        Map<String, String> parts = new LinkedHashMap<>(Map.of("functions", UdtfSql.functions(jarUrl())));
        if (properties != null) {
            UdtfSql sql =
                    UdtfSql.forTable(text(properties), rootCertificate == null ? null : text(rootCertificate), target);
            sql.notes().forEach(note -> console.note("Note: " + note));
            if (sql.readsLog()) {
                parts.put("query", sql.query());
            }
            parts.put("copy", sql.copy());
            if (sql.readsLog()) {
                parts.put("follow", sql.follow());
            }
        }
        if (!only.isEmpty()) {
            if (!parts.keySet().containsAll(only)) {
                throw new CommandFailure(
                        "With the offset snapshot there are no changes to query or follow. Leave it out.");
            }
            parts.keySet().retainAll(only);
        }
        console.println(String.join("\n", parts.values()).stripTrailing());
        return ExitCode.OK;
    }

    private void checkUsage() {
        if (!PARTS.containsAll(only)) {
            throw wrongUsage("--only takes some of: %s.".formatted(String.join(", ", PARTS)));
        }
        if (properties == null
                && (target != null
                        || rootCertificate != null
                        || !Set.of("functions").containsAll(only))) {
            throw wrongUsage("Name the source table in a PROPERTIES.json file.");
        }
    }

    private String jarUrl() {
        if (!jar.matches("(/|file:///|https?://).+")) {
            throw wrongUsage("--jar takes an absolute path on the Doris nodes, or an HTTP URL.");
        }
        return jar.startsWith("/") ? "file://" + jar : jar;
    }

    private ParameterException wrongUsage(String message) {
        return new ParameterException(requireNonNull(spec).commandLine(), message);
    }

    private static String text(Path file) {
        return SqlFile.text(file).replaceFirst("^\uFEFF", "");
    }
}
