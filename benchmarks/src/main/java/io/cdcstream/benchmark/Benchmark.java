package io.cdcstream.benchmark;

import io.cdcstream.testing.Engine;
import io.cdcstream.testing.SourceServer;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.sql.SQLException;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.EnumMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Optional;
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

    @Option(names = "--chart", paramLabel = "FILE", description = "Draws the first workload there, as SVG.")
    Optional<Path> chart = Optional.empty();

    private final List<Comparison> comparisons = new ArrayList<>();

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
                System.out.println("\n" + Comparison.TABLE_HEAD);
                for (Workload workload : workloads) {
                    measure(workload, server);
                }
            }
        }
        List<Comparison> drawn = comparisons.stream()
                .filter(comparison -> comparison.workload() == workloads.get(0))
                .toList();
        if (chart.isPresent() && !drawn.isEmpty()) {
            Files.writeString(chart.get(), Chart.of(drawn));
        }
        return 0;
    }

    private void measure(Workload workload, SourceServer server) throws IOException, SQLException {
        try (Dataset data = new Dataset(workload, server, rig.rows)) {
            Dataset.Goal copy = data.load();
            if (workload.copied && phases.contains(Phase.COPY)) {
                compare(data, Phase.COPY, copy);
            }
            if (phases.contains(Phase.LOG)) {
                compare(data, Phase.LOG, data.writeBacklog());
            }
        }
    }

    /** They take turns, so that a slow spell of the machine falls on all. */
    private void compare(Dataset data, Phase phase, Dataset.Goal goal) throws IOException, SQLException {
        Map<Contender, List<Reading>> readings = new EnumMap<>(Contender.class);
        for (int run = 1; run <= runs; run++) {
            for (Contender contender : contenders) {
                data.rewind(goal.task());
                Reading reading = contender.run().measure(rig, data, goal);
                System.err.printf(
                        Locale.ROOT,
                        "  run %d, %s: %,.0f rows a second%n",
                        run,
                        contender.title,
                        reading.rowsASecond());
                readings.computeIfAbsent(contender, any -> new ArrayList<>()).add(reading);
            }
        }
        Comparison comparison =
                new Comparison(goal.task().mysql() ? "MySQL" : "PostgreSQL", data.workload, phase, readings);
        comparisons.add(comparison);
        System.out.println(comparison.tableRows());
    }
}
