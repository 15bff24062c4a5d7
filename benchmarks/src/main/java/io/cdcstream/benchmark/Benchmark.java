package io.cdcstream.benchmark;

import io.cdcstream.testing.Engine;
import io.cdcstream.testing.SourceServer;
import java.io.IOException;
import java.nio.file.Path;
import java.sql.SQLException;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.EnumMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.concurrent.Callable;
import picocli.CommandLine;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Option;

/** Runs the contenders in turn on the same servers, and prints the medians as Markdown. */
@Command(
        name = "bin/benchmark",
        description = "Measures copies and backlogs beside Flink CDC, Debezium and bare driver loops.",
        subcommands = {Latency.class, RocketMqRate.class})
public final class Benchmark implements Callable<Integer> {
    @Mixin
    Rig rig = new Rig();

    @Option(names = "--runs", description = "Of each contender. Default: ${DEFAULT-VALUE}.")
    int runs = 3;

    @Option(names = "--workload", split = ",", description = "Some of ${COMPLETION-CANDIDATES}. Default: all.")
    List<Workload> workloads = List.of(Workload.values());

    @Option(names = "--who", split = ",", description = "Some of ${COMPLETION-CANDIDATES}. Default: all.")
    List<Contender> contenders = List.of(Contender.values());

    @Option(names = "--phase", split = ",", description = "copy or log. Default: both.")
    List<Phase> phases = List.of(Phase.values());

    enum Phase {
        COPY,
        LOG
    }

    /** The first argument is the checkout, which the launcher gives. */
    public static void main(String[] arguments) {
        Rig.useCheckout(Path.of(arguments[0]));
        System.exit(new CommandLine(new Benchmark())
                .setCaseInsensitiveEnumValuesAllowed(true)
                .execute(Arrays.copyOfRange(arguments, 1, arguments.length)));
    }

    @Override
    public Integer call() throws IOException, SQLException {
        if (runs < 1) {
            System.err.println("--runs must be at least 1.");
            return 2;
        }
        for (Engine engine : rig.engines()) {
            try (SourceServer server = rig.startSource(engine)) {
                System.out.println("\n| Work | Who | Rows a second | Times the faster peer | CPU, µs a row"
                        + " | Source's CPU, µs a row | Peak MiB | First row, s |\n|---|---|--:|--:|--:|--:|--:|--:|");
                for (Workload workload : workloads) {
                    measure(workload, server);
                }
            }
        }
        return 0;
    }

    private void measure(Workload workload, SourceServer server) throws IOException, SQLException {
        try (Dataset data = new Dataset(workload, server, rig.rows)) {
            Dataset.Goal copy = data.load();
            if (workload.copied && phases.contains(Phase.COPY)) {
                print(workload + " copy", compare(data, copy));
            }
            if (phases.contains(Phase.LOG)) {
                print(workload + " log", compare(data, data.writeBacklog()));
            }
        }
    }

    /** They take turns, so that a slow spell of the machine falls on all. */
    private Map<Contender, Reading> compare(Dataset data, Dataset.Goal goal) throws IOException, SQLException {
        Map<Contender, List<Reading>> all = new EnumMap<>(Contender.class);
        for (int run = 0; run < runs; run++) {
            for (Contender contender : contenders) {
                data.rewind(goal.task());
                all.computeIfAbsent(contender, any -> new ArrayList<>())
                        .add(contender.run().measure(rig, data, goal));
            }
        }
        Map<Contender, Reading> medians = new EnumMap<>(Contender.class);
        all.forEach((contender, readings) -> medians.put(contender, Reading.median(readings)));
        return medians;
    }

    private static void print(String work, Map<Contender, Reading> medians) {
        double peer = medians.entrySet().stream()
                .filter(entry -> entry.getKey().isPeer())
                .mapToDouble(entry -> entry.getValue().rowsASecond())
                .max()
                .orElse(0);
        medians.forEach((contender, reading) -> System.out.printf(
                Locale.ROOT,
                "| %s | %s | %,.0f | %s | %.1f | %.1f | %.0f | %.1f |%n",
                work,
                contender.title,
                reading.rowsASecond(),
                peer == 0 ? "" : String.format(Locale.ROOT, "%.2f", reading.rowsASecond() / peer),
                reading.cpu(),
                reading.sourceCpu(),
                reading.peakMebibytes(),
                reading.secondsToFirstRow()));
    }
}
