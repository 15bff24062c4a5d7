package io.cdcstream.server.http;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.fasterxml.jackson.databind.node.ArrayNode;
import com.fasterxml.jackson.databind.node.JsonNodeFactory;
import com.fasterxml.jackson.databind.node.ObjectNode;
import io.prometheus.metrics.expositionformats.PrometheusTextFormatWriter;
import io.prometheus.metrics.model.snapshots.CounterSnapshot;
import io.prometheus.metrics.model.snapshots.CounterSnapshot.CounterDataPointSnapshot;
import io.prometheus.metrics.model.snapshots.GaugeSnapshot;
import io.prometheus.metrics.model.snapshots.GaugeSnapshot.GaugeDataPointSnapshot;
import io.prometheus.metrics.model.snapshots.Labels;
import io.prometheus.metrics.model.snapshots.MetricMetadata;
import io.prometheus.metrics.model.snapshots.MetricSnapshot;
import io.prometheus.metrics.model.snapshots.MetricSnapshots;
import io.prometheus.metrics.model.snapshots.UnknownSnapshot;
import io.prometheus.metrics.model.snapshots.UnknownSnapshot.UnknownDataPointSnapshot;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.util.ArrayList;
import java.util.List;
import java.util.TreeMap;
import java.util.function.BiFunction;

/** Writes metrics for Prometheus, or as Doris's {@code /metrics?type=json} does. */
final class MetricFormats {
    private static final String COUNTER_SUFFIX = "_total";

    private MetricFormats() {}

    static Response prometheus(List<Metric> metrics) throws IOException {
        ByteArrayOutputStream out = new ByteArrayOutputStream();
        PrometheusTextFormatWriter.create()
                .write(
                        out,
                        new MetricSnapshots(
                                metrics.stream().map(MetricFormats::snapshot).toList()));
        return Response.ok(PrometheusTextFormatWriter.CONTENT_TYPE, out.toByteArray());
    }

    private static MetricSnapshot snapshot(Metric metric) {
        String name = metric.name();
        if (metric.kind() == Metric.Kind.GAUGE) {
            return new GaugeSnapshot(
                    new MetricMetadata(name, metric.help()),
                    points(metric, (value, labels) -> new GaugeDataPointSnapshot(value, labels, null)));
        }
        if (name.endsWith(COUNTER_SUFFIX)) {
            return new CounterSnapshot(
                    new MetricMetadata(name.substring(0, name.length() - COUNTER_SUFFIX.length()), metric.help()),
                    points(metric, (value, labels) -> new CounterDataPointSnapshot(value, labels, null, 0)));
        }
        // The library would add the suffix to a counter, and Doris's names have none.
        return new UnknownSnapshot(
                new MetricMetadata(name, metric.help()),
                points(metric, (value, labels) -> new UnknownDataPointSnapshot(value, labels, null)));
    }

    private static <T> List<T> points(Metric metric, BiFunction<Double, Labels, T> point) {
        List<T> points = new ArrayList<>();
        for (Metric.Sample sample : metric.samples()) {
            Labels.Builder labels = Labels.builder();
            sample.labels().forEach(labels::label);
            points.add(point.apply((double) sample.value(), labels.build()));
        }
        return points;
    }

    static Response json(List<Metric> metrics) {
        ArrayNode all = JsonNodeFactory.instance.arrayNode();
        for (Metric metric : metrics) {
            for (Metric.Sample sample : metric.samples()) {
                ObjectNode entry = all.addObject();
                ObjectNode tags = entry.putObject("tags").put("metric", metric.name());
                new TreeMap<>(sample.labels()).forEach(tags::put);
                entry.put("unit", metric.unit()).put("value", sample.value());
            }
        }
        return Response.ok(Response.JSON, all.toString().getBytes(UTF_8));
    }
}
