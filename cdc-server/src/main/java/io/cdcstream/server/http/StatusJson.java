package io.cdcstream.server.http;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.fasterxml.jackson.databind.node.ArrayNode;
import com.fasterxml.jackson.databind.node.JsonNodeFactory;
import com.fasterxml.jackson.databind.node.ObjectNode;
import io.cdcstream.job.status.JobStatus;
import io.cdcstream.server.session.Engine;
import io.cdcstream.server.session.Product;
import java.math.BigDecimal;
import java.math.MathContext;
import java.util.Arrays;
import java.util.Comparator;
import java.util.List;
import java.util.Locale;
import org.jspecify.annotations.Nullable;

/** What the status page asks for. Its form is private to the page. */
final class StatusJson {
    private static final int MOST_JOBS = 100;
    private static final int RECENT_POINTS = 5;
    private static final MathContext CHART_PRECISION = new MathContext(3);

    private StatusJson() {}

    /** All jobs are counted. Of those with {@code filter} in their name, the worst come first, with their charts. */
    static Response of(Engine engine, JobHistory history, ChartSpan span, String filter) {
        List<JobStatus> jobs = engine.jobs();
        ObjectNode status = JsonNodeFactory.instance
                .objectNode()
                .put("version", Product.VERSION)
                .put("target", engine.targetName())
                .put("uptimeSeconds", engine.statistics().uptime().toSeconds())
                .put("stepSeconds", span.stepMillis() / 1000);
        ObjectNode counts = status.putObject("health");
        for (JobStatus.Health health : JobStatus.Health.values()) {
            counts.put(
                    nameOf(health),
                    jobs.stream().filter(job -> job.health() == health).count());
        }
        String wanted = filter.strip().toLowerCase(Locale.ROOT);
        List<JobStatus> matching = jobs.stream()
                .filter(job -> job.name().toLowerCase(Locale.ROOT).contains(wanted))
                .sorted(Comparator.comparing(JobStatus::health)
                        .thenComparing(job -> !job.error().isEmpty())
                        .thenComparing(job -> !job.cautions().isEmpty())
                        .reversed())
                .toList();
        ArrayNode shown = status.put("matching", matching.size()).putArray("jobs");
        for (JobStatus job : matching.subList(0, Math.min(matching.size(), MOST_JOBS))) {
            ObjectNode entry = shown.addObject();
            putFacts(entry, job);
            putCharts(entry, history.of(job.id(), span), history.of(job.id(), ChartSpan.MINUTES));
        }
        return Response.ok(Response.JSON, status.toString().getBytes(UTF_8));
    }

    private static void putFacts(ObjectNode entry, JobStatus job) {
        entry.put("id", Long.toString(job.id()))
                .put("name", job.name())
                .put("source", job.source())
                .put("target", job.target())
                .put("state", nameOf(job.state()))
                .put("health", nameOf(job.health()))
                .put("phase", nameOf(job.phase()))
                .put("rows", job.scannedRows())
                .put("lagSeconds", job.lag().seconds())
                .put("lagBytes", job.lag().bytes())
                .put("heldBytes", job.lag().heldBytes())
                .put("error", job.error());
        ObjectNode tables = entry.putObject("tables");
        job.tables().forEach((phase, count) -> tables.put(nameOf(phase), count));
        job.warnings().forEach(entry.putArray("warnings")::add);
        job.cautions().forEach(entry.putArray("cautions")::add);
        JobStatus.Work work = job.work();
        if (work != null) {
            entry.putObject("progress")
                    .put("rows", work.rows())
                    .put("total", work.estimatedRows())
                    .put(
                            "secondsLeft",
                            work.timeLeft() == null ? -1 : work.timeLeft().toSeconds());
        }
        JobStatus.Trouble last = job.lastFailure();
        if (last != null) {
            entry.putObject("lastError").put("time", last.time().toEpochMilli()).put("text", last.message());
        }
    }

    private static void putCharts(ObjectNode entry, JobHistory.Series shown, JobHistory.Series recent) {
        putSeries(entry.putArray("throughput"), shown.rowsPerSecond());
        putSeries(entry.putArray("lag"), shown.lagSeconds());
        entry.put(
                "rowsPerSecond",
                rounded(Arrays.stream(recent.rowsPerSecond(), ChartSpan.POINTS - RECENT_POINTS, ChartSpan.POINTS)
                        .filter(Double::isFinite)
                        .average()
                        .orElse(0)));
    }

    private static void putSeries(ArrayNode array, double[] values) {
        Arrays.stream(values).forEach(value -> array.add(rounded(value)));
    }

    private static @Nullable BigDecimal rounded(double value) {
        return Double.isFinite(value) ? new BigDecimal(value, CHART_PRECISION) : null;
    }

    private static String nameOf(Enum<?> constant) {
        return constant.name().toLowerCase(Locale.ROOT);
    }
}
