package io.cdcstream.server.cli;

import io.cdcstream.target.doris.ClusterCheck;
import io.cdcstream.target.doris.DorisConfig;
import java.io.IOException;
import java.util.concurrent.Callable;
import picocli.CommandLine.Command;
import picocli.CommandLine.ExitCode;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Option;

@Command(name = "check", description = "Tries what jobs need of a Doris cluster, on tables that it creates and drops.")
final class CheckCommand implements Callable<Integer> {
    @Mixin
    DorisOptions doris = new DorisOptions();

    @Option(
            names = "--database",
            paramLabel = "NAME",
            required = true,
            description = "A scratch database, which must exist. Its other tables are left alone.")
    String database = "";

    @Override
    public Integer call() throws IOException {
        DorisConfig config = doris.config().orElseThrow(() -> doris.usage("Name the cluster with --doris HOST:9030."));
        Console console = Console.system();
        boolean passed = ClusterCheck.run(
                config,
                database,
                verdict -> console.println((verdict.passed() ? "PASS  " : "FAIL  ")
                        + verdict.trial()
                        + (verdict.detail().isEmpty() ? "" : ": " + verdict.detail())));
        console.println(passed ? "Every check passed." : "Some checks failed.");
        return passed ? ExitCode.OK : ExitCode.SOFTWARE;
    }
}
