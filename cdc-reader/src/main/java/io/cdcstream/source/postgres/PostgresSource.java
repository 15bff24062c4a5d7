package io.cdcstream.source.postgres;

import static java.util.Objects.requireNonNull;

import io.cdcstream.change.Checkpoint;
import io.cdcstream.change.LogPoint;
import io.cdcstream.change.Position;
import io.cdcstream.change.TableId;
import io.cdcstream.change.TableSchema;
import io.cdcstream.source.Findings;
import io.cdcstream.source.Keyless;
import io.cdcstream.source.LogReader;
import io.cdcstream.source.ReadRequest;
import io.cdcstream.source.Retention;
import io.cdcstream.source.Source;
import io.cdcstream.source.SourceConfig;
import io.cdcstream.source.Splitter;
import io.cdcstream.source.StartOffset;
import io.cdcstream.source.TableScanner;
import io.cdcstream.source.jdbc.Connections;
import java.util.List;
import java.util.Optional;
import java.util.function.Predicate;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/** One database of a PostgreSQL server. */
public final class PostgresSource implements Source {
    private static final Pattern PLANNED_ROWS = Pattern.compile("^.* rows=(\\d+) width=");
    private static final int SMALLEST_ROW_BYTES = 28;
    private static final int VISIBILITY_PATIENCE = 5;
    private static final String SIZE =
            "WITH RECURSIVE " + Catalog.TREE + "SELECT sum(pg_relation_size(oid))::int8 FROM tree";

    private final SourceConfig.Postgres config;
    private final Connector connector;
    private final Connections pool;
    private final Connections copyPool;
    private final OpenTransactions others;
    private final Provisioner provisioner;
    private volatile @Nullable LogReader latestReader;

    public PostgresSource(SourceConfig.Postgres config) {
        this.config = config;
        this.connector = new Connector(config);
        this.pool = connector.newPool();
        this.copyPool = connector.newBundledPool();
        this.others = new OpenTransactions(pool);
        this.provisioner = new Provisioner(config, connector, pool, others);
    }

    @Override
    public TableSchema describe(TableId table) {
        return describeAll(List.of(table)).get(0);
    }

    @Override
    public List<TableSchema> describeAll(List<TableId> tables) {
        return pool.call(connection -> Description.schemas(connection, tables));
    }

    @Override
    public List<TableId> tables(Predicate<String> namespaces) {
        return pool.call(Catalog::tables).stream()
                .filter(table -> namespaces.test(table.namespace()))
                .toList();
    }

    @Override
    public Findings check(ReadRequest request) {
        return pool.call(connection -> new Checks(config, connector, request, connection).run());
    }

    @Override
    public Checkpoint start(ReadRequest request) {
        List<TableSchema> tables = Keyless.withSplitKey(describeAll(request.tables()), request.splitKey());
        return request.offset().readsLog()
                ? provisioner.start(request, tables)
                : Checkpoint.first("postgresql", null, tables, true);
    }

    @Override
    public Findings checkJoining(List<TableId> tables) {
        ReadRequest request = new ReadRequest(tables, StartOffset.Keyword.INITIAL, false, true);
        return pool.call(connection -> new Checks(config, connector, request, connection).runForJoining());
    }

    @Override
    public List<Checkpoint.Table> join(List<TableId> tables) {
        return provisioner.join(describeAll(tables));
    }

    @Override
    public void keepOnly(List<TableId> tables) {
        provisioner.keepOnly(tables);
    }

    @Override
    public void release() {
        provisioner.release();
    }

    @Override
    public LogPoint logEnd() {
        return pool.call(Wal::reachableEnd);
    }

    @Override
    public LogPoint locate(Position position) {
        return Lsn.of(position);
    }

    @Override
    public long bytesAfter(LogPoint point) {
        return Math.max(0, pool.call(Wal::flushed).value() - ((Lsn) point).value());
    }

    @Override
    public Optional<Retention> retention() {
        return pool.call(
                connection -> Catalog.retention(connection, config.slot().name()));
    }

    @Override
    public Optional<String> obstacle() {
        return others.obstacle();
    }

    @Override
    public void spareWriters() {
        if (config.publication().ours()) {
            pool.call(connection ->
                    WriteGuard.check(connection, config.publication().name()));
        }
    }

    @Override
    public void awaitVisible(LogPoint point) throws InterruptedException {
        others.outwaitCommits(
                connector.silenceLimit().multipliedBy(VISIBILITY_PATIENCE),
                "The snapshot",
                config.publication().name());
    }

    /** The planner scales its statistics to the table's present size, but assumes ten pages where it has none. */
    @Override
    public long estimateRows(TableId table) {
        return pool.call(connection -> {
            Optional<Long> found = Catalog.oid(connection, table);
            if (found.isEmpty()) {
                return 0L;
            }
            Matcher planned = PLANNED_ROWS.matcher(
                    requireNonNull(Sql.firstRow(connection, "EXPLAIN SELECT FROM " + Sql.name(table))
                            .get(0)));
            long bytes = Connections.query(connection, SIZE, row -> row.getLong(1), found.get())
                    .get(0);
            return planned.find() ? Math.min(Long.parseLong(planned.group(1)), bytes / SMALLEST_ROW_BYTES) : 0L;
        });
    }

    @Override
    public Optional<Splitter> splitter(TableSchema table, int rowsPerSplit) {
        return FlinkSplitter.suits(table, estimateRows(table.id()), rowsPerSplit)
                        && !pool.call(connection -> AmbiguousKeys.mayChangeInUnicode(
                                connection, table.keyColumns().get(0)))
                ? Optional.of(new FlinkSplitter(pool, table, rowsPerSplit))
                : Optional.empty();
    }

    @Override
    public TableScanner scanner(TableSchema table) {
        return new CopyScanner(copyPool, table, config.endpoint().zone());
    }

    @Override
    public LogReader logReader(Checkpoint from, LogReader.Options options) {
        LogReader reader = new PostgresLogReader(config, connector, pool, provisioner.temporarySlot(), from, options);
        latestReader = reader;
        return reader;
    }

    @Override
    public void close() {
        LogReader reader = latestReader;
        if (reader != null) {
            reader.close();
        }
        copyPool.close();
        pool.close();
        provisioner.close();
    }
}
