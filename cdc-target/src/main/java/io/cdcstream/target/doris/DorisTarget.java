package io.cdcstream.target.doris;

import static java.util.Objects.requireNonNullElseGet;

import io.cdcstream.error.CdcException;
import io.cdcstream.error.ErrorCode;
import io.cdcstream.job.folder.PrivateFiles;
import io.cdcstream.job.target.Comparisons;
import io.cdcstream.job.target.Shard;
import io.cdcstream.job.target.Sink;
import io.cdcstream.job.target.Target;
import io.cdcstream.sql.Quoting;
import io.cdcstream.sql.TableName;
import io.cdcstream.tvf.InsertPlan;
import io.cdcstream.tvf.TargetTable;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.atomic.AtomicReference;
import java.util.function.Consumer;
import java.util.function.Function;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** A Doris cluster as the target of jobs. How far each job has come is kept in a folder. Safe for several threads. */
public final class DorisTarget implements Target, AutoCloseable {
    private static final Logger LOG = LoggerFactory.getLogger(DorisTarget.class);

    private final Cluster cluster;
    private final Path folder;
    private final Map<Long, Journal> journals = new ConcurrentHashMap<>();
    private final Map<Long, Journal> comparingJournals = new ConcurrentHashMap<>();
    private final Map<Long, List<String>> warnings = new ConcurrentHashMap<>();
    private final AtomicReference<@Nullable SqlPort> idleSql = new AtomicReference<>();

    DorisTarget(DorisConfig config, Path folder) {
        this.cluster = new Cluster(config);
        this.folder = folder;
    }

    /** Throws if the cluster refuses the login or is too old. One that is merely away is waited for by the jobs. */
    public static DorisTarget open(DorisConfig config, Path folder) {
        DorisTarget target = new DorisTarget(config, folder);
        try {
            LOG.info("Jobs write to {}", target.version());
        } catch (CdcException e) {
            if (!e.code().isTransient()) {
                target.close();
                throw e;
            }
            LOG.warn("{}", e.getMessage());
        }
        return target;
    }

    /** Logs in, and gives what the cluster says of its version. Throws if that is too old. */
    String version() {
        String build = withSql(sql -> sql.query("to tell its version", "SELECT @@version_comment AS build"))
                .get(0)
                .text("build");
        if (Version.of(build).isTooOld()) {
            throw new CdcException(
                    ErrorCode.INVALID_STATEMENT, "The cluster runs %s.".formatted(build), "Use Doris 2.1 or later.");
        }
        return build;
    }

    /** For the statements of one client. */
    public DorisSession newSession() {
        return new DorisSession(cluster);
    }

    @Override
    public boolean hasDatabase(String database) {
        return withSql(sql -> sql.query("to list its databases", "SHOW DATABASES")).stream()
                .anyMatch(row -> row.text("Database").equals(database));
    }

    @Override
    public TargetTable describe(TableName table) {
        return withSql(sql -> DorisTable.read(sql, table)).toTargetTable();
    }

    @Override
    public void createTable(String statement) {
        doWithSql(sql -> TableStatements.create(sql, statement));
    }

    @Override
    public void dropTable(TableName table) {
        doWithSql(sql -> sql.execute("to drop " + table, "DROP TABLE IF EXISTS " + Quoting.name(table)));
    }

    @Override
    public void alterTable(long jobId, TableName table, String statement) {
        betweenBatches(jobId, journal -> TableStatements.alter(journal, table, statement));
    }

    @Override
    public List<String> check(InsertPlan plan) {
        Mapping mapping = withSql(
                sql -> Mapping.of(plan, DorisTable.read(sql, plan.target().name()), sql));
        List<String> lines = new ArrayList<>(Route.choose(mapping, "<job id>").explain());
        lines.add("after any doubt: GET /api/%s/get_load_state?label=%s"
                .formatted(HttpPort.escape(plan.target().name().database()), Route.ANY_LABEL));
        lines.add("while Doris knows no recent label of the job: PUT %s with an empty body"
                .formatted(Courier.pathOf(plan.target().name())));
        Shard shard = Shard.of(plan);
        String table = Quoting.name(plan.target().name());
        lines.add("if on_truncate applies a TRUNCATE: "
                + (shard.isWhole()
                        ? "TRUNCATE TABLE " + table
                        : "a removal of the rows of %s WHERE %s".formatted(table, shard.condition())));
        return lines;
    }

    @Override
    public boolean holdsRows(InsertPlan plan) {
        TableName table = plan.target().name();
        String anyRow = "SELECT 1 AS found FROM %s WHERE %s LIMIT 1"
                .formatted(Quoting.name(table), Shard.of(plan).condition());
        return !withSql(sql -> sql.query("to look for rows in " + table, anyRow))
                .isEmpty();
    }

    @Override
    public void settle(long jobId) {
        try (Journal journal = journalOf(jobId)) {
            journal.settle();
        }
        try (Journal journal = comparingJournalOf(jobId)) {
            journal.conclude();
        }
    }

    @Override
    public Optional<String> recover(long jobId) {
        Ledger ledger = Ledger.read(folderOf(jobId));
        warnings.put(jobId, ledger.warnings());
        return Optional.ofNullable(ledger.state);
    }

    @Override
    public Sink open(long jobId, List<InsertPlan> plans) {
        return new DorisSink(jobId, plans, cluster, journalOf(jobId));
    }

    @Override
    public Comparisons compare(long jobId) {
        return new DorisComparisons(jobId, comparingJournalOf(jobId));
    }

    @Override
    public void dropMarks(long jobId) {
        try (Journal journal = comparingJournalOf(jobId)) {
            journal.settle();
            PrivateFiles.delete(journal.folder());
        }
    }

    @Override
    public void startOver(long jobId) {
        Ledger ledger = Ledger.read(folderOf(jobId));
        ledger.startOver();
        ledger.save(folderOf(jobId));
    }

    @Override
    public void startOver(long jobId, InsertPlan plan) {
        betweenBatches(jobId, journal -> {
            journal.ledger().startOver(plan);
            journal.save();
        });
    }

    @Override
    public boolean isLasting(String warning) {
        return warning.equals(Question.LOWER_SEQUENCE.warning());
    }

    @Override
    public Set<String> decisions() {
        return Arrays.stream(Question.values()).map(Question::property).collect(Collectors.toUnmodifiableSet());
    }

    @Override
    public void decide(long jobId, String property, String answer) {
        Ledger ledger = Ledger.read(folderOf(jobId));
        ledger.decide(property, answer);
        ledger.save(folderOf(jobId));
        warnings.put(jobId, ledger.warnings());
    }

    @Override
    public List<String> warnings(long jobId) {
        return warnings.getOrDefault(jobId, List.of());
    }

    @Override
    public void interrupt(long jobId) {
        Stream.of(journals, comparingJournals)
                .flatMap(byJob -> Stream.ofNullable(byJob.get(jobId)))
                .forEach(Journal::interrupt);
    }

    @Override
    public void forget(long jobId) {
        try (Journal journal = journalOf(jobId)) {
            journal.scratch().dropAll();
        }
        try (Journal journal = comparingJournalOf(jobId)) {
            journal.scratch().dropAll();
        }
        PrivateFiles.delete(folderOf(jobId));
        journals.remove(jobId);
        comparingJournals.remove(jobId);
        warnings.remove(jobId);
    }

    @Override
    public void close() {
        Optional.ofNullable(idleSql.getAndSet(null)).ifPresent(SqlPort::close);
        cluster.close();
    }

    Cluster cluster() {
        return cluster;
    }

    /** One connection is kept, since a job of many tables asks about each in a row. */
    <T> T withSql(Function<SqlPort, T> work) {
        SqlPort sql = requireNonNullElseGet(idleSql.getAndSet(null), () -> new SqlPort(cluster, new Interruption()));
        try {
            return work.apply(sql);
        } finally {
            if (!idleSql.compareAndSet(null, sql)) {
                sql.close();
            }
        }
    }

    void doWithSql(Consumer<SqlPort> work) {
        withSql(sql -> {
            work.accept(sql);
            return true;
        });
    }

    /** An open sink has the ledger in memory, and would write over what another journal stored. */
    private void betweenBatches(long jobId, Consumer<Journal> work) {
        Journal open = journals.get(jobId);
        if (open != null && open.isOpen()) {
            work.accept(open);
            return;
        }
        try (Journal journal = journalOf(jobId)) {
            work.accept(journal);
        }
    }

    private Journal journalOf(long jobId) {
        Journal journal = new Journal(cluster, jobId, folderOf(jobId));
        journals.put(jobId, journal);
        return journal;
    }

    private Journal comparingJournalOf(long jobId) {
        Journal journal = new Journal(cluster, jobId, folderOf(jobId).resolve("comparison"));
        comparingJournals.put(jobId, journal);
        return journal;
    }

    private Path folderOf(long jobId) {
        return folder.resolve(Long.toString(jobId));
    }
}
