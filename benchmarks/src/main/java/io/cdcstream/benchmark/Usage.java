package io.cdcstream.benchmark;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.cdcstream.testing.ChildJvm;
import io.cdcstream.testing.Engine;
import io.cdcstream.testing.SourceServer;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Stream;

/** What a process has used, from Linux's {@code /proc}. */
record Usage(long pid) {
    private static final double TICKS_A_SECOND = 100;
    private static final Pattern PEAK = Pattern.compile("VmHWM:\\s*(\\d+) kB");
    private static final Pattern HEAP_TOTAL = Pattern.compile("(?m)^Total\\s+\\d+\\s+(\\d+)");

    static Usage of(SourceServer server) {
        Path file = server.engine() == Engine.MYSQL
                ? Path.of(server.queryValue("SELECT @@pid_file"))
                : Path.of(server.queryValue("SHOW data_directory"), "postmaster.pid");
        return new Usage(Long.parseLong(read(file).lines().findFirst().orElseThrow()));
    }

    /** With that of its children, living or not, since PostgreSQL works in those. */
    double cpuSeconds() {
        ProcessHandle process = ProcessHandle.of(pid).orElseThrow();
        while (true) {
            List<ProcessHandle> children = process.descendants().toList();
            long ticks =
                    ticks(process) + children.stream().mapToLong(Usage::ticks).sum();
            // A child that is reaped meanwhile takes its time to its parent, which has been counted already.
            if (children.equals(process.descendants().toList())) {
                return ticks / TICKS_A_SECOND;
            }
        }
    }

    long peakMebibytes() {
        Matcher peak = PEAK.matcher(read(Path.of("/proc/" + pid + "/status")));
        return peak.find() ? Long.parseLong(peak.group(1)) / 1024 : 0;
    }

    /** Of a JVM, which this stops for a full collection. */
    long liveHeapMebibytes() throws IOException {
        Process histogram =
                new ProcessBuilder(ChildJvm.program("jcmd"), Long.toString(pid), "GC.class_histogram").start();
        Matcher total = HEAP_TOTAL.matcher(new String(histogram.getInputStream().readAllBytes(), UTF_8));
        if (!total.find()) {
            throw new IOException("jcmd gave no histogram of the process " + pid);
        }
        return Long.parseLong(total.group(1)) >> 20;
    }

    private static long ticks(ProcessHandle process) {
        try {
            String stat = Files.readString(Path.of("/proc/" + process.pid() + "/stat"));
            return Stream.of(stat.substring(stat.lastIndexOf(')') + 2).split(" "))
                    .skip(11)
                    .limit(4)
                    .mapToLong(Long::parseLong)
                    .sum();
        } catch (IOException ended) {
            return 0;
        }
    }

    private static String read(Path file) {
        try {
            return Files.readString(file);
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }
}
