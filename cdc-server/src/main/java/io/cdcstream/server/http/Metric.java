package io.cdcstream.server.http;

import java.util.List;
import java.util.Map;
import java.util.stream.Stream;

/** One metric at one moment. It has no samples where its value is unknown. */
record Metric(String name, Kind kind, String help, List<Sample> samples) {
    enum Kind {
        GAUGE,
        COUNTER
    }

    record Sample(Map<String, String> labels, long value) {}

    /** In the words of Doris's JSON form. */
    String unit() {
        if (name.endsWith("_latency") || name.endsWith("_time")) {
            return "milliseconds";
        }
        return Stream.of("bytes", "rows", "seconds")
                .filter(name::endsWith)
                .findFirst()
                .orElse("nounit");
    }
}
