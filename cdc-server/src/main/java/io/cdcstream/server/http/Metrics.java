package io.cdcstream.server.http;

import io.cdcstream.job.status.Counters;
import io.cdcstream.job.status.JobStatus;
import io.cdcstream.server.http.Metric.Kind;
import io.cdcstream.server.http.Metric.Sample;
import io.cdcstream.server.net.ServerCertificate;
import io.cdcstream.server.session.Engine;
import io.cdcstream.server.session.Product;
import java.time.Instant;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.HashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.function.Function;
import java.util.function.ToLongFunction;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** Every metric: Doris's for streaming jobs under its names, and then ours. docs/operations.md lists them. */
final class Metrics {
    private static final String DORIS = "doris_fe_streaming_job_";
    private static final String DORIS_JOB = DORIS + "per_job_";
    private static final String OURS = "cdc_stream_";
    private static final String OUR_JOB = OURS + "job_";
    private static final long ABSENT = Long.MIN_VALUE;

    private final List<JobStatus> jobs;
    private final List<Metric> all = new ArrayList<>();

    private Metrics(List<JobStatus> jobs) {
        this.jobs = jobs;
    }

    static List<Metric> of(Engine engine, @Nullable ServerCertificate certificate) {
        Metrics metrics = new Metrics(engine.jobs());
        metrics.addDorisTotals(engine.counters());
        metrics.addDorisJobs();
        metrics.addOurJobs();
        metrics.addServer(engine, certificate);
        return metrics.all;
    }

    private void addDorisTotals(Counters counters) {
        single(
                Kind.COUNTER,
                DORIS + "get_meta_latency",
                "Milliseconds spent asking sources where their logs end.",
                counters.metaMillis());
        single(
                Kind.COUNTER,
                DORIS + "get_meta_count",
                "Times a source was asked where its log ends.",
                counters.metaCount());
        single(
                Kind.COUNTER,
                DORIS + "get_meta_fail_count",
                "Times a source did not say where its log ends.",
                counters.metaFailures());
        single(Kind.COUNTER, DORIS + "task_execute_time", "Milliseconds spent in tasks.", counters.taskMillis());
        single(Kind.COUNTER, DORIS + "task_execute_count", "Tasks that have ended.", counters.tasks());
        single(Kind.COUNTER, DORIS + "task_failed_count", "Tasks that have failed.", counters.failedTasks());
        single(Kind.COUNTER, DORIS + "total_rows", "Rows and changes read by all jobs.", counters.rows());
        single(Kind.COUNTER, DORIS + "filter_rows", "Rows dropped under filter ratios.", counters.filteredRows());
        single(Kind.COUNTER, DORIS + "load_bytes", "Bytes read by all jobs.", counters.bytes());
        add(
                Kind.GAUGE,
                "doris_fe_job",
                "Jobs in each state.",
                Arrays.stream(JobStatus.State.values())
                        .map(state -> new Sample(
                                Map.of("job", "load", "type", "STREAMING_JOB", "state", state.name()),
                                jobs.stream()
                                        .filter(job -> job.state() == state)
                                        .count())));
    }

    private void addDorisJobs() {
        perJob(Kind.COUNTER, DORIS_JOB + "scanned_rows", "Rows and changes read.", JobStatus::scannedRows);
        perJob(
                Kind.COUNTER,
                DORIS_JOB + "load_bytes",
                "Bytes read.",
                job -> job.totals().loadBytes());
        perJob(
                Kind.COUNTER,
                DORIS_JOB + "filtered_rows",
                "Rows dropped under a filter ratio.",
                job -> job.totals().filteredRows());
        perJob(
                Kind.COUNTER,
                DORIS_JOB + "succeed_task_count",
                "Tasks that succeeded.",
                job -> job.totals().succeededTasks());
        perJob(
                Kind.COUNTER,
                DORIS_JOB + "failed_task_count",
                "Tasks that failed.",
                job -> job.totals().failedTasks());
        perJob(
                Kind.GAUGE,
                DORIS_JOB + "lag_bytes",
                "Log that is yet to be applied; -1 if unknown.",
                JobStatus::lagBytes);
        perJob(
                Kind.GAUGE,
                DORIS_JOB + "last_source_event_timestamp_seconds",
                "When the source committed the newest applied change; 0 if there is none.",
                job -> Math.max(0, seconds(job.totals().lastEventTime())));
    }

    private void addOurJobs() {
        oneOf(
                "health",
                "1 for the health that the job has, 0 for the others.",
                JobStatus.Health.values(),
                JobStatus::health);
        oneOf(
                "phase",
                "1 for the phase that the job is in, 0 for the others.",
                JobStatus.Phase.values(),
                JobStatus::phase);
        add(
                Kind.GAUGE,
                OUR_JOB + "tables",
                "Always 1; the labels name the source and target tables.",
                jobs.stream().map(job -> sample(job, Map.of("source", job.source(), "target", job.target()), 1)));
        add(
                Kind.GAUGE,
                OUR_JOB + "tables_in_phase",
                "The number of its source tables in each phase.",
                jobs.stream()
                        .flatMap(job -> Arrays.stream(JobStatus.TablePhase.values())
                                .map(phase -> sample(
                                        job,
                                        Map.of("phase", phase.name().toLowerCase(Locale.ROOT)),
                                        job.tables().getOrDefault(phase, 0L)))));
        add(
                Kind.GAUGE,
                OUR_JOB + "error",
                "1, with the error code, while the job is paused or retrying.",
                jobs.stream()
                        .flatMap(job -> Stream.ofNullable(job.trouble())
                                .map(trouble -> sample(
                                        job, Map.of("code", trouble.code().name()), 1))));
        perJob(
                Kind.GAUGE,
                OUR_JOB + "warnings",
                "Ways in which the target may differ from the source.",
                job -> job.warnings().size());
        perJob(
                Kind.GAUGE,
                OUR_JOB + "cautions",
                "Risks to the source or the job.",
                job -> job.cautions().size());
        perJob(
                Kind.GAUGE,
                OUR_JOB + "lag_seconds",
                "For how long the source has had log that is yet to be applied.",
                job -> known(job.lag().seconds()));
        perJob(
                Kind.GAUGE,
                OUR_JOB + "held_log_bytes",
                "WAL that the source keeps for the job.",
                job -> known(job.lag().heldBytes()));
        perJob(
                Kind.GAUGE,
                OUR_JOB + "last_commit_timestamp_seconds",
                "When the job last committed to its target.",
                job -> seconds(job.totals().lastTaskTime()));
        perPass("pass_rows", "Rows that the snapshot, verify or resync under way has done.", JobStatus.Work::rows);
        perPass("pass_estimated_rows", "The source's guess at the rows of that pass.", JobStatus.Work::estimatedRows);
        perPass(
                "pass_remaining_seconds",
                "The time that the pass still needs.",
                work -> work.timeLeft() == null ? ABSENT : work.timeLeft().toSeconds());
    }

    private void addServer(Engine engine, @Nullable ServerCertificate certificate) {
        Engine.Statistics now = engine.statistics();
        Runtime java = Runtime.getRuntime();
        add(
                Kind.GAUGE,
                OURS + "version",
                "Always 1; the label names the release.",
                Stream.of(new Sample(Map.of("version", Product.VERSION), 1)));
        single(
                Kind.GAUGE,
                OURS + "uptime_seconds",
                "Time since the server started.",
                now.uptime().toSeconds());
        single(Kind.GAUGE, OURS + "sql_connections", "Clients that are logged in on the SQL port.", now.sessions());
        single(Kind.COUNTER, OURS + "sql_statements_total", "Statements that clients have sent.", now.statements());
        single(
                Kind.GAUGE,
                OURS + "heap_used_bytes",
                "Java's heap in use, garbage included.",
                java.totalMemory() - java.freeMemory());
        single(Kind.GAUGE, OURS + "heap_max_bytes", "The limit of Java's heap.", java.maxMemory());
        single(
                Kind.GAUGE,
                OURS + "data_folder_free_bytes",
                "Free space on the data folder's disk.",
                engine.dataFolder().toFile().getUsableSpace());
        single(
                Kind.GAUGE,
                OURS + "certificate_expiry_timestamp_seconds",
                "When the certificate of --tls-cert expires.",
                certificate == null ? ABSENT : seconds(certificate.expiry()));
    }

    private void single(Kind kind, String name, String help, long value) {
        add(kind, name, help, Stream.of(new Sample(Map.of(), value)));
    }

    private void perJob(Kind kind, String name, String help, ToLongFunction<JobStatus> value) {
        add(kind, name, help, jobs.stream().map(job -> sample(job, Map.of(), value.applyAsLong(job))));
    }

    private void perPass(String name, String help, ToLongFunction<JobStatus.Work> value) {
        perJob(Kind.GAUGE, OUR_JOB + name, help, job -> job.work() == null ? ABSENT : value.applyAsLong(job.work()));
    }

    private <E extends Enum<E>> void oneOf(String name, String help, E[] choices, Function<JobStatus, E> actual) {
        add(
                Kind.GAUGE,
                OUR_JOB + name,
                help,
                jobs.stream()
                        .flatMap(job -> Arrays.stream(choices)
                                .map(choice -> sample(
                                        job,
                                        Map.of(name, choice.name().toLowerCase(Locale.ROOT)),
                                        choice == actual.apply(job) ? 1 : 0))));
    }

    private void add(Kind kind, String name, String help, Stream<Sample> samples) {
        all.add(new Metric(
                name,
                kind,
                help,
                samples.filter(sample -> sample.value() != ABSENT).toList()));
    }

    private static Sample sample(JobStatus job, Map<String, String> more, long value) {
        Map<String, String> labels = new HashMap<>(more);
        labels.put("job_id", Long.toString(job.id()));
        labels.put("job_name", job.name());
        return new Sample(labels, value);
    }

    private static long known(long value) {
        return value < 0 ? ABSENT : value;
    }

    private static long seconds(@Nullable Instant time) {
        return time == null ? ABSENT : time.getEpochSecond();
    }
}
