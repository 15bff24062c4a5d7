package io.cdcstream.benchmark;

import static java.util.Objects.requireNonNull;

import java.util.DoubleSummaryStatistics;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.OptionalDouble;
import java.util.stream.Collectors;

/** All runs of the contenders on one piece of work. */
record Comparison(String source, Workload workload, Phase phase, Map<Contender, List<Reading>> runs) {
    static final String TABLE_HEAD = """
            | Work | Who | Rows a second | Spread | Times the faster peer | CPU, µs a row | Source's CPU, µs a row \
            | Peak MiB | First row, s |
            |---|---|--:|--:|--:|--:|--:|--:|--:|""";

    Reading median(Contender contender) {
        return Reading.median(requireNonNull(runs.get(contender)));
    }

    /** Empty if no peer ran. */
    OptionalDouble timesTheFasterPeer(Contender contender) {
        return runs.keySet().stream()
                .filter(Contender::isPeer)
                .mapToDouble(
                        peer -> median(contender).rowsASecond() / median(peer).rowsASecond())
                .min();
    }

    String tableRows() {
        return runs.keySet().stream().map(this::tableRow).collect(Collectors.joining("\n"));
    }

    private String tableRow(Contender contender) {
        Reading median = median(contender);
        OptionalDouble ratio = timesTheFasterPeer(contender);
        return String.format(
                Locale.ROOT,
                "| %s %s | %s | %,.0f | %.0f%% | %s | %.1f | %.1f | %.0f | %.1f |",
                workload,
                phase,
                contender.title,
                median.rowsASecond(),
                100 * spread(contender) / median.rowsASecond(),
                ratio.isPresent() ? String.format(Locale.ROOT, "%.2f", ratio.getAsDouble()) : "",
                median.cpu(),
                median.sourceCpu(),
                median.peakMebibytes(),
                median.secondsToFirstRow());
    }

    /** From the slowest run to the fastest. */
    private double spread(Contender contender) {
        DoubleSummaryStatistics rates = requireNonNull(runs.get(contender)).stream()
                .mapToDouble(Reading::rowsASecond)
                .summaryStatistics();
        return rates.getMax() - rates.getMin();
    }
}
