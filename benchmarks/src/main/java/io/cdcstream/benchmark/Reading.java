package io.cdcstream.benchmark;

import java.util.List;
import java.util.function.ToDoubleFunction;

/** The figures of one run. CPU times are in microseconds a row. */
record Reading(double rowsASecond, double cpu, double sourceCpu, double peakMebibytes, double secondsToFirstRow) {

    /** The clocks at one moment. */
    record Mark(long nanos, double cpuSeconds, double sourceCpuSeconds) {
        static Mark now(Usage reader, Usage source) {
            return new Mark(System.nanoTime(), reader.cpuSeconds(), source.cpuSeconds());
        }
    }

    static Reading between(Mark first, Mark last, long rows, Usage reader, long nanosToFirstRow) {
        return new Reading(
                rows * 1e9 / (last.nanos - first.nanos),
                (last.cpuSeconds - first.cpuSeconds) * 1e6 / rows,
                (last.sourceCpuSeconds - first.sourceCpuSeconds) * 1e6 / rows,
                (double) reader.peakMebibytes(),
                nanosToFirstRow / 1e9);
    }

    /** Of each figure by itself. */
    static Reading median(List<Reading> runs) {
        return new Reading(
                median(runs, Reading::rowsASecond),
                median(runs, Reading::cpu),
                median(runs, Reading::sourceCpu),
                median(runs, Reading::peakMebibytes),
                median(runs, Reading::secondsToFirstRow));
    }

    private static double median(List<Reading> runs, ToDoubleFunction<Reading> figure) {
        double[] sorted = runs.stream().mapToDouble(figure).sorted().toArray();
        return (sorted[(sorted.length - 1) / 2] + sorted[sorted.length / 2]) / 2;
    }
}
